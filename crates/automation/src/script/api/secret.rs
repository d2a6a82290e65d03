//! `secret{ ... }`.

use std::sync::Arc;

use mlua::{Lua, Value};
use sessmux_secrets::SecretSource;

use super::errors::places;
use super::natives::Natives;
use super::values::{Held, Options, optional_text, text};
use crate::script::realm::Realm;
use crate::script::secrets::Wanted;

const KEYS: [&str; 7] = ["env", "file", "command", "keepass", "ask", "field", "vault"];
const USAGE: &str = "a secret takes one of env, file, command, keepass and ask, as in \
                     secret{ env = \"NAME\" }";

pub(super) fn add(natives: &Natives) -> mlua::Result<()> {
    natives.add("secret", |lua, realm, table| wanted(lua, realm, table).map(Arc::new).map(Held))
}

fn wanted(lua: &Lua, realm: &Realm, table: Value) -> Result<Wanted, String> {
    if !table.is_table() {
        return Err(USAGE.into());
    }
    let (options, config) = (Options::new(table, &KEYS)?, &realm.context.config);
    let given = Vec::from_iter(KEYS[..5].iter().filter(|key| !options.get(key).is_nil()));
    let [&kind] = given[..] else { return Err(USAGE.into()) };
    let field = optional_text(&options.get("field"), "field")?;
    let vault = optional_text(&options.get("vault"), "vault")?;
    if kind != "keepass" && (field.is_some() || vault.is_some()) {
        return Err("field and vault go with keepass".into());
    }
    if let ("ask", Value::Boolean(true)) = (kind, options.get(kind)) {
        return Ok(Wanted { source: SecretSource::Ask, question: None, place: places(lua).next() });
    }
    let value = text(&options.get(kind), kind)?;
    let source = match kind {
        "env" => {
            realm.shared.secrets.variables.lock().insert(value.clone());
            SecretSource::Env(value.clone())
        }
        "file" => SecretSource::File(config.environment().locate(&value)),
        "command" => SecretSource::Command(value.clone()),
        "keepass" => config.keepass(&value, field.as_deref(), vault.as_deref())?,
        _ => SecretSource::Ask,
    };
    Ok(Wanted { source, question: (kind == "ask").then_some(value), place: None })
}

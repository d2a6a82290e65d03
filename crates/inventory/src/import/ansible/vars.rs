//! The variables that say nothing about connecting. They go to `vars`, unless they may be secret.

use std::collections::{BTreeMap, HashSet};

use super::connection;
use super::data::Data;
use super::jinja::Scope;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;

/// Anywhere in a name.
const SECRET_PARTS: [&str; 11] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "community",
    "vault",
    "apikey",
    "privkey",
    "authkey",
    "cookie",
];
/// As a word of a name, or the end of one.
const SECRET_WORDS: [&str; 13] = [
    "pw", "key", "keys", "psk", "pin", "auth", "creds", "salt", "hash", "pat", "otp", "dsn",
    "webhook",
];
const LENGTH_LIMIT: usize = 256;
/// A run of letters and digits this long is more likely a token than a word.
const TOKEN_LENGTH: usize = 20;

/// They tell Ansible how to run its modules, or where the inventory is.
const NEEDLESS: [&str; 7] = [
    "ansible_group_priority",
    "ansible_python_interpreter",
    "ansible_pipelining",
    "ansible_ssh_pipelining",
    "ansible_shell_type",
    "inventory_dir",
    "playbook_dir",
];

/// Gives about how many bytes of the config they take.
pub(super) fn apply(entry: &mut Entry, scope: &Scope) -> usize {
    let layers = scope.member.layers.iter().flat_map(|layer| &layer.vars);
    let all = BTreeMap::from_iter(layers.map(|(name, data)| (&**name, &**data)));
    if scope.model.spend(scope.member.layers.iter().map(|it| it.vars.len()).sum()).is_err() {
        return 0;
    }
    // What a secret is made of, or is copied to, is as secret.
    let (mut parts, mut secrets) = (HashSet::new(), HashSet::new());
    for (_, data) in all.iter().filter(|(name, _)| is_secret_name(name) && !name.ends_with("_file"))
    {
        let mut used = Vec::new();
        secrets
            .extend(scope.render(data, &mut used).ok().filter(|_| !matches!(data, Data::Flag(_))));
        parts.extend(used.into_iter().flatten().filter(|it| !it.starts_with("inventory_")));
    }
    let mut left_out = BTreeMap::<&str, Vec<&str>>::new();
    let (mut vars, mut size) = (Table::default(), 0);
    for (name, data) in
        all.into_iter().filter(|(name, _)| !connection::takes(name) && !NEEDLESS.contains(name))
    {
        let mut used = Vec::new();
        let text = scope.render(data, &mut used);
        let is_secret = |name: &str| is_secret_name(name) || parts.contains(name);
        let kind = match (text, data) {
            (_, Data::Null) => continue,
            _ if name.starts_with("ansible_") && name != "ansible_network_os" => {
                "settings of Ansible itself"
            }
            (_, Data::List(_) | Data::Map(_)) => "variables that are lists or maps",
            (_, Data::Vault) => "encrypted variables",
            (Err(_), _) => "variables that only Ansible can work out",
            (Ok(text), _)
                if !matches!(data, Data::Flag(_))
                    && (is_secret(name)
                        || used.iter().flatten().any(|it| is_secret(it))
                        || is_secret_text(&text, &secrets)) =>
            {
                "variables that may be secrets"
            }
            (Ok(text), _) if text.len() > LENGTH_LIMIT || text.contains(char::is_control) => {
                "variables with long texts"
            }
            (Ok(text), _) => {
                size += name.len() + text.len() + " = \"\", ".len();
                let value = match data {
                    Data::Flag(flag) => Value::Flag(*flag),
                    Data::Number(number) => Value::Number(*number),
                    _ => Value::Text(text),
                };
                vars.0.push((name.into(), value));
                continue;
            }
        };
        left_out.entry(kind).or_default().push(name);
    }
    for (kind, names) in left_out {
        let more = names.len().checked_sub(9).map(|it| format!(" and {} more", it + 1));
        entry.lost(format!(
            "{kind}: {}{}",
            names[..names.len().min(8)].join(", "),
            more.unwrap_or_default()
        ));
    }
    if !vars.0.is_empty() {
        entry.settings.set("vars", vars);
    }
    size
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || words.any(|word| SECRET_WORDS.iter().any(|it| word.ends_with(it)))
}

fn is_secret_text(text: &str, secrets: &HashSet<String>) -> bool {
    let is_token = |run: &str| {
        run.len() >= TOKEN_LENGTH
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(char::is_alphabetic)
    };
    let is_hash = text.starts_with('$') && text.matches('$').count() > 2;
    secrets.iter().any(|secret| secret.len() >= 4 && text.contains(secret))
        || is_hash
        || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+').any(is_token)
        || text.contains(['=', ':', ' ']) && looks_secret(&text.replace([';', '&'], " "))
}

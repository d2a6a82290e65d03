//! The Lua state of a script.
//!
//! Rust gives it bare functions. The Lua files here build the API from them, so that every error
//! reaches the script as a plain string.

mod errors;
mod natives;
mod secret;
mod session;
mod system;
mod values;

use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use mlua::{BString, Function, HookTriggers, Lua, LuaString};

pub(super) use errors::{describe, placed};
use natives::Natives;
use values::Held;

use super::realm::Realm;
use super::session::Session;

const MEMORY_LIMIT: usize = 1 << 30;
/// How often the clock and the stop are looked at.
const INSTRUCTIONS: u32 = 1000;
/// Each takes the table of natives, and adds to it.
const PRELUDE: [&str; 4] = [
    include_str!("control.lua"),
    include_str!("streams.lua"),
    include_str!("system.lua"),
    include_str!("session.lua"),
];

/// Runs the script. Its files are closed by the time that this returns.
pub(super) async fn execute(
    realm: &Arc<Realm>,
    session: Option<Arc<Session>>,
) -> Result<(), String> {
    let lua = Lua::new();
    let run = async {
        let main = prepare(&lua, realm, session)?;
        let script = realm.shared.script.compile(&lua)?;
        realm.halt.pace(main.call_async::<Option<LuaString>>(script)).await
    };
    let error = match run.await {
        Ok(None) => return Ok(()),
        Ok(Some(error)) => error.to_string_lossy(),
        Err(error) => describe(&error),
    };
    let name = &realm.shared.script.name;
    Err(match error == "not enough memory" {
        true => format!("{name}: {error}; a script may use {} GiB", MEMORY_LIMIT >> 30),
        false => error,
    })
}

fn prepare(lua: &Lua, realm: &Arc<Realm>, session: Option<Arc<Session>>) -> mlua::Result<Function> {
    lua.set_memory_limit(MEMORY_LIMIT)?;
    let natives = Natives::new(lua, realm)?;
    errors::add(&natives)?;
    system::add(&natives)?;
    secret::add(&natives)?;
    session::add(&natives)?;
    let table = natives.table;
    let host = session.as_ref().and_then(|session| session.keys.line.host());
    table.set("host", host.map(|host| session::host_table(lua, realm, host)).transpose()?)?;
    table.set("session", session.map(Held))?;
    table.set("args", realm.shared.arguments.clone())?;
    let folder = realm.shared.script.folder.as_os_str();
    table.set("script_folder", BString::from(folder.as_bytes()))?;
    for part in PRELUDE {
        lua.load(part).set_name(format!("={}", errors::PRELUDE_NAME)).call::<()>(&table)?;
    }
    let realm = realm.clone();
    let triggers = HookTriggers::new().every_nth_instruction(INSTRUCTIONS);
    lua.set_global_hook(triggers, move |lua, _| realm.halt.hook(lua))?;
    table.get("main")
}

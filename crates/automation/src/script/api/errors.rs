//! Errors as a script's author wants them: the line, the cause, and nothing of our own code.

use mlua::{Error, Lua, Value};

use super::natives::Natives;

pub(super) const PRELUDE_NAME: &str = "(sessmux)";
const MOST_LEVELS: usize = 40;

pub(super) fn add(natives: &Natives) -> mlua::Result<()> {
    let (lua, realm) = (natives.lua, natives.realm.clone());
    let explain = lua.create_function(move |lua, error: Value| {
        let message = placed(lua, &text_of(&error));
        realm.halt.witness(&message);
        Ok(message)
    })?;
    natives.table.set("explain", explain)?;
    let realm = natives.realm.clone();
    natives
        .table
        .set("is_ending", lua.create_function(move |_, ()| Ok(realm.halt.is_ending()))?)?;
    natives.add("places", |lua, _, ()| Ok(Vec::from_iter(places(lua))))
}

pub(crate) fn describe(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } => describe(cause),
        Error::SyntaxError { message, .. }
        | Error::RuntimeError(message)
        | Error::SafetyError(message) => {
            message.split("\nstack traceback:").next().unwrap_or_default().into()
        }
        Error::MemoryError(_) => "not enough memory".into(),
        other => other.to_string(),
    }
}

fn text_of(error: &Value) -> String {
    let text = match error {
        Value::Error(error) => describe(error),
        Value::String(text) => text.to_string_lossy(),
        other => format!("an error was raised with a {} value", other.type_name()),
    };
    match text.strip_prefix(PRELUDE_NAME).and_then(|rest| rest.split_once(": ")) {
        Some((_, text)) => text.into(),
        None => text,
    }
}

/// `message`, after the file and line that the script is at.
pub(crate) fn placed(lua: &Lua, message: &str) -> String {
    places(lua).next().map_or_else(|| message.into(), |place| format!("{place}: {message}"))
}

/// The lines of the user's files that are being run, the innermost first.
pub(super) fn places(lua: &Lua) -> impl Iterator<Item = String> {
    let place = |frame: &mlua::debug::Debug| {
        let source = frame.source().source?;
        Some(format!("{}:{}", source.strip_prefix('@')?, frame.current_line()?))
    };
    (0..MOST_LEVELS).map_while(move |level| lua.inspect_stack(level, place)).flatten()
}

//! The natives behind `print`, `io` and `os`. The process's own state may be the server's.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use mlua::{BString, LuaString, Value};
use sessmux_transport::Stream;
use tokio::sync::Mutex;

use super::natives::Natives;
use super::values::{self, Held, wrong};
use crate::script::process::{Pipe, Process};

type Own = Held<Mutex<Process>>;

pub(super) fn add(natives: &Natives) -> mlua::Result<()> {
    let folder = natives.realm.context.config.environment().folder();
    natives.table.set("folder", BString::from(folder.as_os_str().as_bytes()))?;
    natives.add("write", |_, realm, (is_error, text): (bool, LuaString)| {
        let stream = if is_error { Stream::Stderr } else { Stream::Stdout };
        Ok(realm.outlet.write(stream, &text.as_bytes()))
    })?;
    natives.add_waiting("drain", |realm, ()| async move {
        realm.outlet.emptied().await;
        Ok(())
    })?;
    natives.add_waiting("read_stdin", |realm, offset: usize| async move {
        match realm.shared.is_in_server {
            true => Ok(BString::default()),
            false => realm.shared.stdin.read(offset).await.map(BString::from),
        }
    })?;
    natives.add("getenv", |_, realm, name: Value| {
        let value = realm.context.config.environment().get_os(&values::text(&name, "the name")?);
        Ok(value.map(OsStr::as_bytes).map(BString::from))
    })?;
    natives.add("exit", |_, realm, code: Value| {
        let number = match code {
            Value::Nil | Value::Boolean(true) => Some(0),
            Value::Boolean(false) => Some(1),
            // As the system cuts it, unless that would turn a failure into a success.
            Value::Integer(code) => Some((code as u8).max((code != 0).into())),
            _ => None,
        };
        let number = number.ok_or_else(|| wrong("the status", "a whole number", &code))?;
        _ = realm.halt.exit_code.set(number.into());
        Err::<(), _>(realm.halt.reason())
    })?;
    natives.add("start", |_, realm, (command, mode): (Value, Option<String>)| {
        let pipe = match mode.as_deref() {
            None => Pipe::None,
            Some("r") => Pipe::Read,
            Some("w") => Pipe::Write,
            Some(mode) => return Err(format!("the mode of a pipe is r or w, not {mode:?}")),
        };
        let process = Process::start(realm, &values::text(&command, "the command")?, pipe)?;
        Ok(Held(Arc::new(Mutex::new(process))))
    })?;
    natives.add_waiting("read_pipe", |_, Held(process): Own| async move {
        process.lock().await.read().await.map(BString::from)
    })?;
    natives.add_waiting("write_pipe", |_, (Held(process), text): (Own, BString)| async move {
        process.lock().await.write(&text).await
    })?;
    natives.add_waiting("finish", |realm, Held(process): Own| async move {
        process.lock().await.finish(&realm.outlet).await
    })
}

//! The natives that open sessions, and those behind their methods.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use mlua::{Function, Lua, LuaString, Table, Value};
use sessmux_inventory::{Host, Purpose, Selection};
use sessmux_secrets::SecretSource;
use sessmux_transport::Ending;
use sessmux_vt::Size;

use super::describe;
use super::natives::Natives;
use super::values::{self, Found, Held, Options, optional_text, seconds, text, wrong};
use crate::expect::Handler;
use crate::matcher::Pattern;
use crate::script::interact::interact;
use crate::script::realm::Realm;
use crate::script::secrets::Wanted;
use crate::script::session::{Parting, Session, USUAL_SIZE, sleep};

type Own = Held<Session>;

pub(super) fn add(natives: &Natives) -> mlua::Result<()> {
    natives.add_waiting("connect", connect)?;
    natives.add_waiting("spawn", spawn)?;
    natives.add("describe", |_, _, Held(it): Own| {
        Ok((it.name().to_owned(), it.rules.prompt.clone()))
    })?;
    natives.add("send", |_, _, (Held(session), text, end): (Own, Value, LuaString)| {
        let mut text = values::bytes(&text, "what is sent")?;
        text.extend(&*end.as_bytes());
        session.send(text)
    })?;
    natives.add_waiting(
        "send_secret",
        |realm, (Held(session), Held(wanted), end): (Own, Held<Wanted>, String)| async move {
            session.send_secret(&realm, &wanted, &end).await
        },
    )?;
    natives.add_waiting("expect", expect)?;
    natives.add_waiting("cmd", command)?;
    natives.add_waiting("wait", wait)?;
    natives.add("on", |_, realm, (Held(session), pattern, function): (Own, Value, Function)| {
        let pattern = Pattern::new(&text(&pattern, "the pattern")?)?;
        let handler = handler(realm.clone(), pattern.clone(), function);
        session.check_open()?;
        session.listen(realm)?.expect.on(pattern, handler)
    })?;
    natives.add("screen", |_, _, Held(it): Own| Ok(it.screen()))?;
    natives.add_waiting("interact", |realm, Held(it): Own| async move {
        interact(&realm, &it).await
    })?;
    natives.add_waiting("close", |realm, Held(session): Own| async move {
        drop(session.listen(&realm)?);
        session.close(&realm, Parting::LogOut).await
    })?;
    natives.add_waiting("sleep", |realm, time: Value| async move {
        sleep(&realm, seconds(&time, "the time to sleep")?).await
    })
}

pub(super) fn host_table(lua: &Lua, realm: &Realm, host: &Host) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set("name", &*host.name)?;
    table.set("address", &*host.address)?;
    table.set("port", host.port)?;
    table.set("user", &*host.user)?;
    table.set("protocol", host.protocol.to_string())?;
    table.set("group", host.group.as_deref())?;
    table.set("tags", host.tags.clone())?;
    table.set("vars", realm.context.config.values(Some(host), &Default::default()).vars())?;
    let password = host.password.clone().map(|source| {
        let question =
            (source == SecretSource::Ask).then(|| format!("Password for {}:", host.name));
        Held(Arc::new(Wanted { source, question, place: None }))
    });
    table.set("password", password)?;
    Ok(table)
}

async fn connect(realm: Arc<Realm>, (name, options): (Value, Value)) -> Result<Own, String> {
    let name = text(&name, "the host's name")?;
    let size = size(&Options::new(options, &["columns", "rows"])?)?;
    let config = realm.context.config.clone();
    let selection = Selection::new(std::slice::from_ref(&name)).purpose(Purpose::Connect);
    let selected = tokio::task::spawn_blocking(move || config.select(&selection)).await;
    let selected = selected.map_err(|cause| cause.to_string())?.map_err(|it| it.to_string())?;
    selected.warnings.iter().for_each(|it| realm.outlet.remark(&format!("warning: {it}")));
    let [host] = <[Host; 1]>::try_from(selected.hosts)
        .map_err(|hosts| format!("{name} is {} hosts, and connect() takes one", hosts.len()))?;
    Session::connect(&realm, host, size, false).await.map(Held).map_err(|it| realm.blame(it))
}

async fn spawn(realm: Arc<Realm>, table: Value) -> Result<Own, String> {
    let Some(table) = table.as_table().filter(|table| table.raw_len() > 0).cloned() else {
        return Err("spawn takes a program and its arguments, as in spawn{\"ls\", \"-l\"}".into());
    };
    let argv = values::items(&table).map(|word| text(&word, "each argument"));
    let argv = argv.collect::<Result<Vec<_>, _>>()?;
    let options = Options::beside_items(table, argv.len(), &["columns", "rows", "cwd", "env"])?;
    let mut environment = realm.environment_for_programs();
    // They describe the outer terminal, and would override the size of this one.
    ["COLUMNS", "LINES"].into_iter().for_each(|name| environment.remove(name));
    if let Some(folder) = optional_text(&options.get("cwd"), "cwd")? {
        environment.set_folder(environment.folder().join(folder));
    }
    match options.get("env") {
        Value::Nil => {}
        Value::Table(variables) => {
            for (name, value) in values::entries(&variables) {
                environment.set(text(&name, "a variable's name")?, text(&value, "a variable")?);
            }
        }
        other => return Err(wrong("env", "a table", &other)),
    }
    Session::spawn(&realm, argv, size(&options)?, &environment).await.map(Held)
}

fn size(options: &Options) -> Result<Size, String> {
    let side = |key, usual: u16, most: u16| {
        let value = options.or(key, Value::Integer(usual.into()));
        let side = value.as_i64().and_then(|side| u16::try_from(side).ok());
        side.filter(|side| (1..=most).contains(side))
            .ok_or_else(|| wrong(key, &format!("a whole number from 1 to {most}"), &value))
    };
    let columns = side("columns", USUAL_SIZE.columns, Size::MAX.columns)?;
    Ok(Size::new(columns, side("rows", USUAL_SIZE.rows, Size::MAX.rows)?))
}

async fn expect(
    realm: Arc<Realm>,
    (Held(session), patterns, options, usual, may_miss): (Own, Value, Value, Value, bool),
) -> Result<Result<Found, &'static str>, String> {
    let mut patterns = values::patterns(&patterns)?;
    let timeout = seconds(&Options::new(options, &["timeout"])?.or("timeout", usual), "timeout")?;
    let found = session.expect(&realm, &patterns, timeout, may_miss).await?;
    Ok(found.map(|found| {
        let pattern = patterns.swap_remove(found.index);
        Found(found, pattern)
    }))
}

async fn command(
    realm: Arc<Realm>,
    (Held(session), command, options, timeout, prompt): (Own, Value, Value, Value, Value),
) -> Result<String, String> {
    let command = text(&command, "the command")?;
    let options = Options::new(options, &["timeout", "prompt"])?;
    let timeout = seconds(&options.or("timeout", timeout), "timeout")?;
    let prompt = optional_text(&options.or("prompt", prompt), "prompt")?;
    session.command(&realm, &command, prompt, timeout).await
}

async fn wait(
    realm: Arc<Realm>,
    (Held(session), options): (Own, Value),
) -> Result<Result<u32, String>, String> {
    let timeout = match Options::new(options, &["timeout"])?.get("timeout") {
        Value::Nil => Duration::MAX,
        timeout => seconds(&timeout, "timeout")?,
    };
    Ok(match session.wait(&realm, timeout).await? {
        Ending::Exited(status) => Ok(status),
        other => Err(other.to_string()),
    })
}

/// `function` gives the text of its error, if it had one.
fn handler(realm: Arc<Realm>, pattern: Pattern, function: Function) -> Handler {
    struct Running(Arc<Realm>);
    impl Drop for Running {
        fn drop(&mut self) {
            self.0.running_handlers.fetch_sub(1, Ordering::Relaxed);
        }
    }
    Box::new(move |found| {
        realm.running_handlers.fetch_add(1, Ordering::Relaxed);
        let running = Running(realm.clone());
        let call = function.call_async::<Option<LuaString>>(Found(found, pattern.clone()));
        Box::pin(async move {
            let _running = running;
            let error = call.await.map_err(|error| describe(&error))?;
            error.map_or(Ok(()), |it| Err(format!("a handler failed: {}", it.to_string_lossy())))
        })
    })
}

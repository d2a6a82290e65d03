//! One connection as an entry.

use std::collections::HashSet;

use super::expect::{self, Start};
use super::masks::has_mask;
use super::method::{self, Method};
use super::scope::Scope;
use super::{log, macros, route};
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;

const LEFT_OUT: &str = "(a line with a password was left out)";

/// Flags that have no equivalent.
const LOST: [(&str, &str); 2] = [
    ("startup script", "its Perl script; write `login` steps or a Lua script"),
    ("_protected", "its protection from edits"),
];

/// Flags that become tags.
const TAGS: [(&str, &str, &str); 2] = [
    (
        "favourite",
        "favourite",
        "favourites have the tag @favourite; Ctrl-f in `sessmux pick` pins them",
    ),
    ("startup launch", "startup", "what opened at the start has a tag: `sessmux connect @startup`"),
];

pub(super) fn read(entry: &mut Entry, scope: &mut Scope, global_macros: &HashSet<String>) {
    let record = scope.record;
    learn_secrets(scope);
    let Some(method) = method::apply(entry, scope) else { return };
    entry.description = description(scope);
    if entry.description.contains(LEFT_OUT) {
        entry.lost("lines of its description that hold a password");
    }
    entry.tags.extend(record.list("cluster").filter_map(|it| it.scalar().map(String::from)));
    for (_, tag, note) in TAGS.iter().filter(|(flag, ..)| record.flag(flag)) {
        entry.tags.push((*tag).into());
        entry.changed(*note);
    }
    LOST.iter().filter(|(flag, _)| record.flag(flag)).for_each(|(_, note)| entry.lost(*note));
    if record.list("screenshots").next().is_some() {
        entry.lost("its screenshots");
    }
    if record.flag("autoreconnect") || record.flag("autossh") {
        entry.settings.set("reconnect", true);
    }
    entry.settings.set_literal("mac", record.text("mac"));
    colour(entry, scope);
    macros::hooks(entry, scope);
    let mut lists = ["macros", "local connected"];
    if [Method::Rdesktop, Method::FreeRdp, Method::Vnc].contains(&method) {
        if record.list("expect").next().is_some() {
            entry.lost("its expect rules, as a viewer runs none");
        }
    } else {
        let start = method::start(entry, scope, method);
        expect::apply(entry, scope, start);
        if start == Start::Never(method::SFTP_COMMANDS) {
            lists[0] = "";
            if record.list("macros").next().is_some() || record.flag("send string active") {
                entry.lost(format!("its macros and keep-alive text, as {}", method::SFTP_COMMANDS));
            }
        } else {
            keepalive(entry, scope);
        }
        terminal(entry, scope);
        log::apply(entry, scope);
    }
    let macros = macros::read(scope, record, lists, global_macros, &mut entry.notes);
    if !macros.is_empty() {
        entry.settings.set(
            "macros",
            Table(Vec::from_iter(macros.into_iter().map(|(name, it)| (name, it.into())))),
        );
    }
    variables(entry, scope);
}

pub(super) fn learn_secrets(scope: &mut Scope) {
    let record = scope.record;
    let rules = record.list("expect").filter(|it| expect::is_secret(*it)).map(|it| it.text("send"));
    let variables = record.list("variables").filter(|it| it.flag("hide")).map(|it| it.text("txt"));
    let route =
        route::chosen(scope).ok().flatten().map(|(prefix, it)| it.text(&format!("{prefix} pass")));
    let own = [record.text("pass"), record.text("passphrase")];
    let stored = own.into_iter().chain(route).chain(rules.take(1000)).chain(variables.take(1000));
    stored.for_each(|it| scope.learn_secret(it));
    scope.vars.take();
}

fn description(scope: &Scope) -> String {
    let (title, text) =
        (scope.record.text("title").trim(), scope.record.text("description").trim());
    let title = Some(title).filter(|it| !it.ends_with(&scope.name) && !has_mask(it));
    let is_stock =
        |line: &&str| line.starts_with("Connection with '") && line.trim_end().ends_with('\'');
    let lines = title
        .into_iter()
        .filter(|it| !it.is_empty())
        .chain(text.lines().filter(|it| !is_stock(it)));
    // People keep other passwords there too.
    let names_secret = |line: &str| {
        let line = line.to_lowercase().replace(' ', "");
        ["pass", "password", "passwd", "pwd", "pw", "secret"].iter().any(|word| {
            line.match_indices(word).any(|(at, _)| line[at + word.len()..].starts_with([':', '=']))
        })
    };
    let shown = |line| match scope.holds_secret(line) || names_secret(line) {
        true => LEFT_OUT,
        false => line,
    };
    Vec::from_iter(lines.map(shown)).join("\n").trim().into()
}

/// GTK has four hex digits for each part.
fn colour(entry: &mut Entry, scope: &Scope) {
    let options = scope.terminal();
    let digits = options.text("tab back color").strip_prefix('#').filter(|it| it.is_ascii());
    match digits.filter(|_| options.flag("use tab back color")) {
        Some(it) if it.len() == 12 => {
            entry.settings.set("color", format!("#{}{}{}", &it[..2], &it[4..6], &it[8..10]))
        }
        Some(it) => entry.settings.set("color", format!("#{it}")),
        None => {}
    }
}

fn terminal(entry: &mut Entry, scope: &Scope) {
    let options = scope.terminal();
    if let Some(delay @ 1..) = scope.record.number("send slow") {
        entry.settings.set("char_delay", format!("{delay}ms"));
    }
    let encoding = options.text("terminal character encoding").to_lowercase();
    if !["", "utf-8", "utf8"].contains(&&*encoding) {
        entry.settings.set("encoding", encoding);
    }
    match options.text("terminal backspace") {
        "ascii-backspace" => entry.settings.set("backspace", "ctrl-h"),
        "delete-sequence" => entry.settings.set("backspace", "vt220"),
        _ => {}
    }
    let term = options.text("terminal emulation");
    if !term.is_empty() && !term.starts_with("xterm") {
        entry.settings.set("term", term);
    }
    if scope.record.child("terminal options").flag("use personal settings") {
        entry.lost("its own fonts, colours, scrollback and time to connect");
    }
}

fn keepalive(entry: &mut Entry, scope: &Scope) {
    let record = scope.record;
    if !record.flag("send string active") {
        return;
    }
    let enter = if record.flag_or("send string intro", true) { "\r" } else { "" };
    match scope.fixed(record.text("send string txt")) {
        Ok(text) if scope.holds_secret(&text) || looks_secret(&text) => {
            entry.lost("its keep-alive text, as it holds a password")
        }
        Ok(text) if text.is_empty() && enter.is_empty() => {}
        Ok(text) => {
            let seconds = record.number("send string every").filter(|it| *it > 0).unwrap_or(60);
            let table = Table::default().with("every", format!("{seconds}s"));
            entry.settings.set("keepalive", table.with("send", text.replace('\n', "\r") + enter));
            if !record.flag("send string only when idle") {
                entry.changed("the keep-alive text is now sent only to an idle pane");
            }
        }
        Err(why) => entry.lost(format!("its keep-alive text, as {why}")),
    }
}

/// Its own variables, which global macros may use too, and the global ones that it uses.
fn variables(entry: &mut Entry, scope: &Scope) {
    let mut vars = scope.vars.take();
    for (index, variable) in scope.record.list("variables").enumerate() {
        let value = variable.text_or_self("txt");
        let fixed = (!variable.flag("hide")).then(|| scope.fixed(value).ok()).flatten();
        match fixed.filter(|it| !scope.holds_secret(it) && !looks_secret(it)) {
            _ if value.is_empty() => {}
            Some(value) => drop(vars.insert(format!("v{index}"), value)),
            None => entry.changed(
                "variables that are hidden or computed are kept only where they were used",
            ),
        }
    }
    if !vars.is_empty() {
        entry.settings.set(
            "vars",
            Table(Vec::from_iter(vars.into_iter().map(|(name, it)| (name, Value::Text(it))))),
        );
    }
}

//! Remote and local macros, and the commands before and after a connection.

use std::collections::HashSet;

use super::record::Record;
use super::scope::Scope;
use crate::import::harvest::{Entry, Note};
use crate::import::naming;
use crate::import::table::{Table, Value};

const MACRO_LIMIT: usize = 1000;
const NAME_LENGTH: usize = 40;

/// `keys` are those of the remote and the local list in `owner`. No name in `taken` is used, since
/// a host's macro would hide the global one.
pub(super) fn read(
    scope: &Scope,
    owner: Record,
    keys: [&str; 2],
    taken: &HashSet<String>,
    notes: &mut Vec<Note>,
) -> Vec<(String, Table)> {
    let remote = owner.list(keys[0]).map(|it| (it, false));
    let all = remote.chain(owner.list(keys[1]).map(|it| (it, true)));
    let (mut macros, mut names) = (Vec::new(), HashSet::new());
    for (index, (record, is_local)) in
        all.filter(|(it, _)| !it.text_or_self("txt").is_empty()).enumerate()
    {
        if index == MACRO_LIMIT {
            notes.push(Note::Lost("its macros beyond the limit of 1,000".into()));
            break;
        }
        let text = record.text_or_self("txt");
        let body = match is_local {
            true => scope.command(text).map(|line| Table::default().with("local", line)),
            false => scope.typing(text, record.flag_or("intro", true), false),
        };
        let description =
            Some(record.text("description").trim()).filter(|it| !scope.holds_secret(it));
        let description = description.filter(|it| !it.is_empty() && *it != text.trim());
        let shown = body.as_ref().ok().and_then(|it| it.text("send").or(it.text("local")));
        let stem = name(description.or(shown).unwrap_or_default());
        let mut table = match body {
            Ok(body) if shown.is_some() => body,
            Ok(step) => Table::default().with("steps", vec![step]),
            Err(why) => {
                let which = description.map_or("a macro".into(), |it| format!("the macro {it:?}"));
                notes.push(Note::Lost(format!("{which}, as {why}")));
                continue;
            }
        };
        description.into_iter().for_each(|text| table.set("description", text));
        if record.flag("confirm") {
            table.set("confirm", true);
        }
        if !record.text("keybind").is_empty() {
            notes.push(Note::Lost("the keys of macros; bind them in [keys]".into()));
        }
        let is_free = |name: &String| !taken.contains(name) && names.insert(name.clone());
        macros.push((naming::numbered(&stem).find(is_free).unwrap_or_default(), table));
    }
    macros
}

fn name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = Vec::from_iter(words.take(NAME_LENGTH)).join("-").to_lowercase();
    match name[..name.floor_char_boundary(NAME_LENGTH)].trim_end_matches('-') {
        "" => "macro".into(),
        name => name.into(),
    }
}

/// Each list comes over whole or not at all, as its commands may depend on each other.
pub(super) fn hooks(entry: &mut Entry, scope: &Scope) {
    for (theirs, ours) in [("local before", "before"), ("local after", "after")] {
        let hook = |record: Record| {
            let line = scope.command(record.text_or_self("command").trim())?;
            Ok(match record.flag_or("ask", true) || !record.flag_or("default", true) {
                true => Table::default().with("run", line).with("confirm", true).into(),
                false => Value::Text(line),
            })
        };
        let records =
            scope.record.list(theirs).filter(|it| !it.text_or_self("command").trim().is_empty());
        match records.map(hook).collect::<Result<Vec<Value>, String>>() {
            Ok(hooks) if hooks.is_empty() => {}
            Ok(hooks) => entry.settings.set(ours, hooks),
            Err(why) => entry.lost(format!("its `{ours}` commands, for one of which {why}")),
        }
    }
    if entry.settings.get("before").is_some() {
        entry
            .changed("a `before` command that fails, or takes over 60 s, now stops the connection");
    }
}

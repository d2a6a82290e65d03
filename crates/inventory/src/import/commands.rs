//! What imported settings would run on this machine.

use super::table::{Table, Value};

/// Each local command of a host or macro, after the key of the table that holds it.
pub(super) fn of(table: &Table) -> Vec<(&str, String)> {
    let mut all = Vec::new();
    for (key, value) in table.0.iter().filter(|(key, _)| key != "vars") {
        find(key, value, &mut |command| all.push((key.as_str(), command)));
    }
    all
}

fn find(key: &str, value: &Value, found: &mut impl FnMut(String)) {
    match (key, value) {
        ("before" | "after" | "run" | "local" | "command" | "viewer", Value::Text(command)) => {
            found(command.clone());
        }
        ("command" | "run" | "options", Value::List(words)) => {
            let words = words.iter().filter_map(|word| match word {
                Value::Text(word) => Some(word.as_str()),
                _ => None,
            });
            found(Vec::from_iter(words).join(" "));
        }
        (_, Value::List(items)) => items.iter().for_each(|item| find(key, item, found)),
        (_, Value::Table(table)) => table.0.iter().for_each(|(key, it)| find(key, it, found)),
        _ => {}
    }
}

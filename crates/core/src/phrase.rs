//! How messages name hosts and count things.

use std::sync::Arc;

use sessmux_inventory::fold_names;

use crate::Session;

/// A list of hosts in a message is cut short after this many characters.
const LONGEST_NAMES: usize = 200;

/// Folded names, with their count if they are cut short at `longest` characters.
pub(crate) fn short_list(names: &[&str], longest: usize) -> String {
    let folded = fold_names(names.iter().copied());
    match folded.char_indices().nth(longest) {
        Some((end, _)) => format!("{}… ({})", &folded[..end], names.len()),
        None => folded,
    }
}

pub(crate) fn names_of<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> String {
    short_list(&Vec::from_iter(sessions.into_iter().map(Session::label)), LONGEST_NAMES)
}

/// The names of those that pass `test`. It is empty if none does.
pub(crate) fn names_where(sessions: &[Arc<Session>], test: fn(&Session) -> bool) -> String {
    names_of(sessions.iter().map(Arc::as_ref).filter(|session| test(session)))
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

//! The `triggers` of a host or group.

use std::sync::Arc;

use super::node::{Key, Node};
use super::steps::pattern;
use crate::{Error, Trigger};

/// Enough to page through 24,000 lines.
const USUAL_LIMIT: u32 = 1000;

const KEYS: &[Key<Trigger>] = &[
    ("on", |it, node| pattern(node).map(|pattern| it.on = pattern)),
    ("send", |it, node| node.string().map(|text| it.send = Some(text.into()))),
    ("macro", |it, node| node.string().map(|name| it.play = Some(name.into()))),
    ("local", |it, node| node.string().map(|line| it.local = Some(line.into()))),
    ("notify", |it, node| {
        let text = || node.string().map_err(|_| node.wrong_type("true, or a string in quotes"));
        it.notify = match node.boolean() {
            Ok(is_on) => is_on.then(String::new),
            Err(_) => Some(text()?.into()),
        };
        Ok(())
    }),
    ("bell", |it, node| node.boolean().map(|is_on| it.bell = is_on)),
    ("desktop", |it, node| node.boolean().map(|is_on| it.desktop = is_on)),
    ("limit", |it, node| node.integer(1..=1_000_000).map(|limit| it.limit = limit)),
];

pub(super) fn read(node: Node) -> Result<Vec<Arc<Trigger>>, Error> {
    node.tables()?.into_iter().map(trigger).collect()
}

fn trigger(node: Node) -> Result<Arc<Trigger>, Error> {
    let mut it = Trigger { limit: USUAL_LIMIT, ..Trigger::default() };
    node.read_keys(&mut it, KEYS)?;
    if regex_syntax::parse(&it.on).is_ok_and(|hir| hir.properties().minimum_len() == Some(0)) {
        return Err(node.error("a trigger needs `on`, with a pattern that cannot match empty text"));
    }
    if [&it.send, &it.play, &it.local, &it.notify].iter().all(|action| action.is_none())
        && !it.bell
        && !it.desktop
    {
        return Err(node.error(
            "this trigger does nothing; give it send, macro, local, notify, bell or desktop",
        ));
    }
    Ok(it.into())
}

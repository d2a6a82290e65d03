//! The delays and the `keepalive` of a host or group.

use std::time::Duration;

use super::node::{Key, Node};
use crate::pacing::check_delay;
use crate::{Error, Keepalive};

const SHORTEST: Duration = Duration::from_millis(100);
const LONGEST_TEXT: usize = 256;

const KEYS: &[Key<Keepalive>] = &[
    ("every", |it, node| period(node).map(|time| it.every = time)),
    ("send", |it, node| match node.string()? {
        text if (1..=LONGEST_TEXT).contains(&text.len()) => {
            it.send = text.into();
            Ok(())
        }
        _ => Err(node.error(format!(
            "a keepalive sends 1 to {LONGEST_TEXT} bytes; write keepalive = false for none"
        ))),
    }),
];

pub(super) fn delay(node: Node) -> Result<Duration, Error> {
    check_delay(node.duration()?).map_err(|why| node.error(format!("{:?} {why}", node.key)))
}

pub(super) fn period(node: Node) -> Result<Duration, Error> {
    match node.duration()? {
        time if time >= SHORTEST => Ok(time),
        _ => Err(node.error(format!("{:?} must be {SHORTEST:?} or more", node.key))),
    }
}

pub(super) fn keepalive(node: Node) -> Result<Option<Keepalive>, Error> {
    let mut keepalive = Keepalive::default();
    if node.is_table() {
        return node.read_keys(&mut keepalive, KEYS).map(|()| Some(keepalive));
    }
    let wanted = r#"true, false or a table such as { every = "60s", send = " \b" }"#;
    Ok(node.boolean().map_err(|_| node.wrong_type(wanted))?.then_some(keepalive))
}

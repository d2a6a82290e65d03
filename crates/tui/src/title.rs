//! The title of the outer terminal. It also names each sessmux that shows in a pane, so a
//! workspace that comes round to itself by way of others finds its own name in a pane's title.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

const MARK: &str = " - sessmux on ";
const JOINT: &str = " > ";
const MOST_NAMES: usize = 6;

/// Clients are drawn by their server's process. Another server may have a workspace of the same
/// name, on this machine or on one of the same name.
static SERVER: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()) >> 40);

pub(crate) fn of(workspace: &str) -> String {
    let machine = rustix::system::uname();
    let (workspace, machine) =
        (workspace.replace(JOINT, " "), machine.nodename().to_string_lossy());
    format!("{workspace}{MARK}{machine} #{:06x}", *SERVER)
}

/// The title of a pane, if a sessmux has set it.
pub(crate) fn nested(title: &str) -> &str {
    if title.contains(MARK) { title } else { "" }
}

pub(crate) fn names(title: &str, own: &str) -> bool {
    title.split(JOINT).any(|name| name == own)
}

pub(crate) fn around<'a>(own: &'a str, nested: impl Iterator<Item = &'a str>) -> String {
    let mut all = vec![own];
    for name in nested.flat_map(|title| title.split(JOINT)) {
        if name.contains(MARK) && !all.contains(&name) && all.len() < MOST_NAMES {
            all.push(name);
        }
    }
    all.join(JOINT)
}

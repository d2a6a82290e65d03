//! The title of the outer terminal. It also names each sessmux that shows in a pane, so a
//! workspace that comes round to itself by way of others finds its own name in a pane's title.

const MARK: &str = " - sessmux on ";
const JOINT: &str = " > ";
const MOST_NAMES: usize = 6;

pub(crate) fn of(workspace: &str) -> String {
    let machine = rustix::system::uname();
    format!("{}{MARK}{}", workspace.replace(JOINT, " "), machine.nodename().to_string_lossy())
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

//! The keys that name local programs: `command`, `before`, `after` and `desktop`.

use std::time::Duration;

use super::Setting;
use super::node::{Key, Node};
use crate::launch::Written;
use crate::{Error, Located};

const HOOK_TIMEOUT: Duration = Duration::from_secs(60);
const MOST_HOOKS: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct LaunchSettings {
    pub(crate) command: Setting<Written>,
    pub(crate) before: Setting<Vec<HookSetting>>,
    pub(crate) after: Setting<Vec<HookSetting>>,
    pub(crate) shared_hooks: Setting<bool>,
    pub(crate) desktop: Setting<DesktopSetting>,
}

#[derive(Clone)]
pub(crate) struct HookSetting {
    pub(crate) run: Located<Written>,
    pub(crate) confirm: bool,
    pub(crate) timeout: Duration,
}

#[derive(Clone, Default)]
pub(crate) struct DesktopSetting {
    pub(crate) viewer: Option<Located<String>>,
    pub(crate) command: Option<Located<Written>>,
    pub(crate) size: Option<Located<String>>,
    pub(crate) fullscreen: Option<bool>,
    pub(crate) depth: Option<u8>,
    pub(crate) domain: Option<Located<String>>,
    pub(crate) view_only: Option<bool>,
    pub(crate) clipboard: Option<bool>,
    pub(crate) sound: Option<bool>,
    pub(crate) admin: Option<bool>,
    pub(crate) share: Option<Vec<(String, Located<String>)>>,
    pub(crate) options: Option<Vec<Located<String>>>,
}

impl LaunchSettings {
    /// The hooks go with the route, which such a name inherits too. They hold no secret.
    pub(super) fn for_strangers(&self) -> Self {
        Self { command: None, desktop: None, ..self.clone() }
    }
}

pub(super) fn command(node: Node) -> Result<Written, Error> {
    let words = node.strings(|word| match word.contains('\0') {
        true => Err("a command cannot hold a NUL byte; remove it".into()),
        false => Ok(()),
    })?;
    if words.first().is_none_or(|first| first.trim().is_empty()) {
        return Err(node.error(format!("{:?} has an empty command; name a program", node.key)));
    }
    Ok(node.string().map_or(Written::Words(words), |line| Written::Line(line.into())))
}

pub(super) fn hooks(node: Node) -> Result<Vec<HookSetting>, Error> {
    let items = node.tables().unwrap_or_else(|_| vec![node]);
    if items.len() > MOST_HOOKS {
        let key = node.key;
        return Err(node.error(format!("{key:?} takes up to {MOST_HOOKS} commands; use a script")));
    }
    if let Some(item) = items.iter().skip(1).find(|it| it.string().is_ok_and(is_argument)) {
        return Err(item.error(format!(
            "each string in {:?} is a command of its own, and this is an argument; write one \
             line, or {{ run = [\"program\", \"argument\"] }}",
            node.key
        )));
    }
    items.into_iter().map(hook).collect()
}

/// `command` takes a list of words, so it is easy to write one here, where a host's name or an
/// answer would be run as a program.
fn is_argument(text: &str) -> bool {
    let field = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or_default();
    text.starts_with('-')
        || ["name", "address", "port", "user"].contains(&field)
        || field.starts_with("ask.") && !field.contains('}')
}

type HookTable = (Option<Located<Written>>, Option<bool>, Option<Duration>);

const HOOK_KEYS: &[Key<HookTable>] = &[
    ("run", |it, node| put(&mut it.0, node.origin().holds(command(node)?))),
    ("confirm", |it, node| put(&mut it.1, node.boolean()?)),
    ("timeout", |it, node| match node.duration()? {
        Duration::ZERO => Err(node.error("\"timeout\" must be above zero")),
        time => put(&mut it.2, time),
    }),
];

fn hook(node: Node) -> Result<HookSetting, Error> {
    let mut table = HookTable::default();
    if node.is_table() {
        node.read_keys(&mut table, HOOK_KEYS)?;
    } else {
        node.string().map_err(|_| node.wrong_type("a command or { run = \"…\" }"))?;
        table.0 = Some(node.origin().holds(command(node)?));
    }
    let (run, confirm, timeout) = table;
    Ok(HookSetting {
        run: run.ok_or_else(|| node.error("this table has no command; add run = \"…\""))?,
        confirm: confirm.unwrap_or(false),
        timeout: timeout.unwrap_or(HOOK_TIMEOUT),
    })
}

const DESKTOP_KEYS: &[Key<DesktopSetting>] = &[
    ("viewer", |it, node| put(&mut it.viewer, node.located_string()?)),
    ("command", |it, node| put(&mut it.command, node.origin().holds(command(node)?))),
    ("size", |it, node| put(&mut it.size, size(node)?)),
    ("fullscreen", |it, node| put(&mut it.fullscreen, node.boolean()?)),
    ("depth", |it, node| match node.integer(8..=32) {
        Ok(depth @ (8 | 15 | 16 | 24 | 32)) => put(&mut it.depth, depth),
        _ => Err(node.error("\"depth\" must be 8, 15, 16, 24 or 32")),
    }),
    ("domain", |it, node| put(&mut it.domain, node.located_string()?)),
    ("view_only", |it, node| put(&mut it.view_only, node.boolean()?)),
    ("clipboard", |it, node| put(&mut it.clipboard, node.boolean()?)),
    ("sound", |it, node| put(&mut it.sound, node.boolean()?)),
    ("admin", |it, node| put(&mut it.admin, node.boolean()?)),
    ("share", |it, node| put(&mut it.share, share(node)?)),
    ("options", |it, node| put(&mut it.options, options(node)?)),
];

pub(super) fn desktop(node: Node) -> Result<DesktopSetting, Error> {
    let mut desktop = DesktopSetting::default();
    node.read_keys(&mut desktop, DESKTOP_KEYS)?;
    if desktop.viewer.is_some() && desktop.command.is_some() {
        return Err(node.error("\"desktop\" takes \"viewer\" or \"command\"; remove one"));
    }
    Ok(desktop)
}

fn size(node: Node) -> Result<Located<String>, Error> {
    let is_within = |text: &str, most| {
        !text.starts_with('+') && text.parse().is_ok_and(|number: u32| (1..=most).contains(&number))
    };
    let size = node.located_string()?;
    let is_valid = match size.value.split_once('x') {
        Some((width, height)) => is_within(width, 32_767) && is_within(height, 32_767),
        None => size.value.strip_suffix('%').is_some_and(|share| is_within(share, 100)),
    };
    is_valid
        .then_some(size)
        .ok_or_else(|| node.error("write \"size\" as in \"1280x800\" or \"80%\""))
}

fn share(node: Node) -> Result<Vec<(String, Located<String>)>, Error> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let read = |entry: Node| match !entry.key.is_empty() && entry.key.chars().all(is_plain) {
        true => Ok((entry.key.into(), entry.located_string()?)),
        false => Err(entry.error("name a shared folder with letters, digits, _ and - only")),
    };
    node.entries()?.into_iter().map(read).collect()
}

/// A list of arguments, or one string that is split as a shell would.
fn options(node: Node) -> Result<Vec<Located<String>>, Error> {
    let words = match node.string() {
        Ok(line) => shlex::split(line)
            .ok_or_else(|| node.error("a quote in \"options\" is not closed; close it"))?,
        Err(_) => node.strings(|_| Ok(()))?,
    };
    if words.iter().any(|word| word == "-p" || word.starts_with("/p:")) {
        return Err(node.error("every user could read a password in \"options\"; set `password`"));
    }
    Ok(words.into_iter().map(|word| node.origin().holds(word)).collect())
}

#[allow(clippy::unnecessary_wraps, reason = "it ends the reader of a key")]
fn put<T>(slot: &mut Option<T>, value: T) -> Result<(), Error> {
    *slot = Some(value);
    Ok(())
}

//! A secret as the config writes it.

use sessmux_secrets::Secret;

use super::node::{Key, Node};
use crate::{Error, Origin};

const SOURCES: &[Key<Vec<SecretSetting>>] = &[
    ("env", |found, node| variable(node).map(|name| found.push(SecretSetting::Env(name)))),
    ("command", |found, node| text(node).map(|line| found.push(SecretSetting::Command(line)))),
    ("file", |found, node| text(node).map(|path| found.push(SecretSetting::File(path)))),
    // Such a table is read as an entry. This is here to be suggested after a typo.
    ("keepass", |_, _| Ok(())),
    ("ask", |found, node| {
        node.boolean().map(|ask| found.extend(ask.then_some(SecretSetting::Ask)))
    }),
];

const ENTRY: Key<EntrySetting> = ("keepass", |it, node| text(node).map(|name| it.entry = name));
const VAULT: Key<EntrySetting> = ("vault", |it, node| text(node).map(|name| it.vault = Some(name)));

/// Where a secret comes from. Commands, paths and entries are still templates.
#[derive(Clone)]
pub(crate) enum SecretSetting {
    Plain(Secret),
    Env(String),
    Command(String),
    File(String),
    Keepass(EntrySetting),
    Ask,
}

/// A field or an attachment of a KeePass entry.
#[derive(Clone)]
pub(crate) struct EntrySetting {
    pub(crate) entry: String,
    pub(crate) part: Option<String>,
    pub(crate) vault: Option<String>,
    pub(crate) origin: Origin,
}

impl EntrySetting {
    /// `part` is the key that names the field or attachment.
    pub(super) fn read(node: Node, part: &'static str) -> Result<Self, Error> {
        let part: Key<Self> = (part, |it, node| text(node).map(|name| it.part = Some(name)));
        let mut it = Self { entry: String::new(), part: None, vault: None, origin: node.origin() };
        node.read_keys(&mut it, &[ENTRY, part, VAULT])?;
        if it.entry.is_empty() {
            let key = node.key;
            return Err(
                node.error(format!("{key:?} names no entry; add keepass = \"Group/Title\""))
            );
        }
        Ok(it)
    }
}

impl SecretSetting {
    pub(super) fn read(node: Node) -> Result<Self, Error> {
        if !node.is_table() {
            let wanted = "a string in quotes or a table such as { env = \"NAME\" }";
            let text = node.string().map_err(|_| node.wrong_type(wanted))?;
            return Ok(Self::Plain(Secret::new(text.into())));
        }
        if node.entries()?.iter().any(|entry| entry.key == "keepass") {
            return EntrySetting::read(node, "field").map(Self::Keepass);
        }
        let mut found = Vec::new();
        node.read_keys(&mut found, SOURCES)?;
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
            node.error(format!(
                "{:?} takes exactly one of keepass, env, command, file or ask = true",
                node.key
            ))
        })
    }
}

pub(super) fn text(node: Node) -> Result<String, Error> {
    match node.string()? {
        "" => Err(node.error(format!("{:?} is empty; fill it in", node.key))),
        text => Ok(text.into()),
    }
}

/// No template, so that the names are known without resolving any host.
fn variable(node: Node) -> Result<String, Error> {
    let name = text(node)?;
    if !name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_') {
        return Err(
            node.error("\"env\" must be a variable's name, with no $; write it as in \"DB_PW\"")
        );
    }
    Ok(name)
}

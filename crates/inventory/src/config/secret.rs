//! A secret as the config writes it.

use sessmux_secrets::Secret;

use super::node::{Key, Node};
use crate::Error;

const SOURCES: &[Key<Vec<SecretSetting>>] = &[
    ("env", |found, node| variable(node).map(|name| found.push(SecretSetting::Env(name)))),
    ("command", |found, node| text(node).map(|line| found.push(SecretSetting::Command(line)))),
    ("file", |found, node| text(node).map(|path| found.push(SecretSetting::File(path)))),
    ("ask", |found, node| {
        node.boolean().map(|ask| found.extend(ask.then_some(SecretSetting::Ask)))
    }),
];

/// Where a secret comes from. Commands and paths are still templates.
#[derive(Clone)]
pub(crate) enum SecretSetting {
    Plain(Secret),
    Env(String),
    Command(String),
    File(String),
    Ask,
}

impl SecretSetting {
    pub(super) fn read(node: Node) -> Result<Self, Error> {
        if !node.is_table() {
            let wanted = "a string in quotes or a table such as { env = \"NAME\" }";
            let text = node.string().map_err(|_| node.wrong_type(wanted))?;
            return Ok(Self::Plain(Secret::new(text.into())));
        }
        let mut found = Vec::new();
        node.read_keys(&mut found, SOURCES)?;
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
            node.error(format!(
                "{:?} takes exactly one of env, command, file or ask = true",
                node.key
            ))
        })
    }
}

fn text(node: Node) -> Result<String, Error> {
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

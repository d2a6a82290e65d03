//! `[macros.NAME]`, at the top or in a host or group.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::node::{Key, Node};
use super::{SecretSetting, steps};
use crate::{Action, Error, Located, Macro, Next, Step};

pub(crate) type Macros = BTreeMap<String, Arc<Macro>>;

/// The macro, and how many keys have said what it does.
type Draft = (Macro, usize);

const KEYS: &[Key<Draft>] = &[
    ("description", |(it, _), node| node.string().map(|text| it.description = Some(text.into()))),
    ("confirm", |(it, _), node| node.boolean().map(|is_on| it.confirm = is_on)),
    ("send", |it, node| {
        node.string().map(|text| body(it).steps = alone(Action::Send(text.into())))
    }),
    ("local", |it, node| {
        node.string().map(|line| body(it).steps = alone(Action::Local(line.into())))
    }),
    ("steps", |it, node| steps::read(node).map(|steps| body(it).steps = steps)),
    ("script", |it, node| node.located_string().map(|path| body(it).script = Some(path))),
];

fn body((it, count): &mut Draft) -> &mut Macro {
    *count += 1;
    it
}

fn alone(action: Action) -> Vec<Step> {
    vec![Step {
        expect: None,
        timeout: None,
        action: Some(action),
        on_match: Next::Stop,
        on_timeout: None,
    }]
}

pub(super) fn read(node: Node) -> Result<Macros, Error> {
    let read = |entry: Node| {
        check_name(entry.key).map_err(|fault| entry.error(fault))?;
        let mut draft = Draft::default();
        entry.read_keys(&mut draft, KEYS)?;
        match draft {
            (it, 1) => Ok((entry.key.into(), it.into())),
            _ => Err(entry.error("a macro takes exactly one of send, local, steps and script")),
        }
    };
    node.entries()?.into_iter().map(read).collect()
}

pub(super) fn secrets(macros: &Macros) -> impl Iterator<Item = &Located<SecretSetting>> {
    macros.values().flat_map(|it| &it.steps).filter_map(Step::secret)
}

pub(super) fn check_name(name: &str) -> Result<(), &'static str> {
    match name.is_empty()
        || name.len() > 200
        || name.starts_with('-')
        || name.contains(char::is_control)
    {
        true => Err(
            "a macro's name has 1 to 200 bytes and no control characters, and does not start with -",
        ),
        false => Ok(()),
    }
}

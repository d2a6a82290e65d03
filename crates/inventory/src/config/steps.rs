//! Lists of steps, for logins, logouts and macros.

use std::time::Duration;

use super::SecretSetting;
use super::node::{Key, Node};
use crate::error::suggest;
use crate::{Action, Error, Located, Next, Step, StoredSecret};

#[derive(Default)]
struct Draft {
    label: Option<Located<String>>,
    expect: Option<String>,
    timeout: Option<Duration>,
    actions: Vec<Action>,
    on_match: Option<Located<String>>,
    on_timeout: Option<Located<String>>,
}

const KEYS: &[Key<Draft>] = &[
    ("label", |it, node| node.located_string().map(|label| it.label = Some(label))),
    ("expect", |it, node| pattern(node).map(|pattern| it.expect = Some(pattern))),
    ("timeout", |it, node| node.duration().map(|time| it.timeout = Some(time))),
    ("send", |it, node| node.string().map(|text| it.actions.push(Action::Send(text.into())))),
    ("secret", |it, node| {
        let secret = node.origin().holds(SecretSetting::read(node)?);
        it.actions.push(Action::Secret(StoredSecret(secret)));
        Ok(())
    }),
    ("password", |it, node| {
        node.boolean().map(|is_on| it.actions.extend(is_on.then_some(Action::Password)))
    }),
    ("sleep", |it, node| node.duration().map(|time| it.actions.push(Action::Sleep(time)))),
    ("local", |it, node| node.string().map(|line| it.actions.push(Action::Local(line.into())))),
    ("on_match", |it, node| {
        node.scalar().map(|next| it.on_match = Some(node.origin().holds(next)))
    }),
    ("on_timeout", |it, node| {
        node.scalar().map(|next| it.on_timeout = Some(node.origin().holds(next)))
    }),
];

const PLACES: [&str; 3] = ["next", "stop", "close"];

pub(super) fn read(node: Node) -> Result<Vec<Step>, Error> {
    let drafts = node.tables()?.into_iter().map(draft).collect::<Result<Vec<_>, _>>()?;
    let mut labels = Vec::new();
    for (index, label) in
        drafts.iter().enumerate().filter_map(|(index, it)| Some((index, it.label.as_ref()?)))
    {
        let name = label.value.as_str();
        if PLACES.contains(&name)
            || name.parse::<i64>().is_ok()
            || labels.iter().any(|(_, taken)| *taken == name)
        {
            return Err(
                label.error(format!("{name:?} already names a place to go; choose another label"))
            );
        }
        labels.push((index, name));
    }
    let step = |(index, draft): (usize, &Draft)| {
        let place = |name: &Option<Located<String>>| {
            name.as_ref().map(|name| next(name, index, drafts.len(), &labels)).transpose()
        };
        Ok(Step {
            expect: draft.expect.clone(),
            timeout: draft.timeout,
            action: draft.actions.first().cloned(),
            on_match: place(&draft.on_match)?.unwrap_or(Next::Step(index + 1)),
            on_timeout: place(&draft.on_timeout)?,
        })
    };
    drafts.iter().enumerate().map(step).collect()
}

fn draft(node: Node) -> Result<Draft, Error> {
    let mut draft = Draft::default();
    node.read_keys(&mut draft, KEYS)?;
    let fault = match (&draft.expect, &draft.actions[..]) {
        (_, [_, _, ..]) => {
            "a step takes one of send, secret, password, sleep and local; make it two steps"
        }
        (None, []) => {
            "this step does nothing; give it expect, send, secret, password, sleep or local"
        }
        (None, _) if draft.on_timeout.is_some() => "on_timeout needs an expect in the same step",
        _ => return Ok(draft),
    };
    Err(node.error(fault))
}

fn next(
    name: &Located<String>,
    from: usize,
    count: usize,
    labels: &[(usize, &str)],
) -> Result<Next, Error> {
    match (name.value.as_str(), name.value.parse::<usize>()) {
        ("next", _) => Ok(Next::Step(from + 1)),
        ("stop", _) => Ok(Next::Stop),
        ("close", _) => Ok(Next::Close),
        (_, Ok(number)) if (1..=count).contains(&number) => Ok(Next::Step(number - 1)),
        (_, Ok(number)) => {
            Err(name.error(format!("there is no step {number}; they count from 1 to {count}")))
        }
        (label, _) => labels
            .iter()
            .find(|(_, own)| *own == label)
            .map(|(index, _)| Next::Step(*index))
            .ok_or_else(|| {
                let known = PLACES.into_iter().chain(labels.iter().map(|(_, label)| *label));
                name.error(format!("no step has the label {label:?}; {}", suggest(label, known)))
            }),
    }
}

pub(super) fn pattern(node: Node) -> Result<String, Error> {
    let source = node.string()?;
    check_pattern(node.key, source).map(|()| source.into()).map_err(|message| node.error(message))
}

pub(super) fn check_pattern(key: &str, source: &str) -> Result<(), String> {
    regex_syntax::parse(source).map(drop).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!(
            "{key:?} is not a valid pattern: {cause}; a backslash makes a special character plain"
        )
    })?;
    // Compiling is slow, and only a count or length can take a pattern past the size limit.
    if (source.contains('{') || source.len() > 100) && regex::Regex::new(source).is_err() {
        return Err(format!(
            "{key:?} is too large a pattern; lower its counts, or write [a-z0-9_] in place of \\w"
        ));
    }
    Ok(())
}

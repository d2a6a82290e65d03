//! The `log` of a host or group.

use std::time::Duration;

use super::node::{Key, Node};
use crate::{Error, Located, LogFormat};

/// What one table says. What it leaves out is inherited.
#[derive(Clone, Default)]
pub(crate) struct LogSetting {
    pub(crate) file: Option<Located<String>>,
    pub(crate) auto: Option<bool>,
    pub(crate) format: Option<LogFormat>,
    pub(crate) timestamps: Option<bool>,
    /// Zero is no limit, here and for the age.
    pub(crate) keep: Option<usize>,
    pub(crate) keep_for: Option<Duration>,
}

const KEYS: &[Key<LogSetting>] = &[
    ("file", |it, node| file(node).map(|file| it.file = Some(file))),
    ("auto", |it, node| node.boolean().map(|is_on| it.auto = Some(is_on))),
    ("format", |it, node| {
        it.format =
            Some(node.string()?.parse::<crate::LogFormat>().map_err(|why| node.error(why.0))?);
        Ok(())
    }),
    ("timestamps", |it, node| node.boolean().map(|is_on| it.timestamps = Some(is_on))),
    ("keep", |it, node| node.integer(0..=1_000_000).map(|count| it.keep = Some(count))),
    ("keep_for", |it, node| age(node).map(|age| it.keep_for = Some(age))),
];

pub(super) fn read(node: Node) -> Result<LogSetting, Error> {
    let mut it = LogSetting::default();
    if node.is_table() {
        node.read_keys(&mut it, KEYS)?;
    } else if let Ok(is_on) = node.boolean() {
        it.auto = Some(is_on);
    } else {
        node.string().map_err(|_| node.wrong_type("a file name, true, false or a table"))?;
        it.file = Some(file(node)?);
    }
    it.auto = it.auto.or(it.file.is_some().then_some(true));
    Ok(it)
}

fn file(node: Node) -> Result<Located<String>, Error> {
    let file = node.located_string()?;
    crate::log::check_name(&file.value).map_err(|message| node.error(message))?;
    Ok(file)
}

/// Files are deleted by it, so a bare 30 must not pass for seconds, nor "6m" for months.
fn age(node: Node) -> Result<Duration, Error> {
    let text = node.scalar().unwrap_or_default();
    let age = humantime::parse_duration(&text).ok();
    let age = age
        .filter(|age| *age >= Duration::from_hours(1))
        .or((text == "0").then_some(Duration::ZERO));
    age.ok_or_else(|| {
        node.error(
            "\"keep_for\" must be an hour or more, such as \"30d\" or \"6months\", or 0 for ever",
        )
    })
}

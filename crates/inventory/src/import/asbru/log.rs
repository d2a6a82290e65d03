//! Session logs: a connection's own settings, or the global ones.

use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::Regex;
use rustix::fs::Access;

use super::scope::Scope;
use crate::import::harvest::Entry;
use crate::import::table::Table;
use crate::template::escape;

const STOCK_NAME: &str = "<UUID>_<NAME>_<DATE_Y><DATE_M><DATE_D>_<TIME_H><TIME_M><TIME_S>.txt";
const OUR_NAME: &str = "{name}-{date}-{time}.log";
const OUR_FOLDER: &str = "~/.local/state/sessmux/logs";

static RUNS: LazyLock<Regex> = LazyLock::new(|| {
    let runs = r"(<DATE_.>(?:[-_.]?<DATE_.>)*)|(<TIME_.>(?:[-_.:]?<TIME_.>)*)|(<TIMESTAMP>)|<(?:UUID|NAME|TITLE)>(?:[-_.]<(?:UUID|NAME|TITLE)>)*";
    Regex::new(runs).expect("the pattern is fixed")
});

pub(super) fn apply(entry: &mut Entry, scope: &Scope) {
    let mut owners = [scope.record, scope.shared.defaults].into_iter();
    let Some(record) = owners.find(|it| it.flag("save session logs")) else { return };
    let folder = folder(scope, record.text("session logs folder")).unwrap_or_else(|why| {
        entry.changed(format!("{why}, so its logs go to {OUR_FOLDER}"));
        None
    });
    let pattern =
        Some(record.text("session log pattern")).filter(|it| !["", STOCK_NAME].contains(it));
    let name = pattern.map(|it| name(scope, it)).transpose().unwrap_or_else(|why| {
        entry.lost(format!("the name of its logs, as {why}; set `log.file`"));
        None
    });
    let is_of_one_host = name.as_ref().is_none_or(|it| it.contains("{name}"));
    let mut log = match (folder.as_deref(), name.as_deref()) {
        (None, None) => Table::default().with("auto", true),
        (folder, name) => {
            let file = format!("{}/{}", folder.unwrap_or(OUR_FOLDER), name.unwrap_or(OUR_NAME));
            Table::default().with("file", file)
        }
    };
    if record.flag("log timestamp") {
        log.set("timestamps", true);
    }
    match record.number("session logs amount").unwrap_or(10) {
        ..=0 => {}
        count if is_of_one_host => log.set("keep", count),
        _ => entry.lost("the limit on its logs, which needs {name} in `log.file`"),
    }
    entry.settings.set("log", log);
}

/// `None` for Ásbrú's own, which has ours in its place.
fn folder(scope: &Scope, text: &str) -> Result<Option<String>, String> {
    let path = Path::new(text);
    let home = scope.shared.source.environment.get("HOME").unwrap_or("~");
    let within_home = path.strip_prefix(home).or(path.strip_prefix("~")).ok();
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let is_a_home = ["/home", "/root", "/Users", "/var/home"].iter().any(|it| path.starts_with(it));
    let is_writable = || path.is_dir() && rustix::fs::access(path, Access::WRITE_OK).is_ok();
    match within_home.filter(|_| !climbs) {
        _ if text.is_empty() => Ok(None),
        Some(rest) if rest.starts_with(".config") && rest.ends_with("session_logs") => Ok(None),
        Some(rest) => {
            Ok(Some(format!("~/{}", escape(&rest.to_string_lossy())).trim_end_matches('/').into()))
        }
        None if is_a_home => Err(format!("the log folder {text} is in another user's home")),
        None if path.is_absolute() && !climbs && is_writable() => {
            Ok(Some(escape(text.trim_end_matches('/'))))
        }
        None => Err(format!("the log folder {text} cannot be written here")),
    }
}

/// Any run of the parts of a date becomes the whole date, and so on.
fn name(scope: &Scope, pattern: &str) -> Result<String, String> {
    let (mut name, mut passed) = (String::new(), 0);
    for found in RUNS.captures_iter(pattern) {
        let run = found.get_match();
        name += &scope.template(&pattern[passed..run.start()])?;
        let kind = (1..=3).find(|group| found.get(*group).is_some());
        name += ["{name}", "{date}", "{time}", "{date}-{time}"][kind.unwrap_or(0)];
        passed = run.end();
    }
    name += &scope.template(&pattern[passed..])?;
    match name.split('/').any(|part| part == "..") {
        true => Err("it leaves its folder".into()),
        false => Ok(name),
    }
}

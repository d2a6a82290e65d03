//! Saved sessions: a file for each on Unix, and the registry's export on Windows.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use crate::Error;
use crate::import::harvest::{Harvest, Note};
use crate::import::source::{self, fault};
use crate::pattern::percent_decode;

const SESSION_LIMIT: usize = 100_000;
const REGISTRY_TITLES: [&str; 2] = ["Windows Registry Editor", "REGEDIT4"];
const HOST_KEYS: &str = "PuTTY's known host keys; you are asked about each host's key once";

#[derive(Clone, Default)]
pub(super) struct Session {
    pub(super) name: String,
    pub(super) values: HashMap<String, String>,
    /// Why it cannot be trusted to be whole.
    pub(super) fault: Option<String>,
}

impl Session {
    /// From its name as PuTTY escapes it.
    fn new(escaped: &str) -> Self {
        Self { name: percent_decode(escaped).unwrap_or_else(|_| escaped.into()), ..Self::default() }
    }

    pub(super) fn text(&self, key: &str) -> &str {
        self.values.get(key).map_or("", |it| it.trim())
    }

    /// One that cannot be read is -1, which no setting takes.
    pub(super) fn number(&self, key: &str, usual: i64) -> i64 {
        Some(self.text(key))
            .filter(|it| !it.is_empty())
            .map_or(usual, |it| it.parse().unwrap_or(-1))
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        self.number(key, 0) > 0
    }

    pub(super) fn port(&self, key: &str, usual: u16) -> Option<u16> {
        self.number(key, usual.into()).try_into().ok().filter(|&port| port != 0)
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        self.values.insert(key.into(), value.into());
    }
}

pub(super) fn read(path: &Path, harvest: &mut Harvest) -> Result<Vec<Session>, Error> {
    let sessions =
        if path.is_dir() { read_folder(path, harvest)? } else { read_file(path, harvest)? };
    if sessions.len() > SESSION_LIMIT {
        return Err(fault(path, "it has over 100,000 sessions, more than a config holds"));
    }
    if sessions.iter().all(|it| it.values.is_empty()) {
        let advice = r"name ~/.putty, or an export of HKCU\Software\SimonTatham\PuTTY";
        return Err(fault(path, format!("it has no PuTTY sessions; {advice}")));
    }
    Ok(sessions)
}

fn read_folder(path: &Path, harvest: &mut Harvest) -> Result<Vec<Session>, Error> {
    let folder = Some(path.join("sessions")).filter(|it| it.is_dir()).unwrap_or(path.into());
    if folder.with_file_name("sshhostkeys").is_file() {
        harvest.notes.push(Note::Lost(HOST_KEYS.into()));
    }
    let files = fs::read_dir(&folder).and_then(|files| files.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<_> = files.map_err(|cause| Error::Read { path: folder, cause })?;
    files.sort();
    let mut sessions = Vec::new();
    for file in files.iter().filter(|it| !it.is_dir()).take(SESSION_LIMIT + 1) {
        let unread =
            |error: Error| vec![Session { fault: Some(error.to_string()), ..named_after(file) }];
        sessions.extend(read_file(file, harvest).unwrap_or_else(unread));
    }
    Ok(sessions)
}

/// If `path` is one file of the sessions folder, the names of all that are there.
pub(super) fn names_beside(path: &Path) -> HashSet<String> {
    let folder = path.parent().filter(|it| it.ends_with("sessions"));
    let files = folder.into_iter().flat_map(fs::read_dir).flatten().flatten();
    files.map(|file| named_after(&file.path()).name).collect()
}

fn named_after(file: &Path) -> Session {
    Session::new(&file.file_name().unwrap_or_default().to_string_lossy())
}

fn read_file(path: &Path, harvest: &mut Harvest) -> Result<Vec<Session>, Error> {
    let text = source::text(path)?;
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let lines = lines
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with([';', '#']));
    let is_registry = |line: &str| {
        line.starts_with("[HKEY_") || REGISTRY_TITLES.iter().any(|it| line.starts_with(it))
    };
    if lines.clone().any(|(_, line)| is_registry(line.trim_start())) {
        return Ok(read_registry(lines, harvest));
    }
    let mut session = named_after(path);
    for (number, line) in lines {
        match line.split_once('=') {
            Some((key, value)) => session.set(key.trim(), value),
            None => {
                _ = session.fault.get_or_insert_with(|| format!("line {number} is not KEY=VALUE"))
            }
        }
    }
    Ok(vec![session])
}

fn read_registry<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    harvest: &mut Harvest,
) -> Vec<Session> {
    let (mut sessions, mut is_in_session, mut is_continued) = (Vec::<Session>::new(), false, false);
    for (number, line) in lines {
        let line = line.trim();
        if std::mem::replace(&mut is_continued, line.ends_with('\\')) {
            continue;
        }
        if let Some(key) = line.strip_prefix('[') {
            let key = key.strip_suffix(']').unwrap_or(key);
            let mut parts = key.rsplit('\\');
            let (name, parent) =
                (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            let is_putty =
                parts.next().is_some_and(|it| ["putty", "kitty"].contains(&&*it.to_lowercase()));
            // A leading dash deletes the key.
            is_in_session =
                is_putty && parent.eq_ignore_ascii_case("Sessions") && !key.starts_with('-');
            sessions.extend(is_in_session.then(|| Session::new(name)));
            if name == "SshHostKeys" {
                harvest.notes.push(Note::Lost(HOST_KEYS.into()));
            }
        } else if let Some(session) = sessions.last_mut().filter(|_| is_in_session) {
            match registry_value(line) {
                Some((key, value)) => _ = session.values.insert(key, value),
                // PuTTY stores only strings and numbers, and reads nothing else.
                None if line.starts_with("@=")
                    || line.contains("\"=hex")
                    || line.ends_with("\"=-") => {}
                None => {
                    _ = session.fault.get_or_insert_with(|| format!("line {number} cannot be read"))
                }
            }
        }
    }
    sessions
}

fn registry_value(line: &str) -> Option<(String, String)> {
    let (key, rest) = quoted(line)?;
    let rest = rest.trim_start().strip_prefix('=')?.trim_start();
    let value = match rest.strip_prefix("dword:") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?.cast_signed().to_string(),
        None => quoted(rest).filter(|(_, after)| after.is_empty())?.0,
    };
    Some((key, value))
}

/// The string that `text` starts with, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut string, mut rest) = (String::new(), text.strip_prefix('"')?.chars());
    loop {
        match rest.next()? {
            '"' => return Some((string, rest.as_str())),
            '\\' => string.push(rest.next()?),
            c => string.push(c),
        }
    }
}

//! The INI form. No message repeats a line, which may hold a password.

use std::path::Path;

use super::data::Data;
use super::model::{Layer, Model, UNGROUPED};
use super::pattern::{self, Fault};
use crate::{Error, Origin, names};

#[derive(Clone, Copy)]
enum Section {
    Hosts,
    Vars,
    Children,
}

pub(super) fn add(model: &mut Model, path: &Path, text: &str) -> Result<(), Error> {
    let (mut group, mut section) = (UNGROUPED, Section::Hosts);
    let (file, path) = (path.file_name().unwrap_or_default().display(), std::sync::Arc::from(path));
    for (at, line) in text.lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        let origin = Origin::File { path: std::sync::Arc::clone(&path), line: at + 1 };
        let place = || format!("{file}:{}", at + 1);
        let bare = line.split('#').next().unwrap_or_default().trim_end();
        if let Some(title) = title(bare) {
            let name;
            (name, section) = header(title).ok_or_else(|| {
                origin.error("this is no section; write [NAME], [NAME:vars] or [NAME:children]")
            })?;
            group = model.group(name);
            match section {
                Section::Vars => _ = model.groups[group].mention.get_or_insert(origin),
                _ => model.groups[group].is_defined = true,
            }
            continue;
        }
        match (section, line.split_once('=')) {
            (Section::Hosts, _) => {
                add_hosts(model, group, line, place).map_err(|why| origin.error(why))?
            }
            (Section::Vars, Some((name, value))) => {
                model.groups[group].layers[0].set(name.trim(), literal(value.trim()));
            }
            (Section::Vars, None) => {
                let why = format!("{} sets a variable of its group without `=`; mend it", place());
                model.groups[group].layers[0].fault.get_or_insert(why);
            }
            (Section::Children, _) if is_group_name(bare) => {
                let child = model.group(bare);
                model.groups[child].parents.insert(group);
                model.groups[child].mention.get_or_insert(origin);
            }
            (Section::Children, _) => {
                return Err(origin.error("this is no group's name; write one on each line"));
            }
        }
    }
    Ok(())
}

/// What may be meant as a header. The hosts after a mistyped one must not join the group before.
fn title(line: &str) -> Option<&str> {
    let rest = line.strip_prefix('[')?;
    let is_host = rest.split_once(']').is_some_and(|(inner, after)| {
        let is_section = inner.ends_with(":vars") || inner.ends_with(":children");
        !after.is_empty() && (after.starts_with(':') || inner.contains(':') && !is_section)
    });
    (!is_host).then_some(rest)
}

fn header(title: &str) -> Option<(&str, Section)> {
    let title = title.strip_suffix(']')?;
    let (name, section) = match title.split_once(':') {
        None => (title, Section::Hosts),
        Some((name, "hosts")) => (name, Section::Hosts),
        Some((name, "vars")) => (name, Section::Vars),
        Some((name, "children")) => (name, Section::Children),
        Some(_) => return None,
    };
    is_group_name(name).then_some((name, section))
}

fn is_group_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || ":]=".contains(c))
}

fn add_hosts(
    model: &mut Model,
    group: usize,
    line: &str,
    place: impl Fn() -> String,
) -> Result<(), String> {
    let (words, is_whole) = split(line);
    let hosts = match pattern::expand(words.first().map_or("", String::as_str)) {
        Ok(hosts) => hosts,
        Err(Fault::Malformed(why)) => {
            model.harvest.refuse(place(), why);
            return Ok(());
        }
        Err(fault) => return Err(fault.message()),
    };
    let fault = (!is_whole).then(|| format!("{} has an open quote; close it", place()));
    let mut layer = Layer { fault, ..Layer::default() };
    for word in &words[1..] {
        match word.split_once('=').filter(|(name, _)| !name.is_empty()) {
            Some((name, value)) => layer.set(name, literal(value)),
            None => {
                _ = layer.fault.get_or_insert_with(|| {
                    format!("{} has a word that is not KEY=VALUE; mend it", place())
                })
            }
        }
    }
    model.add_hosts(hosts, group, &layer)
}

/// The words, and whether all quotes were closed. This is Python's shlex, where unlike in a shell
/// `#` starts a comment within a word, and `\$` in double quotes keeps its backslash.
fn split(line: &str) -> (Vec<String>, bool) {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = line.chars().peekable();
    while let Some(c) = characters.next() {
        match (quote, c) {
            (None, '#') => break,
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, '\'' | '"') => (quote, _) = (Some(c), word.get_or_insert_default()),
            (None, '\\') => word.get_or_insert_default().extend(characters.next()),
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|it| matches!(it, '"' | '\\'));
                word.get_or_insert_default().push(escaped.unwrap_or(c));
            }
            (Some(open), _) if open == c => quote = None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    (words, quote.is_none())
}

/// A Python literal, which a comment may follow, or else the text as it is.
fn literal(text: &str) -> Data {
    if let Some(string) = string(text) {
        return Data::Text(string);
    }
    let bare = text.split('#').next().unwrap_or_default().trim_end();
    let inner = bare.strip_prefix(['[', '{']).and_then(|it| it.strip_suffix([']', '}']));
    let is_item = |c: char| c.is_ascii_digit() || "'\"".contains(c);
    let is_collection = inner
        .map(str::trim)
        .is_some_and(|it| it.is_empty() || it.starts_with(is_item) && !names::is_ipv6(it));
    match (bare, Data::number_or_text(bare)) {
        ("True" | "False", _) => Data::Flag(bare == "True"),
        ("None", _) => Data::Null,
        (_, number @ Data::Number(_)) => number,
        // Nothing takes its items.
        _ if is_collection => Data::List(Vec::new()),
        _ => Data::Text(text.into()),
    }
}

fn string(text: &str) -> Option<String> {
    let mut characters = text.chars();
    let quote = characters.next().filter(|c| "'\"".contains(*c))?;
    let mut string = String::new();
    loop {
        match characters.next()? {
            '\\' => match characters.next()? {
                c @ ('\\' | '\'' | '"') => string.push(c),
                'n' => string.push('\n'),
                'r' => string.push('\r'),
                't' => string.push('\t'),
                c => string.extend(['\\', c]),
            },
            c if c == quote => break,
            c => string.push(c),
        }
    }
    let rest = characters.as_str().trim_start();
    (rest.is_empty() || rest.starts_with('#')).then_some(string)
}

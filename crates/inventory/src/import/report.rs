//! What an import tells the user.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;

use super::harvest::Note;
use crate::{fold_names, names, natural_order};

/// What came over, what changed, what could not, and what would run on this machine.
#[derive(Default)]
pub struct ImportReport {
    pub(super) file: PathBuf,
    /// Hosts by what became of them: `new`, `updated` or `unchanged`.
    pub(super) hosts: Findings,
    /// Whole sentences about macros and passwords.
    pub(super) totals: Vec<String>,
    pub(super) kept: Findings,
    pub(super) changed: Findings,
    pub(super) lost: Findings,
    pub(super) refused: Findings,
    pub(super) commands: Findings,
}

/// Texts in the order first seen, each with all that it is about.
#[derive(Default)]
pub(super) struct Findings {
    texts: Vec<(String, Vec<String>)>,
    places: HashMap<String, usize>,
}

impl Findings {
    /// An empty `subject` stands for the source as a whole.
    pub(super) fn add(&mut self, subject: &str, text: &str) {
        let place = *self.places.entry(text.into()).or_insert_with(|| {
            self.texts.push((text.into(), Vec::new()));
            self.texts.len() - 1
        });
        self.texts[place].1.extend((!subject.is_empty()).then(|| subject.into()));
    }

    fn count(&self) -> usize {
        self.texts.iter().map(|(_, subjects)| subjects.len()).sum()
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.texts.iter().map(|(text, subjects)| match subjects.is_empty() {
            true => text.clone(),
            false => format!("{}: {text}", list(subjects)),
        })
    }
}

impl ImportReport {
    pub(super) fn note(&mut self, subject: &str, note: &Note) {
        match note {
            Note::Changed(text) => self.changed.add(subject, text),
            Note::Lost(text) => self.lost.add(subject, text),
        }
    }

    /// Whether every entry of the source is in the inventory, or was removed from it by the user.
    pub fn is_complete(&self) -> bool {
        self.refused.texts.is_empty()
    }

    /// For a terminal, with control characters as escapes. It speaks of the past if `is_done`.
    pub fn text(&self, is_done: bool) -> String {
        let mut text = String::new();
        let mut section = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                _ = writeln!(text, "{title}:");
                lines.iter().for_each(|line| _ = writeln!(text, "  {}", visible(line)));
                text.push('\n');
            }
        };
        let hosts = self.hosts.texts.iter();
        let hosts = hosts.map(|(fate, names)| format!("{} {fate}: {}", names.len(), list(names)));
        section("Came over", hosts.chain(self.totals.iter().cloned()).collect());
        section("Kept as you have it", self.kept.lines().collect());
        section("Changed", self.changed.lines().collect());
        section("Left out", self.lost.lines().collect());
        section("Not imported", self.refused.lines().collect());
        section("Local commands that these hosts would run", self.commands.lines().collect());

        let (count, file) = (self.hosts.count(), visible(&self.file.to_string_lossy()));
        _ = match (count, is_done) {
            (0, _) => write!(text, "No hosts to import"),
            (_, true) => write!(text, "Imported {} into {file}", counted(count, "host")),
            (_, false) => write!(text, "Would import {} into {file}", counted(count, "host")),
        };
        if !self.is_complete() {
            _ = write!(text, "; {} not imported", self.refused.count());
        }
        text + "\n"
    }
}

pub(super) fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

/// Names are folded into ranges. Other subjects, such as rows, stand as they are.
fn list(subjects: &[String]) -> String {
    let (mut names, mut others): (Vec<_>, Vec<_>) =
        subjects.iter().map(String::as_str).partition(|it| names::check_host(it).is_ok());
    names.sort_by(|a, b| natural_order(a, b));
    others.dedup();
    let names = Some(fold_names(names)).filter(|names| !names.is_empty());
    Vec::from_iter(names.as_deref().into_iter().chain(others)).join(", ")
}

/// A command must not be able to hide a part of itself.
pub(super) fn visible(text: &str) -> String {
    let show = |c: char| match c.is_control() || names::is_invisible(c) {
        true => c.escape_default().to_string(),
        false => c.into(),
    };
    text.chars().map(show).collect()
}

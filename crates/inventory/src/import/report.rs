//! What an import tells the user.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;

use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter};

use super::harvest::Note;
use crate::{fold_names, names, natural_order};

/// On a terminal, more lines of names would push what went wrong out of sight.
const LIST_LINES: usize = 3;
const CUT_SHORT: &str = "For the whole lists, repeat this with --dry-run 2>report.txt";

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

    fn items(&self) -> Vec<Item> {
        let item = |(text, subjects): &(String, Vec<String>)| Item {
            text: visible(text),
            list: visible(&list(subjects)),
            count: subjects.len(),
            is_total: false,
        };
        self.texts.iter().map(item).collect()
    }
}

/// One finding, ready to print.
#[derive(Default)]
struct Item {
    text: String,
    list: String,
    count: usize,
    /// The text counts the list, and so stands before it.
    is_total: bool,
}

impl Item {
    fn line(&self) -> String {
        match self {
            Self { count: 0, text, .. } => text.clone(),
            Self { is_total: true, text, list, .. } => format!("{text}: {list}"),
            Self { text, list, .. } => format!("{list}: {text}"),
        }
    }

    /// A long list goes below its text. Also gives whether it was cut short.
    fn fitted(&self, columns: usize, may_cut: bool) -> (Vec<String>, bool) {
        if display_width(&self.list) <= columns / 2 {
            return (wrap(&self.line(), columns, "  ", "    "), false);
        }
        let title = match self.is_total {
            true => format!("{}:", self.text),
            false => format!("{} of them: {}", self.count, self.text),
        };
        let title = if self.count == 1 && !self.is_total { &self.text } else { &title };
        let mut list =
            wrap(&self.list.replace(", ", ",").replace(',', ", "), columns, "      ", "      ");
        let is_cut = may_cut && list.len() > LIST_LINES + 1;
        if is_cut {
            list.truncate(LIST_LINES);
            list.push("      ...".into());
        }
        ([wrap(title, columns, "  ", "    "), list].concat(), is_cut)
    }
}

/// Names and paths stay whole, so that they can be copied.
fn wrap(text: &str, columns: usize, first: &str, rest: &str) -> Vec<String> {
    let options = Options::new(columns)
        .initial_indent(first)
        .subsequent_indent(rest)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(Into::into).collect()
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

    /// A line for each finding, with control characters as escapes. It speaks of the past if `is_done`.
    pub fn text(&self, is_done: bool) -> String {
        self.layout(is_done, None)
    }

    /// As [`text`](Self::text), wrapped for a terminal. Long lists of imported hosts are cut short.
    pub fn fitted(&self, is_done: bool, columns: usize) -> String {
        self.layout(is_done, Some(columns))
    }

    fn layout(&self, is_done: bool, columns: Option<usize>) -> String {
        let hosts = self.hosts.items().into_iter();
        let hosts = hosts.map(|it| Item {
            text: format!("{} {}", it.count, it.text),
            is_total: true,
            ..it
        });
        let totals = self.totals.iter().map(|it| Item { text: visible(it), ..Item::default() });
        let sections = [
            ("Came over", hosts.chain(totals).collect(), true),
            ("Kept as you have it", self.kept.items(), true),
            ("Changed", self.changed.items(), true),
            ("Left out", self.lost.items(), true),
            ("Not imported", self.refused.items(), false),
            ("Local commands that these hosts would run", self.commands.items(), true),
        ];
        let (mut lines, mut has_cuts) = (Vec::new(), false);
        for (title, items, may_cut) in sections.into_iter().filter(|it| !it.1.is_empty()) {
            lines.push(format!("{title}:"));
            for item in items {
                let (own, is_cut) = match columns {
                    Some(columns) => item.fitted(columns, may_cut),
                    None => (vec![format!("  {}", item.line())], false),
                };
                lines.extend(own);
                has_cuts |= is_cut;
            }
            lines.push(String::new());
        }
        let last = has_cuts.then(|| CUT_SHORT.into()).into_iter().chain([self.summary(is_done)]);
        lines.extend(last.flat_map(|line| match columns {
            Some(columns) => wrap(&line, columns, "", ""),
            None => vec![line],
        }));
        lines.join("\n") + "\n"
    }

    fn summary(&self, is_done: bool) -> String {
        let mut text = String::new();
        let (count, file) = (self.hosts.count(), visible(&self.file.to_string_lossy()));
        _ = match (count, is_done) {
            (0, _) => write!(text, "No hosts to import"),
            (_, true) => write!(text, "Imported {} into {file}", counted(count, "host")),
            (_, false) => write!(text, "Would import {} into {file}", counted(count, "host")),
        };
        if !self.is_complete() {
            _ = write!(text, "; {} not imported", self.refused.count());
        }
        text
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

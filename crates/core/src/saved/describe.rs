//! Telling the user what a draft holds.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Run, TabPlan, fold_names};

use super::Draft;
use super::draft::{Leaf, Part};
use crate::phrase::count;
use crate::session::Source;

/// So that an offer fits a screen. Commands are never cut short.
const MOST_TABS: usize = 10;
const MOST_ITEMS: usize = 4;

/// What killed servers have left to restore.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offer {
    /// Lines that describe the workspaces. It is empty if there are none.
    pub summary: String,
    /// A line for each command that they would run, with where it would.
    pub commands: String,
    /// What cannot be as it was.
    pub warnings: Vec<String>,
    /// The files that it was read from, so that an answer covers nothing that the user has not seen.
    pub(crate) files: Vec<String>,
}

impl Offer {
    pub(crate) fn of(drafts: &[Draft], home: Option<&Path>) -> Self {
        let mut offer = Self::default();
        for draft in drafts {
            let leaves = Vec::from_iter(draft.tabs.iter().flat_map(|(_, root)| root.leaves()));
            let (tabs, panes) = (count(draft.tabs.len(), "tab"), count(leaves.len(), "pane"));
            offer.summary += &line(&format!("  {}: {tabs}, {panes}", draft.name));
            for (index, (plan, root)) in draft.tabs.iter().enumerate().take(MOST_TABS) {
                offer.summary += &line(&format!("    {index} {}", tab(plan, root, home)));
            }
            if let more @ 1.. = draft.tabs.len().saturating_sub(MOST_TABS) {
                offer.summary += &format!("    and {more} more\n");
            }
            offer.commands.extend(commands(&leaves, home));
        }
        offer
    }

    /// Its summary and commands, for standard output.
    pub(crate) fn text(&self) -> String {
        let heading = if self.commands.is_empty() { "" } else { "Commands:\n" };
        format!("{}{heading}{}", self.summary, self.commands)
    }
}

fn tab(plan: &TabPlan, root: &Part, home: Option<&Path>) -> String {
    let leaves = root.leaves();
    let hosts = fold_names(leaves.iter().filter_map(|leaf| Some(&*leaf.source.host()?.name)));
    let locals = leaves.iter().filter_map(|leaf| match &leaf.source {
        Source::Shell => Some(format!("shell in {}", short(&leaf.folder, home))),
        Source::Command(words) => Some(words[0].clone()),
        _ => None,
    });
    let mut items = Vec::from_iter(Some(hosts.clone()).filter(|hosts| !hosts.is_empty()));
    items.extend(locals);
    if let more @ 2.. = items.len().saturating_sub(MOST_ITEMS) {
        items.splice(MOST_ITEMS.., [format!("{more} more")]);
    }
    let name = plan.name.as_ref().filter(|name| **name != hosts);
    let mut text = name.map(|name| format!("{name}: ")).unwrap_or_default() + &items.join(", ");
    if plan.broadcast.unwrap_or(plan.cluster) {
        let members = leaves.iter().filter(|leaf| leaf.member).count();
        text += &format!("  BROADCAST {members}/{}", leaves.len());
    }
    text
}

fn commands(leaves: &[&Leaf], home: Option<&Path>) -> Vec<String> {
    fn remote(leaf: &Leaf) -> Option<&str> {
        leaf.source.host()?.own_command()
    }
    let runs = leaves.chunk_by(|a, b| remote(a).is_some() && remote(a) == remote(b));
    let describe = |run: &[&Leaf]| match &run[0].source {
        Source::Command(words) => {
            let (words, folder) = (Run::Words(words.clone()), short(&run[0].folder, home));
            Some(line(&format!("  in {folder}: {}", words.line())))
        }
        _ => {
            let hosts = run.iter().filter_map(|leaf| Some(&*leaf.source.host()?.name));
            Some(line(&format!("  on {}: {}", fold_names(hosts), remote(run[0])?)))
        }
    };
    runs.filter_map(describe).collect()
}

fn short(folder: &Path, home: Option<&Path>) -> String {
    match home.and_then(|home| folder.strip_prefix(home).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => "~".into(),
        Some(rest) => format!("~/{}", rest.display()),
        None => folder.display().to_string(),
    }
}

fn line(text: &str) -> String {
    visible(text) + "\n"
}

/// On one line, that can neither steer a terminal nor hide a part of itself.
pub(super) fn visible(text: &str) -> String {
    let shown = |c: char| if deceives(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

/// Controls, blanks that a shell does not take for a space, and what Unicode lets show as nothing:
/// its default ignorable code points, and the invisible rest of its format characters.
fn deceives(c: char) -> bool {
    c.is_control()
        || c.is_whitespace() && c != ' '
        || matches!(
            u32::from(c),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
                | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164
                | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x13430..=0x1343f
                | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}

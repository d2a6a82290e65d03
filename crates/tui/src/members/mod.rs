//! The list of a tab's panes.

mod filter;
mod keys;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use sessmux_core::{Attachment, Member, PaneId, Roster, Watch};
use tokio::time::Instant;

use crate::editor::Editor;
use filter::Filter;

/// Output that keeps coming is read this often.
const REFRESH: Duration = Duration::from_millis(100);
const TICK: Duration = Duration::from_secs(1);
/// A host that takes less than this to answer is merely slow.
const SILENT: Duration = Duration::from_secs(2);
/// The rows of the screen that are not for hosts.
const FRAME_ROWS: u16 = 6;

pub(crate) struct Members {
    pub(crate) roster: Roster,
    /// Indices into the roster, of those that fit the group and the filter.
    pub(crate) rows: Vec<usize>,
    /// The index of the row under the cursor, and that of the first on the screen.
    pub(crate) cursor: usize,
    pub(crate) top: usize,
    pub(crate) marked: BTreeSet<PaneId>,
    pub(crate) filter: String,
    /// The panes that a group of the fold had when the list was opened on it.
    pub(crate) group: Option<BTreeSet<PaneId>>,
    pub(crate) entry: Option<Entry>,
    /// The last lines that the screen or the filter needed.
    lines: HashMap<PaneId, (Arc<Watch>, String)>,
    height: usize,
    /// When the rows were read, unless they have to be read again before the next key.
    refreshed: Option<Instant>,
    /// A count of seconds may show.
    ticks: bool,
}

/// A text that keys go to, in place of the list.
pub(crate) enum Entry {
    Filter(Editor),
    Add(Editor),
    /// It takes a whole line, or the `o` of `no` would act on the list.
    Confirm {
        question: String,
        command: Vec<String>,
        answer: Editor,
    },
}

/// For how long a host has not answered keys, if that is worth saying.
pub(crate) fn silence(member: &Member) -> Option<Duration> {
    member.session.silence().filter(|time| *time >= SILENT)
}

impl Members {
    pub(crate) fn new(attachment: &Attachment, group: Option<&[PaneId]>) -> Self {
        let roster = attachment.roster();
        Self {
            rows: (0..roster.members.len()).collect(),
            cursor: roster.focus,
            roster,
            top: 0,
            marked: BTreeSet::new(),
            filter: String::new(),
            group: group.map(|panes| panes.iter().copied().collect()),
            entry: None,
            lines: HashMap::new(),
            height: 1,
            refreshed: None,
            ticks: false,
        }
    }

    pub(crate) fn outdate(&mut self) {
        self.refreshed = None;
    }

    pub(crate) fn shown(&self) -> impl Iterator<Item = &Member> {
        self.rows.iter().map(|&index| &self.roster.members[index])
    }

    fn current(&self) -> Option<&Member> {
        Some(&self.roster.members[*self.rows.get(self.cursor)?])
    }

    /// That of a row on the screen.
    pub(crate) fn last_line(&self, member: &Member) -> &str {
        self.lines.get(&member.session.id()).map_or("", |(_, line)| line)
    }

    /// When it has to be drawn again, though the view is the same.
    pub(crate) fn due(&self) -> Option<Instant> {
        let has_changed = self.lines.values().any(|(watch, _)| watch.has_changed());
        let wait = if has_changed { Some(REFRESH) } else { self.ticks.then_some(TICK) };
        Some(self.refreshed? + wait?)
    }

    pub(crate) fn fit(&mut self, screen_rows: u16) {
        self.height = screen_rows.saturating_sub(FRAME_ROWS).max(1).into();
    }

    /// Reads the panes again. The cursor stays on its host.
    pub(crate) fn refresh(&mut self, attachment: &Attachment) {
        let current = self.current().map(|member| member.session.id());
        let roster = attachment.roster();
        let (mut old, mut lines) = (std::mem::take(&mut self.lines), HashMap::new());
        let mut read = |member: &Member| {
            let (watch, line) = lines.entry(member.session.id()).or_insert_with_key(|pane| {
                old.remove(pane)
                    .unwrap_or_else(|| (attachment.watch(&member.session), String::new()))
            });
            if watch.take_change() {
                *line = member.last_line();
            }
            line.to_lowercase()
        };
        let (filter, all) = (Filter::new(&self.filter), &roster.members);
        let pane = |index: &usize| all[*index].session.id();
        let in_group =
            |index: &usize| self.group.as_ref().is_none_or(|it| it.contains(&pane(index)));
        let fits = |index: &usize| filter.fits(&all[*index], &mut read);
        self.rows = (0..all.len()).filter(in_group).filter(fits).collect();
        let found = self.rows.iter().position(|index| Some(pane(index)) == current);
        self.cursor = found.unwrap_or(self.cursor).min(self.rows.len().saturating_sub(1));
        self.top = (self.top.min(self.rows.len().saturating_sub(self.height)))
            .clamp((self.cursor + 1).saturating_sub(self.height), self.cursor);
        self.rows.iter().skip(self.top).take(self.height).for_each(|&index| _ = read(&all[index]));
        if !self.marked.is_empty() {
            let panes = all.iter().map(|member| member.session.id());
            self.marked = panes.filter(|pane| self.marked.contains(pane)).collect();
        }
        self.ticks = all.iter().any(|member| member.session.silence().is_some());
        (self.roster, self.lines, self.refreshed) = (roster, lines, Some(Instant::now()));
    }
}

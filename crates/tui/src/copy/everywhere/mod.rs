//! Searching every pane of a workspace, with a list of the lines that match.

mod draw;

use std::ops::Range;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sessmux_core::{Attachment, Input, Session};
use sessmux_vt::{Search, Snapshot};

use super::find::{Found, edit_pattern};
use super::reader::{Reader, snapshot};
use super::unblocked;
use crate::chrome::Scene;
use crate::client::Client;
use crate::editor::Editor;
use crate::line::Edit;
use crate::mouse::Gesture;
use crate::popup::{Cover, Outcome, Popup};
use crate::typing::key_name;
use crate::viewport::Viewport;

/// The rows of history that are copied and searched. Beyond it, the longest histories are cut.
const MOST_ROWS: usize = 1_000_000;
/// The lines that are listed. The panes share them, so that a noisy one hides no other.
const MOST_HITS: usize = 10_000;

struct Source {
    tab: usize,
    session: Arc<Session>,
    snapshot: Snapshot,
}

struct Hit {
    source: usize,
    range: Range<usize>,
}

#[derive(Default)]
pub(super) struct Everywhere {
    sources: Vec<Source>,
    /// The rows that each history was cut to, if any was.
    depth: Option<usize>,
    pattern: Editor,
    /// Pane by pane, the newest first.
    hits: Vec<Hit>,
    /// How many lines match, listed or not.
    lines: usize,
    is_literal: bool,
    selected: usize,
    viewport: Viewport,
}

/// The length to cut the longest of `lengths` to, so that all together are within `total`.
fn share(mut lengths: Vec<usize>, mut total: usize) -> Option<usize> {
    lengths.sort_unstable();
    (0..lengths.len()).find_map(|index| {
        let share = total / (lengths.len() - index);
        total -= lengths[index].min(share);
        (lengths[index] > share).then_some(share)
    })
}

impl Everywhere {
    pub(super) fn new(attachment: &Attachment) -> Self {
        tokio::task::block_in_place(|| {
            let sessions = attachment.sessions_by_tab();
            let lengths = sessions.iter().map(|(_, session)| session.terminal().history_len());
            let depth = share(lengths.collect(), MOST_ROWS);
            let sources = sessions.into_iter().map(|(tab, session)| Source {
                tab,
                snapshot: snapshot(&session, depth.unwrap_or(usize::MAX)),
                session,
            });
            Self { sources: sources.collect(), depth, ..Self::default() }
        })
    }

    fn search(&mut self) {
        (self.hits, self.lines, self.selected, self.is_literal) = (Vec::new(), 0, 0, false);
        let Some(search) = Search::new(self.pattern.text()) else { return };
        let texts = self.sources.iter().map(|source| source.snapshot.text());
        let found: Vec<Vec<_>> = unblocked(texts.clone().map(str::len).sum(), || {
            texts.map(|text| search.lines_upwards(text).collect()).collect()
        });
        let most = share(found.iter().map(Vec::len).collect(), MOST_HITS).unwrap_or(usize::MAX);
        (self.lines, self.is_literal) = (found.iter().map(Vec::len).sum(), search.is_literal());
        for (source, ranges) in found.into_iter().enumerate() {
            self.hits
                .extend(ranges.into_iter().take(most.max(1)).map(|range| Hit { source, range }));
        }
    }

    fn step(&mut self, rows: isize) {
        self.selected =
            self.selected.saturating_add_signed(rows).min(self.hits.len().saturating_sub(1));
    }

    fn next_pane(&mut self) {
        let source = self.hits.get(self.selected).map(|hit| hit.source);
        self.selected = self.hits.iter().position(|hit| Some(hit.source) > source).unwrap_or(0);
    }

    fn choose(&mut self) -> Outcome {
        let Some(hit) = self.hits.get(self.selected) else { return Outcome::Stay };
        let (source, offset) = (self.sources.swap_remove(hit.source), hit.range.start);
        let pattern = std::mem::take(&mut self.pattern);
        Outcome::Call(Box::new(move |client| client.show_hit(source, pattern.text(), offset)))
    }
}

impl Client {
    fn show_hit(&mut self, Source { session, snapshot, .. }: Source, pattern: &str, offset: usize) {
        let is_focused =
            self.attachment.focused_session().is_some_and(|it| it.id() == session.id());
        if !is_focused && self.attachment.is_read_only() {
            return self
                .notify("That is in another pane, and this client cannot move the focus".into());
        }
        let mut reader = Reader::new(&session, snapshot, self.has_vi_keys());
        reader.found = Found::new(pattern, true, &reader.snapshot);
        reader.go_to_match(offset, false);
        self.copies.patterns.remember(pattern);
        self.copies.readers.insert(session.id(), reader);
        self.close_panels();
        if !is_focused {
            self.run_words(&["focus", "-t", &session.id().to_string()]);
        }
    }
}

impl Popup for Everywhere {
    fn handle(&mut self, input: &Input) -> Outcome {
        let name = key_name(input);
        match (input, name.as_str()) {
            (_, "Up" | "C-p") => self.step(-1),
            (_, "Down" | "C-n") => self.step(1),
            (_, "PageUp") => self.step(-self.viewport.page()),
            (_, "PageDown") => self.step(self.viewport.page()),
            (_, "Tab") => self.next_pane(),
            (Input::Mouse(mouse), _) => match Gesture::of(*mouse) {
                Gesture::Wheel(step) => self.step(step),
                Gesture::Press
                    if let Some(index) = self.viewport.row_at(*mouse)
                        && index < self.hits.len() =>
                {
                    self.selected = index;
                    return self.choose();
                }
                _ => {}
            },
            _ => {
                let before = self.pattern.text().to_owned();
                match edit_pattern(&mut self.pattern, input) {
                    Edit::Entered => return self.choose(),
                    Edit::Cancelled => return Outcome::Close,
                    Edit::Editing if self.pattern.text() != before => self.search(),
                    Edit::Editing | Edit::Refused(_) => {}
                }
            }
        }
        Outcome::Stay
    }

    fn draw(&self, _: &Scene, room: Rect, buffer: &mut Buffer) -> Cover {
        draw::draw(self, room, buffer)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_longest_are_cut() {
        assert_eq!(super::share(vec![5, 5], 10), None);
        assert_eq!(super::share(vec![50, 2, 9], 12), Some(5));
    }
}

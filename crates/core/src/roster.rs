//! What a client's list of members and compose line know of the tab that shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::mux::Registry;
use crate::session::Audience;
use crate::{PaneId, Session, State};

/// Every pane of a tab.
#[derive(Default)]
#[non_exhaustive]
pub struct Roster {
    /// In the order of the tab.
    pub members: Vec<Member>,
    /// The index of the focused one.
    pub focus: usize,
    /// Whether that one is zoomed into.
    pub zoomed: bool,
}

/// A pane, whether or not it shows.
#[derive(Clone)]
#[non_exhaustive]
pub struct Member {
    /// Its session.
    pub session: Arc<Session>,
    /// The state of that session.
    pub state: State,
    /// Whether it is in the broadcast.
    pub is_in: bool,
}

/// Where a composed text would go.
#[derive(Default)]
#[non_exhaustive]
pub struct Addressees {
    /// Those that would get it.
    pub ready: Vec<Arc<Session>>,
    /// Those that it is meant for, but that are not connected or still logging in.
    pub unready: Vec<Arc<Session>>,
}

impl Addressees {
    pub(crate) fn among(sessions: Vec<Arc<Session>>) -> Self {
        let is_ready =
            |it: &Arc<Session>| it.state() == State::Live && it.audience() == Audience::Program;
        let (ready, unready) = sessions.into_iter().partition(is_ready);
        Self { ready, unready }
    }

    /// Whether any that would get it shows a password prompt.
    pub fn want_password(&self) -> bool {
        self.ready.iter().any(|session| session.wants_password())
    }
}

impl Registry {
    pub(crate) fn roster(&self, focus: PaneId) -> Roster {
        let tab = self.tab_of(focus);
        let panes = tab.layout.panes();
        let member = |id| {
            let pane = &self.panes[id];
            Member {
                session: pane.session.clone(),
                state: pane.session.state(),
                is_in: pane.member,
            }
        };
        Roster {
            members: panes.iter().map(member).collect(),
            focus: panes.iter().position(|pane| *pane == focus).unwrap_or(0),
            zoomed: tab.zoomed,
        }
    }
}

impl Member {
    /// Why it has ended, or else its last line of output. A bare prompt says nothing, so the line
    /// before it is taken.
    pub fn last_line(&self) -> String {
        if let Some(reason) = self.session.reason() {
            let own = format!("{}: ", self.session.label());
            return reason.strip_prefix(&own).unwrap_or(&reason).replace('\n', " ");
        }
        let terminal = self.session.terminal();
        let mut lines = Vec::from_iter(terminal.lines_since_mark(0).into_iter().map(|it| it.text));
        // No command has marked where to start.
        if lines.len() < 2 {
            lines = terminal.screen_text().lines().map(Into::into).collect();
        }
        lines.retain(|line| !line.trim().is_empty());
        let is_prompt =
            terminal.text_before_cursor().trim_end().ends_with(['$', '#', '>', '%', '❯']);
        let last = lines.pop().unwrap_or_default();
        lines.pop().filter(|_| is_prompt).unwrap_or(last).trim().into()
    }
}

/// Stand-ins for the answers to a text's `{ask.LABEL}` fields, to show it before they are known.
pub(crate) fn open_answers(text: &str) -> BTreeMap<String, String> {
    let labels = sessmux_inventory::questions(text).into_iter();
    labels.map(|label| (label.clone(), format!("‹{label}›"))).collect()
}

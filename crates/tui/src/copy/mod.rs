//! Copy mode: a pane shows a snapshot of itself, and keys move through that.

mod clipboard;
mod draw;
mod everywhere;
mod find;
mod keys;
mod motion;
mod pointer;
mod press;
mod reader;
mod selection;
mod status;
mod words;

use std::collections::HashMap;
use std::sync::Arc;

use sessmux_core::{Command, Input, PaneId, Session};
use sessmux_inventory::CopyKeys;

pub(crate) use status::Status;

use crate::client::Client;
use crate::typing::character;
use find::Patterns;
use keys::Op;
use press::Effect;
use reader::Reader;

/// Work on more text than this leaves the runtime's worker to other tasks first.
const LONG_TEXT: usize = 256 << 10;

/// What the keys after the prefix can ask for.
#[derive(Clone, clap::Subcommand)]
pub(crate) enum CopyAction {
    /// Scroll, select and copy in this pane
    CopyMode {
        /// Start a page up
        #[arg(long)]
        page_up: bool,
    },
    /// Paste what was copied last
    PasteBuffer,
    /// Search backwards through the history of this pane
    Search,
    /// Search every pane of this workspace
    SearchAll,
}

/// One client's panes that are in copy mode.
#[derive(Default)]
pub(crate) struct Copies {
    readers: HashMap<PaneId, Reader>,
    patterns: Patterns,
    pointer: pointer::Pointer,
    /// The one that had the keys after the user's last doing.
    in_use: Option<PaneId>,
}

impl Copies {
    /// Frees the snapshots of panes that have closed.
    pub(crate) fn prune(&mut self) {
        self.readers.retain(|_, reader| reader.session.strong_count() > 0);
    }
}

fn unblocked<T>(text_length: usize, work: impl FnOnce() -> T) -> T {
    if text_length > LONG_TEXT { tokio::task::block_in_place(work) } else { work() }
}

impl Client {
    pub(crate) fn is_copying(&self, pane: PaneId) -> bool {
        self.copies.readers.contains_key(&pane)
    }

    /// The focused pane, if it is in copy mode.
    pub(crate) fn copying_focus(&self) -> Option<PaneId> {
        if self.copies.readers.is_empty() {
            return None;
        }
        Some(self.attachment.focused_session()?.id()).filter(|&pane| self.is_copying(pane))
    }

    /// Whether the pane in copy mode has closed or lost the focus, and not by this user's doing.
    /// Keys that were meant for a search must not become a command.
    pub(crate) fn is_displaced(&self) -> bool {
        self.copies.in_use.is_some() && self.copies.in_use != self.copying_focus()
    }

    pub(crate) fn accept_focus(&mut self) {
        self.copies.in_use = self.copying_focus();
    }

    /// After the wheel alone, typing goes back to the bottom and on to the pane, as in a plain
    /// terminal. A stray notch must not eat the start of a command.
    pub(crate) fn leave_for_typing(&mut self, pane: PaneId, input: &Input) -> bool {
        let is_text = match input {
            Input::Key(key) => character(*key).is_some_and(|typed| typed != 'q'),
            other => matches!(other, Input::Paste(_) | Input::Text(_)),
        };
        let leaves =
            is_text && self.copies.readers.get(&pane).is_some_and(Reader::is_only_scrolled);
        if leaves {
            self.leave_copy_mode(pane);
        }
        leaves
    }

    pub(crate) fn act_on_copy(&mut self, action: CopyAction) {
        match action {
            CopyAction::CopyMode { page_up } => {
                self.enter_copy_mode(page_up.then_some(Op::Page(-1)))
            }
            CopyAction::Search => self.enter_copy_mode(Some(Op::Search { backward: true })),
            CopyAction::SearchAll => self.open_popup(everywhere::Everywhere::new(&self.attachment)),
            CopyAction::PasteBuffer => self.paste_buffer(),
        }
    }

    pub(crate) fn type_into_copy(&mut self, pane: PaneId, input: &Input) {
        (self.is_stale, self.notice) = (true, None);
        let Copies { readers, patterns, pointer, .. } = &mut self.copies;
        pointer.let_go();
        let Some(reader) = readers.get_mut(&pane) else { return };
        let effect = reader.handle(input, patterns);
        self.take_effect(pane, effect);
    }

    fn enter_copy_mode(&mut self, first: Option<Op>) {
        let Some(session) = self.attachment.focused_session() else { return };
        self.close_panels();
        let is_vi = self.has_vi_keys();
        let Copies { readers, patterns, .. } = &mut self.copies;
        let reader = readers.entry(session.id()).or_insert_with(|| Reader::of(&session, is_vi));
        reader.leaves_at_bottom = false;
        let effect = first.map_or(Effect::None, |op| reader.apply(op, patterns));
        self.take_effect(session.id(), effect);
    }

    fn take_effect(&mut self, pane: PaneId, effect: Effect) {
        match effect {
            Effect::None => {}
            Effect::Say(text) => self.notify(text),
            Effect::Leave => self.leave_copy_mode(pane),
            Effect::Copy { text, appends } => {
                self.leave_copy_mode(pane);
                self.copy(text, appends);
            }
            Effect::Edit { text, line } => {
                self.leave_copy_mode(pane);
                self.start(Command::edit_history(pane, text, line));
            }
        }
    }

    fn leave_copy_mode(&mut self, pane: PaneId) {
        self.is_stale |= self.copies.readers.remove(&pane).is_some();
        self.copies.in_use.take_if(|in_use| *in_use == pane);
    }

    fn reader_of(&self, session: &Arc<Session>) -> Reader {
        Reader::of(session, self.has_vi_keys())
    }

    /// As in tmux, an editor with `vi` in its name asks for them.
    fn has_vi_keys(&self) -> bool {
        match self.ui.copy_keys {
            Some(keys) => keys == CopyKeys::Vi,
            None => {
                let words = self.attachment.editor().unwrap_or_default().split_whitespace();
                words.take(1).filter_map(|path| path.rsplit('/').next()).any(|it| it.contains("vi"))
            }
        }
    }
}

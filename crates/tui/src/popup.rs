//! A box over the panes that takes every key, the prefix too, until it closes.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use sessmux_core::{Error, Input, Reply};

use crate::chrome::Scene;
use crate::client::{Client, Running};
use crate::mode::Mode;

pub(crate) trait Popup: Send {
    /// Takes a key, a paste, or the mouse in the screen's coordinates.
    fn handle(&mut self, input: &Input) -> Outcome;

    /// Sees how its [`Outcome::Work`] has ended.
    fn finished(&mut self, _result: Result<Reply, Error>) -> Outcome {
        Outcome::Close
    }

    /// Draws itself somewhere in `room`.
    fn draw(&self, scene: &Scene, room: Rect, buffer: &mut Buffer) -> Cover;
}

pub(crate) enum Outcome {
    Stay,
    Close,
    /// Close, and do what a key with this command would.
    Run(Vec<String>),
    /// Close, and do this.
    Call(Box<dyn FnOnce(&mut Client) + Send>),
    /// Stay. Keys wait for the end of this.
    Work(Running),
}

/// What a popup has drawn on.
pub(crate) struct Cover {
    pub(crate) area: Rect,
    pub(crate) cursor: Option<Position>,
}

impl Client {
    pub(crate) fn open_popup(&mut self, popup: impl Popup + 'static) {
        (self.mode, self.is_stale) = (Mode::Popup(Box::new(popup)), true);
    }

    pub(crate) fn follow(&mut self, outcome: Outcome, popup: Box<dyn Popup>) {
        match outcome {
            Outcome::Stay => self.mode = Mode::Popup(popup),
            Outcome::Close => {}
            Outcome::Call(call) => call(self),
            // The pane that it was opened for has closed.
            Outcome::Run(_) if self.attachment.is_held() => {}
            Outcome::Run(words) => self.run_words(&words),
            Outcome::Work(work) => (self.mode, self.running) = (Mode::Popup(popup), Some(work)),
        }
    }
}

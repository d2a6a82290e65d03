//! The connection manager: finding, opening and editing hosts.

mod detail;
mod draw;
mod form;
mod keys;
mod list;
mod search;
mod work;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sessmux_core::{Error, Input, Opening, Picker, Reply};

use self::form::Form;
use self::list::{List, Row};
use crate::chrome::Scene;
use crate::client::Client;
use crate::editor::Editor;
use crate::line;
use crate::mode::Mode;
use crate::popup::{Cover, Outcome, Popup};
use crate::viewport::Viewport;

struct Manager {
    picker: Arc<Picker>,
    /// None until the config has loaded.
    list: Option<List>,
    search: Editor,
    dialog: Option<Dialog>,
    message: Option<Message>,
    unseen: Cell<Unseen>,
    viewport: Viewport,
    /// The panel of the row that was last under the cursor.
    detail: RefCell<Option<(Row, detail::Detail)>>,
    sequel: work::Sequel,
}

/// What has changed since the last frame. Keys that come in a burst must not choose a host that
/// the user could not foresee.
#[derive(Clone, Copy, PartialEq)]
enum Unseen {
    Nothing,
    Search,
    Everything,
}

enum Dialog {
    Form(Form),
    /// It is answered with a whole line, so that no stray key is left over for the list.
    Question {
        ask: Ask,
        names: Vec<String>,
        text: String,
        answer: Editor,
    },
}

#[derive(Clone, Copy)]
enum Ask {
    Delete,
    Move,
    Open(Opening),
    Wake,
}

struct Message {
    text: String,
    is_fault: bool,
}

impl Manager {
    fn say(&mut self, text: impl Into<String>) -> Outcome {
        self.message = Some(Message { text: text.into(), is_fault: false });
        Outcome::Stay
    }

    fn complain(&mut self, text: impl ToString) -> Outcome {
        self.message = Some(Message { text: text.to_string(), is_fault: true });
        Outcome::Stay
    }
}

impl Popup for Manager {
    fn handle(&mut self, input: &Input) -> Outcome {
        match *input {
            Input::Mouse(mouse) => self.point(mouse),
            _ => self.press(input),
        }
    }

    fn finished(&mut self, _: Result<Reply, Error>) -> Outcome {
        self.resume()
    }

    fn draw(&self, _: &Scene, room: Rect, buffer: &mut Buffer) -> Cover {
        draw::draw(self, room, buffer)
    }
}

impl Client {
    /// Opens the manager, if `pick` has asked this client to. A form in use is not replaced.
    pub(crate) fn open_manager(&mut self) {
        if self.running.is_some() || matches!(self.mode, Mode::Popup(_)) {
            return;
        }
        let Some(picker) = self.attachment.take_picker() else { return };
        let mut manager = Manager {
            search: line::holding(picker.search()),
            picker: picker.into(),
            list: None,
            dialog: None,
            message: None,
            unseen: Unseen::Everything.into(),
            viewport: Viewport::default(),
            detail: RefCell::default(),
            sequel: Default::default(),
        };
        let loading = manager.reload();
        self.is_stale = true;
        self.follow(loading, Box::new(manager));
    }
}

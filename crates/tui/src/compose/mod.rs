//! The compose line: a text that is edited first, and then sent as a whole.

use std::sync::Arc;

use sessmux_core::{Addressees, Attachment, COMPOSE_LIMIT, Input, Session};
use sessmux_inventory::questions;

use crate::editor::Editor;
use crate::line::{self, Edit};
use crate::panel::Request;
use crate::typing::{character, key_name};

const OPTIONS: [&str; 3] = ["--canary", "--batch", "--max-failures"];
const MOST_DIGITS: usize = 5;

/// It keeps its draft and its rollout while it is closed.
pub(crate) struct Composer {
    pub(crate) is_open: bool,
    pub(crate) editor: Editor,
    pub(crate) is_rollout: bool,
    /// The values of `OPTIONS`. An empty one is left out.
    pub(crate) numbers: [String; 3],
    pub(crate) place: Place,
    /// Why the text was not sent.
    pub(crate) error: Option<String>,
    pub(crate) addressees: Addressees,
    /// A host, and its own text, if the text has a template.
    pub(crate) preview: Option<(Arc<Session>, Result<String, String>)>,
    /// The draft was begun at a password prompt. It is masked, and goes to no shell.
    pub(crate) is_secret: bool,
    /// The draft and then the history, each as it was last edited.
    texts: Vec<String>,
    recalled: usize,
}

/// Where keys go.
pub(crate) enum Place {
    Text,
    /// The first digit replaces the old number.
    Number {
        index: usize,
        is_untouched: bool,
    },
    /// The `{ask.LABEL}` fields so far, with their answers. The last is being answered.
    Answers(Vec<(String, Editor)>),
}

impl Default for Composer {
    fn default() -> Self {
        Self {
            is_open: false,
            editor: Editor::default(),
            is_rollout: false,
            numbers: ["1", "10", "1"].map(Into::into),
            place: Place::Text,
            error: None,
            addressees: Addressees::default(),
            preview: None,
            is_secret: false,
            texts: Vec::new(),
            recalled: 0,
        }
    }
}

impl Composer {
    pub(crate) fn open(&mut self, history: Vec<String>) {
        self.texts = [String::new()].into_iter().chain(history).collect();
        (self.is_open, self.recalled, self.place, self.error) = (true, 0, Place::Text, None);
    }

    pub(crate) fn sent(&mut self) {
        self.editor.replace(String::new());
        (self.is_open, self.is_secret) = (false, false);
    }

    /// Looks again at who would get the text.
    pub(crate) fn refresh(&mut self, attachment: &Attachment, focus: Option<&Arc<Session>>) {
        self.addressees =
            if self.is_open { attachment.addressees() } else { Addressees::default() };
        let (text, ready) = (self.editor.text(), &self.addressees.ready);
        let host = ready.iter().find(|it| focus.is_some_and(|focus| focus.id() == it.id()));
        let preview = host
            .or(ready.first())
            .map(|host| (host.clone(), attachment.preview(text, host).map_err(String::from)));
        self.preview = preview.filter(|(_, own)| own.as_deref() != Ok(text) && !self.is_secret);
    }

    pub(crate) fn handle(&mut self, input: &Input, attachment: &Attachment) -> Request {
        let was_empty = self.editor.text().is_empty();
        let request = self.press(input, attachment);
        if self.editor.text().is_empty() {
            self.is_secret = false;
        } else if was_empty && self.recalled == 0 && attachment.addressees().want_password() {
            self.is_secret = true;
        }
        request
    }

    fn press(&mut self, input: &Input, attachment: &Attachment) -> Request {
        let is_secret = self.is_secret;
        self.error = None;
        let name = key_name(input);
        match (std::mem::replace(&mut self.place, Place::Text), name.as_str()) {
            (Place::Answers(answers), _) => return self.answer(answers, input, attachment),
            (_, "C-r") => self.is_rollout = !self.is_rollout,
            (Place::Number { index, is_untouched }, key) => {
                self.edit_number(index, is_untouched, key)
            }
            (Place::Text, "Escape") => return Request::Close,
            (Place::Text, "C-t") if is_secret => self.is_secret = false,
            // None of it is kept, to be yanked or recalled in the clear.
            (Place::Text, "C-c" | "C-u" | "C-w" | "C-k" | "M-d" | "M-BSpace") if is_secret => {
                self.editor.replace(String::new());
                return if name == "C-c" { Request::Close } else { Request::Nothing };
            }
            (Place::Text, "Up" | "C-p" | "Down" | "C-n") if is_secret => {}
            (Place::Text, "C-c") => {
                self.editor.kill_all();
                return Request::Close;
            }
            (Place::Text, "Enter") => return self.send(Vec::new(), attachment),
            (Place::Text, "Tab") if self.is_rollout => self.go_to_number(0),
            (Place::Text, "M-Enter" | "C-j") => self.insert("\n"),
            (Place::Text, "Up" | "C-p") => self.go(true),
            (Place::Text, "Down" | "C-n") => self.go(false),
            (Place::Text, name) => match input {
                Input::Paste(paste) => self.insert(&String::from_utf8_lossy(paste.text())),
                Input::Key(key) if let Some(typed) = character(*key) => {
                    self.insert(&typed.to_string())
                }
                _ => self.editor.press(name),
            },
        }
        Request::Nothing
    }

    fn insert(&mut self, text: &str) {
        if !self.editor.insert(text) {
            self.error =
                Some(format!("That was left out: the limit is {} KiB", COMPOSE_LIMIT >> 10));
        }
    }

    /// Up or down a line, and past the end of the text through the history.
    fn go(&mut self, upwards: bool) {
        let next = self.recalled.wrapping_add_signed(if upwards { 1 } else { -1 });
        if !self.editor.change_line(upwards) && next < self.texts.len() {
            self.texts[self.recalled] = self.editor.replace(self.texts[next].clone());
            self.recalled = next;
        }
    }

    fn go_to_number(&mut self, index: usize) {
        if index < self.numbers.len() {
            self.place = Place::Number { index, is_untouched: true };
        }
    }

    fn edit_number(&mut self, index: usize, is_untouched: bool, key: &str) {
        let number = &mut self.numbers[index];
        match (key, key.as_bytes()) {
            ("Enter" | "Escape" | "C-c", _) => return,
            ("Tab" | "Right", _) => return self.go_to_number(index + 1),
            ("S-Tab" | "Left", _) => return self.go_to_number(index.wrapping_sub(1)),
            ("BSpace" | "C-h", _) => _ = number.pop(),
            (_, [b'0'..=b'9']) => {
                let digits = if is_untouched { key.into() } else { format!("{number}{key}") };
                *number = digits.trim_start_matches('0').chars().take(MOST_DIGITS).collect();
            }
            _ => return self.place = Place::Number { index, is_untouched },
        }
        self.place = Place::Number { index, is_untouched: false };
    }

    fn answer(
        &mut self,
        mut answers: Vec<(String, Editor)>,
        input: &Input,
        attachment: &Attachment,
    ) -> Request {
        match answers.last_mut().map(|(_, answer)| line::ask(answer, input)) {
            Some(Edit::Entered) => return self.send(answers, attachment),
            Some(Edit::Editing) => self.place = Place::Answers(answers),
            Some(Edit::Refused(why)) => {
                (self.place, self.error) = (Place::Answers(answers), Some(why.into()))
            }
            _ => {}
        }
        Request::Nothing
    }

    /// Asks the next question of the text, or sends it.
    fn send(&mut self, mut answers: Vec<(String, Editor)>, attachment: &Attachment) -> Request {
        let text = self.editor.text();
        // If held, the pane that the text was written for has closed.
        if text.trim().is_empty() || attachment.is_held() {
            return Request::Nothing;
        }
        if self.is_secret && !attachment.addressees().want_password() {
            let why = "nothing was sent: this was typed at a password prompt, which has gone";
            self.error = Some(format!("{why}. C-c drops it; C-t shows it, if it is a command"));
            return Request::Nothing;
        }
        let is_open = |label: &String| answers.iter().all(|(known, _)| known != label);
        if let Some(label) = questions(text).into_iter().find(is_open) {
            answers.push((label, Editor::default()));
            self.place = Place::Answers(answers);
            return Request::Nothing;
        }
        let mut words = vec!["compose".to_owned()];
        words.extend(
            answers.iter().map(|(label, answer)| format!("--set={label}={}", answer.text())),
        );
        for (option, number) in OPTIONS.iter().zip(&self.numbers).filter(|_| self.is_rollout) {
            match (*option, number.as_str()) {
                ("--max-failures", "") => words.push(format!("{option}=1")),
                (_, "") => {}
                _ => words.push(format!("{option}={number}")),
            }
        }
        words.extend(["--".into(), text.into()]);
        Request::Finish(words)
    }
}

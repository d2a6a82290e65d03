//! The list of members and the compose line. While one is open, it takes all that is typed.

use sessmux_core::{Error, Input, Reply};

use crate::bindings::Action;
use crate::client::Client;
use crate::members::Members;
use crate::typing::without_keypad;

/// What a panel wants done after a key.
pub(crate) enum Request {
    Nothing,
    Close,
    Say(String),
    Run(Vec<String>),
    /// Run this command, and close if it succeeds.
    Finish(Vec<String>),
}

impl Client {
    pub(crate) fn has_panel(&self) -> bool {
        self.members.is_some() || self.composer.is_open
    }

    pub(crate) fn open_members(&mut self) {
        self.members = Some(Members::new(&self.attachment, None));
    }

    pub(crate) fn open_group(&mut self) {
        let fold = self.attachment.view().and_then(|view| view.fold);
        let group = fold.as_ref().map(|fold| fold.groups[fold.focused].panes());
        self.members = Some(Members::new(&self.attachment, group));
    }

    pub(crate) fn type_into_panel(&mut self, input: &Input) {
        (self.is_stale, self.notice) = (true, None);
        let input = &without_keypad(input);
        let request = match &mut self.members {
            Some(members) => members.handle(input, &self.attachment),
            None => self.composer.handle(input, &self.attachment),
        };
        match request {
            Request::Nothing => {}
            Request::Close => self.close_panel(),
            Request::Say(text) => self.notify(text),
            Request::Run(words) => self.run_for_panel(&words, false),
            Request::Finish(words) => self.run_for_panel(&words, true),
        }
    }

    fn run_for_panel(&mut self, words: &[String], finishes: bool) {
        match Action::parse(words) {
            Ok(Action::Run(command)) => {
                self.finishes_panel = finishes;
                self.start(command);
            }
            Ok(_) => {}
            Err(cause) => self.notify(cause),
        }
    }

    pub(crate) fn close_panels(&mut self) {
        (self.members, self.composer.is_open, self.is_stale) = (None, false, true);
    }

    fn close_panel(&mut self) {
        if self.members.take().is_none() {
            self.composer.is_open = false;
        }
    }

    /// Lets the panels see how a command ended. Says whether one of them shows that itself.
    pub(crate) fn tell_panels(&mut self, result: &Result<Reply, Error>) -> bool {
        self.members.iter_mut().for_each(Members::outdate);
        match (result, std::mem::take(&mut self.finishes_panel), &self.members) {
            (Ok(reply), ..) if reply.opens_editor => {
                self.members = None;
                self.composer.open(self.attachment.composed());
            }
            (Ok(_), true, Some(_)) => self.members = None,
            (Ok(_), true, None) => self.composer.sent(),
            (Err(error), true, None) => {
                self.composer.error = Some(error.to_string());
                return true;
            }
            _ => {}
        }
        false
    }
}

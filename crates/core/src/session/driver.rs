//! Automation that types into a pane for a while, and gives way to the user.

use std::sync::Arc;

use bytes::Bytes;
use sessmux_inventory::Pacing;
use tokio::sync::watch;

use super::{Input, Line, Receipt, Refusal, Session};
use crate::Error;

/// What a [`Driver`] is at, which decides what stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Errand {
    /// Logging in or out. Any input of the user stops it, and it is kept out of broadcasts from
    /// panes that are past that.
    Login,
    /// A macro or a script. Ctrl-C stops it.
    Macro,
    /// A paste. Ctrl-C stops it, and other keys are refused.
    Paste,
}

/// The right to automate a line, which one holds at a time. Dropping it gives the line back.
pub struct Driver {
    line: Line,
    is_stopped: Arc<watch::Sender<bool>>,
}

/// The session's side of a driver. Dropping it stops the driver.
pub(super) struct Wheel {
    pub(super) errand: Errand,
    pub(super) activity: String,
    pub(super) refuses_keys: bool,
    is_stopped: Arc<watch::Sender<bool>>,
}

impl Drop for Wheel {
    fn drop(&mut self) {
        self.is_stopped.send_replace(true);
    }
}

impl Line {
    /// Takes the line, or says what has it. The pane shows `activity`.
    pub fn drive(&self, errand: Errand, activity: &str) -> Result<Driver, Error> {
        let is_stopped = Arc::new(watch::Sender::new(false));
        let mut control = self.session.control.lock();
        if !control.is_on(&self.connection) {
            return Err(Error::Failed(format!("{} {}", self.session.label, Refusal::NotConnected)));
        }
        if let Some(wheel) = &control.wheel {
            return Err(Error::Failed(format!(
                "{} is busy with {}; Ctrl-C stops that",
                self.session.label, wheel.activity
            )));
        }
        control.wheel = Some(Wheel {
            errand,
            activity: one_line(activity),
            refuses_keys: errand == Errand::Paste,
            is_stopped: is_stopped.clone(),
        });
        // What was typed ahead was meant for the shell that comes after the steps.
        control.takes_type_ahead = false;
        control.remark = None;
        if errand != Errand::Login {
            control.is_fresh = false;
            self.session.terminal_mut().mark_line();
        }
        drop(control);
        self.session.announce();
        Ok(Driver { line: self.clone(), is_stopped })
    }

    /// Shows `text` beside the pane until the user types there.
    pub fn remark(&self, text: &str) {
        self.session.control.lock().remark = Some(one_line(text));
        self.session.announce();
    }
}

impl Driver {
    /// Like [`Line::send`], unless it has been stopped.
    pub fn send(&self, input: &Input) -> Result<(), Refusal> {
        self.line.send_if(input, || !self.is_stopped())
    }

    /// Sends text with these delays in place of the host's.
    pub fn send_paced(&self, text: Bytes, pacing: Pacing) -> Result<Receipt, Refusal> {
        self.line.send_paced_if(text, pacing, || !self.is_stopped())
    }

    /// Has the user's keys refused as during a paste, or taken again.
    pub fn refuse_keys(&self, refuses: bool) {
        self.change(|wheel| wheel.iter_mut().for_each(|wheel| wheel.refuses_keys = refuses));
    }

    /// Gives the line back, to go on only listening. Nothing stops it from then on.
    pub fn let_go(&self) {
        self.change(|wheel| wheel.take().into_iter().for_each(Wheel::release));
    }

    /// Changes what the pane shows of it.
    pub fn say(&self, activity: &str) {
        self.change(|wheel| wheel.iter_mut().for_each(|wheel| wheel.activity = one_line(activity)));
    }

    /// Whether the user has taken over.
    pub fn is_stopped(&self) -> bool {
        *self.is_stopped.borrow()
    }

    /// Waits until the user takes over.
    pub async fn stopped(&self) {
        _ = self.is_stopped.subscribe().wait_for(|is_stopped| *is_stopped).await;
    }

    fn change(&self, change: impl FnOnce(&mut Option<Wheel>)) {
        let session: &Session = &self.line.session;
        let mut control = session.control.lock();
        if control.wheel.as_ref().is_some_and(|it| Arc::ptr_eq(&it.is_stopped, &self.is_stopped)) {
            change(&mut control.wheel);
            drop(control);
            session.announce();
        }
    }
}

impl Wheel {
    /// Lets go without stopping the driver, which is to read the last output to its end.
    pub(super) fn release(mut self) {
        self.is_stopped = Arc::default();
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.change(|wheel| *wheel = None);
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().filter(|c| !c.is_control()).take(500).collect()
}

//! Typing into a session.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use sessmux_core::{Driver, Input, Line, Notice, Receipt, Refusal};
use sessmux_inventory::{Pacing, Rules};
use sessmux_secrets::Secret;
use zeroize::Zeroizing;

use crate::Context;

/// The sending half of a conversation. It can be used while the other half waits.
#[derive(Clone)]
pub(crate) struct Keys {
    pub(crate) line: Line,
    pub(crate) context: Context,
    /// With one, nothing is sent once the user has taken over.
    pub(crate) driver: Option<Arc<Driver>>,
    /// Enter was sent and no line has ended since, so the prompt that shows is stale.
    pub(crate) unanswered: Arc<AtomicBool>,
}

impl Keys {
    pub(crate) fn new(line: Line, context: Context, driver: Option<Driver>) -> Self {
        Self { line, context, driver: driver.map(Arc::new), unanswered: Arc::default() }
    }

    /// Those of its host, as the config of this work has them.
    pub(crate) fn rules(&self) -> Rules {
        self.line.host().map(|host| self.context.config.rules(host)).unwrap_or_default()
    }

    pub(crate) fn send(&self, text: impl Into<Bytes>) -> Result<(), String> {
        let text = text.into();
        self.trace(|| {
            format!("sent {:?}", self.context.mask.text(&String::from_utf8_lossy(&text)))
        });
        self.deliver(text)
    }

    /// `end` goes out with it, so that no other input can come between.
    pub(crate) fn send_secret(&self, secret: &Secret, end: &str) -> Result<(), String> {
        self.context.mask.add(secret);
        self.line.session().mask().add(secret);
        // What follows a line break would be typed at the next prompt, in plain sight.
        if secret.expose().contains(['\r', '\n']) {
            return Err("the secret has several lines; its source must give one".into());
        }
        self.trace(|| format!("sent {:?}", format!("***{end}")));
        let text = [secret.expose(), end].concat().into_bytes();
        self.deliver(Bytes::from_owner(Zeroizing::new(text)))
    }

    fn deliver(&self, text: Bytes) -> Result<(), String> {
        self.note_enter(&text);
        let input = Input::Text(text);
        let sent = match &self.driver {
            Some(driver) => driver.send(&input),
            None => self.line.send(&input),
        };
        sent.map_err(|why| self.refused(why))
    }

    /// Sends one line of several. It takes a driver.
    pub(crate) fn send_paced(&self, text: Bytes, pacing: Pacing) -> Result<Receipt, String> {
        self.note_enter(&text);
        let driver = self.driver.as_ref().ok_or(Refusal::TakenOver);
        driver.and_then(|driver| driver.send_paced(text, pacing)).map_err(|why| match why {
            Refusal::TakenOver => "stopped".into(),
            why => self.refused(why),
        })
    }

    fn note_enter(&self, text: &[u8]) {
        if text.ends_with(b"\r") || text.ends_with(b"\n") {
            self.unanswered.store(true, Ordering::Relaxed);
        }
    }

    fn refused(&self, why: Refusal) -> String {
        format!("cannot send: {} {why}", self.line.session().label())
    }

    pub(crate) fn refuse_keys(&self, refuses: bool) {
        self.driver.iter().for_each(|driver| driver.refuse_keys(refuses));
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.driver.as_ref().is_some_and(|driver| driver.is_stopped())
    }

    /// Shows in the pane what is going on.
    pub(crate) fn say(&self, activity: &str) {
        self.driver.iter().for_each(|driver| driver.say(activity));
    }

    /// Shows trouble beside the pane and on the status line, unless the connection is over.
    pub(crate) fn tell_user(&self, why: &str) {
        if self.line.ending().is_none() {
            self.line.remark(why);
            self.line.notify(Notice::new(&format!("{}: {why}", self.line.session().label())));
        }
    }

    /// Runs `work` until the user takes over.
    pub(crate) async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let Some(driver) = &self.driver else { return Some(work.await) };
        tokio::select! {
            biased;
            () = driver.stopped() => None,
            done = work => Some(done),
        }
    }

    /// Adds a line to the debug output. Its text must be masked already.
    pub(crate) fn trace(&self, text: impl FnOnce() -> String) {
        if let Some(debug) = &self.context.debug {
            debug(&format!("[{}] {}", self.line.session().label(), text()));
        }
    }
}

//! A session's log, and the secrets that are kept out of it.

use std::sync::{Arc, OnceLock, Weak};

use sessmux_inventory::LogPlan;
use sessmux_secrets::Mask;

use super::Session;
use crate::log::{Log, Sink};
use crate::panics::caught;
use crate::{Logging, Notice, unblock};

static WARN: OnceLock<fn(&str)> = OnceLock::new();

/// Has `warn` told of trouble with logs, in a program that has no panes to show it.
pub fn warn_of_logs(warn: fn(&str)) {
    _ = WARN.set(warn);
}

impl Session {
    /// The secrets that its log hides, now or once there is one.
    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    /// Its log, if it has one.
    pub(crate) fn logging(&self) -> Option<Logging> {
        self.log.lock().as_ref().map(|log| log.sink().status())
    }

    /// Starts the log that its host's settings ask for, before its first byte.
    pub(super) async fn start_own_log(self: &Arc<Self>) {
        let origin = self.origin();
        let Some(host) = origin.source.host().filter(|it| origin.config.is_logged(it)) else {
            return;
        };
        let (config, host, label) = (origin.config.clone(), host.clone(), self.label.clone());
        match unblock(move || Ok(config.log(Some(&host), &label, None, None)?)).await {
            Ok(plan) => {
                let log = self.new_log(plan);
                self.log.lock().get_or_insert(log.into());
                self.announce();
            }
            Err(error) => {
                let warning = format!("{} is not logged: {error}", self.label);
                self.say("\x1b[33m", &warning);
                WARN.get().inspect(|warn| warn(&warning));
            }
        }
    }

    /// A log that gets nothing until it is set.
    pub(crate) fn new_log(self: &Arc<Self>, plan: LogPlan) -> Log {
        let session = Arc::downgrade(self);
        let listener = Arc::new(move |warning| tell(&session, warning));
        Log::start(plan, &self.label, self.size(), &self.mask, listener)
    }

    /// Gives the queue of the log that this ends, to wait for. It tells nobody.
    pub(crate) fn set_log(&self, log: Option<Log>) -> Option<Arc<Sink>> {
        let old = std::mem::replace(&mut *self.log.lock(), log.map(Box::new));
        old.map(|log| log.sink().clone())
    }

    /// Has its log, if there is one, do `work` at the screen's size. No lock may be held.
    pub(super) fn in_log(&self, work: impl FnOnce(&mut Log)) {
        if self.log.lock().is_none() {
            return;
        }
        let size = self.size();
        let sink = caught(|| {
            self.log.lock().as_mut().map(|log| {
                log.resize(size);
                work(log);
                log.sink().clone()
            })
        });
        let Some(sink) = sink else {
            // It may no longer mask secrets, and a session must not go on unlogged.
            caught(|| self.set_log(None));
            return self.broken.notify_one();
        };
        // The threads that would tell may all be waiting for a disk.
        sink.inspect(|sink| sink.tell());
    }

    /// Tidies up after a connection, on the screen and in the log.
    pub(super) fn abandon(&self) {
        let mut screen = self.screen.lock();
        let terminal = screen.fitted();
        let (is_full_screen, column) =
            (terminal.modes().alternate_screen, terminal.cursor().column);
        screen.attempt(sessmux_vt::Terminal::abandon);
        drop(screen);
        self.in_log(|log| {
            log.end_stream();
            log.tidy(is_full_screen, column > 0);
        });
    }
}

fn tell(session: &Weak<Session>, warning: Option<String>) {
    let session = session.upgrade();
    if let Some(warning) = warning {
        tracing::warn!("{warning}");
        WARN.get().inspect(|warn| warn(&warning));
        session.iter().for_each(|session| session.notify(Notice::new(&warning)));
    }
    session.inspect(|session| session.announce());
}

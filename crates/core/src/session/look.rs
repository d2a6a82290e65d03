//! The colour and the highlights of a session's host.

use sessmux_inventory::{Config, Look};

use super::Session;

impl Session {
    pub(crate) fn look(&self) -> Look {
        self.look.lock().clone()
    }

    /// Looks as `config` says, unless its host is of another config file.
    pub(crate) fn take_look(&self, config: &Config) {
        let control = self.control.lock();
        let is_own = control.origin.config.main_path() == config.main_path();
        if let Some(host) = control.origin.source.host().filter(|_| is_own) {
            *self.look.lock() = config.look(host);
        }
    }
}

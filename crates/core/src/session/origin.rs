//! What a session runs.

use std::path::Path;
use std::sync::Arc;

use sessmux_inventory::{Config, Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_transport::{Connector, Dialogue, Ending, Error, Link, Program};
use sessmux_vt::Size;

#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) source: Source,
    pub(crate) environment: Environment,
    pub(crate) config: Arc<Config>,
    pub(crate) connector: Connector,
}

#[derive(Clone)]
pub(crate) enum Source {
    Shell,
    Command(Vec<String>),
    Host(Box<Host>, Connector),
    /// A built-in host, which is in no inventory.
    Practice(Box<Host>, Connector),
}

impl Source {
    pub(crate) fn host(&self) -> Option<&Host> {
        match self {
            Self::Host(host, _) | Self::Practice(host, _) => Some(host),
            Self::Shell | Self::Command(_) => None,
        }
    }

    pub(crate) fn is_local(&self) -> bool {
        self.host().is_none_or(|host| {
            matches!(host.protocol, Protocol::Local | Protocol::Command)
                || host.ssh.openssh.is_some()
        })
    }
}

impl super::Session {
    /// Whether it has a host, and `test` holds for that.
    pub(crate) fn is_host_that(&self, test: impl FnOnce(&Host) -> bool) -> bool {
        self.control.lock().origin.source.host().is_some_and(test)
    }
}

impl Origin {
    /// The host's name, or the program's.
    pub(super) fn label(&self) -> String {
        let program = match &self.source {
            Source::Host(host, _) | Source::Practice(host, _) => return host.name.clone(),
            Source::Shell => self.environment.get("SHELL"),
            Source::Command(words) => words.first().map(String::as_str),
        };
        let name = program.and_then(|program| Path::new(program).file_name()?.to_str());
        name.unwrap_or("shell").replace(char::is_control, "?")
    }

    pub(super) async fn open(&self, size: Size, dialogue: &Dialogue) -> Result<Link, Error> {
        let program = match &self.source {
            Source::Shell => Program::shell(),
            Source::Command(words) => Program::command(words.clone()),
            Source::Host(host, connector) | Source::Practice(host, connector) => {
                return connector.open(host, size, &self.environment, dialogue).await;
            }
        };
        sessmux_transport::spawn(&program, size, &self.environment).await
    }

    pub(super) fn without_waking(&self) -> Box<Self> {
        let mut origin = Box::new(self.clone());
        if let Source::Host(host, _) = &mut origin.source {
            host.wake.iter_mut().for_each(|wake| wake.on_connect = false);
        }
        origin
    }

    pub(super) fn reconnects_after(&self, ending: &Ending) -> bool {
        self.source.host().is_some_and(|host| {
            // The system's ssh exits with 255 when its link fails, and a command may well be ssh.
            let may_be_ssh = host.ssh.openssh.is_some() || host.protocol == Protocol::Command;
            host.reconnect
                && (matches!(ending, Ending::Lost(_))
                    || may_be_ssh && *ending == Ending::Exited(255))
        })
    }

    /// Whether this ending leaves nothing to read, so that the pane can go. A shell exits with
    /// the status of its last command, which says nothing about the shell.
    pub(super) fn is_done(&self, ending: &Ending) -> bool {
        matches!(
            (&self.source, ending),
            (Source::Shell, Ending::Exited(_)) | (Source::Command(_), Ending::Exited(0))
        )
    }
}

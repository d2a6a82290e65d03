//! What can be done to a line besides reading and writing.

use std::fmt;
use std::sync::{Arc, Weak};

use sessmux_inventory::SerialOptions;

use super::net::Talk;
use super::serial::Port;
use crate::Error;

/// The controls of a telnet session or a serial port. Holding them keeps neither open.
#[derive(Clone)]
pub struct Console(Line);

#[derive(Clone)]
pub(super) enum Line {
    Telnet(Arc<Talk>),
    Serial(Weak<Port>),
}

impl Console {
    pub(super) fn of(line: Line) -> Self {
        Self(line)
    }

    /// Whether the far end has said that it will not show what is typed.
    pub fn refuses_echo(&self) -> bool {
        matches!(&self.0, Line::Telnet(talk) if talk.telnet.lock().refuses_echo())
    }

    /// What a telnet server has agreed to so far, in words.
    pub fn negotiated(&self) -> Option<String> {
        let Line::Telnet(talk) = &self.0 else { return None };
        Some(talk.telnet.lock().agreed())
    }

    /// Sends a break.
    pub async fn send_break(&self) -> Result<(), Error> {
        match &self.0 {
            Line::Telnet(talk) => talk.send_break(),
            Line::Serial(_) => self.on_port(Port::send_break).await,
        }
    }

    /// Applies what `change` sets to a serial port, and gives the settings that it then has.
    pub async fn configure(&self, change: SerialOptions) -> Result<SerialOptions, Error> {
        self.on_port(move |port| port.configure(change)).await
    }

    async fn on_port<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Port) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let Line::Serial(port) = &self.0 else {
            return Err(Error::other("it is not a serial port"));
        };
        let port = port.upgrade().ok_or_else(Error::ended)?;
        // A USB adapter takes a round trip over each request.
        tokio::task::spawn_blocking(move || work(&port)).await.map_err(|_| Error::ended())?
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Console")
    }
}

//! A host with every setting resolved.

use std::fmt;
use std::sync::Arc;

use sessmux_secrets::SecretSource;

use crate::{
    AutoLogin, Forward, Launch, Located, Origin, Proxy, SerialOptions, SshOptions, TerminalOptions,
    Wake, local,
};

/// Everything needed to open a session.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Host {
    /// Its name in the inventory, or what was typed.
    pub name: String,
    /// How to reach it.
    pub protocol: Protocol,
    /// A DNS name, an IP address without brackets, or the path of a serial port.
    pub address: String,
    /// The TCP port, or 0 for a serial port.
    pub port: u16,
    /// The remote user.
    pub user: String,
    /// The hops on the way, nearest first. Unless this is empty, never dial the host directly.
    pub jump: Vec<String>,
    /// The last hop, as alternatives, each with its own route. Resolved only for connecting.
    pub via: Vec<Arc<Host>>,
    /// The proxy that it is dialled through. With `via`, the first hop has it and this has none.
    pub proxy: Option<Proxy>,
    /// What panes and `tunnel` forward.
    pub forwards: Vec<Forward>,
    /// Whether a pane connects again by itself after the link is lost.
    pub reconnect: bool,
    /// Its group, such as `prod/eu`.
    pub group: Option<String>,
    /// Its own tags and those it inherits.
    pub tags: Vec<String>,
    /// The file that defines it, or `command line`.
    pub source: String,
    /// Where its password comes from. Always `None` outside the inventory.
    pub password: Option<SecretSource>,
    /// How it is woken, if it has a `mac`.
    pub wake: Option<Box<Wake>>,
    /// What runs on this machine for it.
    pub launch: Launch,
    /// How its bytes differ from those of a modern terminal.
    pub terminal: TerminalOptions,
    /// Its line, if it is a serial port.
    pub serial: SerialOptions,
    /// Set if its questions for a user and a password are to be answered.
    pub auto_login: Option<Box<AutoLogin>>,
    /// The settings that only SSH uses.
    pub ssh: SshOptions,
    /// The name that its tables are found by.
    pub(crate) entry: String,
    /// It is in the inventory, and is dialled on its own port.
    pub(crate) is_listed: bool,
    pub(crate) origins: Vec<(&'static str, Origin)>,
    pub(crate) wants_openssh: bool,
    /// The config's forwards as it writes them, for the system's ssh.
    pub(crate) forward_texts: Vec<String>,
}

impl Host {
    /// An SSH host with OpenSSH's defaults, but no key files and no known_hosts files.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            protocol: Protocol::Ssh,
            address: name.into(),
            port: 22,
            user: local::account().unwrap_or_default().into(),
            jump: Vec::new(),
            via: Vec::new(),
            proxy: None,
            forwards: Vec::new(),
            reconnect: false,
            group: None,
            tags: Vec::new(),
            source: "command line".into(),
            password: None,
            wake: None,
            launch: Launch::default(),
            terminal: TerminalOptions::default(),
            serial: SerialOptions::default(),
            auto_login: None,
            ssh: SshOptions::default(),
            entry: name.into(),
            is_listed: false,
            origins: Vec::new(),
            wants_openssh: false,
            forward_texts: Vec::new(),
        }
    }

    /// Where each setting came from, under its config key or else its ssh_config keyword. One that
    /// several lines add to, such as `tags`, comes once for each.
    pub fn origins(&self) -> impl Iterator<Item = (&'static str, &Origin)> {
        self.origins.iter().map(|(setting, origin)| (*setting, origin))
    }

    pub(crate) fn origin(&self, setting: &str) -> Option<&Origin> {
        self.origins().find(|(name, _)| *name == setting).map(|(_, origin)| origin)
    }

    pub(crate) fn forget(&mut self, settings: &[&str]) {
        self.origins.retain(|(setting, _)| !settings.contains(setting));
    }

    /// Notes the origin of a setting, and gives its value.
    pub(crate) fn adopt<T>(&mut self, setting: &'static str, located: Located<T>) -> T {
        self.origins.push((setting, located.origin));
        located.value
    }
}

/// How a host is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Protocol {
    /// Native SSH.
    Ssh,
    /// A shell on this machine.
    Local,
    /// Native telnet.
    Telnet,
    /// A TCP stream with no protocol.
    Tcp,
    /// A serial port of this machine.
    Serial,
    /// A program on this machine, such as mosh.
    Command,
    /// A remote desktop, in an RDP viewer.
    Rdp,
    /// A remote desktop, in a VNC viewer.
    Vnc,
}

impl Protocol {
    pub(crate) const ALL: [Self; 8] = [
        Self::Ssh,
        Self::Telnet,
        Self::Tcp,
        Self::Serial,
        Self::Local,
        Self::Command,
        Self::Rdp,
        Self::Vnc,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ssh => "ssh",
            Self::Local => "local",
            Self::Telnet => "telnet",
            Self::Tcp => "tcp",
            Self::Serial => "serial",
            Self::Command => "command",
            Self::Rdp => "rdp",
            Self::Vnc => "vnc",
        }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

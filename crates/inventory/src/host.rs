//! A host with every setting resolved.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sessmux_secrets::{SecretSource, VaultItem};

use crate::{Algorithms, Forward, Located, Origin, Proxy, local};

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
    pub wake: Option<Box<crate::Wake>>,
    /// What runs on this machine for it.
    pub launch: crate::Launch,
    /// How its bytes differ from those of a modern terminal.
    pub terminal: crate::TerminalOptions,
    /// Its line, if it is a serial port.
    pub serial: crate::SerialOptions,
    /// Set if its questions for a user and a password are to be answered.
    pub auto_login: Option<Box<crate::AutoLogin>>,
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
            launch: crate::Launch::default(),
            terminal: crate::TerminalOptions::default(),
            serial: crate::SerialOptions::default(),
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

/// The SSH settings of a host. Paths are fully expanded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SshOptions {
    /// Private keys to try, in order; the usual `~/.ssh/id_*` if none is set. They may not exist.
    pub identity_files: Vec<PathBuf>,
    /// Private keys in KeePass attachments, to try before the files. None outside the inventory.
    pub stored_keys: Vec<VaultItem>,
    /// Tried on an encrypted key before its passphrase is asked for.
    pub passphrase: Option<SecretSource>,
    /// Offer only those keys of the agent that are among `identity_files`.
    pub identities_only: bool,
    /// Which agent to ask.
    pub identity_agent: Agent,
    /// The user's known_hosts files. New keys go into the first.
    pub user_known_hosts: Vec<PathBuf>,
    /// The system's known_hosts files.
    pub global_known_hosts: Vec<PathBuf>,
    /// The name to look the host key up by, in place of address and port.
    pub host_key_alias: Option<String>,
    /// What to do about an unknown host key.
    pub host_key_checking: HostKeyChecking,
    /// Hash the names of new known_hosts lines.
    pub hash_known_hosts: bool,
    /// How long connecting may take.
    pub connect_timeout: Option<Duration>,
    /// How long a silence lasts before a keep-alive is sent. Zero means never.
    pub server_alive_interval: Option<Duration>,
    /// How many keep-alives may go unanswered.
    pub server_alive_count: u32,
    /// The login methods that are allowed, in the order to try them.
    pub authentications: Vec<Authentication>,
    /// How often to ask for a password.
    pub password_prompts: u32,
    /// Never ask the user anything.
    pub batch_mode: bool,
    /// A shell command that carries the connection. If set, never dial the host directly.
    pub proxy_command: Option<String>,
    /// Certificates to offer, besides the `-cert.pub` beside each identity file.
    pub certificate_files: Vec<PathBuf>,
    /// The agent that the host may use.
    pub forward_agent: Agent,
    /// Fail if one of the host's forwards cannot be set up.
    pub exit_on_forward_failure: bool,
    /// Variables to ask the host to set, from `SendEnv` and `SetEnv`.
    pub variables: Vec<(String, String)>,
    /// What a pane runs in place of a shell.
    pub remote_command: Option<String>,
    /// If set, a pane runs this command line of the system's ssh. Resolved only for connecting.
    pub openssh: Option<Vec<String>>,
    /// Which algorithms are offered.
    pub algorithms: Algorithms,
    /// Ask for compression.
    pub compression: bool,
    /// Exchange keys again after this many bytes.
    pub rekey_bytes: Option<u64>,
    /// Exchange keys again after this long.
    pub rekey_time: Option<Duration>,
    /// A file of host keys to refuse. While it cannot be read, every key is refused.
    pub revoked_host_keys: Option<PathBuf>,
}

impl Default for SshOptions {
    fn default() -> Self {
        use Authentication::{KeyboardInteractive, Password, PublicKey};
        Self {
            identity_files: Vec::new(),
            stored_keys: Vec::new(),
            passphrase: None,
            identities_only: false,
            identity_agent: Agent::FromEnvironment,
            user_known_hosts: Vec::new(),
            global_known_hosts: Vec::new(),
            host_key_alias: None,
            host_key_checking: HostKeyChecking::Ask,
            hash_known_hosts: false,
            connect_timeout: None,
            server_alive_interval: None,
            server_alive_count: 3,
            authentications: vec![PublicKey, KeyboardInteractive, Password],
            password_prompts: 3,
            batch_mode: false,
            proxy_command: None,
            certificate_files: Vec::new(),
            forward_agent: Agent::None,
            exit_on_forward_failure: false,
            variables: Vec::new(),
            remote_command: None,
            openssh: None,
            algorithms: Algorithms::default(),
            compression: false,
            rekey_bytes: None,
            rekey_time: None,
            revoked_host_keys: None,
        }
    }
}

/// Which SSH agent to ask.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agent {
    /// The one that `SSH_AUTH_SOCK` names.
    FromEnvironment,
    /// The one at this socket.
    Socket(PathBuf),
    /// No agent.
    None,
}

/// What to do about an unknown host key, as `StrictHostKeyChecking` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKeyChecking {
    /// Ask the user.
    Ask,
    /// Refuse it.
    Yes,
    /// Record it without asking.
    AcceptNew,
    /// Record it without asking; the value `no` or `off`.
    No,
}

/// An SSH login method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authentication {
    /// A key from the agent or a file.
    PublicKey,
    /// The server's own questions.
    KeyboardInteractive,
    /// A password.
    Password,
}

//! The settings of a host that only SSH uses.

use std::path::PathBuf;
use std::time::Duration;

use sessmux_secrets::{SecretSource, VaultItem};

use crate::Algorithms;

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
#[non_exhaustive]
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
#[non_exhaustive]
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
#[non_exhaustive]
pub enum Authentication {
    /// A key from the agent or a file.
    PublicKey,
    /// The server's own questions.
    KeyboardInteractive,
    /// A password.
    Password,
}

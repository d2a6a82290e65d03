//! The system's ssh, on the way that sessmux takes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sessmux_core::Caller;
use sessmux_inventory::Host;

use super::lab::Lab;
use super::mover::{Mover, SCRIPT};
use super::pipe::{Pipe, command};

/// It asks nothing, records nothing, and uses no connection that is open with another cipher.
const OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "UpdateHostKeys=no",
    "ControlPath=none",
    "Compression=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "LogLevel=ERROR",
];

/// The arguments that lead to the host.
pub(super) struct OpenSsh(Vec<String>);

impl OpenSsh {
    pub(super) fn to(host: &Host, caller: &Caller) -> Result<Self> {
        let words = caller.load_config()?.openssh_command(host);
        let words = words.context("--compare-openssh cannot be used with this host")?;
        Ok(Self(words.into_iter().skip(1).filter(|word| word != "-A").collect()))
    }

    pub(super) fn built_in(host: &Host) -> Self {
        let Host { user, address, port, .. } = host;
        let options = ["-F/dev/null", "-oIdentityAgent=none", "-oStrictHostKeyChecking=yes"];
        let place = [format!("-p{port}"), format!("{user}@{address}")];
        Self(options.map(String::from).into_iter().chain(place).collect())
    }

    pub(super) async fn mover(&self, lab: &Lab, cipher: &str) -> Result<Mover> {
        let mut host = lab.variant(None, false);
        let mut words = vec!["ssh".to_owned(), format!("-c{cipher}")];
        words.extend(OPTIONS.map(|option| format!("-o{option}")));
        // ssh looks for its files in the account's home, which need not be `$HOME`.
        let known = Vec::from_iter(host.ssh.user_known_hosts.iter().map(|path| quoted(path)));
        if !known.is_empty() {
            words.push(format!("-oUserKnownHostsFile={}", known.join(" ")));
        }
        let keys = host.ssh.identity_files.iter().filter(|path: &&PathBuf| path.exists());
        words.extend(keys.map(|path| format!("-oIdentityFile={}", quoted(path))));
        words.extend(self.0.iter().cloned());
        host.ssh.openssh = Some(words);
        let command = command(SCRIPT, false);
        let started = lab.connector.exec(&host, &command, &lab.environment, &lab.dialogue).await?;
        Ok(Mover(Pipe::of(started).await?))
    }
}

fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy().replace('%', "%%");
    format!("\"{}\"", path.replace('\\', r"\\").replace('"', "\\\""))
}

//! The command line for `client = "openssh"`.
//!
//! ssh reads ssh_config itself, so it is told only what it cannot know.

use std::path::PathBuf;

use crate::pattern::{self, Target};
use crate::{Agent, Config, Error, Host, Origin};

/// What every OpenSSH since 7.0 can still be asked for. It refuses a name that it lacks.
const LEGACY: [&str; 5] = [
    "KexAlgorithms=+diffie-hellman-group14-sha1,diffie-hellman-group-exchange-sha1,\
     diffie-hellman-group1-sha1",
    "Ciphers=+aes128-cbc,aes192-cbc,aes256-cbc,3des-cbc",
    "MACs=+hmac-sha1,hmac-sha1-96,hmac-md5",
    "HostKeyAlgorithms=+ssh-rsa",
    "PubkeyAcceptedKeyTypes=+ssh-rsa",
];

impl Config {
    /// The command line with which the system's ssh reaches a host that was selected for connecting.
    pub fn openssh_command(&self, host: &Host) -> Result<Vec<String>, Error> {
        CommandLine { files: self.files(), host }.build()
    }
}

struct CommandLine<'a> {
    /// The TOML files.
    files: &'a [PathBuf],
    host: &'a Host,
}

impl CommandLine<'_> {
    fn build(&self) -> Result<Vec<String>, Error> {
        let host = self.host;
        let mut words = vec!["ssh".to_owned()];
        // With a command, ssh asks for no terminal by itself.
        words.extend(host.ssh.remote_command.as_ref().map(|_| "-t".into()));
        if self.is_ours(host, "forward_agent") {
            words.push(if host.ssh.forward_agent == Agent::None { "-a" } else { "-A" }.into());
        }
        if self.is_ours(host, "forward") && host.forward_texts.is_empty() {
            words.extend(option("ClearAllForwardings=yes"));
        }
        for (kind, rest) in host.forward_texts.iter().filter_map(|it| it.split_at_checked(1)) {
            words.extend([format!("-{kind}"), rest.trim().into()]);
        }
        words.extend(self.destination(host, self.has_our_route(host))?);
        Ok(words)
    }

    fn destination(&self, host: &Host, spell_route: bool) -> Result<Vec<String>, Error> {
        let Target { name, overrides } = pattern::parse_hop(&host.name).map_err(Error::Pattern)?;
        let mut words = self.settings(host);
        if overrides.user.is_some() || self.is_ours(host, "user") {
            words.extend(["-l".into(), host.user.clone()]);
        }
        if overrides.port.is_some() || self.is_ours(host, "port") {
            words.extend(["-p".into(), host.port.to_string()]);
        }
        if spell_route {
            words.extend(self.route(host)?.iter().flat_map(|route| option(route)));
        }
        words.extend(["--".into(), name]);
        Ok(words)
    }

    fn settings(&self, host: &Host) -> Vec<String> {
        let mut options = Vec::new();
        if self.is_ours(host, "address") {
            options.push(format!("HostName={}", host.address.replace('%', "%%")));
        }
        if self.is_ours(host, "identity") {
            options.extend(host.ssh.identity_files.iter().map(|path| {
                let path = path.to_string_lossy().replace('%', "%%");
                format!("IdentityFile=\"{}\"", path.replace('\\', r"\\").replace('"', "\\\""))
            }));
        }
        if self.is_ours(host, "compression") {
            options
                .push(format!("Compression={}", if host.ssh.compression { "yes" } else { "no" }));
        }
        if host.ssh.algorithms.legacy {
            options.extend(LEGACY.map(String::from));
        }
        options.iter().flat_map(|it| option(it)).collect()
    }

    /// Whether ssh, left to itself, would take another way or treat a hop otherwise.
    fn has_our_route(&self, host: &Host) -> bool {
        let differs = |hop: &Host| {
            !self.settings(hop).is_empty()
                || self.is_ours(hop, "user")
                || self.is_ours(hop, "port")
                || self.has_our_route(hop)
        };
        self.is_ours(host, "jump")
            || host.proxy.is_some()
            || host.via.len() > 1
            || host.via.iter().any(|hop| differs(hop))
    }

    /// `-J` could not carry a hop's address or key, so each hop is an ssh of its own.
    fn route(&self, host: &Host) -> Result<Option<String>, Error> {
        match &host.via[..] {
            _ if host.proxy.is_some() => Err(self.inexpressible("a `proxy`")),
            [] if host.ssh.proxy_command.is_some() => Ok(None),
            [] => Ok(self.is_ours(host, "jump").then(|| "ProxyCommand=none".into())),
            [hop] if !hop.ssh.stored_keys.is_empty() => Err(self.inexpressible("a key in a vault")),
            [hop] => {
                let words = self.destination(hop, true)?;
                let words = shlex::try_join(words.iter().map(String::as_str));
                let words = words.map_err(|_| self.inexpressible("a NUL"))?.replace('%', "%%");
                Ok(Some(format!("ProxyCommand=ssh -W '[%h]:%p' {words}")))
            }
            _ => Err(self.inexpressible("alternative jump hosts")),
        }
    }

    fn is_ours(&self, host: &Host, setting: &str) -> bool {
        let path = host.origin(setting).and_then(Origin::path);
        path.is_some_and(|path| self.files.iter().any(|file| file == path))
    }

    fn inexpressible(&self, what: &str) -> Error {
        self.host.origin("client").unwrap_or(&Origin::Default).error(format!(
            "the route to {} has {what}, which the system's ssh cannot be given; write it as a \
             ProxyCommand in ssh_config, or set client = \"native\"",
            self.host.name
        ))
    }
}

fn option(text: &str) -> [String; 2] {
    ["-o".into(), text.into()]
}

//! From keywords to the fields of a host. A new field is a row of [`OPTIONS`].

use std::path::PathBuf;

use super::line::Line;
use super::{Tokens, Values};
use crate::{
    Agent, AlgorithmList, Authentication, Error, Host, HostKeyChecking, Located, Origin, SshOptions,
};

type Apply = fn(&mut SshOptions, &Line, &Tokens) -> Result<(), Error>;

/// Applied in this order, so the methods are listed before any is switched off.
const OPTIONS: &[(&str, Apply)] = &[
    ("IdentitiesOnly", |ssh, line, _| line.flag().map(|it| ssh.identities_only = it)),
    ("IdentityAgent", |ssh, line, tokens| agent(line, tokens).map(|it| ssh.identity_agent = it)),
    ("UserKnownHostsFile", |ssh, line, tokens| {
        paths(line, tokens).map(|it| ssh.user_known_hosts = it)
    }),
    ("GlobalKnownHostsFile", |ssh, line, tokens| {
        paths(line, tokens).map(|it| ssh.global_known_hosts = it)
    }),
    ("HostKeyAlias", |ssh, line, _| {
        line.word().map(|it| ssh.host_key_alias = Some(it.to_ascii_lowercase()))
    }),
    ("StrictHostKeyChecking", |ssh, line, _| {
        line.choice(CHECKING).map(|it| ssh.host_key_checking = it)
    }),
    ("HashKnownHosts", |ssh, line, _| line.flag().map(|it| ssh.hash_known_hosts = it)),
    ("ConnectTimeout", |ssh, line, _| line.duration().map(|it| ssh.connect_timeout = it)),
    ("ServerAliveInterval", |ssh, line, _| {
        line.duration().map(|it| ssh.server_alive_interval = Some(it.unwrap_or_default()))
    }),
    ("ServerAliveCountMax", |ssh, line, _| line.count().map(|it| ssh.server_alive_count = it)),
    ("NumberOfPasswordPrompts", |ssh, line, _| line.count().map(|it| ssh.password_prompts = it)),
    ("BatchMode", |ssh, line, _| line.flag().map(|it| ssh.batch_mode = it)),
    ("PreferredAuthentications", |ssh, line, _| {
        line.word().map(|it| ssh.authentications = methods(it))
    }),
    ("PubkeyAuthentication", |ssh, line, _| allow(ssh, Authentication::PublicKey, line)),
    ("KbdInteractiveAuthentication", |ssh, line, _| {
        allow(ssh, Authentication::KeyboardInteractive, line)
    }),
    ("PasswordAuthentication", |ssh, line, _| allow(ssh, Authentication::Password, line)),
    ("ForwardAgent", forward_agent),
    ("ExitOnForwardFailure", |ssh, line, _| line.flag().map(|it| ssh.exit_on_forward_failure = it)),
    ("RemoteCommand", |ssh, line, tokens| {
        let command = tokens.expand_command(&line.raw).map_err(|message| line.error(message));
        command.map(|it| ssh.remote_command = Some(it).filter(|_| !line.is_none()))
    }),
    ("Compression", |ssh, line, _| line.flag().map(|it| ssh.compression = it)),
    ("RekeyLimit", rekey_limit),
    ("RevokedHostKeys", |ssh, line, tokens| {
        line.word().and(paths(line, tokens)).map(|mut it| ssh.revoked_host_keys = it.pop())
    }),
    ("KexAlgorithms", |ssh, line, _| list(line).map(|it| ssh.algorithms.key_exchanges = it)),
    ("Ciphers", |ssh, line, _| list(line).map(|it| ssh.algorithms.ciphers = it)),
    ("MACs", |ssh, line, _| list(line).map(|it| ssh.algorithms.macs = it)),
    ("HostKeyAlgorithms", |ssh, line, _| list(line).map(|it| ssh.algorithms.host_keys = it)),
    ("PubkeyAcceptedAlgorithms", |ssh, line, _| list(line).map(|it| ssh.algorithms.user_keys = it)),
];

const CHECKING: &[(&str, HostKeyChecking)] = &[
    ("ask", HostKeyChecking::Ask),
    ("yes", HostKeyChecking::Yes),
    ("true", HostKeyChecking::Yes),
    ("accept-new", HostKeyChecking::AcceptNew),
    ("no", HostKeyChecking::No),
    ("off", HostKeyChecking::No),
    ("false", HostKeyChecking::No),
];

const USUAL_KEYS: [&str; 5] = ["id_rsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"];

/// How a host is reached.
pub(crate) enum Route {
    /// With no hops, directly.
    Jump(Vec<String>),
    Command(String),
}

impl Values<'_> {
    /// Sets all of `host.ssh` but the identities and the proxy, where the config has a say too.
    pub(crate) fn apply(&self, host: &mut Host, tokens: &Tokens) -> Result<(), Error> {
        host.ssh.user_known_hosts = in_ssh_folder(&["known_hosts", "known_hosts2"], tokens);
        host.ssh.global_known_hosts =
            vec!["/etc/ssh/ssh_known_hosts".into(), "/etc/ssh/ssh_known_hosts2".into()];
        for &(keyword, apply) in OPTIONS {
            if let Some(line) = self.get(keyword) {
                apply(&mut host.ssh, line, tokens)?;
                let setting = match keyword {
                    "Compression" => "compression",
                    "ForwardAgent" => "forward_agent",
                    _ => keyword,
                };
                host.origins.push((setting, line.origin.clone()));
            }
        }
        self.add_certificates(host, tokens)
    }

    /// The one option that a protocol other than SSH has a use for.
    pub(crate) fn apply_timeout(&self, host: &mut Host) -> Result<(), Error> {
        if let Some(line) = self.get("ConnectTimeout") {
            host.ssh.connect_timeout = line.duration()?;
            host.origins.push(("ConnectTimeout", line.origin.clone()));
        }
        Ok(())
    }

    pub(crate) fn has_identity(&self) -> bool {
        self.get("IdentityFile").is_some()
    }

    pub(crate) fn identity_files(&self, tokens: &Tokens) -> Result<Vec<Located<PathBuf>>, Error> {
        if !self.has_identity() {
            let usual = in_ssh_folder(&USUAL_KEYS, tokens);
            return Ok(usual.into_iter().map(|path| Origin::Default.holds(path)).collect());
        }
        let mut files = Vec::new();
        for line in self.all("IdentityFile") {
            line.word()?;
            files.extend(paths(line, tokens)?.into_iter().map(|path| line.origin.holds(path)));
        }
        Ok(files)
    }

    pub(crate) fn route(&self, tokens: &Tokens) -> Result<Option<Located<Route>>, Error> {
        let Some(line) = self.proxy() else { return Ok(None) };
        let is_jump = line.keyword == "ProxyJump";
        let text = if is_jump { line.word()? } else { &line.raw };
        let route = match tokens.expand_command(text).map_err(|message| line.error(message))? {
            _ if text.eq_ignore_ascii_case("none") => Route::Jump(Vec::new()),
            hops if is_jump => Route::Jump(hops.split(',').map(Into::into).collect()),
            command => Route::Command(command),
        };
        Ok(Some(line.origin.holds(route)))
    }
}

fn in_ssh_folder(names: &[&str], tokens: &Tokens) -> Vec<PathBuf> {
    let Some(home) = tokens.environment.home() else { return Vec::new() };
    let path = |name: &&str| {
        let mut path = PathBuf::with_capacity(home.as_os_str().len() + "/.ssh/".len() + name.len());
        path.extend([home, ".ssh".as_ref(), name.as_ref()]);
        path
    };
    names.iter().map(path).collect()
}

fn paths(line: &Line, tokens: &Tokens) -> Result<Vec<PathBuf>, Error> {
    let words = line.words.iter().filter(|word| !word.eq_ignore_ascii_case("none"));
    words.map(|word| tokens.locate(word).map_err(|message| line.error(message))).collect()
}

fn agent(line: &Line, tokens: &Tokens) -> Result<Agent, Error> {
    let word = line.word()?;
    Ok(match (word, word.strip_prefix('$').filter(|name| !name.starts_with('{'))) {
        ("none", _) => Agent::None,
        ("SSH_AUTH_SOCK" | "$SSH_AUTH_SOCK", _) => Agent::FromEnvironment,
        (_, Some(name)) => match tokens.environment.get_os(name).filter(|path| !path.is_empty()) {
            Some(path) => Agent::Socket(tokens.environment.folder().join(path)),
            None => Agent::None,
        },
        (path, None) => Agent::Socket(tokens.locate(path).map_err(|message| line.error(message))?),
    })
}

fn forward_agent(ssh: &mut SshOptions, line: &Line, tokens: &Tokens) -> Result<(), Error> {
    ssh.forward_agent = match line.flag() {
        Ok(true) => ssh.identity_agent.clone(),
        Ok(false) => Agent::None,
        Err(_) => agent(line, tokens)?,
    };
    Ok(())
}

fn list(line: &Line) -> Result<AlgorithmList, Error> {
    line.word().map(AlgorithmList::new)
}

fn rekey_limit(ssh: &mut SshOptions, line: &Line, _: &Tokens) -> Result<(), Error> {
    let bytes = bytes(&line.words[0]).filter(|&it| line.words.len() <= 2 && (it == 0 || it >= 16));
    let bytes =
        bytes.ok_or_else(|| line.error("it takes a size and perhaps a time, as in 1G 1h"))?;
    ssh.rekey_bytes = Some(bytes).filter(|&it| it > 0);
    ssh.rekey_time = line.words.get(1).map_or(Ok(None), |word| line.time(word))?;
    Ok(())
}

fn bytes(word: &str) -> Option<u64> {
    if word == "default" {
        return Some(0);
    }
    let (number, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let power = if unit.is_empty() {
        0
    } else {
        ["B", "K", "M", "G", "T"].iter().position(|it| it.eq_ignore_ascii_case(unit))?
    };
    let number = number.parse::<f64>().ok().filter(|&it| it >= 0.0)?;
    Some((number * (1_u64 << (10 * power)) as f64) as u64)
}

/// Methods that sessmux lacks, such as `gssapi-with-mic`, are passed over.
fn methods(list: &str) -> Vec<Authentication> {
    let mut methods = Vec::new();
    for name in list.split(',') {
        let method = match name {
            "publickey" => Authentication::PublicKey,
            "keyboard-interactive" => Authentication::KeyboardInteractive,
            "password" => Authentication::Password,
            _ => continue,
        };
        if !methods.contains(&method) {
            methods.push(method);
        }
    }
    methods
}

fn allow(ssh: &mut SshOptions, method: Authentication, line: &Line) -> Result<(), Error> {
    let is_kind_of_yes =
        method == Authentication::PublicKey && matches!(line.word()?, "unbound" | "host-bound");
    if !is_kind_of_yes && !line.flag()? {
        ssh.authentications.retain(|&allowed| allowed != method);
    }
    Ok(())
}

//! A session's proxy, which may be a jump host or another session.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::session::{self, user_and_host};
use super::store::Session;
use crate::import::harvest::{Entry, Hop};
use crate::import::ssh_options::{proxy_command, proxy_url};
use crate::import::table::Value;
use crate::pattern::{Overrides, Target};
use crate::route::HOP_LIMIT;
use crate::wildcard_match;

pub(super) const DEFAULTS: &str = "Default Settings";
/// All that a jump host has a use for.
const KEYS_OF_HOPS: [&str; 7] =
    ["address", "port", "user", "identity", "legacy", "proxy", "proxy_password"];

/// A host, or the name of a session, with what the proxy settings say of it.
#[derive(Default)]
struct Gate<'a> {
    name: &'a str,
    /// For a host.
    port: Option<u16>,
    user: &'a str,
    password: &'a str,
    key: &'a str,
}

pub(super) struct Routes<'a> {
    sessions: HashMap<&'a str, &'a Session>,
    /// Names that mean a session to PuTTY, also if that is not imported.
    saved_names: HashSet<String>,
}

impl<'a> Routes<'a> {
    pub(super) fn new(sessions: &'a [Session], saved_names: HashSet<String>) -> Self {
        Self { sessions: sessions.iter().map(|it| (&*it.name, it)).collect(), saved_names }
    }

    /// `depth` counts the hosts behind this one.
    pub(super) fn apply(&self, session: &Session, entry: &mut Entry, depth: usize) {
        let method = method(session);
        if method == 0 || entry.settings.text("protocol") == Some("serial") {
            return;
        }
        if is_excluded(session) {
            return entry.changed("it has no proxy, as PuTTY's settings exclude it from theirs");
        }
        let (host, user) = (session.text("ProxyHost"), session.text("ProxyUsername"));
        let password = session.values.get("ProxyPassword").map_or("", String::as_str);
        match (method, session.port("ProxyPort", 80)) {
            (1..=3 | 6, _) if host.is_empty() => entry.refuse("its proxy has no host name"),
            (1..=3, Some(port)) => {
                let scheme = ["socks4", "socks5", "http"][method as usize - 1];
                entry.settings.set("proxy", proxy_url(scheme, user, host, port));
                if !password.is_empty() && !user.is_empty() && method != 1 {
                    entry.settings.set("proxy_password", Value::password(password));
                }
                // 0 is "no", and 1 "auto", which for SOCKS4 means no.
                if session.number("ProxyDNS", 1) < 1 + i64::from(method == 1) {
                    entry.changed("its name is now looked up by the proxy");
                }
            }
            (5, _) => self.command(session, entry, depth),
            (6, port) if port.is_some() || self.sessions.contains_key(host) => {
                self.jump(entry, &Gate { name: host, port, user, password, key: "" }, depth);
            }
            (1..=3 | 6, _) => entry.refuse("the port of its proxy is no number from 1 to 65535"),
            _ => entry.refuse("its proxy is not SOCKS, HTTP or SSH with port forwarding"),
        }
    }

    fn command(&self, session: &Session, entry: &mut Entry, depth: usize) {
        let command = session.text("ProxyTelnetCommand").trim_end_matches(r"\n");
        let fill = |text: &str| {
            let keys = [
                ("%proxyhost", "ProxyHost"),
                ("%proxyport", "ProxyPort"),
                ("%user", "ProxyUsername"),
            ];
            keys.iter()
                .fold(text.to_owned(), |text, (mark, key)| text.replace(mark, session.text(key)))
        };
        // The backslashes of Windows paths must outlast the splitting.
        let words =
            shlex::split(&command.replace(r"\\", r"\").replace('\\', r"\\")).unwrap_or_default();
        let program =
            words.first().and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or_default();
        if !["plink", "plink.exe"].contains(&&*program.to_lowercase()) {
            if command.contains("%pass") {
                entry.refuse(
                    "its proxy command takes a password; make it a SOCKS, HTTP or SSH proxy",
                );
            }
            return proxy_command(
                entry,
                &fill(command).replace("%host", "%h").replace("%port", "%p"),
            );
        }
        let words = Vec::from_iter(words[1..].iter().map(|word| match &**word {
            "%pass" => session.values.get("ProxyPassword").cloned().unwrap_or_default(),
            word => fill(word),
        }));
        match self.plink(&words) {
            Some(gate) => self.jump(entry, &gate, depth),
            None => entry.refuse("its plink command is no plain jump host; make it an SSH proxy"),
        }
    }

    /// `plink HOST -nc %host:%port`, which was the way to a jump host before PuTTY had SSH proxies.
    fn plink<'w>(&self, words: &'w [String]) -> Option<Gate<'w>> {
        let (mut gate, mut is_forwarded) = (Gate::default(), false);
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "-ssh" | "-2" | "-batch" | "-agent" | "-A" | "-a" | "-C" | "-T" | "-v"
                | "-share" => {}
                "-nc" => is_forwarded = words.next()? == "%host:%port",
                "-l" => gate.user = words.next()?,
                "-pw" => gate.password = words.next()?,
                "-i" => gate.key = words.next()?,
                "-P" => gate.port = Some(crate::names::parse_port(words.next()?)?),
                _ if !gate.name.is_empty() => return None,
                "-load" => gate.name = words.next().filter(|it| self.sessions.contains_key(it))?,
                _ if word.starts_with('-') || word.contains('%') => return None,
                _ => (gate.user, gate.name) = word.rsplit_once('@').unwrap_or((gate.user, word)),
            }
        }
        let is_clear = gate.port.is_none() || !self.sessions.contains_key(gate.name);
        (is_forwarded && is_clear && !gate.name.is_empty()).then_some(gate)
    }

    fn jump(&self, entry: &mut Entry, gate: &Gate, depth: usize) {
        if depth >= HOP_LIMIT {
            return entry.refuse("its proxies form a loop, or a chain of over 16");
        }
        let saved = self.sessions.get(gate.name).copied();
        if saved.is_none() && self.saved_names.contains(gate.name) {
            return entry.refuse("its proxy is another session; import the whole folder");
        }
        if saved.is_none() && !gate.name.contains(['.', ':']) {
            entry.changed("its jump host is no session of this source, so that name is dialled");
        }
        let is_as_saved = |it: &Session| {
            ["", user_and_host(it).0].contains(&gate.user)
                && gate.password.is_empty()
                && gate.key.is_empty()
        };
        if saved.is_some_and(|it| !["ssh", ""].contains(&it.text("Protocol"))) {
            return entry.refuse("the session that is its proxy is not SSH");
        }
        if saved.is_some_and(is_as_saved) {
            return entry.jump.push(Hop::Entry(gate.name.into()));
        }
        // A host that is no session gets the default settings.
        let mut session =
            saved.or(self.sessions.get(DEFAULTS).copied()).cloned().unwrap_or_default();
        if saved.is_none() {
            session.set("Protocol", "ssh");
            session.set("HostName", gate.name);
            session.set("PortNumber", &gate.port.unwrap_or(22).to_string());
        }
        if !gate.key.is_empty() {
            session.set("PublicKeyFile", gate.key);
        }
        let (user, host) = user_and_host(&session);
        let (user, host) =
            (if gate.user.is_empty() { user } else { gate.user }.to_owned(), host.to_owned());
        session.name = format!("jump-{}", if saved.is_some() { gate.name } else { &host });
        let mut hop = session::entry(&session);
        hop.settings.set_literal("user", &user);
        hop.settings.0.retain(|(key, _)| KEYS_OF_HOPS.contains(&&**key));
        self.apply(&session, &mut hop, depth + 1);
        if let Some(why) = hop.refusal {
            return entry.refuse(why);
        }
        let is_plain = hop.settings.0.iter().all(|(key, _)| KEYS_OF_HOPS[..3].contains(&&**key));
        let needs_key = !session.text("PublicKeyFile").is_empty();
        if is_plain
            && !needs_key
            && hop.jump.is_empty()
            && gate.password.is_empty()
            && !self.sessions.contains_key(&*host)
        {
            let port = session.port("PortNumber", 22).filter(|&it| it != 22);
            let overrides = Overrides {
                user: Some(user).filter(|it| !it.is_empty()),
                port,
                ..Overrides::default()
            };
            return entry.jump.push(Hop::Named(Target { name: host, overrides }.to_string()));
        }
        if !gate.password.is_empty() {
            hop.settings.set("password", Value::password(gate.password));
        }
        hop.id = format!("{:?}\n{}", hop.jump, hop.settings.toml("hosts", &hop.name));
        entry.jump_through(hop);
    }
}

/// 0 for none, then SOCKS4, SOCKS5, HTTP, Telnet, a local command and SSH.
fn method(session: &Session) -> i64 {
    // Versions before `ProxyMethod` numbered them otherwise.
    let old = match session.number("ProxyType", 0) {
        0 => 0,
        1 => 3,
        2 if session.number("ProxySOCKSVersion", 5) == 5 => 2,
        2 => 1,
        other => other.saturating_add(1).clamp(4, 5),
    };
    session.number("ProxyMethod", old)
}

/// Through a proxy, `localhost` would be another machine.
fn is_excluded(session: &Session) -> bool {
    let host = user_and_host(session).1.to_lowercase();
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback());
    let list = session.text("ProxyExcludeList").to_lowercase();
    // PuTTY has a wildcard only at either end.
    let is_simple = |it: &&str| !it.is_empty() && !it.trim_matches('*').contains(['*', '?']);
    let mut patterns = list.split([',', ' ', '\t']).filter(is_simple);
    is_local && !session.is_on("ProxyLocalhost") || patterns.any(|it| wildcard_match(it, &host))
}

//! The proxy commands that are only a jump host or a proxy, spelt the long way.

use std::fmt::Write;

use super::arguments::{Argument, arguments};
use super::{apply_arguments, bracketed};
use crate::import::harvest::{Entry, Hop, TWO_ROUTES};
use crate::import::table::Value;
use crate::pattern::{self, split_port};

const NETCATS: [&str; 4] = ["nc", "ncat", "netcat", "nc.openbsd"];

/// Makes a jump host or a proxy of `command`, or refuses the entry.
pub(in crate::import) fn proxy_command(entry: &mut Entry, command: &str) {
    if translate(entry, command).is_none() {
        entry.refuse(
            "its proxy command is no plain jump host or proxy; \
             give it a Host with that ProxyCommand in ~/.ssh/config",
        );
    }
}

fn translate(entry: &mut Entry, command: &str) -> Option<()> {
    let command = command.trim();
    let quiet = ["2>/dev/null", "2> /dev/null"].iter().find_map(|it| command.strip_suffix(it));
    let command = quiet.unwrap_or(command);
    if command.contains(['|', '&', ';', '<', '>', '`', '$', '(', '\n']) {
        return None;
    }
    match program(&shlex::split(command)?)? {
        ("ssh", rest) => ssh(entry, rest),
        (name, rest) if NETCATS.contains(&name) => netcat(entry, name == "ncat", rest),
        _ => None,
    }
}

/// The name of the program, and its arguments.
fn program(words: &[String]) -> Option<(&str, &[String])> {
    let words = if words.first()? == "exec" { &words[1..] } else { words };
    let (path, rest) = words.split_first()?;
    let name =
        ["/usr/local/bin/", "/usr/bin/", "/bin/"].iter().find_map(|it| path.strip_prefix(it));
    Some((name.unwrap_or(path), rest))
}

fn before_target(words: &[String]) -> Option<&[String]> {
    match words {
        [rest @ .., host, port] if host == "%h" && port == "%p" => Some(rest),
        _ => None,
    }
}

fn ssh(entry: &mut Entry, words: &[String]) -> Option<()> {
    let (mut options, mut words, mut is_forwarded) = (Vec::new(), Vec::from(words), false);
    // The remote command may be one word or several.
    if let Some(last) = words.pop_if(|it| it.ends_with("%h %p")) {
        words.extend(last.split_whitespace().map(String::from));
    }
    let remote =
        words.iter().position(|it| NETCATS.iter().any(|nc| it.rsplit('/').next() == Some(nc)));
    if let Some(at) = remote {
        before_target(&words[at + 1..]).filter(|rest| rest.is_empty())?;
        words.truncate(at - usize::from(at > 0 && words[at - 1] == "exec"));
    }
    let mut destination = None;
    for argument in arguments(&words).ok()? {
        match argument {
            Argument::Flag('W', to) if to == "%h:%p" || to == "[%h]:%p" => is_forwarded = true,
            Argument::Flag('W', _) => return None,
            // Of no use on a hop that runs nothing.
            Argument::Flag('A' | 'a' | 'N' | 'T' | 'X' | 'Y' | 'e', _) => {}
            // Its tokens are those of the host behind it.
            Argument::Keyword(key, value) if value.contains('%') && key != "ControlPath" => {
                return None;
            }
            Argument::Word(word) if destination.is_none() && !word.contains('%') => {
                destination = Some(word);
            }
            Argument::Word(_) => return None,
            other => options.push(other),
        }
    }
    if is_forwarded == remote.is_some() {
        return None;
    }
    through(entry, &destination?, options)
}

fn through(entry: &mut Entry, destination: &str, options: Vec<Argument>) -> Option<()> {
    let mut hop = pattern::parse_hop(destination).ok()?;
    let mut gate = Entry::new(Vec::new(), &hop.name);
    apply_arguments(&mut gate, options);
    if let Some(why) = gate.refusal {
        entry.refuse(format!("its jump host: {why}"));
        return Some(());
    }
    if let Some(Value::Text(user)) = gate.settings.remove("user") {
        hop.overrides.user = Some(user);
    }
    if let Some(Value::Number(port)) = gate.settings.remove("port") {
        hop.overrides.port = port.try_into().ok();
    }
    if gate.settings.0.is_empty() {
        entry.notes.append(&mut gate.notes);
        jump(entry, gate.jump.into_iter().chain([Hop::Named(hop.to_string())]));
    } else if entry.has_route() {
        entry.refuse(TWO_ROUTES);
    } else {
        gate.id = format!("jump {hop} {:?}\n{}", gate.jump, gate.settings.toml("hosts", "gate"));
        // A bare name may be one of ssh_config, which is found by it.
        if hop.name.contains(['.', ':']) && gate.settings.get("address").is_none() {
            gate.settings.set("address", &*hop.name);
            gate.name = format!("jump-{}", hop.name.replace(':', "-"));
        }
        gate.settings.set_literal("user", &hop.overrides.user.unwrap_or_default());
        hop.overrides.port.into_iter().for_each(|port| gate.settings.set("port", port));
        entry.jump_through(gate);
    }
    Some(())
}

pub(super) fn jump(entry: &mut Entry, hops: impl Iterator<Item = Hop>) {
    let hops = Vec::from_iter(hops);
    if entry.has_route() && entry.jump != hops {
        entry.refuse(TWO_ROUTES);
    }
    entry.jump = hops;
}

fn netcat(entry: &mut Entry, is_ncat: bool, words: &[String]) -> Option<()> {
    let (mut place, mut kind, mut login) = (None, None, "");
    let mut words = before_target(words)?.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (option, attached) = match word.starts_with("--") {
            true => word.split_once('=').unwrap_or((word, "")),
            false => word.split_at_checked(2)?,
        };
        let mut value = || Some(attached).filter(|it| !it.is_empty()).or_else(|| words.next());
        match option {
            "-x" if !is_ncat => place = Some((value()?, "socks5")),
            "--proxy" => place = Some((value()?, "http")),
            "-X" | "--proxy-type" => kind = Some(value()?),
            "-P" | "--proxy-auth" => login = value()?,
            "-w" => _ = value()?,
            "--proxy-dns" if value()? == "remote" => {}
            "-v" if attached.is_empty() => {}
            _ => return None,
        }
    }
    let (place, usual_kind) = place.filter(|(it, _)| !it.contains(['%', '@']))?;
    let (scheme, usual_port) = match kind.unwrap_or(usual_kind) {
        "5" | "socks5" => ("socks5", 1080),
        "4" | "socks4" => ("socks4", 1080),
        "connect" | "http" => ("http", 3128),
        _ => return None,
    };
    let (host, port) = split_port(place).ok()?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if entry.has_route() {
        entry.refuse(TWO_ROUTES);
    }
    entry.settings.set("proxy", proxy_url(scheme, user, host, port.unwrap_or(usual_port)));
    if !password.is_empty() {
        entry.settings.set("proxy_password", Value::password(password.replace("%%", "%")));
    }
    Some(())
}

/// The value for `proxy`. `user` may be empty.
pub(in crate::import) fn proxy_url(scheme: &str, user: &str, host: &str, port: u16) -> String {
    let mut login = String::new();
    for c in user.chars() {
        match c {
            '%' | ':' | '@' | '/' | '#' => _ = write!(login, "%{:02X}", u32::from(c)),
            _ => login.push(c),
        }
    }
    let at = if user.is_empty() { "" } else { "@" };
    format!("{scheme}://{login}{at}{}:{port}", bracketed(host))
}

//! OpenSSH's command-line options, as other programs store them for a host.
//!
//! No note repeats a value that was not understood, since it may be a password.

mod arguments;
mod route;

use self::arguments::{Argument, arguments};
pub(super) use self::route::{proxy_command, proxy_url};
use super::harvest::{Entry, Hop};
use super::table::Value;
use crate::{Forward, names, template};

/// These change nothing that the user would miss: connections are shared and probed anyway.
const NEEDLESS: &str = "ControlMaster ControlPath ControlPersist LogLevel TCPKeepAlive Protocol";
const HOST_KEY_CHECKS: &str = "StrictHostKeyChecking UserKnownHostsFile GlobalKnownHostsFile \
                               CheckHostIP NoHostAuthenticationForLocalhost";
const ALGORITHM_LISTS: &str = "KexAlgorithms Ciphers MACs HostKeyAlgorithms \
                               PubkeyAcceptedAlgorithms PubkeyAcceptedKeyTypes";
/// Parts of the names of the algorithms that `legacy` adds.
const OLD_ALGORITHMS: [&str; 5] = ["sha1", "-cbc", "3des", "ssh-rsa", "ssh-dss"];

/// Sets the keys that `options` stand for. As in ssh, the first value for a key wins; it replaces
/// that of the entry. Keys and forwards add up, and a second route refuses the entry.
pub(super) fn apply(entry: &mut Entry, options: &str) {
    match shlex::split(options).ok_or("a quote is not closed").and_then(|it| arguments(&it)) {
        Ok(arguments) => apply_arguments(entry, arguments),
        Err(why) => entry.refuse(format!("its ssh options cannot be read: {why}")),
    }
}

fn apply_arguments(entry: &mut Entry, arguments: Vec<Argument>) {
    let mut settled = std::collections::HashSet::new();
    for argument in arguments {
        match argument {
            Argument::Flag(letter, value) => {
                // Unlike `-o`, a flag overrides what came before it.
                settled.extend(flag(entry, letter, &value).map(String::from));
            }
            Argument::Keyword(keyword, value) => {
                let lower = keyword.to_ascii_lowercase();
                let setting = if lower == "proxycommand" { "proxyjump" } else { &lower };
                let adds_up = setting == "identityfile" || setting.ends_with("forward");
                if adds_up || settled.insert(setting.to_owned()) {
                    option(entry, &keyword, &value);
                }
            }
            // ssh would dial it. It may be a route that lost its quotes, or has a typographic dash.
            Argument::Word(_) => {
                entry.refuse(
                    "its ssh options hold a word that is no option; check their dashes and quotes",
                );
            }
        }
    }
}

/// Gives the keyword that it settles.
fn flag(entry: &mut Entry, letter: char, value: &str) -> Option<&'static str> {
    match letter {
        'A' | 'a' => {
            switch(entry, "forward_agent", letter == 'A');
            return Some("forwardagent");
        }
        'C' => {
            switch(entry, "compression", true);
            return Some("compression");
        }
        'L' | 'R' | 'D' => forward(entry, letter, value),
        'F' if ["none", "/dev/null", "~/.ssh/config"].contains(&value) => {}
        'F' => entry.refuse(
            "it has an ssh config of its own (-F), which may hold its route; \
             Include that in ~/.ssh/config and drop -F",
        ),
        'X' | 'Y' => option(entry, "ForwardX11", "yes"),
        'N' => entry.lost("ssh -N; `sessmux tunnel` opens forwards without a shell"),
        'g' => option(entry, "GatewayPorts", "yes"),
        '2' | 'k' | 'q' | 't' | 'v' | 'x' | 'y' => {}
        _ => entry.lost(format!("the ssh option -{letter}")),
    }
    None
}

fn option(entry: &mut Entry, keyword: &str, raw: &str) {
    let value = raw.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(raw);
    let among = |list: &'static str| list.split(' ').find(|it| it.eq_ignore_ascii_case(keyword));
    let is = |word: &str| value.eq_ignore_ascii_case(word);
    let (is_yes, is_no) = (is("yes") || is("true"), is("no") || is("false") || is("off"));
    match &*keyword.to_ascii_lowercase() {
        "port" => match names::parse_port(value) {
            Some(port) => entry.settings.set("port", port),
            None => entry.refuse("the port in its ssh options is no number from 1 to 65535"),
        },
        "user" => entry.settings.set("user", Value::literal(value)),
        "hostname" => {
            let own = entry.settings.text("address").map(String::from);
            let own = own.unwrap_or_else(|| template::escape(entry.name.trim()));
            entry.settings.set("address", template::escape(value).replace("%h", &own));
        }
        "identityfile" if is("none") => {}
        "identityfile" => identity_with_tokens(entry, value),
        "proxyjump" | "proxycommand" if is("none") => {}
        "proxyjump" => route::jump(entry, value.split(',').map(|it| Hop::Named(it.into()))),
        "proxycommand" => proxy_command(entry, raw),
        other
            if other != "proxyusefdpass" && (other.contains("proxy") || other.contains("jump")) =>
        {
            entry.refuse(format!("ssh has no option {keyword}; write ProxyJump or ProxyCommand"));
        }
        "localforward" => forward(entry, 'L', &joined(value)),
        "remoteforward" => forward(entry, 'R', &joined(value)),
        "dynamicforward" => forward(entry, 'D', value),
        "forwardagent" if is_yes || is_no => switch(entry, "forward_agent", is_yes),
        "compression" if is_yes || is_no => switch(entry, "compression", is_yes),
        "forwardx11" | "forwardx11trusted" | "gatewayports" if is_no => {}
        "forwardx11" | "forwardx11trusted" => entry.lost(X11),
        "stricthostkeychecking" if is("ask") => {}
        _ if among(NEEDLESS).is_some() => {}
        _ if among(HOST_KEY_CHECKS).is_some()
            && (is_no || is("accept-new") || is("none") || is("/dev/null"))
            || is_yes && among("NoHostAuthenticationForLocalhost").is_some() =>
        {
            entry.lost("options that weaken the check of host keys; you are asked about a new key");
        }
        _ if among(ALGORITHM_LISTS).is_some() => algorithms(entry, keyword, value),
        _ => entry.lost(format!("the ssh option {keyword}; set it in ~/.ssh/config")),
    }
}

/// The note for X11 forwarding.
pub(super) const X11: &str =
    "X11 forwarding; it needs `client = \"openssh\"`, and ForwardX11 in ~/.ssh/config";

fn switch(entry: &mut Entry, key: &str, is_on: bool) {
    if is_on {
        entry.settings.set(key, true);
    } else {
        entry.settings.remove(key);
    }
}

fn algorithms(entry: &mut Entry, keyword: &str, list: &str) {
    let is_old = !list.starts_with('-') && OLD_ALGORITHMS.iter().any(|it| list.contains(it));
    if is_old {
        entry.settings.set("legacy", true);
        entry.changed("old algorithms became `legacy = true`, which offers them all, last");
    } else {
        entry.lost(format!("the ssh option {keyword}; set it in ~/.ssh/config"));
    }
}

/// ssh_config writes the two ends of a forward apart.
fn joined(ends: &str) -> String {
    Vec::from_iter(ends.split_whitespace()).join(":")
}

/// Adds the forward that `-L`, `-R` or `-D` would make of `argument`.
pub(super) fn forward(entry: &mut Entry, letter: char, argument: &str) {
    let parse = |argument: &str| format!("{letter} {argument}").parse::<Forward>();
    // Old PAC files have slashes between the fields, which would now mean a socket.
    let fields = Vec::from_iter(argument.split('/').map(bracketed));
    let is_old = fields.len() > 1 && !argument.starts_with(['/', '.', '~']);
    let old = is_old.then(|| parse(&fields.join(":")).ok()).flatten();
    match old.map_or_else(|| parse(argument), Ok) {
        Ok(forward) => add(entry, "forward", Value::literal(&forward.to_string())),
        Err(why) => entry.lost(why.0),
    }
}

fn bracketed(host: &str) -> String {
    if names::is_ipv6(host) { format!("[{host}]") } else { host.into() }
}

/// Adds a private key, if its path means anything on this machine.
pub(super) fn identity(entry: &mut Entry, path: &str) {
    add_identity(entry, path, template::escape(path.trim()));
}

fn identity_with_tokens(entry: &mut Entry, path: &str) {
    let fields = [("%d", "~"), ("%h", "{address}"), ("%p", "{port}"), ("%r", "{user}")];
    let fill = |text: String, (token, field): (&str, &str)| text.replace(token, field);
    match fields.into_iter().fold(template::escape(path), fill) {
        template if template.contains('%') => entry.lost(unusable_key(path, "has a % token")),
        template => add_identity(entry, path, template),
    }
}

fn add_identity(entry: &mut Entry, path: &str, template: String) {
    let below_home = ["$HOME/", "${HOME}/"].iter().find_map(|it| template.strip_prefix(it));
    let template = below_home.map(|it| format!("~/{it}")).unwrap_or(template);
    if template.contains("PRIVATE KEY") || template.contains('\n') {
        entry.lost("a private key that is in the source itself; save it, and set `identity`");
    } else if template.starts_with('/') || template.starts_with("~/") {
        add(entry, "identity", template.into());
    } else if path.contains('\\') || path.get(1..2) == Some(":") {
        entry.lost(format!("the key {path} is on Windows; copy it here, and set `identity`"));
    } else if !template.is_empty() {
        entry.lost(unusable_key(path, "has no full path"));
    }
}

fn unusable_key(path: &str, fault: &str) -> String {
    format!("the key {path} {fault}; set `identity`")
}

/// One value stands alone, as a person would write it.
fn add(entry: &mut Entry, key: &str, value: Value) {
    match entry.settings.get(key) {
        None => entry.settings.set(key, value),
        Some(Value::List(list)) if list.contains(&value) => {}
        Some(Value::List(_)) => entry.settings.push(key, value),
        Some(first) if *first == value => {}
        Some(first) => entry.settings.set(key, vec![first.clone(), value]),
    }
}

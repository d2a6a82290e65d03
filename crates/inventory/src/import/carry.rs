//! Settings that SecureCRT and mRemoteNG have in common.

use super::harvest::Entry;
use super::ssh_options::proxy_url;
use super::table::{Table, Value};
use crate::suspicion::looks_secret;

/// Sets the protocol, address and port. `port` is `Err` if the source has one that is no number.
pub(super) fn endpoint(
    entry: &mut Entry,
    protocol: &str,
    address: &str,
    port: Result<Option<u32>, ()>,
) {
    if protocol != "ssh" {
        entry.settings.set("protocol", protocol);
    }
    if address.is_empty() {
        entry.refuse("it has no host name");
    } else if address != entry.name.trim() {
        entry.settings.set_literal("address", address);
    }
    let usual = [("ssh", 22), ("telnet", 23), ("rdp", 3389), ("vnc", 5900)];
    match port {
        Ok(None | Some(0)) => {}
        Ok(Some(port)) if usual.contains(&(protocol, port)) => {}
        Ok(Some(port)) => entry.settings.set("port", port),
        Err(()) => entry.refuse("its port is not a number"),
    }
}

/// Sets the proxy. `user` may be empty.
pub(super) fn proxy(entry: &mut Entry, scheme: &str, user: &str, address: &str, port: Option<u32>) {
    match port.and_then(|port| u16::try_from(port).ok()).filter(|port| *port != 0) {
        Some(port) => entry.settings.set("proxy", proxy_url(scheme, user, address, port)),
        None => entry.refuse("its proxy has no port from 1 to 65535"),
    }
}

/// An address that a port can follow.
pub(super) fn bracketed(address: &str) -> String {
    match address.contains(':') && !address.starts_with('[') {
        true => format!("[{address}]"),
        false => address.into(),
    }
}

/// Neither program types a login into an unencrypted link, so sessmux is kept from starting to.
pub(super) fn withhold_login(entry: &mut Entry) {
    let has = |key| entry.settings.get(key).is_some();
    if matches!(entry.settings.text("protocol"), Some("telnet" | "tcp" | "serial")) {
        let (has_steps, has_login) = (has("login"), has("user") || has("password"));
        if has_steps || has_login {
            entry.settings.set("auto_login", false);
        }
        if has_login && !has_steps {
            entry.changed(
                "as before, the login is not typed for you; `auto_login = true` does that",
            );
        }
    }
}

/// Adds a login step that types `command` at the first prompt.
pub(super) fn type_at_prompt(entry: &mut Entry, command: &str, holds_password: bool) {
    let step = Table::default().with("expect", "[$#%>] ?$");
    let step = match holds_password || looks_secret(command) {
        true => step.with("secret", Value::password(command)),
        false => step.with("send", Value::literal(&format!("{command}\r"))),
    };
    entry.settings.push("login", step);
}

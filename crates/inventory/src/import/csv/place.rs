//! Where a row's host is: its protocol, address, port and user.

use std::net::IpAddr;

use crate::import::harvest::Entry;
use crate::import::prose;
use crate::import::table::Value;
use crate::{names, pattern};

/// What other programs call a protocol, its name here, and its usual port.
const PROTOCOLS: [(&str, &str, u16); 8] = [
    ("ssh ssh2 sshv2 sftp scp", "ssh", 22),
    ("telnet", "telnet", 23),
    ("tcp raw", "tcp", 0),
    ("rdp", "rdp", 3389),
    ("vnc", "vnc", 5900),
    ("serial", "serial", 0),
    ("local", "local", 0),
    ("command", "command", 0),
];

/// The cells of a row, of which any may be empty.
pub(super) struct Place<'a> {
    pub(super) protocol: &'a str,
    /// It may hold the other three as well.
    pub(super) address: &'a str,
    pub(super) port: &'a str,
    pub(super) user: &'a str,
}

impl Place<'_> {
    /// An entry without a name is named after its address.
    pub(super) fn settle(&self, entry: &mut Entry) -> Result<(), String> {
        let (scheme, address) = self.address.split_once("://").unwrap_or(("", self.address));
        let named = agreed("protocols", protocol(self.protocol)?, protocol(scheme)?)?;
        let (protocol, usual_port) = named.unwrap_or(("ssh", 22));
        prose::check_user(entry, self.user);
        if protocol != "ssh" {
            entry.settings.set("protocol", protocol);
        }
        if ["serial", "local", "command"].contains(&protocol) {
            if entry.name.is_empty() {
                entry.name = address.into();
            }
            if address != entry.name || protocol == "serial" {
                entry.settings.set_literal("address", address);
            }
            entry.settings.set_literal("user", self.user);
            return Ok(());
        }
        let address = without_prefix_length(address.strip_suffix('/').unwrap_or(address));
        if address.is_empty() {
            return Err("it has no name and no address".into());
        }
        if !names::is_ip(address)
            && address.chars().all(|c| c.is_ascii_digit() || ".,E+".contains(c))
        {
            let advice = match address.matches('.').count() {
                3 => "write each part as 0 to 255, with no leading zero, which may mean octal",
                _ => "format the column as text",
            };
            return Err(format!("its address is a number but no IP address; {advice}"));
        }
        let target = pattern::parse_hop(address).map_err(|why| format!("its address: {why}"))?;
        let port = agreed("ports", self.port()?, target.overrides.port)?;
        let user = Some(self.user).filter(|it| !it.is_empty());
        let user = agreed("users", user, target.overrides.user.as_deref())?;
        if entry.name.is_empty() || entry.name == self.address {
            entry.name.clone_from(&target.name);
        } else if entry.name != target.name {
            entry.settings.set("address", Value::literal(&target.name));
        }
        if let Some(port) = port.filter(|&it| it != usual_port) {
            entry.settings.set("port", port);
            if let Some((_, usual, _)) = PROTOCOLS.iter().find(|it| named.is_none() && it.2 == port)
            {
                entry.changed(format!(
                    "SSH on port {port}; if it is {usual}, say so in a `protocol` column"
                ));
            }
        }
        entry.settings.set_literal("user", user.unwrap_or_default());
        Ok(())
    }

    fn port(&self) -> Result<Option<u16>, &'static str> {
        // A column of numbers with gaps is often saved with decimals.
        let whole = [".0", ".00", ",0", ",00"].iter().find_map(|it| self.port.strip_suffix(it));
        match names::parse_port(whole.unwrap_or(self.port)) {
            None if !self.port.is_empty() => Err("its port is no plain number from 1 to 65535"),
            port => Ok(port),
        }
    }
}

fn protocol(text: &str) -> Result<Option<(&'static str, u16)>, String> {
    let is_it = |names: &str| names.split(' ').any(|it| it.eq_ignore_ascii_case(text));
    match PROTOCOLS.into_iter().find(|(names, ..)| is_it(names)) {
        Some((_, name, port)) => Ok(Some((name, port))),
        None if text.is_empty() => Ok(None),
        None if text.len() > 12 || !text.chars().all(char::is_alphanumeric) => {
            Err("its protocol is not one that sessmux has".into())
        }
        None => Err(format!("sessmux has no protocol {}", text.to_lowercase())),
    }
}

fn agreed<T: PartialEq>(what: &str, own: Option<T>, other: Option<T>) -> Result<Option<T>, String> {
    match (own, other) {
        (Some(own), Some(other)) if own != other => Err(format!("it names two {what}; leave one")),
        (own, other) => Ok(own.or(other)),
    }
}

/// NetBox writes `192.0.2.7/24`.
fn without_prefix_length(address: &str) -> &str {
    let is_host =
        |(ip, bits): &(&str, &str)| ip.parse::<IpAddr>().is_ok() && bits.parse::<u8>().is_ok();
    address.split_once('/').filter(is_host).map_or(address, |(ip, _)| ip)
}

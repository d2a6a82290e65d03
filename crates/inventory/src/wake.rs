//! The Wake-on-LAN settings of a host.

use std::fmt;
use std::time::Duration;

use crate::pattern::split_port;
use crate::scope::Scope;
use crate::{Error, Host, names};

const BROADCAST: &str = "255.255.255.255";
/// The discard service, by custom. A network card looks at every port.
const PORT: u16 = 9;
const TIMEOUT: Duration = Duration::from_secs(120);

/// How a host is woken.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wake {
    /// The network card that listens.
    pub mac: Mac,
    /// Where the packet goes: a DNS name or an IP address, without brackets.
    pub address: String,
    /// The UDP port.
    pub port: u16,
    /// Whether connecting wakes it first.
    pub on_connect: bool,
    /// How long it may take to answer.
    pub timeout: Duration,
}

/// The address of a network card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mac([u8; 6]);

impl Mac {
    /// Its bytes, in the order that they are written.
    pub fn octets(self) -> [u8; 6] {
        self.0
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.map(|octet| format!("{octet:02x}")).join(":"))
    }
}

/// Reads pairs as Unix and Windows write them, the fours of Cisco, the sixes of HP, or bare digits.
pub(crate) fn parse_mac(text: &str) -> Result<Mac, String> {
    let groups = Vec::from_iter(text.trim().split([':', '-', '.', ' ']));
    let width = 12 / groups.len();
    // BSD's arp drops the leading zero of a pair.
    let fits = |group: &&str| {
        (group.len() == width || group.len() == 1 && width == 2)
            && group.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let digits: String = groups.iter().map(|group| format!("{group:0>width$}")).collect();
    let is_sound = matches!(groups.len(), 1 | 2 | 3 | 6) && groups.iter().all(fits);
    match u64::from_str_radix(&digits, 16).map(u64::to_be_bytes) {
        Ok([_, _, octets @ ..]) if is_sound => Ok(Mac(octets)),
        _ => Err("\"mac\" must be 12 hex digits, as in 02:00:5e:10:00:01 or 0200.5e10.0001".into()),
    }
}

pub(crate) fn parse_destination(text: &str) -> Result<(String, u16), String> {
    let parse = || {
        let (address, port) = split_port(text)?;
        Ok((names::parse_address(address)?, port.unwrap_or(PORT)))
    };
    parse().map_err(|why: String| format!("in \"wake_address\", {why}"))
}

/// Without a `mac` the other keys mean nothing, so a group may set them for those that have one.
pub(crate) fn settle(host: &mut Host, scope: &Scope) -> Result<(), Error> {
    let layers = scope.layers;
    let Some(mac) = layers.nearest(|it| &it.mac) else { return Ok(()) };
    let mac = host.adopt("mac", scope.parse(mac, parse_mac)?);
    let (address, port) = match layers.nearest(|it| &it.wake_address) {
        Some(text) => host.adopt("wake_address", scope.parse(text, parse_destination)?),
        None => (BROADCAST.into(), PORT),
    };
    let on_connect = layers.nearest(|it| &it.wake);
    let on_connect = on_connect.is_some_and(|it| host.adopt("wake", it.clone()));
    let timeout = layers.nearest(|it| &it.wake_timeout);
    if let Some(zero) = timeout.filter(|it| it.value.is_zero()) {
        return Err(scope.error(&zero.origin, "\"wake_timeout\" must be above zero".into()));
    }
    let timeout = timeout.map_or(TIMEOUT, |it| host.adopt("wake_timeout", it.clone()));
    host.wake = Some(Box::new(Wake { mac, address, port, on_connect, timeout }));
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Config, Environment, Selection};

    #[test]
    fn a_mac_is_read_as_any_vendor_writes_it() {
        for text in [
            "02:00:5e:10:00:0a",
            "02-00-5E-10-00-0A",
            "0200.5e10.000a",
            "02005e-10000a",
            "02005E10000A",
            "2:0:5e:10:0:a",
            "02 00 5e 10 00 0a",
        ] {
            assert_eq!(parse_mac(text).unwrap().to_string(), "02:00:5e:10:00:0a", "{text}");
        }
        for text in ["", "02:00:5e:10:00", "02:00:5e:10:00:0a:01", "+2005e10000a", "200.5e10.a"] {
            assert!(parse_mac(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_packet_is_for_the_broadcast_address_unless_another_is_set() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        let text = "[defaults]\nmac = '02005e10000a'\n[hosts.a]\n\
                    [hosts.b]\naddress = '2001:db8::1'\nwake_address = '{address}'\n\
                    [hosts.c]\nwake_address = '[2001:db8::2]:7'";
        std::fs::write(&path, text).unwrap();
        let mut environment = Environment::default();
        environment.set("HOME", folder.path());
        environment.set("SESSMUX_SYSTEM_SSH_CONFIG", folder.path().join("none"));
        let config = Config::load(Some(&path), &environment).unwrap();
        let hosts = config.select(&Selection::new(&["a,b,c,stranger".into()])).unwrap().hosts;
        let places = hosts.iter().map(|host| host.wake.as_ref().map(|it| (&*it.address, it.port)));
        assert_eq!(
            Vec::from_iter(places),
            [
                Some(("255.255.255.255", 9)),
                Some(("2001:db8::1", 9)),
                Some(("2001:db8::2", 7)),
                None
            ]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_accepted_has_the_digits_that_were_written(
            text in "([0aF+é]{0,3}[-:. ]){2,6}[0aF]{1,4}|([0aF]{1,2}:){5}[0aF]{1,2}",
        ) {
            if let Ok(mac) = parse_mac(&text) {
                let letters = |text: &str| text.to_lowercase().replace(['0', '-', ':', '.', ' '], "");
                prop_assert_eq!(letters(&mac.to_string()), letters(&text));
                prop_assert_eq!(parse_mac(&mac.to_string()), Ok(mac));
            }
        }
    }
}

//! What a host name, address, user or label may hold.
//!
//! These reach shells, as in `ProxyCommand nc %h %p`, and terminals, so they are checked once here.

use std::net::{IpAddr, Ipv6Addr};

pub(crate) const LENGTH_LIMIT: usize = 255;
/// What a shell or the HOSTS syntax gives a meaning to.
const SPECIAL: &str = "'`\"$\\;&<>|(){},[]*?@!";

pub(crate) fn is_refused(c: char) -> bool {
    !c.is_ascii_alphanumeric()
        && (c.is_control() || c.is_whitespace() || SPECIAL.contains(c) || is_invisible(c))
}

/// Or it reorders the text around it.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffd}')
}

fn check(what: &str, text: &str, allowed: &str) -> Result<(), String> {
    let is_refused = |&c: &char| is_refused(c) && !allowed.contains(c);
    if text.is_empty() {
        Err(format!("the {what} is empty; write one"))
    } else if text.len() > LENGTH_LIMIT {
        Err(format!("the {what} is over {LENGTH_LIMIT} bytes; shorten it"))
    } else if let Some(c) = text.chars().find(is_refused) {
        Err(format!("the {what} {text:?} may not contain {c:?}; remove it"))
    } else if let Some(c) = text.chars().next().filter(|&c| "-~#".contains(c)) {
        Err(format!("the {what} {text:?} may not start with {c:?}; remove it"))
    } else {
        Ok(())
    }
}

pub(crate) fn check_host(name: &str) -> Result<(), String> {
    check_with_colons("host name", name)
}

pub(crate) fn check_glob(glob: &str) -> Result<(), String> {
    check("pattern", glob, "*?")
}

/// Checks a tag or a group name.
pub(crate) fn check_label(what: &str, label: &str) -> Result<(), String> {
    check(what, label, "")
}

/// Allows `DOMAIN\user`, `user@realm` and `machine$`, which directories hand out.
pub(crate) fn check_user(user: &str) -> Result<(), String> {
    check("user", user.strip_suffix('$').unwrap_or(user), "@\\")?;
    if user.ends_with('\\') {
        return Err(format!("the user {user:?} may not end with a backslash; remove it"));
    }
    Ok(())
}

pub(crate) fn parse_user(user: &str) -> Result<String, String> {
    check_user(user).map(|()| user.into())
}

/// The path of a serial port. Those under `/dev/serial` hold colons, commas and more.
pub(crate) fn parse_device(path: &str) -> Result<String, String> {
    check("device", path, ",@()")?;
    if !path.starts_with('/') {
        return Err(format!("the device {path:?} is no full path; write it as in /dev/ttyUSB0"));
    }
    Ok(path.into())
}

pub(crate) fn parse_port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|&port| port != 0 && !text.starts_with('+'))
}

/// An address as it is dialled and looked up in known_hosts: lower case, without brackets.
pub(crate) fn parse_address(text: &str) -> Result<String, String> {
    let inner = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    let text = inner.filter(|inner| is_ipv6(inner)).unwrap_or(text);
    check_with_colons("address", text)?;
    // The resolver reads 10.0.0.010 as 10.0.0.8, and a padded range makes such names easily.
    let is_dotted = text.contains('.') && text.bytes().all(|c| c.is_ascii_digit() || c == b'.');
    if is_dotted && text.split('.').any(|part| part.len() > 1 && part.starts_with('0')) {
        return Err(format!("the address {text:?} would be read as octal; drop the leading zeros"));
    }
    Ok(match text.parse::<IpAddr>() {
        Ok(address) => address.to_string(),
        // The zone is an interface, whose case matters.
        Err(_) if is_ipv6(text) => text.into(),
        Err(_) => text.to_ascii_lowercase(),
    })
}

fn check_with_colons(what: &str, text: &str) -> Result<(), String> {
    if text.contains(':') && text.contains('@') {
        return Err(format!("the {what} may not hold a user or a password; set them apart"));
    }
    check(what, text, "")?;
    if text.contains(':') && !is_ipv6(text) {
        return Err(format!("the {what} {text:?} has a colon but is not IPv6; set the port apart"));
    }
    Ok(())
}

pub(crate) fn is_ipv6(text: &str) -> bool {
    text.split_once('%').map_or(text, |(address, _zone)| address).parse::<Ipv6Addr>().is_ok()
}

pub(crate) fn is_ip(text: &str) -> bool {
    text.parse::<IpAddr>().is_ok() || is_ipv6(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_take_their_usual_form() {
        for (text, address) in [
            ("Web1.Example.COM", "web1.example.com"),
            ("[2001:DB8:0::1]", "2001:db8::1"),
            ("fe80::1%enP2s0", "fe80::1%enP2s0"),
            ("10.0.0.10", "10.0.0.10"),
        ] {
            assert_eq!(parse_address(text).unwrap(), address);
        }
        assert!(parse_address("10.0.0.010").unwrap_err().contains("octal"));
        assert!(parse_address("web1:22").unwrap_err().contains("port"));
        assert!(!parse_address("me:hunter2@web1").unwrap_err().contains("hunter2"));
    }
}

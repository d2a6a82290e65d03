//! The syntax of one item of HOSTS, after its ranges are spelt out.

use std::fmt;

use crate::{Protocol, SerialOptions, names};

const SCHEMES: [Protocol; 4] = [Protocol::Ssh, Protocol::Telnet, Protocol::Tcp, Protocol::Serial];

/// What an item names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Name(String),
    Glob(String),
    /// A tag or a group, without its `@`.
    Label(String),
}

/// What an item says besides, which beats every file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Overrides {
    pub(crate) user: Option<String>,
    pub(crate) port: Option<u16>,
    /// That of its URL.
    pub(crate) scheme: Option<Protocol>,
    pub(crate) serial: SerialOptions,
}

/// One host to resolve. It displays in the form that selects it again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) overrides: Overrides,
}

impl Target {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), overrides: Overrides::default() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, overrides } = self;
        let scheme = overrides.scheme.filter(|it| *it != Protocol::Ssh);
        if let Some(scheme) = scheme {
            write!(f, "{scheme}://")?;
        }
        match &overrides.user {
            Some(user) if scheme.is_some() => write!(f, "{}@", user.replace('%', "%25"))?,
            Some(user) => write!(f, "{user}@")?,
            None => {}
        }
        match overrides.port {
            _ if overrides.serial != SerialOptions::default() => {
                write!(f, "{name}?{}", overrides.serial.to_string().replace(' ', "&"))
            }
            Some(port) if name.contains(':') => write!(f, "[{name}]:{port}"),
            Some(port) => write!(f, "{name}:{port}"),
            None => f.write_str(name),
        }
    }
}

/// Parses `[scheme://][user@]subject[:port]`. No error repeats a part that could be a password.
pub(crate) fn parse(item: &str) -> Result<(Subject, Overrides), String> {
    let (scheme, rest) = strip_scheme(item)?;
    if scheme == Some(Protocol::Serial) {
        return parse_serial(rest);
    }
    let is_url = scheme.is_some();
    let (user, rest) = match rest.rsplit_once('@') {
        Some(("", label)) if !is_url => return parse_label(label, None),
        Some((user, rest)) => (Some(parse_user(user, is_url)?), rest),
        None => (None, rest),
    };
    if let Some(user) = user.as_ref().and_then(|user| user.strip_suffix('@')) {
        return parse_label(rest, Some(user));
    }
    let rest = if is_url { rest.strip_suffix('/').unwrap_or(rest) } else { rest };
    if let Some(scheme) = scheme.filter(|_| rest.contains(['/', '?', '#'])) {
        return Err(format!("{scheme}:// takes no path or query here; end it after the port"));
    }
    let (name, port) = split_port(rest)?;
    let subject = if name.contains(['*', '?']) {
        names::check_glob(name)?;
        Subject::Glob(name.into())
    } else {
        names::check_host(name)?;
        Subject::Name(name.into())
    };
    Ok((subject, Overrides { user, port, scheme, ..Overrides::default() }))
}

/// Parses `/device[?key=value&...]`.
fn parse_serial(text: &str) -> Result<(Subject, Overrides), String> {
    let (device, query) = text.split_once('?').unwrap_or((text, ""));
    if !device.starts_with('/') {
        return Err("serial:// takes the full path of a device, as in serial:///dev/ttyUSB0".into());
    }
    let mut overrides = Overrides { scheme: Some(Protocol::Serial), ..Overrides::default() };
    for setting in query.split('&').filter(|it| !it.is_empty()) {
        let (key, value) = setting.split_once('=').ok_or("write each setting as in ?baud=9600")?;
        overrides.serial.set(key, value)?;
    }
    Ok((Subject::Name(names::parse_device(device)?), overrides))
}

/// Parses a jump host, which must be exactly one host.
pub(crate) fn parse_hop(hop: &str) -> Result<Target, String> {
    match parse(hop)? {
        (Subject::Name(name), overrides) => Ok(Target { name, overrides }),
        _ => Err(format!("the jump host {hop:?} is a pattern; name one host")),
    }
}

fn parse_label(label: &str, user: Option<&str>) -> Result<(Subject, Overrides), String> {
    names::check_label("tag or group", label)?;
    user.map(names::check_user).transpose()?;
    Ok((
        Subject::Label(label.into()),
        Overrides { user: user.map(Into::into), ..Overrides::default() },
    ))
}

fn strip_scheme(item: &str) -> Result<(Option<Protocol>, &str), String> {
    let Some((scheme, rest)) = item.split_once("://") else { return Ok((None, item)) };
    match SCHEMES.into_iter().find(|it| scheme.eq_ignore_ascii_case(it.name())) {
        None => Err(format!(
            "{}:// is not supported; use ssh://, telnet://, tcp://, serial:// or a name",
            scheme.escape_debug()
        )),
        found => Ok((found, rest)),
    }
}

fn parse_user(user: &str, is_url: bool) -> Result<String, String> {
    if user.contains(':') {
        return Err("a password does not belong in a host's name, where `ps` shows it; \
                    leave it out to be asked, or set `password` in the config"
            .into());
    }
    let user = if is_url { percent_decode(user)? } else { user.into() };
    names::check_user(&user)?;
    Ok(user)
}

pub(crate) fn percent_decode(text: &str) -> Result<String, String> {
    let decode = || {
        let mut pieces = text.split('%');
        let mut bytes = Vec::from(pieces.next()?);
        for piece in pieces {
            let (hex, rest) = piece.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(hex, 16).ok()?);
            bytes.extend(rest.bytes());
        }
        String::from_utf8(bytes).ok()
    };
    decode().ok_or_else(|| format!("the user {text:?} has a bad % escape; write % as %25"))
}

pub(crate) fn split_port(text: &str) -> Result<(&str, Option<u16>), String> {
    let (name, port) = match text.strip_prefix('[').and_then(|text| text.split_once(']')) {
        Some((address, "")) => (address, None),
        Some((address, rest)) => (address, Some(rest.strip_prefix(':').unwrap_or_default())),
        None => match text.split_once(':') {
            Some((name, port)) if !port.contains(':') => (name, Some(port)),
            _ => (text, None),
        },
    };
    let parse = |port| {
        names::parse_port(port)
            .ok_or_else(|| format!("the port after {name:?} must be a number from 1 to 65535"))
    };
    Ok((name, port.map(parse).transpose()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn splits_user_name_and_port() {
        for (text, user, name, port) in [
            ("me@web1:2222", Some("me"), "web1", Some(2222)),
            ("me@corp.example@web1", Some("me@corp.example"), "web1", None),
            (r"CORP\me@web1", Some(r"CORP\me"), "web1", None),
            ("fe80::1%eth0", None, "fe80::1%eth0", None),
            ("me@[::1]:22", Some("me"), "::1", Some(22)),
            ("SSH://me%40corp@web1:22/", Some("me@corp"), "web1", Some(22)),
        ] {
            let Target { name: found, overrides } = parse_hop(text).unwrap();
            assert_eq!((overrides.user.as_deref(), &*found, overrides.port), (user, name, port));
        }
    }

    #[test]
    fn refuses_what_a_shell_or_terminal_would_act_on() {
        for text in [
            "",
            "-oProxyCommand=x",
            "-l@web",
            "a b",
            "a;b",
            "$(id)",
            "`id`@web",
            "a\x1b[2J",
            "a\nb",
            "a\u{202e}b",
            "web:0",
            "web:65536",
            "web:",
            "[::1]22",
            "a:b:c",
            "me@",
            "@",
            "me\\@web",
            "ssh://%3Bid@web",
            "ssh://%zz@web",
            "ssh://web/path",
            "ssh://@web",
            "ftp://web",
            "telnet://web?x",
            "serial://ttyS0",
            "serial:///dev/a\x1bb",
            "serial:///dev/ttyS0?baud=0",
            "serial:///dev/ttyS0?\x1b=1",
        ] {
            let message = parse(text).expect_err(text);
            assert!(!message.contains(char::is_control), "{message:?}");
        }
    }

    #[test]
    fn never_repeats_a_password() {
        for text in ["me:hunter2@web", "ssh://me:hunter2@web", "ftp://me:hunter2@web", "me:hunter2"]
        {
            assert!(!parse(text).unwrap_err().contains("hunter2"), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_target_displays_as_what_selects_it(
            text in r"((ssh|telnet|tcp)://)?([aé%41\\]{1,3}@)?(web|::1|\[::1\]|[a@:\[\]/%;-]{1,4})(:[0-9]{1,5})?",
        ) {
            if let Ok(mut target) = parse_hop(&text) {
                target.overrides.scheme.take_if(|it| *it == Protocol::Ssh);
                prop_assert_eq!(parse_hop(&target.to_string()), Ok(target));
            }
        }
    }
}

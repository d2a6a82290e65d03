//! A forwarded port or socket.

use std::fmt;
use std::str::FromStr;

use crate::ValueError;

/// The most bytes in a name or a path.
const LONGEST_FIELD: usize = 255;

/// One forward, as `-L`, `-R` or `-D` gives it. Its text is the letter, a space and ssh's
/// argument: `L 8080:localhost:80`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forward {
    /// Whether the host listens, rather than this machine.
    pub is_remote: bool,
    /// Where connections arrive. Port 0 means any free port.
    pub listen: Endpoint,
    /// Where the other machine takes them. With `None`, each says so itself in SOCKS.
    pub target: Option<Endpoint>,
}

/// One end of a [`Forward`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    /// A name or an address without brackets, and a port.
    Tcp(String, u16),
    /// The path of a Unix socket.
    Socket(String),
}

impl Endpoint {
    /// The address to listen on unless one is given: 127.0.0.1 and ::1.
    pub const LOOPBACK: &str = "localhost";
    /// The address that stands for every interface.
    pub const EVERYWHERE: &str = "*";
}

impl FromStr for Forward {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        parse(text).map_err(|why| ValueError(format!("{text:?} is not a forward: {why}")))
    }
}

fn parse(text: &str) -> Result<Forward, String> {
    let (letter, argument) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let usage = match letter {
        "L" => "write L [ADDRESS:]PORT:HOST:PORT, where a socket's path may stand for either end",
        "R" => "write R [ADDRESS:]PORT[:HOST:PORT], where a socket's path may stand for either end",
        "D" => "write D [ADDRESS:]PORT",
        _ => return Err("start with L, R or D, as in \"L 8080:localhost:80\"".into()),
    };
    let fields = fields(argument.trim_start())?;
    let (listen, target) = match fields.as_slice() {
        [listen @ .., path] if !listen.is_empty() && is_path(path) => {
            (listen, Some(Endpoint::Socket(path.clone())))
        }
        [listen @ .., host, number] if !listen.is_empty() => match port(number)? {
            0 => return Err("nothing can be reached at port 0".into()),
            _ if host.is_empty() || is_path(host) => return Err(usage.into()),
            port => (listen, Some(Endpoint::Tcp(host.clone(), port))),
        },
        listen => (listen, None),
    };
    if matches!((letter, &target), ("L", None) | ("D", Some(_))) {
        return Err(usage.into());
    }
    let listen = match listen {
        [path] if is_path(path) => Endpoint::Socket(path.clone()),
        [number] if !number.is_empty() => Endpoint::Tcp(Endpoint::LOOPBACK.into(), port(number)?),
        [address, number] if address.is_empty() => {
            Endpoint::Tcp(Endpoint::EVERYWHERE.into(), port(number)?)
        }
        [address, number] if !is_path(address) => Endpoint::Tcp(address.clone(), port(number)?),
        _ => return Err(usage.into()),
    };
    Ok(Forward { is_remote: letter == "R", listen, target })
}

/// Splits at the colons that are neither in brackets nor behind a backslash.
fn fields(argument: &str) -> Result<Vec<String>, String> {
    if argument.contains(char::is_control) {
        return Err("it has a control character".into());
    }
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut rest = argument.chars();
    while let Some(next) = rest.next() {
        match next {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(rest.next().ok_or("it ends in a backslash")?),
            '[' if field.is_empty() => {
                let closed = rest.as_str().split_once(']');
                let closed = closed.filter(|(_, after)| after.is_empty() || after.starts_with(':'));
                let (inside, after) = closed.ok_or("brackets go around a whole address")?;
                (field, rest) = (inside.into(), after.chars());
            }
            other => field.push(other),
        }
    }
    fields.push(field);
    if fields.iter().any(|field| field.len() > LONGEST_FIELD) {
        return Err(format!("a name or a path has up to {LONGEST_FIELD} bytes"));
    }
    if fields.iter().any(|field| field.contains(char::is_whitespace) && !is_path(field)) {
        return Err("its parts are joined by colons, with no spaces".into());
    }
    Ok(fields)
}

fn is_path(field: &str) -> bool {
    field.contains('/')
}

fn port(field: &str) -> Result<u16, String> {
    field.parse().map_err(|_| format!("{field:?} is not a port from 0 to 65535"))
}

impl fmt::Display for Forward {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.is_remote, &self.target) {
            (true, _) => "R ",
            (false, Some(_)) => "L ",
            (false, None) => "D ",
        })?;
        match &self.listen {
            Endpoint::Tcp(address, port) if address == Endpoint::LOOPBACK => write!(f, "{port}")?,
            listen => write!(f, "{listen}")?,
        }
        self.target.iter().try_for_each(|target| write!(f, ":{target}"))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Tcp(field, _) | Self::Socket(field)) = self;
        if field.contains(':') && !field.contains(']') {
            write!(f, "[{field}]")?;
        } else {
            f.write_str(&field.replace('\\', r"\\").replace(':', r"\:").replace('[', r"\["))?;
        }
        match self {
            Self::Tcp(_, port) => write!(f, ":{port}"),
            Self::Socket(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tcp(address: &str, port: u16) -> Endpoint {
        Endpoint::Tcp(address.into(), port)
    }

    #[test]
    fn every_form_of_ssh_is_read_and_written() {
        let socket = |path: &str| Endpoint::Socket(path.into());
        for (text, listen, target) in [
            ("L 8080:db:80", tcp("localhost", 8080), Some(tcp("db", 80))),
            ("L *:0:db:80", tcp("*", 0), Some(tcp("db", 80))),
            ("R [::1]:1:[2001:db8::1]:2", tcp("::1", 1), Some(tcp("2001:db8::1", 2))),
            ("L 1:/run/a b", tcp("localhost", 1), Some(socket("/run/a b"))),
            ("L 127.0.0.2:1:/b", tcp("127.0.0.2", 1), Some(socket("/b"))),
            ("R /a:db:80", socket("/a"), Some(tcp("db", 80))),
            ("R ./a:[/b:c]", socket("./a"), Some(socket("/b:c"))),
            ("D 1081", tcp("localhost", 1081), None),
            ("R 1081", tcp("localhost", 1081), None),
            ("R 127.0.0.2:1081", tcp("127.0.0.2", 1081), None),
        ] {
            let forward = Forward { is_remote: text.starts_with('R'), listen, target };
            assert_eq!(text.parse(), Ok(forward.clone()));
            assert_eq!(forward.to_string(), text);
        }
        assert_eq!(parse("D :1"), parse("D *:1"));
        assert_eq!(parse(r"L 1:/b\:c"), parse("L localhost:1:[/b:c]"));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, why) in [
            ("8080:db:80", "start with L"),
            ("L 8080", "write L"),
            ("L 8080:db", "write L"),
            ("L 1::80", "write L"),
            ("L ::1:1:db:80", "write L"),
            ("D 1:db:80", "write D"),
            ("D", "write D"),
            ("D 65536", "not a port"),
            ("L 1:db:0", "port 0"),
            ("L [::1:1:db:80", "brackets"),
            ("R 8080 db:80", "no spaces"),
            ("L 1:\x1b:80", "control"),
        ] {
            let error = text.parse::<Forward>().unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn what_is_written_reads_the_same(
            text in r"[LRD] (([0-9]{1,4}|\[[:aé/\\]{0,3}\]|[/a*é\[\]\\]{0,4}):){0,3}([1-9]|/[a\[\\]{0,3})"
        ) {
            if let Ok(forward) = parse(&text) {
                prop_assert_eq!(parse(&forward.to_string()), Ok(forward));
            }
        }
    }
}

//! The syntax of SRC and DST.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

const SCHEME: &[u8] = b"ssh://";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    /// None for this machine.
    pub(super) hosts: Option<String>,
    pub(super) path: PathBuf,
}

impl Operand {
    /// No error repeats the text, which could hold a password.
    pub(super) fn parse(text: &OsStr) -> Result<Self, &'static str> {
        let bytes = text.as_bytes();
        if bytes.is_empty() {
            return Err("a path is empty; write . for the current folder");
        }
        if bytes.get(..SCHEME.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEME)) {
            let authority = bytes[SCHEME.len()..].iter().take_while(|&&byte| byte != b'/').count();
            let (hosts, path) = bytes.split_at(SCHEME.len() + authority);
            let path = if path.starts_with(b"/~") { &path[1..] } else { path };
            return Self::remote(hosts, percent_decode(path));
        }
        let Some(colon) = separator(bytes) else {
            return Ok(Self { hosts: None, path: text.into() });
        };
        let (hosts, path) = (&bytes[..colon], &bytes[colon + 1..]);
        if path.starts_with(b"//") && [&b"scp"[..], b"sftp", b"telnet", b"tcp"].contains(&hosts) {
            return Err("of URLs, cp takes only ssh://user@address:port/path");
        }
        let digits = path.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0 && matches!(&path[digits..], [b':'] | [b':', b'/' | b'~', ..]) {
            return Err("to give a port, write ssh://user@address:port/path");
        }
        Self::remote(hosts, path.into())
    }

    fn remote(hosts: &[u8], path: Vec<u8>) -> Result<Self, &'static str> {
        let hosts = str::from_utf8(hosts).map_err(|_| "a host's name is not UTF-8")?;
        if path.contains(&0) {
            return Err("a path cannot hold %00");
        }
        Ok(Self { hosts: Some(hosts.into()), path: OsString::from_vec(path).into() })
    }
}

/// The first colon outside brackets, unless a slash comes first. A group's name may have slashes.
fn separator(text: &[u8]) -> Option<usize> {
    let mut is_bracketed = false;
    for (index, byte) in text.iter().enumerate() {
        match byte {
            b'[' | b']' => is_bracketed = *byte == b'[',
            b'/' if !text.starts_with(b"@") => return None,
            b':' if !is_bracketed => return (index > 0).then_some(index),
            _ => {}
        }
    }
    None
}

fn percent_decode(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut decoded = Vec::new();
    while let [first, rest @ ..] = text {
        text = rest;
        if let (b'%', [high, low, after @ ..]) = (first, rest)
            && let Some((high, low)) = digit(high).zip(digit(low))
        {
            decoded.push((high * 16 + low) as u8);
            text = after;
        } else {
            decoded.push(*first);
        }
    }
    decoded
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn hosts_end_at_the_first_colon_outside_brackets() {
        for (text, hosts, path) in [
            ("file", None, "file"),
            ("./a:b", None, "./a:b"),
            (":a", None, ":a"),
            ("web1:", Some("web1"), ""),
            ("me@web[1-2],db:/a:b", Some("me@web[1-2],db"), "/a:b"),
            ("me@[::1]:a", Some("me@[::1]"), "a"),
            ("@prod/eu:a", Some("@prod/eu"), "a"),
            ("web1:12:30.log", Some("web1"), "12:30.log"),
            ("ssh://me@[::1]:22/a%20b%", Some("ssh://me@[::1]:22"), "/a b%"),
            ("ssh://web1/~/a", Some("ssh://web1"), "~/a"),
            ("ssh://web1", Some("ssh://web1"), ""),
        ] {
            let expected = Operand { hosts: hosts.map(Into::into), path: path.into() };
            assert_eq!(Operand::parse(text.as_ref()), Ok(expected));
        }
        for text in ["", "web1:22:/a", "sftp://web1/a", "ssh://web1/%00"] {
            assert!(Operand::parse(text.as_ref()).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_leading_dot_and_slash_make_any_name_local(name: Vec<u8>) {
            let _ = Operand::parse(OsStr::from_bytes(&name));
            let path = OsString::from_vec([b"./", &*name].concat());
            prop_assert_eq!(Operand::parse(&path), Ok(Operand { hosts: None, path: path.into() }));
        }
    }
}

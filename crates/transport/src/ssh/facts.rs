//! What a connection has agreed on and carried.

use russh::compression::Compression;

use super::Connection;

const KEXINIT: u8 = 20;

/// The state of a connection's stream.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WireFacts {
    /// The cipher towards the host.
    pub cipher: String,
    /// Every cipher that both ends have, whatever the settings allow, in our order.
    pub common_ciphers: Vec<&'static str>,
    /// Whether the host has agreed to compress.
    pub is_compressed: bool,
    /// The bytes sent and received so far, as encrypted, without the wrapping of TCP or a hop.
    pub bytes: u64,
}

impl Connection {
    pub(crate) fn facts(&self) -> WireFacts {
        let names = self.observed.negotiated.get();
        WireFacts {
            cipher: names.map(|names| names.client_cipher.as_ref().into()).unwrap_or_default(),
            common_ciphers: self.common_ciphers.clone(),
            is_compressed: names
                .is_some_and(|names| !matches!(names.server_compression, Compression::None)),
            bytes: self.plug.carried(),
        }
    }
}

/// Those of `ours` that the host offers both ways. russh does not tell, so this reads the first
/// bytes from the host, which russh has accepted (RFC 4253, sections 4.2, 6 and 7.1).
pub(super) fn common_ciphers(opening: &[u8], ours: &[&'static str]) -> Option<Vec<&'static str>> {
    let mut lines = opening.split_inclusive(|&byte| byte == b'\n');
    let mut start = 0;
    lines.find(|line| {
        start += line.len();
        line.starts_with(b"SSH-")
    })?;
    let mut packet = &opening[start..];
    while *packet.get(5)? != KEXINIT {
        take_string(&mut packet)?;
    }
    // The length, the padding's length, the type and the cookie come first.
    let mut lists = packet.get(4 + 1 + 1 + 16..)?;
    let [_exchanges, _host_keys, up, down] = [(); 4].map(|()| take_string(&mut lists));
    let both = [up?, down?];
    let has =
        |list: &[u8], name: &str| list.split(|&it| it == b',').any(|it| it == name.as_bytes());
    Some(ours.iter().copied().filter(|name| both.iter().all(|list| has(list, name))).collect())
}

fn take_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (string, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *bytes = rest;
    Some(string)
}

#[test]
fn the_offer_is_found_behind_other_lines_and_packets_and_never_in_a_part_of_it() {
    let string = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let lists = ["kex", "key", "c,b,a,z", "a,c"].map(|list| string(list.as_bytes())).concat();
    let offer = string(&[&[4, KEXINIT][..], &[b'\n'; 16], &lists].concat());
    let opening = [b"Welcome\r\nSSH-2.0-x\r\n", &string(&[4, 2, 0, 0, 0, 0])[..], &offer].concat();
    assert_eq!(common_ciphers(&opening, &["a", "b", "c", "d"]), Some(vec!["a", "c"]));
    for end in 0..opening.len() {
        assert_eq!(common_ciphers(&opening[..end], &["a"]), None);
    }
}

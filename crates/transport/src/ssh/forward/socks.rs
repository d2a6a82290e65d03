//! The server's side of SOCKS4, SOCKS4a and SOCKS5.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use sessmux_inventory::{Endpoint, Forward};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::PATIENCE;
use crate::ssh::Stream;

const CONNECT: u8 = 1;
const NO_LOGIN: u8 = 0;
const LONGEST_NAME: usize = 255;

/// How a client asked for its target, and so how it is answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Request {
    /// It did not: the forward has only one.
    Fixed,
    Socks4,
    Socks5,
}

/// With the codes of SOCKS5.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Connected = 0,
    Forbidden = 2,
    Unreachable = 4,
    UnknownCommand = 7,
    BadAddress = 8,
}

/// Where a new connection is to go, or `None` if it left without a word. It reads nothing beyond
/// the request.
pub(super) async fn target(
    forward: &Forward,
    client: &mut impl Stream,
) -> Result<Option<(Endpoint, Request)>, String> {
    if let Some(target) = &forward.target {
        return Ok(Some((target.clone(), Request::Fixed)));
    }
    let asked = timeout(PATIENCE, read(client)).await.unwrap_or_else(|late| Err(late.into()));
    asked.map_err(|why| format!("bad SOCKS request: {why}; check the program's proxy settings"))
}

async fn read(client: &mut impl Stream) -> io::Result<Option<(Endpoint, Request)>> {
    let (request, (command, name, port)) = match client.read_u8().await {
        Ok(4) => (Request::Socks4, read_4(client).await?),
        Ok(5) => (Request::Socks5, read_5(client).await?),
        Ok(_) => return Err(io::Error::other("it is neither SOCKS4 nor SOCKS5")),
        Err(_) => return Ok(None),
    };
    if command != CONNECT {
        request.answer(client, Outcome::UnknownCommand).await;
        return Err(io::Error::other("only TCP connections are carried"));
    }
    // OpenSSH ends the whole connection over a name with a NUL in it.
    match String::from_utf8(name) {
        Ok(name) if !name.is_empty() && !name.contains(char::is_control) => {
            Ok(Some((Endpoint::Tcp(name, port), request)))
        }
        _ => {
            request.answer(client, Outcome::BadAddress).await;
            Err(io::Error::other("it names no host"))
        }
    }
}

async fn read_4(client: &mut impl Stream) -> io::Result<(u8, Vec<u8>, u16)> {
    let (command, port) = (client.read_u8().await?, client.read_u16().await?);
    let address = Ipv4Addr::from(client.read_u32().await?);
    let _user = read_until_nul(client).await?;
    let name = match address.octets() {
        [0, 0, 0, 1..=255] => read_until_nul(client).await?,
        _ => address.to_string().into(),
    };
    Ok((command, name, port))
}

async fn read_5(client: &mut impl Stream) -> io::Result<(u8, Vec<u8>, u16)> {
    if !read_counted(client).await?.contains(&NO_LOGIN) {
        client.write_all(&[5, 0xff]).await?;
        return Err(io::Error::other("it insists on logging in"));
    }
    client.write_all(&[5, NO_LOGIN]).await?;
    let [5, command, _, kind] = client.read_u32().await?.to_be_bytes() else {
        return Err(io::Error::other("it changes its version"));
    };
    let name = match kind {
        1 => Ipv4Addr::from(client.read_u32().await?).to_string().into(),
        3 => read_counted(client).await?,
        4 => Ipv6Addr::from(client.read_u128().await?).to_string().into(),
        _ => return Ok((command, Vec::new(), 0)),
    };
    Ok((command, name, client.read_u16().await?))
}

async fn read_counted(client: &mut impl Stream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_until_nul(client: &mut impl Stream) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() <= LONGEST_NAME {
        match client.read_u8().await? {
            0 => return Ok(bytes),
            byte => bytes.push(byte),
        }
    }
    Err(io::Error::other(format!("a name has up to {LONGEST_NAME} bytes")))
}

impl Request {
    /// A client that has left is noticed by whatever touches it next.
    pub(super) async fn answer(self, client: &mut impl Stream, outcome: Outcome) {
        let answer: &[u8] = match self {
            Self::Fixed => return,
            Self::Socks4 if outcome == Outcome::Connected => &[0, 90, 0, 0, 0, 0, 0, 0],
            Self::Socks4 => &[0, 91, 0, 0, 0, 0, 0, 0],
            Self::Socks5 => &[5, outcome as u8, 0, 1, 0, 0, 0, 0, 0, 0],
        };
        let _ = client.write_all(answer).await;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn named(bytes: &[u8]) -> io::Result<Option<String>> {
        let mut client = tokio::io::join(io::Cursor::new(bytes.to_vec()), tokio::io::sink());
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        Ok(runtime.block_on(read(&mut client))?.map(|(target, _)| target.to_string()))
    }

    #[test]
    fn odd_requests_are_read_or_refused() {
        let ipv6 = [b"\x05\x02\x02\0\x05\x01\0\x04", &Ipv6Addr::LOCALHOST.octets()[..], b"\0\x50"];
        assert_eq!(named(&ipv6.concat()).unwrap().unwrap(), "[::1]:80");
        assert_eq!(named(b"").unwrap(), None);
        for (request, why) in [
            (&b"GET / HTTP/1.1"[..], "neither"),
            (b"\x05\x01\x02", "logging in"),
            (b"\x05\x01\0\x05\x03\0\x01\0\0\0\0\0\0", "only TCP"),
            (b"\x05\x01\0\x05\x01\0\x03\x03a\0b\0\x50", "no host"),
            (&[4; 300], "up to 255"),
        ] {
            assert!(named(request).unwrap_err().to_string().contains(why), "{why}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn no_request_names_a_control_character(
            start in prop::sample::select(vec![&b"\x04\x01\0\x50\0\0\0\x01\0"[..], b"\x05\x01\0\x05\x01\0\x03\x02", b"\x05"]),
            rest in prop::collection::vec(prop_oneof![0..6u8, any::<u8>()], 0..24),
        ) {
            if let Ok(Some(target)) = named(&[start, &rest].concat()) {
                prop_assert!(!target.contains(char::is_control));
            }
        }
    }
}

//! The client's side of SOCKS4, SOCKS4a and SOCKS5 (RFC 1928 and 1929).

use std::net::IpAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use zeroize::Zeroizing;

use super::proxy::{Order, Refusal};
use crate::ssh::Stream;

const CONNECT: u8 = 1;
const NO_LOGIN: u8 = 0;
const BY_PASSWORD: u8 = 2;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

pub(super) async fn connect4(stream: &mut impl Stream, order: &Order<'_>) -> Result<(), Refusal> {
    let user = order.user.unwrap_or_default();
    if user.contains('\0') {
        return Err(Refusal::Unfit("a user with a NUL"));
    }
    let (ip, name) = match order.address.parse() {
        Ok(IpAddr::V4(ip)) => (ip.octets(), String::new()),
        // This impossible address announces a name.
        _ => ([0, 0, 0, 1], format!("{}\0", order.address)),
    };
    let port = order.port.to_be_bytes();
    let request = [&[4, CONNECT][..], &port, &ip, user.as_bytes(), &[0], name.as_bytes()];
    stream.write_all(&request.concat()).await?;
    match read::<8>(stream).await? {
        [0, 90, ..] => Ok(()),
        [0, 91, ..] => Err(Refusal::Target("the request was rejected or failed".into())),
        [0, 92 | 93, ..] => Err(Refusal::Login),
        _ => Err(Refusal::Garbled),
    }
}

pub(super) async fn connect5(stream: &mut impl Stream, order: &Order<'_>) -> Result<(), Refusal> {
    let greeting: &[u8] =
        if order.user.is_some() { &[5, 2, NO_LOGIN, BY_PASSWORD] } else { &[5, 1, NO_LOGIN] };
    stream.write_all(greeting).await?;
    match (read(stream).await?, order.user) {
        ([5, NO_LOGIN], _) => {}
        ([5, BY_PASSWORD], Some(user)) => log_in(stream, user, order.password).await?,
        ([5, _], _) => return Err(Refusal::Login),
        _ => return Err(Refusal::Garbled),
    }
    let address = match order.address.parse() {
        Ok(IpAddr::V4(ip)) => [&[IPV4][..], &ip.octets()].concat(),
        Ok(IpAddr::V6(ip)) => [&[IPV6][..], &ip.octets()].concat(),
        Err(_) => [&[NAME, length(order.address)?], order.address.as_bytes()].concat(),
    };
    stream.write_all(&[&[5, CONNECT, 0][..], &address, &order.port.to_be_bytes()].concat()).await?;
    let bound = match read(stream).await? {
        [5, 0, _, IPV4] => 4,
        [5, 0, _, IPV6] => 16,
        [5, 0, _, NAME] => stream.read_u8().await?.into(),
        [5, code @ 1..=255, ..] => return Err(Refusal::Target(cause(code).into())),
        _ => return Err(Refusal::Garbled),
    };
    stream.read_exact(&mut vec![0; bound + 2]).await?;
    Ok(())
}

async fn log_in(stream: &mut impl Stream, user: &str, password: &str) -> Result<(), Refusal> {
    let parts = [&[1, length(user)?], user.as_bytes(), &[length(password)?], password.as_bytes()];
    stream.write_all(&Zeroizing::new(parts.concat())).await?;
    match read(stream).await? {
        [_, 0] => Ok(()),
        _ => Err(Refusal::Login),
    }
}

fn length(text: &str) -> Result<u8, Refusal> {
    text.len().try_into().map_err(|_| Refusal::Unfit("a name or password of over 255 bytes"))
}

fn cause(code: u8) -> &'static str {
    match code {
        2 => "its rules forbid it",
        3 => "the network is unreachable",
        4 => "the host is unreachable",
        5 => "the connection was refused",
        6 => "the time ran out",
        7 | 8 => "it does not support the request",
        _ => "it gave no reason",
    }
}

async fn read<const N: usize>(stream: &mut impl Stream) -> Result<[u8; N], Refusal> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::ssh::route::http;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn only_a_whole_reply_opens_the_way_and_nothing_after_it_is_taken(
            name in proptest::collection::vec(any::<u8>(), 0..=255),
            header in "[a-z]{1,9}: [ -~]{0,40}",
            noise in proptest::collection::vec(any::<u8>(), 0..40),
            cut in any::<prop::sample::Index>(),
        ) {
            let replies = [
                vec![0, 90, 0, 0, 0, 0, 0, 0],
                [&[5, 0, 5, 0, 0, NAME, name.len() as u8][..], &name, &[0, 22]].concat(),
                format!("HTTP/1.1 200 OK\r\n{header}\r\n\r\n").into_bytes(),
            ];
            let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
            for (kind, reply) in replies.into_iter().enumerate() {
                let taken = |bytes: Vec<u8>| runtime.block_on(async {
                    let order = Order { address: "web1", port: 22, user: None, password: "" };
                    let mut stream = tokio::io::join(Cursor::new(bytes), tokio::io::sink());
                    let outcome = match kind {
                        0 => connect4(&mut stream, &order).await,
                        1 => connect5(&mut stream, &order).await,
                        _ => http::connect(&mut stream, &order).await,
                    };
                    outcome.ok().map(|()| stream.reader().position() as usize)
                });
                prop_assert_eq!(taken([&reply[..], &noise].concat()), Some(reply.len()));
                prop_assert_eq!(taken(reply[..cut.index(reply.len())].to_vec()), None);
                prop_assert_eq!(taken(noise.clone()), None);
            }
        }
    }
}

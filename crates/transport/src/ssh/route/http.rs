//! The client's side of HTTP's CONNECT method.

use data_encoding::BASE64;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use zeroize::Zeroizing;

use super::proxy::{Order, Refusal};
use crate::ssh::Stream;

/// The longest head of a reply.
const HEAD: usize = 16 * 1024;

pub(super) async fn connect(stream: &mut impl Stream, order: &Order<'_>) -> Result<(), Refusal> {
    let Order { address, port, user, password } = *order;
    if address.contains(['/', '@', '?', '#']) {
        return Err(Refusal::Unfit("an address with one of / @ ? #"));
    }
    let target = match address.contains(':') {
        true => format!("[{address}]:{port}"),
        false => format!("{address}:{port}"),
    };
    let start = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n");
    let request = Zeroizing::new(match user {
        Some(user) => {
            let login = Zeroizing::new([user, ":", password].concat());
            let login = Zeroizing::new(BASE64.encode(login.as_bytes()));
            [&start, "Proxy-Authorization: Basic ", &login, "\r\n\r\n"].concat()
        }
        None => start + "\r\n",
    });
    stream.write_all(request.as_bytes()).await?;

    let head = read_head(stream).await?;
    let status = head.lines().next().and_then(|line| line.split_once(' '));
    let status = status.ok_or(Refusal::Garbled)?.1.trim();
    match status.split(' ').next().and_then(|code| code.parse::<u16>().ok()) {
        Some(200..300) => Ok(()),
        Some(401 | 407) => Err(Refusal::Login),
        Some(_) => Err(Refusal::Target(format!("it said \"{status:.100}\""))),
        None => Err(Refusal::Garbled),
    }
}

/// Byte by byte, because the host's greeting may follow at once.
async fn read_head(stream: &mut impl Stream) -> Result<String, Refusal> {
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        head.push(stream.read_u8().await?);
        if head.len() > HEAD || !head.iter().zip(b"HTTP/").all(|(a, b)| a == b) {
            return Err(Refusal::Garbled);
        }
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}

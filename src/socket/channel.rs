//! A connection between a client and the server: a hello, then JSON with a length before it.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;

use super::message::PROTOCOL;

/// Above any environment or captured history.
const LONGEST_MESSAGE: u32 = 1 << 30;
const HELLO_LENGTH: usize = 64;
/// No child may inherit a client's terminal. Other systems have it marked once it has arrived.
#[cfg(target_os = "linux")]
const RECEIVE_DESCRIPTOR: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const RECEIVE_DESCRIPTOR: RecvFlags = RecvFlags::empty();

/// The first 64 bytes in each direction: `sessmux PROTOCOL VERSION`, padded with spaces. This
/// never changes, so that any two versions can tell the user that they differ.
#[derive(PartialEq)]
pub(crate) struct Hello {
    pub(crate) protocol: u32,
    pub(crate) version: String,
}

impl Hello {
    pub(crate) fn ours() -> Self {
        Self { protocol: PROTOCOL, version: env!("CARGO_PKG_VERSION").into() }
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut words = str::from_utf8(bytes).ok()?.strip_prefix("sessmux ")?.split(' ');
        Some(Self { protocol: words.next()?.parse().ok()?, version: words.next()?.into() })
    }
}

pub(crate) struct Channel(UnixStream);

impl Channel {
    /// Refuses a peer of another user, before a byte goes either way.
    pub(crate) fn new(stream: UnixStream) -> io::Result<Self> {
        match stream.peer_cred()?.uid() {
            uid if uid == rustix::process::geteuid().as_raw() => Ok(Self(stream)),
            uid => Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                format!("it belongs to another user, uid {uid}"),
            )),
        }
    }

    pub(crate) fn peer_pid(&self) -> Option<i32> {
        self.0.peer_cred().ok()?.pid()
    }

    pub(crate) async fn greet(&mut self) -> io::Result<Hello> {
        let Hello { protocol, version } = Hello::ours();
        let ours = format!("{:HELLO_LENGTH$}", format!("sessmux {protocol} {version}"));
        self.0.write_all(ours.as_bytes()).await?;
        let mut theirs = [0; HELLO_LENGTH];
        self.0.read_exact(&mut theirs).await?;
        Hello::parse(&theirs).ok_or_else(|| {
            io::Error::new(io::ErrorKind::InvalidData, "some other program listens there")
        })
    }

    pub(crate) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut frame = vec![0; 4];
        serde_json::to_writer(&mut frame, message)?;
        let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
        frame[..4].copy_from_slice(&length.to_be_bytes());
        self.0.write_all(&frame).await
    }

    /// Not cancel-safe; wait with `readable` first.
    pub(crate) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let length = self.0.read_u32().await?;
        if length > LONGEST_MESSAGE {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the message is longer than 1 GiB",
            ));
        }
        let mut json = Vec::new();
        (&mut self.0).take(length.into()).read_to_end(&mut json).await?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// Waits for the start of a message, or the end of the connection. Cancel-safe.
    pub(crate) async fn readable(&self) {
        let peek = || Ok(rustix::net::recv(&self.0, &mut [0; 1], RecvFlags::PEEK)?);
        _ = self.0.async_io(Interest::READABLE, peek).await;
    }

    pub(crate) async fn send_descriptor(&self, fd: BorrowedFd<'_>) -> io::Result<()> {
        let send = || {
            let (fds, mut space) =
                ([fd], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
            let mut control = SendAncillaryBuffer::new(&mut space);
            control.push(SendAncillaryMessage::ScmRights(&fds));
            Ok(rustix::net::sendmsg(
                &self.0,
                &[IoSlice::new(&[0])],
                &mut control,
                SendFlags::empty(),
            )?)
        };
        self.0.async_io(Interest::WRITABLE, send).await.map(drop)
    }

    pub(crate) async fn receive_descriptor(&self) -> io::Result<OwnedFd> {
        let receive = || {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let mut control = RecvAncillaryBuffer::new(&mut space);
            rustix::net::recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut [0])],
                &mut control,
                RECEIVE_DESCRIPTOR,
            )?;
            let fd = control.drain().find_map(|message| match message {
                RecvAncillaryMessage::ScmRights(mut fds) => fds.next(),
                _ => None,
            });
            let fd = fd.ok_or_else(|| {
                io::Error::other(
                    "the terminal did not arrive; the server may have too many open files",
                )
            })?;
            #[cfg(not(target_os = "linux"))]
            rustix::io::fcntl_setfd(&fd, rustix::io::FdFlags::CLOEXEC)?;
            Ok(fd)
        };
        self.0.async_io(Interest::READABLE, receive).await
    }
}

//! The packets of SFTP version 3.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bytes::{Buf, BufMut, Bytes, BytesMut};

/// The longest packet taken from a server. OpenSSH's are at most a quarter of this.
const PACKET_LIMIT: usize = 1 << 20;
const HAS_SIZE: u32 = 1;
const HAS_OWNER: u32 = 2;
const HAS_MODE: u32 = 4;
const HAS_TIMES: u32 = 8;
const HAS_EXTENSIONS: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) enum Verb {
    Init = 1,
    Open = 3,
    Close = 4,
    Read = 5,
    Write = 6,
    LinkStat = 7,
    SetStat = 9,
    SetOpenStat = 10,
    OpenFolder = 11,
    ReadFolder = 12,
    Remove = 13,
    MakeFolder = 14,
    RealPath = 16,
    Stat = 17,
    Rename = 18,
    ReadLink = 19,
    Extended = 200,
}

#[derive(Clone, Copy)]
pub(super) enum Answer {
    Version = 2,
    Status = 101,
    Handle = 102,
    Data = 103,
    Names = 104,
    Attributes = 105,
    Extended = 201,
}

/// What is known of a file, or what is to be changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub(crate) size: Option<u64>,
    /// User and group.
    pub(crate) owner: Option<(u32, u32)>,
    /// Type and permissions.
    pub(crate) mode: Option<u32>,
    /// Of the last access and the last change, in seconds since 1970.
    pub(crate) times: Option<(u32, u32)>,
}

pub(super) struct Request(Vec<u8>);

impl Request {
    pub(super) fn new(verb: Verb) -> Self {
        Self(vec![0, 0, 0, 0, verb as u8, 0, 0, 0, 0])
    }

    pub(super) fn number(mut self, number: u32) -> Self {
        self.0.put_u32(number);
        self
    }

    pub(super) fn long(mut self, number: u64) -> Self {
        self.0.put_u64(number);
        self
    }

    pub(super) fn string(self, bytes: &[u8]) -> Self {
        let mut this = self.number(bytes.len() as u32);
        this.0.put_slice(bytes);
        this
    }

    pub(super) fn path(self, path: &Path) -> Self {
        self.string(path.as_os_str().as_bytes())
    }

    /// Leaves out the size, which nothing sets.
    pub(super) fn attributes(self, Attributes { owner, mode, times, .. }: Attributes) -> Self {
        let flags = owner.map_or(0, |_| HAS_OWNER)
            | mode.map_or(0, |_| HAS_MODE)
            | times.map_or(0, |_| HAS_TIMES);
        let both = |pair: Option<(u32, u32)>| pair.into_iter().flat_map(<[u32; 2]>::from);
        both(owner).chain(mode).chain(both(times)).fold(self.number(flags), Self::number)
    }

    pub(super) fn finish(mut self, id: u32) -> Bytes {
        let length = self.0.len() as u32 - 4;
        self.0[..4].copy_from_slice(&length.to_be_bytes());
        self.0[5..9].copy_from_slice(&id.to_be_bytes());
        self.0.into()
    }
}

pub(super) struct Reply {
    kind: u8,
    /// That of its request. In the first reply it is the version.
    pub(super) id: u32,
    rest: Bytes,
}

impl Reply {
    /// Takes the first packet out of `input`, if all of it is there.
    pub(super) fn take(input: &mut BytesMut) -> io::Result<Option<Self>> {
        let Some(length) = input.first_chunk().map(|it| u32::from_be_bytes(*it) as usize) else {
            return Ok(None);
        };
        if !(5..=PACKET_LIMIT).contains(&length) {
            return Err(io::Error::other(
                "the host sent something other than SFTP; see that its shell's startup files \
                 print nothing, and that no command is forced",
            ));
        }
        if input.len() < 4 + length {
            input.reserve(4 + length - input.len());
            return Ok(None);
        }
        let mut rest = input.split_to(4 + length).freeze().slice(4..);
        Ok(Some(Self { kind: rest.get_u8(), id: rest.get_u32(), rest }))
    }

    /// Turns a bad status into an error. That for the end of a file is `UnexpectedEof`.
    pub(super) fn of_kind(mut self, wanted: Answer) -> io::Result<Self> {
        if self.kind == Answer::Status as u8 {
            let (kind, text) = match self.number()? {
                0 if matches!(wanted, Answer::Status) => return Ok(self),
                0 => return Err(malformed()),
                1 => (ErrorKind::UnexpectedEof, "Unexpected end of file".into()),
                2 => (ErrorKind::NotFound, "No such file or directory".into()),
                3 => (ErrorKind::PermissionDenied, "Permission denied".into()),
                _ => match &*String::from_utf8_lossy(&self.string().unwrap_or_default()) {
                    "" | "Failure" => (
                        ErrorKind::Other,
                        "the host gave no reason; check for a full or read-only disk".into(),
                    ),
                    text => (ErrorKind::Other, text.chars().take(200).collect::<String>()),
                },
            };
            return Err(io::Error::new(kind, text));
        }
        if self.kind == wanted as u8 { Ok(self) } else { Err(malformed()) }
    }

    pub(super) fn number(&mut self) -> io::Result<u32> {
        self.rest.try_get_u32().map_err(|_| malformed())
    }

    pub(super) fn long(&mut self) -> io::Result<u64> {
        self.rest.try_get_u64().map_err(|_| malformed())
    }

    pub(super) fn string(&mut self) -> io::Result<Bytes> {
        let length = self.number()? as usize;
        if length <= self.rest.len() { Ok(self.rest.split_to(length)) } else { Err(malformed()) }
    }

    pub(super) fn attributes(&mut self) -> io::Result<Attributes> {
        let flags = self.number()?;
        let has = |flag| flags & flag != 0;
        let attributes = Attributes {
            size: has(HAS_SIZE).then(|| self.long()).transpose()?,
            owner: has(HAS_OWNER).then(|| self.pair()).transpose()?,
            mode: has(HAS_MODE).then(|| self.number()).transpose()?,
            times: has(HAS_TIMES).then(|| self.pair()).transpose()?,
        };
        if has(HAS_EXTENSIONS) {
            for _ in 0..self.number()? {
                let _name_and_value = (self.string()?, self.string()?);
            }
        }
        Ok(attributes)
    }

    fn pair(&mut self) -> io::Result<(u32, u32)> {
        Ok((self.number()?, self.number()?))
    }
}

pub(super) fn malformed() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the host's SFTP server sent a malformed reply")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn attributes_survive_whole_and_fail_when_cut(
            owner: Option<(u32, u32)>, mode: Option<u32>, times: Option<(u32, u32)>, cut in 0..4usize,
        ) {
            let sent = Attributes { size: None, owner, mode, times };
            let mut input = Request::new(Verb::Stat).attributes(sent).finish(7).into();
            let mut reply = Reply::take(&mut input).unwrap().unwrap();
            reply.rest.truncate(reply.rest.len() - cut);
            prop_assert_eq!(reply.attributes().ok(), (cut == 0).then_some(sent));
        }

        #[test]
        fn only_a_status_of_zero_is_success(kind in 100..103u8, rest: Vec<u8>) {
            let is_success = kind == 101 && rest.starts_with(&[0; 4]);
            let reply = || Reply { kind, id: 0, rest: rest.clone().into() };
            let _ = (reply().attributes(), reply().string());
            prop_assert_eq!(reply().of_kind(Answer::Status).is_ok(), is_success);
        }
    }
}

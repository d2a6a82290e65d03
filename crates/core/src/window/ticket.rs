//! What a new window is to run, as one word.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// A server's socket and the arguments of a client.
///
/// Some terminals parse or expand their command again, and some start it from a daemon with other
/// variables. So all of it travels in the command, and as hex digits.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ticket {
    pub socket: OsString,
    pub arguments: Vec<OsString>,
}

impl Ticket {
    pub(super) fn word(&self) -> String {
        let words = [&self.socket].into_iter().chain(&self.arguments);
        let bytes = Vec::from_iter(words.map(|word| word.as_bytes())).join(&0);
        bytes.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl std::str::FromStr for Ticket {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let byte = |at| u8::from_str_radix(word.get(at..at + 2)?, 16).ok();
        let bytes: Option<Vec<_>> = (0..word.len()).step_by(2).map(byte).collect();
        let bytes = bytes.ok_or("only --window starts this command")?;
        let mut words = bytes.split(|byte| *byte == 0).map(|word| OsStr::from_bytes(word).into());
        let socket = words.next().unwrap_or_default();
        Ok(Self { socket, arguments: words.collect() })
    }
}

//! The file that `RevokedHostKeys` names.

use std::io;
use std::path::Path;

use russh::keys::ssh_key::public::KeyData;
use russh::keys::{Certificate, PublicKey};

/// Each key with its line. Blocks. Whatever is not understood might revoke a key, so it is an error.
pub(super) fn read(path: &Path) -> io::Result<Vec<(KeyData, usize)>> {
    let bytes = super::file::contents(&std::fs::File::open(path)?)?;
    if bytes.starts_with(b"SSHKRL") {
        return Err(io::Error::other("a binary revocation list needs client = \"openssh\""));
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().map(str::trim).zip(1..);
    let read = |(text, line): (&str, usize)| {
        let key = Certificate::from_openssh(text)
            .map(|certificate| certificate.public_key().clone())
            .or_else(|_| PublicKey::from_openssh(text).map(|key| key.key_data().clone()));
        Ok((key.map_err(|_| io::Error::other(format!("line {line} is not a public key")))?, line))
    };
    lines.filter(|(text, _)| !text.is_empty() && !text.starts_with('#')).map(read).collect()
}

//! Stored passwords: Blowfish in OpenSSL's salted form, under a passphrase that all installs share.

use std::cell::RefCell;

use blowfish::Blowfish;
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, InnerIvInit, KeyInit};
use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use md5::{Digest, Md5};

/// `Salted__`.
const MARK: &str = "53616c7465645f5f";
const PASSPHRASE: &str = "504143204d616e616765722028446176696420546f7272656a6f6e2056617175657269\
                          7a61732c2064617669642e747640676d61696c2e636f6d29";

type Block = [u8; 8];

/// Keeps the last salt's key and IV, since making a key is slow and a file has one salt.
#[derive(Default)]
pub(super) struct Cipher(RefCell<Option<(Block, Blowfish, Block)>>);

impl Cipher {
    /// An export may hold it in plain text. `None` if it is damaged.
    pub(super) fn reveal(&self, stored: &str) -> Option<String> {
        if !stored.get(..MARK.len()).is_some_and(|start| start.eq_ignore_ascii_case(MARK)) {
            return Some(stored.into());
        }
        let mut bytes = zeroize::Zeroizing::new(HEX.decode(&stored.as_bytes()[MARK.len()..]).ok()?);
        let (salt, body) = bytes.split_first_chunk_mut()?;
        let mut last = self.0.borrow_mut();
        if last.as_ref().is_none_or(|(own, ..)| own != salt) {
            *last = derive(*salt);
        }
        let (_, key, iv) = last.as_ref()?;
        let decryptor = cbc::Decryptor::inner_iv_init(key.clone(), &(*iv).into());
        str::from_utf8(decryptor.decrypt_padded::<Pkcs7>(body).ok()?).ok().map(Into::into)
    }
}

fn derive(salt: Block) -> Option<(Block, Blowfish, Block)> {
    let (passphrase, mut bytes) = (HEX.decode(PASSPHRASE.as_bytes()).ok()?, Vec::new());
    while bytes.len() < 64 {
        let previous = &bytes[bytes.len().saturating_sub(16)..];
        let digest = Md5::digest([previous, &passphrase, &salt].concat());
        bytes.extend(digest);
    }
    let (key, iv) = bytes.split_last_chunk()?;
    Some((salt, Blowfish::new_from_slice(key).ok()?, *iv))
}

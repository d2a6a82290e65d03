//! The three forms in which SecureCRT stores a secret.

use aes::Aes256;
use aes::cipher::block_padding::NoPadding;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use blowfish::Blowfish;
use data_encoding::HEXLOWER_PERMISSIVE as HEX;
use sessmux_secrets::Secret;
use sha2::{Digest, Sha256, Sha512};
use zeroize::Zeroizing;

/// An AES-256 key, and then the IV.
pub(super) type Key = Zeroizing<[u8; 48]>;
pub(super) type Salt = [u8; 16];

/// A `02:` value, or with a salt a `03:` value.
pub(super) struct Sealed {
    pub(super) salt: Option<Salt>,
    blocks: Vec<u8>,
}

impl Sealed {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (form, hex) = text.split_once(':')?;
        let bytes = HEX.decode(hex.as_bytes()).ok()?;
        let (salt, blocks) = match form {
            "02" => (None, &bytes[..]),
            "03" => bytes.split_first_chunk().map(|(salt, blocks)| (Some(*salt), blocks))?,
            _ => return None,
        };
        (blocks.len() >= 48 && blocks.len().is_multiple_of(16))
            .then(|| Self { salt, blocks: blocks.into() })
    }

    /// It is no longer than that of an empty text.
    pub(super) fn may_be_empty(&self) -> bool {
        self.blocks.len() == 48
    }

    /// Inside are a length, the text, its SHA-256 and padding.
    pub(super) fn open(&self, key: &Key) -> Option<Secret> {
        let mut buffer = Zeroizing::new(self.blocks.clone());
        let cipher = cbc::Decryptor::<Aes256>::new_from_slices(&key[..32], &key[32..]).ok()?;
        let (length, rest) =
            cipher.decrypt_padded::<NoPadding>(&mut buffer).ok()?.split_first_chunk()?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let text = str::from_utf8(text).ok().filter(|_| rest.starts_with(&Sha256::digest(text)))?;
        Some(Secret::new(text.into()))
    }
}

pub(super) fn key(passphrase: &str, salt: Option<&Salt>) -> Key {
    let mut key = Key::new([0; 48]);
    match salt {
        None => key[..32].copy_from_slice(&Sha256::digest(passphrase)),
        Some(salt) => bcrypt_pbkdf(passphrase, salt, &mut key),
    }
    key
}

/// OpenBSD's, with 16 rounds. The crate of that name refuses an empty passphrase, the usual one here.
fn bcrypt_pbkdf(passphrase: &str, salt: &Salt, key: &mut Key) {
    let passphrase = Sha512::digest(passphrase);
    for block in 0..2_u8 {
        let mut last = [&salt[..], &[0, 0, 0, block + 1]].concat();
        for _ in 0..16 {
            last = bcrypt_hash(&passphrase, &Sha512::digest(&last));
            // The bytes of the two blocks alternate.
            key.iter_mut()
                .skip(block.into())
                .step_by(2)
                .zip(&last)
                .for_each(|(sum, byte)| *sum ^= byte);
        }
    }
}

fn bcrypt_hash(passphrase: &[u8], salt: &[u8]) -> Vec<u8> {
    let mut state = Blowfish::bc_init_state();
    state.salted_expand_key(salt, passphrase);
    for _ in 0..64 {
        state.bc_expand_key(salt);
        state.bc_expand_key(passphrase);
    }
    let (words, _) = b"OxychromaticBlowfishSwatDynamite".as_chunks();
    let pairs = words.chunks(2).map(|pair| [pair[0], pair[1]].map(u32::from_be_bytes));
    let pairs = pairs.map(|pair| (0..64).fold(pair, |pair, _| state.bc_encrypt(pair)));
    pairs.flatten().flat_map(u32::to_le_bytes).collect()
}

/// The form before version 7.3.3: UTF-16 under two layers of Blowfish, whose keys are fixed.
pub(super) fn open_old(text: &str) -> Option<Secret> {
    fn peel(key: u128, buffer: &mut [u8]) -> Option<()> {
        let cipher =
            cbc::Decryptor::<Blowfish>::new_from_slices(&key.to_be_bytes(), &[0; 8]).ok()?;
        cipher.decrypt_padded::<NoPadding>(buffer).ok().map(drop)
    }
    let mut buffer = Zeroizing::new(HEX.decode(text.strip_prefix('u')?.as_bytes()).ok()?);
    peel(0x24a6_3dde_5bd3_b382_9c7e_06f4_0816_aa07, &mut buffer)?;
    let end = buffer.len().checked_sub(4)?;
    let inner = buffer.get_mut(4..end)?;
    peel(0x5fb0_45a2_9417_d916_c6c6_a2ff_0641_82b7, inner)?;
    let units =
        Zeroizing::new(Vec::from_iter(inner.as_chunks().0.iter().copied().map(u16::from_le_bytes)));
    let length = units.iter().position(|unit| *unit == 0)?;
    String::from_utf16(&units[..length]).ok().map(Secret::new)
}

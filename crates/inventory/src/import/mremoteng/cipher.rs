//! The forms in which mRemoteNG encrypts a password or a whole file.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::consts::U16;
use aes::cipher::{BlockModeDecrypt, KeyIvInit};
use aes::{Aes128, Aes256};
use aes_gcm::{AeadInOut, AesGcm, KeyInit};
use md5::{Digest, Md5};
use roxmltree::Node;
use sessmux_secrets::Secret;
use sha1::Sha1;
use zeroize::Zeroizing;

const ROUND_LIMIT: u32 = 1_000_000;

pub(super) enum Scheme {
    /// Before version 2.6 of the format.
    Cbc,
    Gcm {
        rounds: u32,
    },
    /// By its name.
    Unsupported(String),
}

impl Scheme {
    pub(super) fn of(root: Node) -> Result<Self, String> {
        let text = |key| root.attribute(key).map(str::trim);
        let version = text("ConfVersion").and_then(|it| it.replace(',', ".").parse::<f32>().ok());
        if version.map_or(text("EncryptionEngine").is_none(), |version| version < 2.6) {
            return Ok(Self::Cbc);
        }
        let name =
            [text("EncryptionEngine").unwrap_or("AES"), text("BlockCipherMode").unwrap_or("GCM")]
                .join("-");
        match text("KdfIterations").unwrap_or("1000").parse() {
            _ if !name.eq_ignore_ascii_case("AES-GCM") => Ok(Self::Unsupported(name)),
            Ok(rounds @ 1..=ROUND_LIMIT) => Ok(Self::Gcm { rounds }),
            _ => Err(format!(
                "KdfIterations must be from 1 to the limit of {ROUND_LIMIT}; lower it in mRemoteNG's security options"
            )),
        }
    }

    pub(super) fn open(&self, text: &str, password: &str) -> Option<Secret> {
        let mut buffer = Zeroizing::new(decode(text)?);
        let (start, rest) = buffer.split_first_chunk_mut::<16>()?;
        let plain: &[u8] = match self {
            Self::Cbc => {
                let cipher =
                    cbc::Decryptor::<Aes128>::new(&Md5::digest(password), &(*start).into());
                cipher.decrypt_padded::<Pkcs7>(rest).ok()?
            }
            Self::Gcm { rounds } => {
                let (nonce, rest) = rest.split_first_chunk_mut::<16>()?;
                let (body, tag) = rest.split_last_chunk_mut::<16>()?;
                // Bouncy Castle keeps the low byte of each UTF-16 unit.
                let password =
                    Zeroizing::new(Vec::from_iter(password.encode_utf16().map(|it| it as u8)));
                let key = Zeroizing::new(pbkdf2::pbkdf2_hmac_array::<Sha1, 32>(
                    &password, start, *rounds,
                ));
                let cipher = AesGcm::<Aes256, U16>::new_from_slice(&key[..]).ok()?;
                cipher
                    .decrypt_inout_detached(
                        &(*nonce).into(),
                        start,
                        (&mut *body).into(),
                        &(*tag).into(),
                    )
                    .ok()?;
                body
            }
            Self::Unsupported(_) => return None,
        };
        Some(Secret::new(str::from_utf8(plain).ok()?.into()))
    }
}

/// Base64, in any lines, of at least two blocks.
pub(super) fn decode(text: &str) -> Option<Vec<u8>> {
    let text = Vec::from_iter(text.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    data_encoding::BASE64.decode(&text).ok().filter(|bytes| bytes.len() >= 32)
}

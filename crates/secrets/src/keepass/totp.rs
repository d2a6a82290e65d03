//! One-time codes (RFC 6238), from the settings that each KeePass program writes.

use std::time::UNIX_EPOCH;

use data_encoding::{BASE32_NOPAD, BASE64, HEXLOWER_PERMISSIVE};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use zeroize::Zeroizing;

use super::VaultError;
use super::entry::Entry;
use crate::Secret;

type Seed = Zeroizing<Vec<u8>>;

/// As written. What is absent has its usual value.
struct Settings<'a> {
    /// `None` if it could not be decoded.
    seed: Option<Seed>,
    period: Option<&'a str>,
    digits: Option<&'a str>,
    algorithm: Option<&'a str>,
}

pub(super) fn now(entry: &Entry) -> Result<Secret, VaultError> {
    let settings = entry.get("otp").map(Settings::of_uri);
    let settings = settings.or_else(|| Settings::of_keepassxc(entry));
    let settings = settings.or_else(|| Settings::of_keepass(entry));
    let settings =
        settings.ok_or_else(|| entry.fault("TOTP is not set up; set it up in KeePass"))?;
    let code = settings.code(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    code.map_err(|fault| entry.fault(format!("the TOTP {fault}; set it up again in KeePass")))
}

impl<'a> Settings<'a> {
    /// An otpauth URI, or the bare parameters that KeeOtp writes.
    fn of_uri(uri: &'a str) -> Self {
        let query = uri.split_once('?').map_or(uri, |(_, query)| query).trim();
        let get = |names: &[&str]| {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            pairs.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
        };
        let is_other = uri.starts_with("otpauth://hotp") || get(&["encoder"]).is_some();
        Self {
            seed: get(&["secret", "key"]).and_then(base32),
            period: get(&["period", "step"]),
            digits: get(&["digits", "size"]),
            algorithm: if is_other { Some("") } else { get(&["algorithm", "otpHashMode"]) },
        }
    }

    fn of_keepassxc(entry: &'a Entry) -> Option<Self> {
        let seed = base32(entry.get("TOTP Seed")?);
        let mut parts = entry.get("TOTP Settings").into_iter().flat_map(|it| it.split(';'));
        Some(Self { seed, period: parts.next(), digits: parts.next(), algorithm: None })
    }

    fn of_keepass(entry: &'a Entry) -> Option<Self> {
        let decode = |name, encoding: &data_encoding::Encoding| {
            Some(encoding.decode(entry.get(name)?.trim().as_bytes()).ok().map(Seed::new))
        };
        let seed = (entry.get("TimeOtp-Secret").map(|text| Some(Seed::new(text.into()))))
            .or_else(|| decode("TimeOtp-Secret-Hex", &HEXLOWER_PERMISSIVE))
            .or_else(|| entry.get("TimeOtp-Secret-Base32").map(base32))
            .or_else(|| decode("TimeOtp-Secret-Base64", &BASE64))?;
        let [period, digits, algorithm] =
            ["TimeOtp-Period", "TimeOtp-Length", "TimeOtp-Algorithm"].map(|name| entry.get(name));
        Some(Self { seed, period, digits, algorithm })
    }

    fn code(&self, seconds: u64) -> Result<Secret, &'static str> {
        let number = |text: Option<&str>, usual| text.map_or(Some(usual), |it| it.parse().ok());
        let seed = self.seed.as_ref().filter(|it| !it.is_empty()).ok_or("seed is malformed")?;
        let step = number(self.period, 30).and_then(|period: u64| seconds.checked_div(period));
        let step = step.ok_or("period is not a number of seconds")?;
        let digits = number(self.digits, 6).filter(|digits| (1..=10).contains(digits));
        let digits = digits.ok_or("length is not from 1 to 10 digits")?;
        let algorithm = self.algorithm.unwrap_or("SHA1").to_ascii_uppercase().replace('-', "");
        let number = match algorithm.trim_start_matches("HMAC") {
            "SHA1" => truncated::<Hmac<Sha1>>(seed, step),
            "SHA256" => truncated::<Hmac<Sha256>>(seed, step),
            "SHA512" => truncated::<Hmac<Sha512>>(seed, step),
            _ => return Err("is not a timed code of digits with SHA-1, SHA-256 or SHA-512"),
        };
        let (code, width) = (u64::from(number) % 10_u64.pow(digits as u32), digits as usize);
        Ok(Secret::new(format!("{code:0width$}")))
    }
}

fn truncated<M: Mac + KeyInit>(seed: &[u8], step: u64) -> u32 {
    let mac = M::new_from_slice(seed).expect("HMAC takes a key of any length");
    let hash = mac.chain_update(step.to_be_bytes()).finalize().into_bytes();
    let at = usize::from(hash[hash.len() - 1] & 0xf);
    u32::from_be_bytes([hash[at] & 0x7f, hash[at + 1], hash[at + 2], hash[at + 3]])
}

/// Seeds come in either case, in groups, and with padding that may be percent-encoded.
fn base32(text: &str) -> Option<Seed> {
    let mut letters = Seed::new(Vec::with_capacity(text.len()));
    for (index, piece) in text.split('%').enumerate() {
        let piece = if index == 0 { piece } else { after_escape(piece)? };
        let kept = piece.bytes().filter(|byte| !b" -+=\r\n".contains(byte));
        letters.extend(kept.map(|byte| byte.to_ascii_uppercase()));
    }
    // A seed that was made as random letters has stray bits at its end.
    let mut lenient = BASE32_NOPAD.specification();
    lenient.check_trailing_bits = false;
    lenient.encoding().ok()?.decode(&letters).ok().map(Seed::new)
}

fn after_escape(piece: &str) -> Option<&str> {
    ["3D", "3d", "20"].into_iter().find_map(|escape| piece.strip_prefix(escape))
}

#[cfg(test)]
mod tests {
    use data_encoding::BASE32;

    use super::*;

    fn code(query: &str, seconds: u64) -> Result<String, &'static str> {
        let code = Settings::of_uri(&format!("otpauth://totp/a?{query}")).code(seconds)?;
        Ok(code.expose().into())
    }

    #[test]
    fn codes_are_those_of_rfc_6238() {
        for (algorithm, length, codes) in [
            ("SHA1", 20, ["94287082", "07081804", "65353130"]),
            ("SHA256", 32, ["46119246", "68084774", "77737706"]),
            ("SHA512", 64, ["90693936", "25091201", "47863826"]),
        ] {
            let seed = BASE32.encode(&b"1234567890".repeat(7)[..length]).replace('=', "%3D");
            let query = format!("secret={seed}&algorithm={algorithm}");
            for (seconds, expected) in [59, 1111111109, 20000000000].into_iter().zip(codes) {
                assert_eq!(code(&format!("{query}&digits=8"), seconds).unwrap(), expected);
                assert_eq!(code(&query, seconds).unwrap(), expected[2..]);
            }
        }
    }

    #[test]
    fn bad_settings_give_no_code() {
        for more in ["period=0", "period=x", "digits=0", "digits=99", "algorithm=MD5", "encoder=a"]
        {
            assert!(code(&format!("secret=GEZDGNBV&{more}"), 59).is_err(), "{more}");
        }
        for seed in ["", "1!", "GEZD%", "é"] {
            assert_eq!(code(&format!("secret={seed}"), 59), Err("seed is malformed"));
        }
    }
}

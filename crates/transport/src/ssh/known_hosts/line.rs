//! One line of a known_hosts file.

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use russh::keys::PublicKey;
use russh::keys::ssh_key::public::KeyData;
use sessmux_inventory::wildcard_match;
use sha1::Sha1;

const HASHED: &str = "|1|";

/// What a line says of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Host,
    Authority,
    Revoked,
}

/// A line split into fields. The key is decoded only for the few lines that match.
pub(super) struct Line<'a> {
    pub(super) role: Role,
    names: &'a str,
    algorithm: &'a str,
    key: &'a str,
}

/// How a line gives its names.
pub(super) enum Names<'a> {
    /// A comma list, with no pattern in it.
    Plain(&'a str),
    Patterns,
    Hashed(Hashed),
}

/// A hashed name. The salt is worked in beforehand, which halves the cost of each comparison.
pub(super) struct Hashed {
    salted: Hmac<Sha1>,
    hash: Vec<u8>,
}

impl Hashed {
    pub(super) fn is_of(&self, name: &str) -> bool {
        self.salted.clone().chain_update(name).finalize().into_bytes()[..] == self.hash
    }
}

impl<'a> Line<'a> {
    /// `None` for a comment, a blank line or a malformed one.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.split_ascii_whitespace();
        let (role, names) = match fields.next()? {
            "@cert-authority" => (Role::Authority, fields.next()?),
            "@revoked" => (Role::Revoked, fields.next()?),
            other if other.starts_with(['#', '@']) => return None,
            names => (Role::Host, names),
        };
        Some(Self { role, names, algorithm: fields.next()?, key: fields.next()? })
    }

    /// `None` for a damaged hash.
    pub(super) fn kind_of_names(&self) -> Option<Names<'a>> {
        let Some(hashed) = self.names.strip_prefix(HASHED) else {
            let is_plain = !self.names.contains(['*', '?', '!']);
            return Some(if is_plain { Names::Plain(self.names) } else { Names::Patterns });
        };
        let (salt, hash) = hashed.split_once('|')?;
        let salted = Hmac::new_from_slice(&BASE64.decode(salt.as_bytes()).ok()?).ok()?;
        Some(Names::Hashed(Hashed { salted, hash: BASE64.decode(hash.as_bytes()).ok()? }))
    }

    /// Whether it is about `name`, which is in lower case.
    pub(super) fn names(&self, name: &str) -> bool {
        match self.kind_of_names() {
            Some(Names::Hashed(hashed)) => return hashed.is_of(name),
            Some(Names::Plain(_) | Names::Patterns) => {}
            None => return false,
        }
        let mut found = false;
        for pattern in self.names.to_ascii_lowercase().split(',') {
            match pattern.strip_prefix('!') {
                Some(excluded) if wildcard_match(excluded, name) => return false,
                Some(_) => {}
                None => found |= wildcard_match(pattern, name),
            }
        }
        found
    }

    pub(super) fn key(&self) -> Option<KeyData> {
        let key = PublicKey::from_openssh(&format!("{} {}", self.algorithm, self.key)).ok()?;
        Some(key.key_data().clone())
    }
}

/// The line that records `key` for `name`, without its line feed.
pub(super) fn compose(name: &str, key: &KeyData, hash: bool) -> Option<String> {
    let key = PublicKey::from(key.clone()).to_openssh().ok()?;
    // Written plainly, an odd name could be read back as a pattern or as several fields.
    let plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]%".contains(c);
    if hash || name.is_empty() || !name.chars().all(plain) {
        let salt: [u8; 20] = rand::random();
        return Some(format!("{HASHED}{}|{} {key}", BASE64.encode(&salt), digest(&salt, name)));
    }
    Some(format!("{name} {key}"))
}

fn digest(salt: &[u8], name: &str) -> String {
    let mac = Hmac::<Sha1>::new_from_slice(salt).expect("HMAC takes a key of any length");
    BASE64.encode(&mac.chain_update(name).finalize().into_bytes())
}

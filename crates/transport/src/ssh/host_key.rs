//! The key that a host shows.

use std::fmt;

use russh::keys::ssh_key::public::KeyData;
use russh::keys::{Certificate, HashAlg, PublicKeyOrCertificate};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct HostKey {
    pub(super) key: KeyData,
    /// The certificate that the key came in, if any.
    pub(super) certificate: Option<Certificate>,
}

impl HostKey {
    pub(super) fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }
}

impl From<&PublicKeyOrCertificate> for HostKey {
    fn from(shown: &PublicKeyOrCertificate) -> Self {
        Self {
            key: shown.public_key().key_data().clone(),
            certificate: shown.certificate().cloned(),
        }
    }
}

impl fmt::Display for HostKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.key.algorithm(), self.fingerprint())
    }
}

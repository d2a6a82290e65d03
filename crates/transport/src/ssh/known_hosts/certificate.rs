//! Whether a host certificate holds.

use std::time::{SystemTime, UNIX_EPOCH};

use russh::keys::ssh_key::certificate::CertType;
use russh::keys::{Algorithm, Certificate};
use sessmux_inventory::wildcard_match;

/// What is wrong with a certificate from a trusted authority, to follow "the certificate".
pub(super) fn flaw(certificate: &Certificate, name: &str) -> Option<String> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    let principals = certificate.valid_principals();
    let names_host = |principal: &String| wildcard_match(principal, name);
    Some(if certificate.verify_signature().is_err() {
        "has a bad signature".into()
    } else if certificate.signature().algorithm() == (Algorithm::Rsa { hash: None }) {
        "is signed with SHA-1".into()
    } else if certificate.cert_type() != CertType::Host {
        "is not for a host".into()
    } else if now < certificate.valid_after() {
        "is not valid yet".into()
    } else if now >= certificate.valid_before() {
        "has expired".into()
    } else if !principals.is_empty() && !principals.iter().any(names_host) {
        format!("is for {}, not for {name}", principals.join(", "))
    } else if !certificate.critical_options().is_empty() {
        "has critical options".into()
    } else {
        return None;
    })
}

//! The algorithms that are offered, best first.

use russh::keys::{Algorithm, EcdsaCurve, HashAlg};
use russh::{Preferred, cipher, compression, kex};

const KEY_EXCHANGES: &[kex::Name] = &[
    kex::MLKEM768X25519_SHA256,
    kex::CURVE25519,
    kex::CURVE25519_PRE_RFC_8731,
    kex::ECDH_SHA2_NISTP256,
    kex::ECDH_SHA2_NISTP384,
    kex::ECDH_SHA2_NISTP521,
    kex::DH_GEX_SHA256,
    kex::DH_G14_SHA256,
    kex::DH_G16_SHA512,
    kex::DH_G18_SHA512,
    // Not algorithms: without these, strict key exchange and RSA with SHA-2 are silently off.
    kex::EXTENSION_SUPPORT_AS_CLIENT,
    kex::EXTENSION_SUPPORT_AS_SERVER,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_CLIENT,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_SERVER,
];

const HOST_KEYS: [Algorithm; 6] = [
    Algorithm::Ed25519,
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP384 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP521 },
    Algorithm::Rsa { hash: Some(HashAlg::Sha512) },
    Algorithm::Rsa { hash: Some(HashAlg::Sha256) },
];

/// Puts the `recorded` types of host key first, so that a host with several shows one we know.
pub(crate) fn preferred(recorded: &[Algorithm], certificates: bool) -> Preferred {
    let is_rsa = |algorithm: &Algorithm| matches!(algorithm, Algorithm::Rsa { .. });
    let mut keys = HOST_KEYS.to_vec();
    keys.sort_by_key(|key| {
        !recorded.iter().any(|known| known == key || is_rsa(known) && is_rsa(key))
    });

    let mut ciphers = vec![cipher::AES_128_GCM, cipher::AES_256_GCM];
    ciphers.insert(if has_aes() { 2 } else { 0 }, cipher::CHACHA20_POLY1305);
    ciphers.extend([cipher::AES_128_CTR, cipher::AES_192_CTR, cipher::AES_256_CTR]);

    let mut preferred = Preferred::DEFAULT;
    preferred.kex = KEY_EXCHANGES.into();
    preferred.key = keys.into();
    preferred.cipher = ciphers.into();
    preferred.compression = (&[compression::NONE]).into();
    if certificates {
        preferred.host_key_certificates = HOST_KEYS.to_vec().into();
    }
    preferred
}

fn has_aes() -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => std::arch::is_x86_feature_detected!("aes"),
        target_arch = "aarch64" => std::arch::is_aarch64_feature_detected!("aes"),
        _ => false,
    }
}

//! The algorithms that are offered, best first.

use russh::keys::{Algorithm, HashAlg};
use russh::{AlgorithmKind, Preferred, cipher, compression, kex, mac};
use sessmux_inventory::{AlgorithmList, Algorithms, SshOptions};

use crate::Error;

/// Every name of one kind that can be offered. `none` is in no list, so nothing can ask for it.
struct Family {
    what: &'static str,
    keyword: &'static str,
    list: fn(&Algorithms) -> &AlgorithmList,
    usual: &'static str,
    /// Offered only where they are named.
    rare: &'static str,
    /// Offered with `legacy`.
    old: &'static str,
}

const KEY_EXCHANGES: Family = Family {
    what: "key exchange",
    keyword: "KexAlgorithms",
    list: |it| &it.key_exchanges,
    usual: "mlkem768x25519-sha256 curve25519-sha256 curve25519-sha256@libssh.org
        ecdh-sha2-nistp256 ecdh-sha2-nistp384 ecdh-sha2-nistp521
        diffie-hellman-group-exchange-sha256 diffie-hellman-group14-sha256
        diffie-hellman-group16-sha512 diffie-hellman-group18-sha512",
    rare: "mlkem768nistp256-sha256 mlkem1024nistp384-sha384 diffie-hellman-group15-sha512
        diffie-hellman-group17-sha512",
    old: "diffie-hellman-group14-sha1 diffie-hellman-group-exchange-sha1 diffie-hellman-group1-sha1",
};

/// Not algorithms: without these, strict key exchange and RSA with SHA-2 are silently off.
const EXTENSIONS: [kex::Name; 4] = [
    kex::EXTENSION_SUPPORT_AS_CLIENT,
    kex::EXTENSION_SUPPORT_AS_SERVER,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_CLIENT,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_SERVER,
];

const CIPHERS: Family = Family {
    what: "cipher",
    keyword: "Ciphers",
    list: |it| &it.ciphers,
    usual: "aes128-gcm@openssh.com aes256-gcm@openssh.com chacha20-poly1305@openssh.com
        aes128-ctr aes192-ctr aes256-ctr",
    rare: "",
    old: "aes128-cbc aes192-cbc aes256-cbc 3des-cbc",
};

const MACS: Family = Family {
    what: "MAC",
    keyword: "MACs",
    list: |it| &it.macs,
    usual: "hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com hmac-sha2-256 hmac-sha2-512",
    rare: "",
    old: "hmac-sha1-etm@openssh.com hmac-sha1",
};

const HOST_KEYS: Family = Family {
    what: "host key type",
    keyword: "HostKeyAlgorithms",
    list: |it| &it.host_keys,
    usual: "ssh-ed25519-cert-v01@openssh.com ecdsa-sha2-nistp256-cert-v01@openssh.com
        ecdsa-sha2-nistp384-cert-v01@openssh.com ecdsa-sha2-nistp521-cert-v01@openssh.com
        rsa-sha2-512-cert-v01@openssh.com rsa-sha2-256-cert-v01@openssh.com
        ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521
        rsa-sha2-512 rsa-sha2-256",
    rare: "",
    old: "ssh-rsa-cert-v01@openssh.com ssh-rsa ssh-dss",
};

const CERTIFICATE: &str = "-cert-v01@openssh.com";

impl Family {
    fn known(&self) -> Vec<&'static str> {
        [self.usual, self.rare, self.old].into_iter().flat_map(str::split_whitespace).collect()
    }

    fn names(&self, settings: &Algorithms) -> Vec<&'static str> {
        let old = if settings.legacy { self.old } else { "" };
        let defaults =
            Vec::from_iter([self.usual, old].into_iter().flat_map(str::split_whitespace));
        (self.list)(settings).apply(&defaults, &self.known())
    }

    fn empty(&self) -> Error {
        let (Self { what, keyword, .. }, known) = (self, self.known().join(", "));
        let message = format!("{keyword} leaves no {what} that sessmux has; allow one of {known}");
        Error::other(message)
    }

    fn advice(&self, settings: &Algorithms, theirs: &[String]) -> String {
        let common = |ours: Vec<&'static str>| {
            ours.into_iter().find(|ours| theirs.iter().any(|it| it == ours))
        };
        let Some(name) = common(self.known()) else {
            return "sessmux has none of these, so set client = \"openssh\" for this host".into();
        };
        let keyword = self.keyword;
        let line = match (self.list)(settings).text() {
            None => format!("put `{keyword} +{name}` in ssh_config"),
            Some(_) => format!("allow {name} in the {keyword} line of ssh_config"),
        };
        let mut legacy = settings.clone();
        legacy.legacy = true;
        match common(self.names(&legacy)) {
            Some(_) if !settings.legacy => format!("set legacy = true for this host, or {line}"),
            _ => line,
        }
    }
}

pub(super) fn known_ciphers() -> Vec<&'static str> {
    CIPHERS.known()
}

/// What a host with no settings is offered.
pub(crate) fn preferred(recorded: &[Algorithm], certificates: bool) -> Preferred {
    compose(&Algorithms::default(), recorded, certificates)
}

/// What a host is offered. `certificates` says that it has an authority on record.
pub(super) fn offer(
    options: &SshOptions,
    recorded: &[Algorithm],
    certificates: bool,
) -> Result<Preferred, Error> {
    let families = [KEY_EXCHANGES, CIPHERS, HOST_KEYS];
    if let Some(family) = families.iter().find(|it| it.names(&options.algorithms).is_empty()) {
        return Err(family.empty());
    }
    let mut preferred = compose(&options.algorithms, recorded, certificates);
    if preferred.mac.is_empty() {
        // These ciphers need no MAC, so a list of MACs that only ssh has need not stop a login.
        let is_sealed = |name: &str| name.contains("-gcm") || name.contains("-poly1305");
        if !preferred.cipher.iter().any(|name| is_sealed(name.as_ref())) {
            return Err(MACS.empty());
        }
    }
    if options.compression {
        let wanted = &[compression::ZLIB_LEGACY, compression::ZLIB, compression::NONE];
        preferred.compression = wanted.into();
    }
    Ok(preferred)
}

fn compose(settings: &Algorithms, recorded: &[Algorithm], certificates: bool) -> Preferred {
    let (certified, plain): (Vec<_>, Vec<_>) =
        HOST_KEYS.names(settings).into_iter().partition(|name| name.ends_with(CERTIFICATE));
    let mut keys = Vec::from_iter(plain.into_iter().flat_map(Algorithm::new));
    // A host with several keys should show one that is on record.
    let is_rsa = |algorithm: &Algorithm| matches!(algorithm, Algorithm::Rsa { .. });
    keys.sort_by_key(|key| {
        !recorded.iter().any(|known| known == key || is_rsa(known) && is_rsa(key))
    });
    let mut ciphers = CIPHERS.names(settings);
    if !has_aes() && !settings.ciphers.sets_order() {
        ciphers.sort_by_key(|name| !name.starts_with("chacha20"));
    }
    let exchanges = KEY_EXCHANGES.names(settings).into_iter().flat_map(kex::Name::try_from);

    let mut preferred = Preferred::DEFAULT;
    preferred.kex = exchanges.chain(EXTENSIONS).collect();
    preferred.cipher = ciphers.into_iter().flat_map(cipher::Name::try_from).collect();
    preferred.mac = MACS.names(settings).into_iter().flat_map(mac::Name::try_from).collect();
    preferred.compression = (&[compression::NONE]).into();
    if certificates || keys.is_empty() {
        let inner = certified.iter().map(|name| name.trim_end_matches(CERTIFICATE));
        preferred.host_key_certificates = inner.flat_map(Algorithm::new).collect();
    }
    preferred.key = keys.into();
    preferred
}

/// What to say about a host that offers only `theirs`.
pub(super) fn mismatch(settings: &Algorithms, kind: &AlgorithmKind, theirs: &[String]) -> String {
    let offered = theirs.iter().filter(|it| !EXTENSIONS.iter().any(|name| name.as_ref() == *it));
    let offered = Vec::from_iter(offered.map(String::as_str)).join(", ");
    let family = match kind {
        AlgorithmKind::Kex => KEY_EXCHANGES,
        AlgorithmKind::Key => HOST_KEYS,
        AlgorithmKind::Cipher => CIPHERS,
        AlgorithmKind::Mac => MACS,
        _ => return format!("the host insists on {offered}; set compression = true for this host"),
    };
    let advice = family.advice(settings, theirs);
    format!("no {} in common: the host offers {offered}; {advice}", family.what)
}

/// The hashes that a user's key may sign with, best first. `None` is SHA-1 for RSA, and for any
/// other type its only way.
pub(super) fn signature_hashes(
    settings: &Algorithms,
    key: &Algorithm,
    is_certified: bool,
) -> Vec<Option<HashAlg>> {
    let hashes = match key {
        Algorithm::Rsa { .. } => &[Some(HashAlg::Sha512), Some(HashAlg::Sha256), None][..],
        _ => &[None],
    };
    let name = |&hash: &Option<HashAlg>| {
        let algorithm = if hashes.len() > 1 { Algorithm::Rsa { hash } } else { key.clone() };
        if is_certified { algorithm.to_certificate_type() } else { algorithm.to_string() }
    };
    let names = Vec::from_iter(hashes.iter().map(name));
    let known = Vec::from_iter(names.iter().map(String::as_str));
    let is_old = |name: &str| name.starts_with("ssh-rsa") || name.starts_with("ssh-dss");
    let defaults =
        Vec::from_iter(known.iter().copied().filter(|it| settings.legacy || !is_old(it)));
    let allowed = settings.user_keys.apply(&defaults, &known).into_iter();
    allowed.filter_map(|name| Some(hashes[known.iter().position(|&it| it == name)?])).collect()
}

fn has_aes() -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => std::arch::is_x86_feature_detected!("aes"),
        target_arch = "aarch64" => std::arch::is_aarch64_feature_detected!("aes"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_offers_all_that_is_listed_and_never_none() {
        let mut options = SshOptions::default();
        let lists = &mut options.algorithms;
        for list in
            [&mut lists.key_exchanges, &mut lists.ciphers, &mut lists.macs, &mut lists.host_keys]
        {
            *list = AlgorithmList::new("none,clear,*");
        }
        let offer = offer(&options, &[], true).unwrap();
        let exchanges = Vec::from_iter(offer.kex.iter().map(AsRef::as_ref));
        let extensions = Vec::from_iter(EXTENSIONS.iter().map(AsRef::as_ref));
        assert_eq!(exchanges, [KEY_EXCHANGES.known(), extensions].concat());
        assert_eq!(Vec::from_iter(offer.cipher.iter().map(AsRef::as_ref)), CIPHERS.known());
        assert_eq!(Vec::from_iter(offer.mac.iter().map(AsRef::as_ref)), MACS.known());
        assert_eq!(offer.key.len() + offer.host_key_certificates.len(), HOST_KEYS.known().len());
    }
}

//! Whatever a known_hosts file holds, it vouches for no key that is not in it, hides no revocation,
//! and takes a new key. The input's first line is the host.

#![no_main]
#![allow(dead_code, reason = "the included files serve their own crate too")]

// All that the included files take from russh is ssh-key's.
extern crate self as russh;
mod keys {
    pub(crate) use ssh_key::{self, Algorithm, Certificate, PublicKey};
}

// Handing each read to another thread would take most of the time.
extern crate self as tokio;
mod task {
    pub(crate) async fn spawn_blocking<T>(work: impl FnOnce() -> T) -> std::io::Result<T> {
        Ok(work())
    }
}

#[path = "../../../crates/transport/src/error.rs"]
mod error;
#[path = "../../../crates/transport/src/printable.rs"]
mod printable;

#[path = "../../../crates/transport/src/ssh"]
mod ssh {
    mod known_hosts;

    mod host_key {
        #[derive(Clone)]
        pub(super) struct HostKey {
            pub(super) key: ssh_key::public::KeyData,
            pub(super) certificate: Option<ssh_key::Certificate>,
        }
    }

    use std::sync::Arc;

    use sessmux_fuzz::Home;
    use sessmux_inventory::Host;
    use ssh_key::PublicKey;
    use ssh_key::public::{Ed25519PublicKey, KeyData};

    use self::host_key::HostKey;
    use self::known_hosts::{File, KnownHosts, Verdict};

    pub(super) async fn run(home: &Home, mut host: Host, content: &[u8], hash: bool) {
        let key = KeyData::Ed25519(Ed25519PublicKey([1; 32]));
        let written = PublicKey::from(key.clone()).to_openssh().unwrap();
        let shown = HostKey { key, certificate: None };
        let path = home.path("known_hosts");
        host.ssh.user_known_hosts = vec![path.clone()];
        let read = async |host: &Host| {
            KnownHosts::read(host, vec![Arc::new(File::new(path.clone()))]).await
        };

        home.write("known_hosts", content).unwrap();
        let known = read(&host).await.unwrap();
        match known.judge(&shown) {
            Verdict::Trusted | Verdict::Revoked(_) => {
                let (_, base64) = written.split_once(' ').unwrap();
                assert!(String::from_utf8_lossy(content).contains(base64));
            }
            Verdict::Unknown => {
                assert_eq!(known.record(&shown, hash).await.unwrap(), Verdict::Trusted);
                assert_eq!(read(&host).await.unwrap().judge(&shown), Verdict::Trusted);
                assert!(std::fs::read(&path).unwrap().starts_with(content));
            }
            changed => assert_eq!(known.record(&shown, hash).await.unwrap(), changed),
        }

        let revocation = format!("\n@revoked * {written}");
        home.write("known_hosts", &[content, revocation.as_bytes()].concat()).unwrap();
        assert!(matches!(read(&host).await.unwrap().judge(&shown), Verdict::Revoked(_)));

        // As a list of revoked keys, it is refused or understood to its end.
        home.write("revoked", &[content, b"\n", written.as_bytes()].concat()).unwrap();
        host.ssh.revoked_host_keys = Some(home.path("revoked"));
        if let Ok(known) = KnownHosts::read(&host, Vec::new()).await {
            assert!(matches!(known.judge(&shown), Verdict::Revoked(_)));
        }
    }
}

use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Waker};

use error::{Error, ErrorKind};
use sessmux_fuzz::Home;
use sessmux_inventory::Host;

static HOME: LazyLock<Home> = LazyLock::new(Home::default);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (name, content) = input.split_at(memchr::memchr(b'\n', input).unwrap_or(0));
    let name = String::from_utf8_lossy(name);
    let (name, port) = name.strip_suffix(":2222").map_or((&*name, 22), |name| (name, 2222));
    let mut host = Host::new(name);
    host.port = port;
    let content = content.get(1..).unwrap_or_default();
    let run = pin!(ssh::run(&HOME, host, content, input.len().is_multiple_of(2)));
    assert!(run.poll(&mut Context::from_waker(Waker::noop())).is_ready());
});

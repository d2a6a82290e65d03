//! Algorithm lists, old gear, compression and rekeying.

use sessmux_harness::Sshd;
use sessmux_inventory::{AlgorithmList, Host};
use sessmux_transport::ErrorKind;

use crate::session::{Session, until};
use crate::user::User;

fn serve(user: &User, kind: &str, config: &str) -> (Sshd, Host) {
    let (key, host_key) =
        (user.home.key_with("id", kind, ""), user.home.key_with("host", kind, ""));
    let sshd = Sshd::builder().host_key(&host_key).authorize(&key).config(config).start();
    let host = user.host(&sshd);
    (sshd, host)
}

#[tokio::test]
async fn old_gear_is_reached_by_the_setting_that_the_error_names() {
    let user = User::new();
    let config = "KexAlgorithms diffie-hellman-group14-sha1\nHostKeyAlgorithms ssh-rsa
        Ciphers aes128-cbc\nMACs hmac-sha1\nPubkeyAcceptedAlgorithms ssh-rsa\nLogLevel DEBUG3";
    let (sshd, mut host) = serve(&user, "rsa", config);
    let mut legacy = host.clone();
    legacy.ssh.algorithms.legacy = true;
    user.open(&legacy, &[]).await.works().await;
    assert!(sshd.log().contains("kex-strict-c-v00@openssh.com"));

    for (keyword, name) in [
        ("KexAlgorithms", "+diffie-hellman-group14-sha1"),
        ("HostKeyAlgorithms", "+ssh-rsa"),
        ("Ciphers", "+aes128-cbc"),
        ("MACs", "+hmac-sha1"),
    ] {
        let advice =
            [&format!("offers {};", &name[1..]), "legacy = true", &format!("{keyword} {name}")];
        user.open(&host, &[]).await.fails(ErrorKind::Other, &advice);
        let lists = &mut host.ssh.algorithms;
        *match keyword {
            "KexAlgorithms" => &mut lists.key_exchanges,
            "HostKeyAlgorithms" => &mut lists.host_keys,
            "Ciphers" => &mut lists.ciphers,
            _ => &mut lists.macs,
        } = AlgorithmList::new(name);
    }
    user.open(&host, &[]).await.fails(ErrorKind::Auth, &[]);
    host.ssh.algorithms.user_keys = AlgorithmList::new("+ssh-rsa");
    user.open(&host, &[]).await.works().await;
}

#[tokio::test]
async fn legacy_reaches_the_oldest_algorithms() {
    let user = User::new();
    let config = "KexAlgorithms diffie-hellman-group1-sha1\nCiphers 3des-cbc\nMACs hmac-sha1";
    let (_sshd, mut host) = serve(&user, "ed25519", config);
    host.ssh.algorithms.legacy = true;
    user.open(&host, &[]).await.works().await;
}

#[tokio::test]
async fn a_list_decides_what_is_used() {
    let user = User::new();
    let config = "LogLevel DEBUG3\nMACs umac-64@openssh.com";
    let (sshd, mut host) = serve(&user, "ed25519", config);
    let lists = &mut host.ssh.algorithms;
    lists.key_exchanges = AlgorithmList::new("sntrup*,ecdh-*384");
    lists.ciphers = AlgorithmList::new("^chacha*");
    lists.macs = AlgorithmList::new("umac-64@openssh.com");
    user.open(&host, &[]).await.works().await;
    for part in ["algorithm: ecdh-sha2-nistp384", "cipher: chacha20", "kex-strict-c-v00"] {
        assert!(sshd.log().contains(part), "{part}");
    }

    host.ssh.algorithms.user_keys = AlgorithmList::new("-ssh-ed25519");
    user.open(&host, &[]).await.fails(ErrorKind::Auth, &["PubkeyAcceptedAlgorithms"]);
    host.ssh.algorithms.ciphers = AlgorithmList::new("aes128-ctr");
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["MACs leaves no MAC"]);
    host.ssh.algorithms.macs = AlgorithmList::default();
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["umac-64", "client = \"openssh\""]);
    host.ssh.algorithms.ciphers = AlgorithmList::new("none");
    user.open(&host, &[]).await.fails(ErrorKind::Other, &["Ciphers leaves no cipher"]);
}

/// Sends and receives enough for many key exchanges, and checks every byte.
pub(crate) async fn assert_exact(session: &mut Session) {
    session.send("stty raw -echo; echo be''gin; seq 200000; echo e''nd; head -n 50000 >got; cat got; echo e''nd\n").await;
    session.expect("begin\n").await;
    let numbers = |last| String::from_iter((1..=last).map(|number| format!("{number}\n")));
    assert!(session.expect("end\n").await == numbers(200_000));
    session.send(&numbers(50_000)).await;
    assert!(session.expect("end\n").await == numbers(50_000));
}

#[tokio::test]
async fn output_is_exact_whoever_rekeys_with_or_without_compression() {
    for (compression, by_host) in [(true, true), (true, false), (false, true), (false, false)] {
        let user = User::new();
        let limit = if by_host { "64K" } else { "default" };
        let (sshd, mut host) =
            serve(&user, "ed25519", &format!("LogLevel DEBUG\nRekeyLimit {limit}"));
        (host.ssh.compression, host.ssh.rekey_bytes) =
            (compression, (!by_host).then_some(64 << 10));
        assert_exact(&mut user.open(&host, &[]).await.works().await).await;
        until(|| sshd.log().matches("SSH2_MSG_NEWKEYS received").count() > 2).await;
        assert_eq!(sshd.log().contains("compression: zlib@openssh.com"), compression);
    }
}

#[tokio::test]
async fn the_smallest_rekey_limit_does_not_break_the_login() {
    let user = User::new();
    let (_sshd, mut host) = serve(&user, "ed25519", "");
    (host.ssh.compression, host.ssh.rekey_bytes) = (true, Some(16));
    user.open(&host, &[]).await.works().await;
}

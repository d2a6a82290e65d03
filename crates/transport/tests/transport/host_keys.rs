//! Which hosts are trusted.

use std::process::Command;

use sessmux_harness::Sshd;
use sessmux_inventory::HostKeyChecking;
use sessmux_transport::{ErrorKind, QuestionKind};
use tokio::task::JoinSet;

use crate::session::until;
use crate::user::{User, stored};

const FILE: &str = ".ssh/known_hosts";

fn server(user: &User) -> Sshd {
    Sshd::builder().authorize(&user.home.key("id")).config("LogLevel DEBUG1").start()
}

async fn assert_no_login_was_tried(sshd: &Sshd) {
    until(|| sshd.log().contains("do_cleanup")).await;
    assert!(sshd.log().contains("KEX done") || sshd.log().contains("NEWKEYS"));
    assert!(!sshd.log().contains("userauth-request"));
}

#[tokio::test]
async fn an_unknown_key_is_asked_about_once() {
    let user = User::new();
    let sshd = server(&user);
    let host = user.stranger(sshd.port());
    user.home.write(FILE, "# no line feed");
    let attempt = user.open(&host, &["y", "yes"]).await;
    assert_eq!(attempt.kinds(), [QuestionKind::HostKey; 2]);
    assert!(attempt.questions[0].preamble.contains(&sshd.host_key().fingerprint()));
    attempt.works().await;
    assert_eq!(user.home.read(FILE), format!("# no line feed\n{}", sshd.known_hosts_line()));
    user.open(&host, &[]).await.works().await;
}

#[tokio::test]
async fn an_unknown_key_needs_a_yes() {
    let user = User::new();
    let sshd = server(&user);
    let mut host = user.stranger(sshd.port());
    user.open(&host, &["no"]).await.fails(ErrorKind::HostKey, &["not accepted"]);
    user.open(&host, &["ls", "", "y"]).await.fails(ErrorKind::HostKey, &["not accepted"]);
    user.open_unattended(&host).await.fails(ErrorKind::HostKey, &[&sshd.host_key().fingerprint()]);
    host.ssh.host_key_checking = HostKeyChecking::Yes;
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["unknown"]);
    assert_no_login_was_tried(&sshd).await;
    assert_eq!(user.home.read(FILE), "");
}

#[tokio::test]
async fn a_changed_key_is_refused_and_the_advice_mends_it() {
    let user = User::new();
    let sshd = server(&user);
    let mut host = user.stranger(sshd.port());
    host.password = stored("secret");
    host.ssh.host_key_checking = HostKeyChecking::No;
    let mut message = String::new();
    for kind in ["ed25519", "ecdsa"] {
        let old = user.home.key_with(kind, kind, "");
        user.home.write(FILE, format!("# note\n\n[127.0.0.1]:{} {}\n", sshd.port(), old.public()));
        let parts = ["changed", &sshd.host_key().fingerprint(), "known_hosts:3"];
        message = user.open(&host, &[]).await.fails(ErrorKind::HostKey, &parts);
    }
    assert_no_login_was_tried(&sshd).await;
    let advice = message.split_once("run: ").unwrap().1;
    assert!(Command::new("sh").args(["-c", advice]).output().unwrap().status.success());
    user.open(&host, &[]).await.works().await;
}

#[tokio::test]
async fn a_revoked_key_or_an_unreadable_file_is_refused() {
    let user = User::new();
    let sshd = server(&user);
    let mut host = user.host(&sshd);
    host.ssh.global_known_hosts =
        vec![user.home.write("global", format!("@revoked * {}", sshd.host_key().public()))];
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["revoked", "global:1"]);
    host.ssh.global_known_hosts = vec![user.home.path().into()];
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["cannot read"]);
    assert_no_login_was_tried(&sshd).await;
}

#[tokio::test]
async fn the_recorded_type_of_key_is_asked_for() {
    let user = User::new();
    let keys = ["ed25519", "ecdsa", "rsa"].map(|kind| user.home.key_with(kind, kind, ""));
    let builder = Sshd::builder().authorize(&user.home.key("id"));
    let sshd = keys.iter().fold(builder, |builder, key| builder.host_key(key)).start();
    let mut host = user.stranger(sshd.port());
    host.ssh.host_key_alias = Some("alias".into());
    for key in &keys {
        user.home.write(FILE, format!("alias {}\n", key.public()));
        user.open(&host, &[]).await.works().await;
    }
}

#[tokio::test]
async fn many_logins_record_one_hashed_line() {
    let user = std::sync::Arc::new(User::new());
    let sshd = server(&user);
    let mut host = user.stranger(sshd.port());
    (host.ssh.host_key_checking, host.ssh.hash_known_hosts) = (HostKeyChecking::AcceptNew, true);
    let mut logins = JoinSet::new();
    for (user, host) in std::iter::repeat_n((user.clone(), host), 6) {
        logins.spawn(async move { user.open_unattended(&host).await.works().await });
    }
    logins.join_all().await;
    let text = user.home.read(FILE);
    assert!(text.starts_with("|1|") && text.lines().count() == 1, "{text}");
    let mut find = Command::new("ssh-keygen");
    find.args(["-F", &format!("[127.0.0.1]:{}", sshd.port()), "-f"])
        .arg(user.home.path().join(FILE));
    assert!(find.output().unwrap().status.success());
}

#[tokio::test]
async fn a_certificate_needs_its_authority_principal_and_dates() {
    let user = User::new();
    let [authority, other, key, id] =
        ["authority", "other", "host", "id"].map(|name| user.home.key(name));
    let trusted = format!("@cert-authority 127.0.0.* {}\n", authority.public());
    let revoked = format!("{trusted}@revoked * {}\n", authority.public());
    for (signer, options, known, flaw) in [
        (&authority, ["127.0.0.1", "-1d:+1d"], &trusted, None),
        (&authority, ["db1", "-1d:+1d"], &trusted, Some("is for db1")),
        (&authority, ["127.0.0.1", "-2d:-1d"], &trusted, Some("has expired")),
        (&authority, ["127.0.0.1", "+1d:+2d"], &trusted, Some("not valid yet")),
        (&authority, ["127.0.0.1", "-1d:+1d"], &revoked, Some("revoked")),
        (&other, ["127.0.0.1", "-1d:+1d"], &trusted, Some("unknown")),
    ] {
        signer.certify(&key, &["-h", "-n", options[0], "-V", options[1]]);
        user.home.write(FILE, known);
        let sshd = Sshd::builder().authorize(&id).host_key(&key).start();
        let attempt = user.open_unattended(&user.stranger(sshd.port())).await;
        match flaw {
            None => drop(attempt.works().await),
            Some(flaw) => drop(attempt.fails(ErrorKind::HostKey, &[flaw])),
        }
    }
}

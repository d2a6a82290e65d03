//! Certificates, key formats, security keys and revocation.

use std::fs;
use std::process::Command;

use russh::keys::signature::Signer;
use russh::keys::ssh_key::public::{KeyData, SkEd25519};
use russh::keys::{HashAlg, PrivateKey, PublicKey};
use sessmux_harness::{Agent, Sshd};
use sessmux_transport::ErrorKind;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixListener;

use crate::user::User;

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
}

#[tokio::test]
async fn a_certificate_in_a_file_logs_in_wherever_its_key_is() {
    for (kind, phrase) in [("ed25519", "phrase"), ("ecdsa", ""), ("rsa", "")] {
        let mut user = User::new();
        let (authority, key) = (user.home.key("authority"), user.home.key_with("id", kind, phrase));
        let sshd = Sshd::builder().start();
        sshd.home().write(".ssh/authorized_keys", format!("cert-authority {}", authority.public()));
        let mut host = user.host(&sshd);
        let answers = &[phrase][..phrase.len().min(1)];

        authority.certify(&key, &["-n", Sshd::USER, "-V", "-2d:-1d"]);
        user.open(&host, &[]).await.fails(ErrorKind::Auth, &["id-cert.pub has expired"]);
        let beside = authority.certify(&key, &["-n", Sshd::USER]);
        user.open(&host, answers).await.works().await;

        let moved = user.home.path().join("moved");
        fs::rename(beside, &moved).unwrap();
        host.ssh.certificate_files = vec![moved];
        user.open(&host, answers).await.works().await;

        if phrase.is_empty() {
            let agent = Agent::start();
            agent.add(&key);
            user.environment.set("SSH_AUTH_SOCK", agent.socket());
            host.ssh.identity_files.clear();
            user.open(&host, &[]).await.works().await;
        }
    }
}

#[tokio::test]
async fn every_format_of_key_file_works() {
    for (kind, formats) in [
        ("rsa", &["PEM", "PKCS8", "2", "3"][..]),
        ("ecdsa", &["PEM", "PKCS8", "3"]),
        ("ed25519", &["2", "3"]),
    ] {
        let user = User::new();
        let key = user.home.key_with("original", kind, "");
        let sshd = Sshd::builder().authorize(&key).start();
        let (host, path) = (user.host(&sshd), user.home.path().join("id"));
        for (&format, phrase) in formats.iter().flat_map(|it| [(it, ""), (it, "phrase")]) {
            fs::copy(key.path(), &path).unwrap();
            if format.starts_with('P') {
                run(Command::new("ssh-keygen")
                    .args(["-p", "-m", format, "-N", phrase, "-f"])
                    .arg(&path));
            } else {
                let mut convert = Command::new("puttygen");
                convert.arg(key.path()).arg("-Po").arg(&path).arg("--ppk-param");
                convert.arg(format!("version={format},memory=64,passes=1"));
                run(convert.arg("--new-passphrase").arg(user.home.write("phrase", phrase)));
            }
            if (kind, format, phrase) == ("ecdsa", "PEM", "phrase") {
                user.open(&host, &[]).await.fails(ErrorKind::Auth, &["ssh-keygen -p"]);
            } else {
                user.open(&host, &[phrase][..phrase.len().min(1)]).await.works().await;
            }
        }
    }
}

fn framed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// An agent that answers as one with a security key does, after a touch.
async fn act_as_agent(listener: UnixListener, key: PrivateKey, public: Vec<u8>) {
    const TOUCHED_ONCE: &[u8] = &[1, 0, 0, 0, 1];
    while let Ok((mut client, _)) = listener.accept().await {
        while let Ok(length) = client.read_u32().await {
            let mut request = vec![0; length as usize];
            client.read_exact(&mut request).await.unwrap();
            let reply = match request[0] {
                11 => [&[12, 0, 0, 0, 1], &framed(&public)[..], &framed(b"")].concat(),
                13 => {
                    let data = &request[1 + 4 + public.len() + 4..request.len() - 4];
                    let digest = |bytes| HashAlg::Sha256.digest(bytes);
                    let signed = [&digest(b"ssh:"), TOUCHED_ONCE, &digest(data)].concat();
                    let signature = framed(Signer::sign(&key, &signed).as_bytes());
                    let kind = framed(b"sk-ssh-ed25519@openssh.com");
                    [vec![14], framed(&[&kind, &signature, TOUCHED_ONCE].concat())].concat()
                }
                _ => vec![5],
            };
            client.write_all(&framed(&reply)).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_security_key_signs_through_the_agent() {
    let mut user = User::new();
    let key = russh::keys::load_secret_key(user.home.key("chip").path(), None).unwrap();
    let inner = *key.public_key().key_data().ed25519().unwrap();
    let public = PublicKey::from(KeyData::SkEd25519(SkEd25519::new(inner, "ssh:")));
    let sshd = Sshd::builder().start();
    sshd.home().write(".ssh/authorized_keys", public.to_openssh().unwrap());
    let socket = user.home.path().join("agent");
    tokio::spawn(act_as_agent(
        UnixListener::bind(&socket).unwrap(),
        key,
        public.to_bytes().unwrap(),
    ));
    user.environment.set("SSH_AUTH_SOCK", socket);
    user.open(&user.host(&sshd), &[]).await.works().await;
    assert!(sshd.log().contains("ED25519-SK"));
}

#[tokio::test]
async fn a_list_of_revoked_keys_beats_known_hosts_and_must_be_readable() {
    let user = User::new();
    let key = user.home.key("id");
    let sshd = Sshd::builder().authorize(&key).start();
    let mut host = user.host(&sshd);
    host.ssh.revoked_host_keys = Some(user.home.path().join("revoked"));
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["cannot read", "/revoked"]);
    user.home.write("revoked", format!("# lost\n{} a comment\n", key.public()));
    user.open(&host, &[]).await.works().await;
    user.home.write("revoked", format!("{}\n{}\n", key.public(), sshd.host_key().public()));
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["is revoked", "/revoked:2"]);
    user.home.write("revoked", "damaged");
    user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["line 1 is not a public key"]);
}

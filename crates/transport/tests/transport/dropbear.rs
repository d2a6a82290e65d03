//! Logins, host keys and a shell against Dropbear.

use sessmux_harness::Dropbear;
use sessmux_transport::ErrorKind;

use crate::algorithms::assert_exact;
use crate::user::User;

#[tokio::test]
async fn each_type_of_key_works_on_both_sides() {
    for kind in ["ed25519", "ecdsa", "rsa"] {
        let user = User::new();
        let dropbear = Dropbear::start(kind, &[&user.home.key_with("id", kind, "")]);
        let host = user.stranger(dropbear.port());
        user.open(&host, &["yes"]).await.works().await;
        assert_eq!(user.home.read(".ssh/known_hosts"), dropbear.known_hosts_line());

        let other = format!("[127.0.0.1]:{} {}", host.port, user.home.key("other").public());
        user.home.write(".ssh/known_hosts", other);
        user.open(&host, &[]).await.fails(ErrorKind::HostKey, &["has changed"]);
    }
}

#[tokio::test]
async fn a_password_leads_to_a_shell_that_survives_rekeying() {
    let user = User::new();
    let dropbear = Dropbear::start("ed25519", &[]);
    user.home.write(".ssh/known_hosts", dropbear.known_hosts_line());
    let mut host = user.stranger(dropbear.port());
    (host.ssh.compression, host.ssh.rekey_bytes) = (true, Some(64 << 10));
    let mut session = user.open(&host, &["wrong", Dropbear::PASSWORD]).await.works().await;
    assert_exact(&mut session).await;
}

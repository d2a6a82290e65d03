//! Login by password, against OpenSSH.

use sessmux_harness::Sshd;
use sessmux_inventory::Authentication;
use sessmux_secrets::SecretSource;
use sessmux_transport::{ErrorKind, QuestionKind};

use crate::session::until;
use crate::user::{User, stored};

#[tokio::test]
async fn either_method_asks_again_after_a_wrong_password() {
    let user = User::new();
    let sshd = Sshd::builder().password("sesame").start();
    let mut host = user.host(&sshd);
    for method in [Authentication::Password, Authentication::KeyboardInteractive] {
        host.ssh.authentications = vec![method];
        let attempt = user.open(&host, &["wrong", "sesame"]).await;
        assert_eq!(attempt.kinds(), [QuestionKind::Password; 2]);
        let question = &attempt.questions[1];
        assert!(!question.echo && question.preamble.contains("refused"), "{question:?}");
        assert!(format!("{}{}", question.preamble, question.prompt).contains("tester@web1"));
        attempt.works().await;
    }
}

#[tokio::test]
async fn three_wrong_passwords_end_the_login() {
    let user = User::new();
    let sshd = Sshd::builder().password("sesame").start();
    let attempt = user.open(&user.host(&sshd), &["marker"; 3]).await;
    assert!(!format!("{:?}{}", attempt.result, attempt.notices).contains("marker"));
    attempt.fails(ErrorKind::Auth, &["refused", "password"]);
}

#[tokio::test]
async fn a_stored_password_is_sent_once() {
    let user = User::new();
    let sshd = Sshd::builder().password("sesame").start();
    let mut host = user.host(&sshd);
    host.password = stored("stale");
    let attempt = user.open(&host, &["sesame"]).await;
    assert!(attempt.notices.contains("stored password was refused"));
    attempt.works().await;
    assert_eq!(sshd.log().matches("Failed ").count(), 1);
    user.open_unattended(&host).await.fails(ErrorKind::Auth, &["stored password was refused"]);

    host.password = stored("sesame");
    user.open_unattended(&host).await.works().await;
}

#[tokio::test]
async fn a_missing_password_is_explained() {
    let user = User::new();
    let sshd = Sshd::builder().password("sesame").config("KbdInteractiveAuthentication no").start();
    let mut host = user.host(&sshd);
    user.open_unattended(&host).await.fails(ErrorKind::Auth, &["a password is needed"]);
    host.password = Some(SecretSource::Env("UNSET_PASSWORD".into()));
    user.open(&host, &["sesame"]).await.works().await;
    host.ssh.batch_mode = true;
    user.open(&host, &[]).await.fails(ErrorKind::Auth, &["UNSET_PASSWORD"]);
}

#[tokio::test]
async fn factors_follow_each_other_in_either_order() {
    let user = User::new();
    let key = user.home.key("id");
    for methods in ["publickey,password", "keyboard-interactive,publickey"] {
        let builder = Sshd::builder().authorize(&key).password("sesame");
        let sshd = builder.config(&format!("AuthenticationMethods {methods}")).start();
        user.open(&user.host(&sshd), &["sesame"]).await.works().await;
    }
}

#[tokio::test]
async fn a_login_outlasts_the_hosts_patience() {
    let user = User::new();
    let key = user.home.key_with("id", "ed25519", "phrase");
    let builder = Sshd::builder().authorize(&key).password("sesame").config("LoginGraceTime 4");
    let sshd = builder.config("AuthenticationMethods publickey,keyboard-interactive").start();
    let relay = sessmux_harness::Relay::to(sshd.port());
    let mut host = user.stranger(relay.port());
    host.ssh.server_alive_interval = Some(std::time::Duration::from_secs(1));
    let answer = async |question: &sessmux_transport::Question| {
        until(|| relay.ended() == relay.connections()).await;
        // The client shares this thread, and needs a turn to hear of it.
        for _ in 0..20 {
            tokio::task::yield_now().await;
        }
        match question.kind {
            QuestionKind::HostKey => "yes".into(),
            QuestionKind::Passphrase => "phrase".into(),
            _ => "sesame".into(),
        }
    };
    let attempt = user.open_with(&host, answer).await;
    assert_eq!(
        attempt.kinds(),
        [QuestionKind::HostKey, QuestionKind::Passphrase, QuestionKind::Password]
    );
    attempt.works().await;
}

//! Login by key file and by agent.

use std::process::Command;

use sessmux_harness::{Agent, Sshd};
use sessmux_transport::{ErrorKind, QuestionKind};

use crate::user::{User, stored};

fn agent_with_wrong_keys(user: &mut User, count: usize) -> Agent {
    let agent = Agent::start();
    for index in 0..count {
        agent.add(&user.home.key(format!("wrong{index}")));
    }
    user.environment.set("SSH_AUTH_SOCK", agent.socket());
    agent
}

#[tokio::test]
async fn each_type_of_key_works_from_a_file_and_from_the_agent() {
    for kind in ["ed25519", "ecdsa", "rsa"] {
        let mut user = User::new();
        let key = user.home.key_with("id", kind, "");
        let sshd = Sshd::builder().authorize(&key).start();
        let mut host = user.host(&sshd);
        user.open(&host, &[]).await.works().await;

        host.ssh.identity_files.clear();
        let agent = agent_with_wrong_keys(&mut user, 1);
        agent.add(&key);
        user.open(&host, &[]).await.works().await;

        host.ssh.identities_only = true;
        user.open(&host, &[]).await.fails(ErrorKind::Auth, &["as tester", "publickey"]);
        host.ssh.identity_files = vec![user.home.write("only.pub", key.public())];
        user.open(&host, &[]).await.works().await;
    }
}

#[tokio::test]
async fn a_certificate_in_the_agent_logs_in() {
    let mut user = User::new();
    let (authority, key) = (user.home.key("authority"), user.home.key("id"));
    authority.certify(&key, &["-n", Sshd::USER]);
    let agent = agent_with_wrong_keys(&mut user, 0);
    agent.add(&key);
    let sshd = Sshd::builder().start();
    sshd.home().write(".ssh/authorized_keys", format!("cert-authority {}\n", authority.public()));
    user.open(&user.host(&sshd), &[]).await.works().await;
}

#[tokio::test]
async fn a_full_or_dead_agent_stops_no_login() {
    let mut user = User::new();
    let agent = agent_with_wrong_keys(&mut user, 10);
    let sshd = Sshd::builder()
        .authorize(&user.home.key("id"))
        .password("sesame")
        .config("MaxAuthTries 3")
        .start();
    let mut host = user.host(&sshd);
    user.open(&host, &[]).await.works().await;

    host.ssh.identity_files.clear();
    host.password = stored("sesame");
    user.open(&host, &[]).await.works().await;
    assert!(!sshd.log().contains("Failed publickey"));

    host.password = None;
    user.open(&host, &["sesame"]).await.works().await;

    drop(agent);
    user.open(&host, &["sesame"]).await.works().await;
}

#[tokio::test]
async fn too_many_keys_is_explained() {
    let mut user = User::new();
    let _agent = agent_with_wrong_keys(&mut user, 4);
    let sshd = Sshd::builder().config("MaxAuthTries 2").start();
    user.open(&user.host(&sshd), &[]).await.fails(ErrorKind::Auth, &["Too many", "IdentitiesOnly"]);
}

#[tokio::test]
async fn a_passphrase_is_asked_only_for_a_key_that_the_host_takes() {
    let user = User::new();
    let useless = user.home.key_with("useless", "ed25519", "never asked");
    let key = user.home.key_with("id", "ed25519", "phrase");
    std::fs::remove_file(key.path().with_added_extension("pub")).unwrap();
    let sshd = Sshd::builder().authorize(&key).password("sesame").start();
    let mut host = user.host(&sshd);
    host.ssh.identity_files.insert(0, useless.path().into());

    let attempt = user.open(&host, &["wrong", "phrase"]).await;
    assert_eq!(attempt.kinds(), [QuestionKind::Passphrase; 2]);
    assert!(
        attempt
            .questions
            .iter()
            .all(|question| !question.echo && question.preamble.ends_with("/id"))
    );
    attempt.works().await;

    // The key is not kept once its logins are over, and an empty answer skips it.
    let attempt = user.open(&host, &["", "wrong", "sesame"]).await;
    assert_eq!(
        attempt.kinds(),
        [QuestionKind::Passphrase, QuestionKind::Password, QuestionKind::Password]
    );
    attempt.works().await;

    host.ssh.password_prompts = 0;
    user.open_unattended(&host).await.fails(ErrorKind::Auth, &["/id needs its passphrase"]);
}

#[tokio::test]
async fn an_encrypted_pem_key_works_and_a_damaged_key_is_named() {
    let user = User::new();
    let key = user.home.key_with("id", "rsa", "");
    let sshd = Sshd::builder().authorize(&key).start();
    let mut convert = Command::new("ssh-keygen");
    convert.args(["-p", "-m", "PEM", "-P", "", "-N", "phrase", "-f"]).arg(key.path());
    assert!(convert.output().unwrap().status.success());
    let host = user.host(&sshd);
    user.open(&host, &["phrase"]).await.works().await;
    std::fs::remove_file(key.path().with_added_extension("pub")).unwrap();
    user.open(&host, &["wrong", "phrase"]).await.works().await;

    user.home.write("id", "not a key");
    user.open(&host, &[]).await.fails(ErrorKind::Auth, &["cannot use the key", "/id"]);
}

#[tokio::test]
async fn many_hosts_ask_once_for_a_passphrase() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.home.key_with("id", "ed25519", "phrase")).start();
    let host = user.host(&sshd);
    let hosts = crate::fleet::copies(&host, 12);
    let unopened = std::cell::RefCell::new(hosts.iter());
    let open = || user.open_with(unopened.borrow_mut().next().unwrap(), async |_| "phrase".into());
    let four = || async { <[_; 4]>::from(tokio::join!(open(), open(), open(), open())) };
    let attempts =
        <[_; 3]>::from(tokio::join!(Box::pin(four()), Box::pin(four()), Box::pin(four())));
    assert_eq!(attempts.iter().flatten().map(|attempt| attempt.questions.len()).sum::<usize>(), 1);
    for attempt in attempts.into_iter().flatten() {
        attempt.works().await;
    }
}

//! Who gets a password that was typed for several hosts, and who waits for whom.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use sessmux_harness::Sshd;
use sessmux_inventory::{Authentication, HostKeyChecking};
use sessmux_transport::{Connector, Dialogue, QuestionKind, Traffic};

use crate::fleet::{all_work, behind, copies};
use crate::mock::Mock;
use crate::session::until;
use crate::user::User;

#[tokio::test]
async fn a_jump_host_asks_for_itself_even_if_it_is_one_of_the_hosts() {
    let mut user = User::new();
    let (sshd, mut gate) = user.serve("gate", Sshd::builder().password("sesame"));
    gate.ssh.authentications = vec![Authentication::Password];
    let far = behind(&[&gate], copies(&gate, 1).remove(0));
    user.connector = user.connector.together([&gate, &far]);
    let (mut near, mut far) = (user.begin(&gate), user.begin(&far));
    assert_eq!(near.answer("sesame").await.prompt, "Password for tester on 2 hosts: ");
    all_work(vec![near]).await;
    assert_eq!(far.answer("sesame").await.prompt, "Password for tester@gate: ");
    all_work(vec![far]).await;
    assert!(!sshd.log().contains("Failed "));
}

#[tokio::test]
async fn a_shared_password_answers_no_other_prompt() {
    let mut user = User::new();
    let mock = Mock::start("", &["One-time password: ", "Password: ", "Password: "]).await;
    let mut host = user.stranger(mock.port);
    host.ssh.host_key_checking = HostKeyChecking::AcceptNew;
    user.connector = user.connector.together(&copies(&host, 2));
    let attempt = user.open(&host, &["111", "sesame", "222"]).await;
    assert_eq!(attempt.kinds()[0], QuestionKind::Challenge);
    assert!(attempt.questions[1].prompt.contains("on 2 hosts"));
    assert_eq!(*mock.answers.lock(), ["111", "sesame", "222"]);
}

#[tokio::test]
async fn a_password_is_forgotten_with_the_logins_it_was_typed_for() {
    let mut user = User::new();
    let (_sshd, host) = user.serve("web", Sshd::builder().password("sesame"));
    let hosts = copies(&host, 2);
    user.connector = user.connector.together(&hosts);
    for _ in 0..2 {
        let mut openings = user.begin_all(&hosts);
        openings[1].answer("sesame").await;
        all_work(openings).await;
        hosts.iter().for_each(|host| user.connector.forget(host));
    }
}

#[tokio::test]
async fn silent_hosts_hold_up_no_other() {
    let user = User::new();
    let (_sshd, host) = user.serve("web", Sshd::builder().authorize(&user.home.key("id")));
    let silent = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts =
        silent.each_ref().map(|it| copies(&user.stranger(it.local_addr().unwrap().port()), 16));
    let stalled = user.begin_all(&hosts.concat());
    silent.iter().for_each(|listener| listener.set_nonblocking(true).unwrap());
    let mut accepted = Vec::new();
    until(|| {
        accepted.extend(silent.iter().flat_map(|it| it.incoming().map_while(Result::ok)));
        accepted.len() == 128
    })
    .await;
    let began = Instant::now();
    all_work(vec![user.begin(&host)]).await;
    assert!(began.elapsed() < Duration::from_secs(15), "it waited for their 30 s to pass");
    assert!(stalled.iter().all(|opening| !opening.task.is_finished()));
}

#[tokio::test]
async fn a_batch_records_each_key_once_and_sees_changes_to_known_hosts() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.home.key("id")).start();
    let (batch, nobody) = (Connector::batch(), Dialogue::unattended());
    let connect = async |alias: &str| {
        let mut host = user.stranger(sshd.port());
        (host.ssh.host_key_alias, host.ssh.hash_known_hosts) = (Some(alias.into()), true);
        host.ssh.host_key_checking = HostKeyChecking::AcceptNew;
        batch.connect(&host, Traffic::Bulk, &user.environment, &nobody).await
    };
    user.home.write(".ssh/known_hosts", "# no line feed");
    for alias in ["a", "b", "a", "b"] {
        connect(alias).await.unwrap();
    }
    let text = user.home.read(".ssh/known_hosts");
    assert_eq!(text.lines().count(), 3);
    user.home.write(".ssh/known_hosts", format!("{text}@revoked * {}\n", sshd.host_key().public()));
    let error = connect("a").await.unwrap_err().to_string();
    assert!(error.contains("revoked") && error.contains("known_hosts:4"), "{error}");
}

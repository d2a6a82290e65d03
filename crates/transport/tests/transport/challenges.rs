//! A server's own questions.

use sessmux_inventory::HostKeyChecking;
use sessmux_transport::{ErrorKind, QuestionKind};

use crate::mock::Mock;
use crate::user::{User, stored};

#[tokio::test]
async fn a_stored_password_answers_only_the_first_password_prompt() {
    let user = User::new();
    let mock =
        Mock::start("", &["One-time password: ", "Password: ", "Code: ", "Password: "]).await;
    let mut host = user.stranger(mock.port);
    host.password = stored("sesame");
    let attempt = user.open(&host, &["yes", "111", "222", "typed"]).await;
    assert_eq!(
        attempt.kinds()[1..],
        [QuestionKind::Challenge, QuestionKind::Challenge, QuestionKind::Password]
    );
    assert_eq!(*mock.answers.lock(), ["111", "sesame", "222", "typed"]);
}

#[tokio::test]
async fn a_servers_text_has_no_control_characters() {
    let user = User::new();
    let mock = Mock::start("Hello\x1b[2J\r\nthere\u{9b}", &["Pick one\n\x1b]0;x\x07Code: "]).await;
    let attempt = user.open(&user.stranger(mock.port), &["yes", "1"]).await;
    assert_eq!(attempt.notices, "Hello[2J\nthere\n");
    assert_eq!(attempt.questions[1].preamble, "tester@web1 asks:\nHello[2J\nthere\nPick one");
    assert_eq!(attempt.questions[1].prompt, "]0;xCode: ");
}

#[tokio::test]
async fn with_nobody_to_ask_the_error_quotes_the_question() {
    let user = User::new();
    let mock = Mock::start("", &["\x1bCode: "]).await;
    let mut host = user.stranger(mock.port);
    (host.password, host.ssh.host_key_checking) = (stored("sesame"), HostKeyChecking::AcceptNew);
    user.open_unattended(&host).await.fails(ErrorKind::Auth, &["asks \"Code:\""]);
    assert!(mock.answers.lock().is_empty());
}

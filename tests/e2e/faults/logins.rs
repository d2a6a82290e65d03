//! Logins that need the right order, several steps or old algorithms.

use std::borrow::Cow;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use russh::MethodKind;
use russh::keys::{Algorithm, PrivateKey};
use russh::server::{Auth, Config, Handler, Response, run_stream};
use sessmux_harness::{Agent, DEADLINE, Sshd};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::user::{User, assert_has};

#[track_caller]
fn assert_logs_in(user: &User, host: &str) {
    assert_eq!(user.run(&["exec", host, "--", "echo in"]), "in\n");
}

#[test]
fn a_full_or_dead_agent_stops_neither_the_named_key_nor_a_password() {
    let (mut user, agent) = (User::new(), Agent::start());
    (0..10).for_each(|number| agent.add(&user.home.key(format!("wrong{number}"))));
    user.set("SSH_AUTH_SOCK", agent.socket().to_str().unwrap());
    let sshd = Sshd::builder().authorize(&user.home.key("right")).password_without_pam("hunter2");
    let sshd = user.serve("by-key", sshd.config("MaxAuthTries 3"));
    user.add_hosts("by-password", sshd.port(), "password = { command = 'echo hunter2' }");
    user.add_hosts("only", sshd.port(), "");
    user.home.write(
        ".ssh/config",
        "Host by-key\nIdentityFile ~/right\nHost only\nIdentityFile ~/wrong0\nIdentitiesOnly yes\n",
    );
    assert_logs_in(&user, "by-key");
    assert_logs_in(&user, "by-password");
    assert!(!sshd.log().contains("Failed "));

    user.fail(255, &["exec", "only", "--", "true"]);
    assert_eq!(sshd.log().matches("Failed publickey").count(), 1);

    drop(agent);
    assert_logs_in(&user, "by-key");
    assert_logs_in(&user, "by-password");
}

#[test]
fn a_password_is_asked_for_after_the_key() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).password_without_pam("hunter2");
    let sshd = user.serve("web1", sshd.config("AuthenticationMethods publickey,password"));
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for("Password for tester@web1:");
    terminal.send("hunter2\r");
    terminal.wait_for(Sshd::PROMPT);
    assert_has(&sshd.log(), &["Partial publickey", "Accepted password"]);
}

/// A server that asks for a code and then for a password, and passes on the answers.
struct TwoSteps {
    prompts: std::array::IntoIter<&'static str, 2>,
    answers: mpsc::Sender<String>,
}

impl Handler for TwoSteps {
    type Error = russh::Error;

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        _: &str,
        _: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        for answer in response.into_iter().flatten() {
            _ = self.answers.send(String::from_utf8_lossy(&answer).into());
        }
        Ok(self.prompts.next().map_or(Auth::Accept, |prompt| Auth::Partial {
            name: "".into(),
            instructions: "".into(),
            prompts: Cow::Owned(vec![(prompt.into(), false)]),
        }))
    }
}

#[test]
fn a_stored_password_is_never_sent_as_the_one_time_code() {
    let (user, runtime) = (User::new(), Runtime::new().unwrap());
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut config = Config::default();
    config.keys = vec![PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).unwrap()];
    config.methods = [MethodKind::KeyboardInteractive][..].into();
    config.auth_rejection_time = Duration::ZERO;
    let (answers, heard) = mpsc::channel();
    let server = TwoSteps { prompts: ["One-time password: ", "Password: "].into_iter(), answers };
    runtime.spawn(async move {
        run_stream(Arc::new(config), listener.accept().await?.0, server).await?.await
    });
    user.add_hosts("web1", port, "password = { command = 'echo hunter2' }");
    user.home.write(".ssh/config", "StrictHostKeyChecking accept-new\n");

    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for("One-time password:");
    terminal.send("314159\r");
    assert_eq!([(); 2].map(|()| heard.recv_timeout(DEADLINE).unwrap()), ["314159", "hunter2"]);
}

#[test]
fn old_algorithms_are_named_and_then_reached_by_either_setting() {
    let user = User::new();
    let old = [
        ("KexAlgorithms", "diffie-hellman-group14-sha1"),
        ("HostKeyAlgorithms", "ssh-rsa"),
        ("Ciphers", "aes128-cbc"),
        ("MACs", "hmac-sha1"),
    ];
    let keyed = || Sshd::builder().authorize(&user.key());
    let sshd = keyed().host_key(&user.home.key_with("host", "rsa", ""));
    let sshd = old.iter().fold(sshd, |sshd, (list, name)| sshd.config(&format!("{list} {name}")));
    let sshd = user.serve("old", sshd);
    user.add_hosts("legacy", sshd.port(), "legacy = true");
    assert_logs_in(&user, "legacy");

    user.home.write(".ssh/config", "Host old\n");
    for (list, name) in old {
        let setting = format!("{list} +{name}");
        let error = user.fail(255, &["exec", "old", "--", "true"]);
        assert_has(&error, &[&format!("offers {name};"), "legacy = true", &setting]);
        user.append(".ssh/config", &format!("{setting}\n"));
    }
    assert_logs_in(&user, "old");

    let _nist = user.serve("nist", keyed().config("KexAlgorithms ecdh-sha2-nistp256"));
    assert_logs_in(&user, "nist");
}

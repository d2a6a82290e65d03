//! Somebody with a home folder, who opens hosts and answers questions.

use sessmux_harness::{Home, Sshd};
use sessmux_inventory::Host;
use sessmux_secrets::{Environment, Secret, SecretSource};
use sessmux_transport::{
    Connector, Dialogue, Error, ErrorKind, Link, Question, QuestionKind, Request,
};

use crate::session::{SIZE, Session, soon};

pub(crate) struct User {
    pub(crate) home: Home,
    pub(crate) environment: Environment,
    pub(crate) connector: Connector,
}

pub(crate) struct Attempt {
    pub(crate) result: Result<Link, Error>,
    pub(crate) questions: Vec<Question>,
    pub(crate) notices: String,
}

impl User {
    pub(crate) fn new() -> Self {
        let home = Home::new();
        let mut environment = Environment::default();
        for (name, value) in home.env() {
            environment.set(name, value);
        }
        environment.set_folder(home.path().into());
        Self { home, environment, connector: Connector::new() }
    }

    /// A host on a loopback port, whose key is not known.
    pub(crate) fn stranger(&self, port: u16) -> Host {
        let mut host = Host::new("web1");
        (host.address, host.port, host.user) = ("127.0.0.1".into(), port, Sshd::USER.into());
        host.ssh.user_known_hosts = vec![self.home.path().join(".ssh/known_hosts")];
        host.ssh.identity_files =
            vec![self.home.path().join("absent"), self.home.path().join("id")];
        host
    }

    pub(crate) fn host(&self, sshd: &Sshd) -> Host {
        self.home.write(".ssh/known_hosts", sshd.known_hosts_line());
        self.stranger(sshd.port())
    }

    /// Opens `host` on a new connection, and expects exactly as many questions as there are answers.
    pub(crate) async fn open(&self, host: &Host, answers: &[&str]) -> Attempt {
        let mut answers = answers.iter();
        let attempt = self
            .open_with(host, async |question| match answers.next() {
                Some(answer) => answer.to_string(),
                None => panic!("unexpected {question:?}"),
            })
            .await;
        assert_eq!(answers.len(), 0, "answers are left over: {:?}", attempt.result);
        attempt
    }

    pub(crate) async fn open_with(
        &self,
        host: &Host,
        mut answer: impl AsyncFnMut(&Question) -> String,
    ) -> Attempt {
        self.connector.forget(host);
        let (dialogue, mut requests) = Dialogue::new();
        let (mut questions, mut notices) = (Vec::new(), String::new());
        let open =
            async move { self.connector.open(host, SIZE, &self.environment, &dialogue).await };
        let attend = async {
            while let Some(request) = requests.recv().await {
                match request {
                    Request::Ask(question, reply) => {
                        reply.send(Secret::new(answer(&question).await)).unwrap();
                        questions.push(question);
                    }
                    Request::Notice(text) => notices += &format!("{text}\n"),
                    other => panic!("unexpected {other:?}"),
                }
            }
        };
        let (result, ()) = soon(async { tokio::join!(open, attend) }).await;
        Attempt { result, questions, notices }
    }

    pub(crate) async fn open_unattended(&self, host: &Host) -> Attempt {
        self.connector.forget(host);
        let result =
            soon(self.connector.open(host, SIZE, &self.environment, &Dialogue::unattended())).await;
        Attempt { result, questions: Vec::new(), notices: String::new() }
    }
}

impl Attempt {
    pub(crate) fn kinds(&self) -> Vec<QuestionKind> {
        self.questions.iter().map(|question| question.kind).collect()
    }

    pub(crate) async fn works(self) -> Session {
        let mut session = Session::new(self.result.unwrap());
        session.works().await;
        session
    }

    #[track_caller]
    pub(crate) fn fails(self, kind: ErrorKind, parts: &[&str]) -> String {
        let error = self.result.unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), kind, "{message}");
        assert!(message.starts_with("web1: "), "{message}");
        assert!(
            parts.iter().all(|part| message.contains(part)),
            "{message} lacks one of {parts:?}"
        );
        message
    }
}

pub(crate) fn stored(password: &str) -> Option<SecretSource> {
    Some(SecretSource::Plain(Secret::new(password.into())))
}

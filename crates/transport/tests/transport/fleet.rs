//! Many hosts opened at once, each with a dialogue of its own, as panes are.

use sessmux_harness::{Sshd, SshdBuilder};
use sessmux_inventory::Host;
use sessmux_secrets::Secret;
use sessmux_transport::{Dialogue, Error, Link, Question, Request};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::session::{SIZE, Session, soon};
use crate::user::User;

pub(crate) struct Opening {
    pub(crate) task: JoinHandle<Result<Link, Error>>,
    requests: mpsc::Receiver<Request>,
}

impl User {
    /// Starts a server that is known and takes the user's key, unless it is given a password.
    pub(crate) fn serve(&self, name: &str, sshd: SshdBuilder) -> (Sshd, Host) {
        let sshd = sshd.start();
        let host = self.known_at(name, &sshd, sshd.port());
        (sshd, host)
    }

    pub(crate) fn known_at(&self, name: &str, sshd: &Sshd, port: u16) -> Host {
        let mut host = self.stranger(port);
        host.name = name.into();
        host.ssh.host_key_alias = Some("server".into());
        let line = format!("server {}\n", sshd.host_key().public());
        host.ssh.user_known_hosts = vec![self.home.write(format!("known{port}"), line)];
        host
    }

    pub(crate) fn begin(&self, host: &Host) -> Opening {
        let (connector, environment) = (self.connector.clone(), self.environment.clone());
        let (host, (dialogue, requests)) = (host.clone(), Dialogue::new());
        let open = async move { connector.open(&host, SIZE, &environment, &dialogue).await };
        Opening { task: tokio::spawn(open), requests }
    }

    pub(crate) fn begin_all(&self, hosts: &[Host]) -> Vec<Opening> {
        hosts.iter().map(|host| self.begin(host)).collect()
    }
}

impl Opening {
    pub(crate) async fn question(&mut self) -> (Question, oneshot::Sender<Secret>) {
        loop {
            match soon(self.requests.recv()).await {
                Some(Request::Ask(question, reply)) => return (question, reply),
                Some(_) => {}
                None => panic!("nothing was asked: {:?}", (&mut self.task).await),
            }
        }
    }

    pub(crate) async fn answer(&mut self, answer: &str) -> Question {
        let (question, reply) = self.question().await;
        reply.send(Secret::new(answer.into())).unwrap();
        question
    }

    pub(crate) async fn result(self) -> Result<Link, Error> {
        soon(self.task).await.unwrap()
    }
}

pub(crate) async fn all_work(openings: Vec<Opening>) -> Vec<Session> {
    let mut sessions = Vec::new();
    for opening in openings {
        let mut session = Session::new(opening.result().await.unwrap());
        session.works().await;
        sessions.push(session);
    }
    sessions
}

/// `web1` to `webN`, all at the address of `host`.
pub(crate) fn copies(host: &Host, count: usize) -> Vec<Host> {
    let copy = |number| {
        let mut host = host.clone();
        host.name = format!("web{number}");
        host
    };
    (1..=count).map(copy).collect()
}

pub(crate) fn behind(alternatives: &[&Host], mut host: Host) -> Host {
    host.jump = alternatives.iter().map(|hop| hop.name.clone()).collect();
    host.via = alternatives.iter().map(|&hop| hop.clone().into()).collect();
    host
}

pub(crate) fn logins(sshd: &Sshd) -> usize {
    let log = sshd.log();
    log.lines().filter(|line| line.starts_with("Accepted") && !line.contains("found at")).count()
}

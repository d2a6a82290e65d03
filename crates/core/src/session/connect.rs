//! Connecting, with the questions of the login shown and answered in the pane.

use std::sync::Arc;

use sessmux_secrets::Secret;
use sessmux_transport::{Dialogue, ErrorKind, Link, Question, Request};
use tokio::sync::{mpsc, oneshot};

use super::answer::{Answer, Progress};
use super::show::printable;
use super::{Audience, Origin, Session, State};
use crate::Notice;

pub(super) struct Failure {
    pub(super) reason: String,
    /// Whether trying again later could work. A refused login must not be, or it would lock users out.
    pub(super) may_pass: bool,
}

impl Session {
    pub(super) fn cancelled(&self) -> Failure {
        Failure { reason: format!("{}: cancelled", self.label), may_pass: false }
    }

    pub(super) async fn connect(self: &Arc<Self>, origin: &Origin) -> Result<Link, Failure> {
        let (dialogue, mut requests) = Dialogue::new();
        let dialogue = dialogue.masking(self.logging().map(|_| self.mask()));
        let session = Arc::downgrade(self);
        let dialogue = dialogue.followed_by(move |warning| {
            // The pane may be closed by then.
            tracing::warn!("{warning}");
            session.upgrade().inspect(|session| session.notify(Notice::new(warning)));
        });
        let size = self.size();
        let opened = tokio::select! {
            opened = origin.open(size, &dialogue) => opened,
            () = self.converse(&mut requests) => return Err(self.cancelled()),
        };
        if self.state() == State::Asking {
            self.show(b"\r\n");
        }
        while let Ok(request) = requests.try_recv() {
            if let Request::Notice(text) = request {
                self.note(&text);
            }
        }
        let mut link = opened.map_err(|error| Failure {
            may_pass: matches!(error.kind(), ErrorKind::Unreachable | ErrorKind::Timeout),
            reason: error.to_string(),
        })?;
        if self.size() != size {
            link.writer.resize(self.size()).await;
        }
        Ok(link)
    }

    /// Serves the login's requests. Returns only if the user gives up.
    async fn converse(&self, requests: &mut mpsc::Receiver<Request>) {
        while !self.control.lock().interrupted {
            tokio::select! {
                () = self.work.notified() => {}
                Some(request) = requests.recv() => match request {
                    Request::Ask(question, reply) => self.ask(&question, reply).await,
                    Request::Notice(text) => self.note(&text),
                    _ => {}
                },
            }
        }
    }

    async fn ask(&self, question: &Question, mut reply: oneshot::Sender<Secret>) {
        if !question.preamble.is_empty() {
            self.say("", &question.preamble);
        }
        self.show(format!("\x1b[1m{}\x1b[m ", printable(question.prompt.trim_end())).as_bytes());
        self.enter(State::Asking, Audience::of(question, &self.label));
        let answer = tokio::select! {
            answer = self.read_answer(question.echo) => answer,
            () = reply.closed() => None,
        };
        self.show(b"\r\n");
        self.enter(State::Connecting, Audience::Program);
        if let Some(answer) = answer {
            _ = reply.send(answer);
        }
    }

    async fn read_answer(&self, echo: bool) -> Option<Secret> {
        let mut answer = Answer::new();
        loop {
            let next = self.control.lock().queue.peek();
            let Some((bytes, epoch)) = next else {
                self.work.notified().await;
                continue;
            };
            self.control.lock().queue.consume(bytes.len(), epoch);
            let mut shown = Vec::new();
            let progress = answer.edit(&bytes, &mut shown);
            if echo {
                self.show(&shown);
            }
            match progress {
                Progress::Editing => {}
                Progress::Entered => {
                    // It may have been pasted, Enter and all.
                    self.control.lock().mid_line = false;
                    return Some(answer.into_secret());
                }
                Progress::Cancelled => return None,
            }
        }
    }
}

//! Questions to the user of a live pane, which its program never sees.

use std::sync::Arc;

use sessmux_secrets::Secret;
use sessmux_transport::{Question, Request};
use tokio::sync::{mpsc, oneshot};

use super::answer::{Answer, Progress};
use super::{Audience, Line, Session};
use crate::Notice;

/// A question that is open beside a live pane.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asked {
    /// Lines to show above the prompt.
    pub preamble: String,
    /// The text before the answer.
    pub prompt: String,
    /// The answer so far, if it may be shown.
    pub typed: String,
}

pub(super) struct Aside {
    pub(super) question: Question,
    answer: Answer,
    reply: oneshot::Sender<Secret>,
}

impl Aside {
    /// Takes keys, and gives itself back unless they end the question.
    pub(super) fn edit(mut self: Box<Self>, keys: &[u8]) -> Option<Box<Self>> {
        match self.answer.edit(keys, &mut zeroize::Zeroizing::new(Vec::new())) {
            Progress::Editing if keys != b"\x1b" => return Some(self),
            Progress::Entered => _ = self.reply.send(self.answer.into_secret()),
            _ => {}
        }
        None
    }
}

impl Line {
    pub(super) async fn serve(self, mut requests: mpsc::Receiver<Request>) {
        while let Some(request) = requests.recv().await {
            match request {
                Request::Ask(question, mut reply) => {
                    let answer = tokio::select! {
                        answer = self.session.ask_aside(question) => answer,
                        () = reply.closed() => None,
                        _ = self.ended() => None,
                    };
                    answer.map(|answer| reply.send(answer));
                }
                Request::Notice(text) => self.notify(Notice::new(&text)),
                _ => {}
            }
        }
    }
}

/// Questions that belong together. From the first one until this is dropped, no key reaches the
/// program: one that comes between two questions waits for the second.
pub struct Interview(Arc<Session>);

impl Interview {
    /// Holds keys from now, because a question is sure to come.
    pub fn begin(&self) {
        let mut control = self.0.control.lock();
        if control.aside.is_none() {
            control.between.get_or_insert((Audience::Aside(String::new()), Vec::new()));
        }
    }
}

impl Drop for Interview {
    fn drop(&mut self) {
        let mut control = self.0.control.lock();
        control.interviews -= 1;
        let is_last = control.interviews == 0;
        let Some((_, keys)) = control.between.take_if(|_| is_last) else { return };
        control.skips_line = control.mid_line && !keys.is_empty();
        drop(control);
        if !keys.is_empty() {
            self.0.notify(Notice::new("Keys typed after the last answer were not sent."));
        }
        self.0.announce();
    }
}

/// Withdraws a question when it is dropped.
struct Open<'a>(&'a Session);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let mut control = self.0.control.lock();
        if control.aside.take().is_some() {
            // The rest of a half-typed password must not reach the program.
            control.skips_line = control.mid_line;
        }
        drop(control);
        self.0.announce();
    }
}

impl Session {
    /// Groups the questions that follow.
    pub fn interview(self: &Arc<Self>) -> Interview {
        self.control.lock().interviews += 1;
        Interview(self.clone())
    }

    /// Keys typed into the pane make the answer. It gives nothing if the user cancels.
    pub(crate) async fn ask_aside(&self, question: Question) -> Option<Secret> {
        let _turn = self.asking.lock().await;
        let (reply, answer) = oneshot::channel();
        self.control.lock().open_aside(Aside { question, answer: Answer::new(), reply });
        let _open = Open(self);
        self.announce();
        answer.await.ok()
    }

    pub(crate) fn asked(&self) -> Option<Asked> {
        let control = self.control.lock();
        let Aside { question, answer, .. } = control.aside.as_deref()?;
        let typed = if question.echo { answer.text().into() } else { String::new() };
        Some(Asked { preamble: question.preamble.clone(), prompt: question.prompt.clone(), typed })
    }
}

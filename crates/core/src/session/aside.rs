//! Questions to the user of a live pane, which its program never sees.

use sessmux_secrets::Secret;
use sessmux_transport::{Question, Request};
use tokio::sync::{mpsc, oneshot};

use super::answer::{Answer, Progress};
use super::{Line, Session};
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

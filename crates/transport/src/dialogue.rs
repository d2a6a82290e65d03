//! Questions and notices for the user during a login.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use sessmux_secrets::{Mask, Secret};
use tokio::sync::{mpsc, oneshot};

use crate::trace::{Stage, Tracer};
use crate::{Error, ErrorKind, Step, printable};

/// When this many requests are unread, a question waits and a notice is dropped.
const QUEUE: usize = 32;

/// The way from a login to whoever can answer for it.
#[derive(Clone, Debug)]
pub struct Dialogue {
    requests: Option<mpsc::Sender<Request>>,
    tracer: Option<Tracer>,
    mask: Option<Mask>,
    afterword: Afterword,
}

/// The way to the user once the login is over. It is standard error unless another was given.
#[derive(Clone, Default)]
pub(crate) struct Afterword(Option<Arc<Listener>>);

type Listener = dyn Fn(&str) + Send + Sync;

/// What a login wants of the user. No text holds a control character other than `\n`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Request {
    /// Dropping the sender cancels the login. If it is closed, the question was withdrawn.
    Ask(Question, oneshot::Sender<Secret>),
    /// Lines to show, such as the server's banner.
    Notice(String),
}

/// One thing to ask.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// What is asked for.
    pub kind: QuestionKind,
    /// Lines to show above the prompt, with no line feed after the last. It may be empty.
    pub preamble: String,
    /// The text before the cursor.
    pub prompt: String,
    /// Whether the answer may be shown as it is typed.
    pub echo: bool,
}

/// What a [`Question`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuestionKind {
    /// Whether to trust an unknown host key: `yes` or `no`.
    HostKey,
    /// The passphrase of a key file. An empty answer skips the key.
    Passphrase,
    /// The account's password.
    Password,
    /// Any other question, such as a one-time code or a proxy's password.
    Challenge,
}

impl Question {
    /// A question, with its texts stripped of control characters.
    pub fn new(kind: QuestionKind, preamble: &str, prompt: &str, echo: bool) -> Self {
        let preamble = printable::lines(preamble).trim_matches('\n').into();
        Self { kind, preamble, prompt: printable::line(prompt), echo }
    }
}

impl Afterword {
    pub(crate) fn tell(&self, text: &str) {
        let text = printable::line(text);
        match &self.0 {
            Some(warn) => warn(&text),
            None => _ = writeln!(std::io::stderr(), "sessmux: warning: {text}"),
        }
    }
}

impl fmt::Debug for Afterword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Afterword")
    }
}

impl Dialogue {
    /// A dialogue, and the end at which its requests arrive.
    pub fn new() -> (Self, mpsc::Receiver<Request>) {
        let (sender, receiver) = mpsc::channel(QUEUE);
        (Self { requests: Some(sender), ..Self::unattended() }, receiver)
    }

    /// A dialogue with nobody: a login that must ask fails, saying what it needed.
    pub fn unattended() -> Self {
        Self { requests: None, tracer: None, mask: None, afterword: Afterword::default() }
    }

    /// Calls `watch` as each stage of connecting ends, those of new jump connections too.
    #[must_use]
    pub fn traced(self, watch: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self { tracer: Some(Tracer(Arc::new(watch))), ..self }
    }

    /// Calls `warn` with what goes wrong after the login, such as a failed `after` command.
    #[must_use]
    pub fn followed_by(self, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { afterword: Afterword(Some(Arc::new(warn))), ..self }
    }

    pub(crate) fn afterword(&self) -> Afterword {
        self.afterword.clone()
    }

    /// Adds the passwords that the login sends to `mask`, if there is one.
    #[must_use]
    pub fn masking(self, mask: Option<&Mask>) -> Self {
        Self { mask: mask.cloned(), ..self }
    }

    /// Call it before a password is sent.
    pub(crate) fn conceal(&self, password: &Secret) {
        self.mask.iter().for_each(|mask| mask.add(password));
    }

    pub(crate) fn stage(&self, host: &str, stage: &'static str) -> Stage {
        Stage::begin(self.tracer.as_ref(), host, stage)
    }

    /// A new dialogue that is attended and traced if this one is.
    pub(crate) fn branch(&self) -> (Self, mpsc::Receiver<Request>) {
        let (sender, receiver) = mpsc::channel(QUEUE);
        let requests = self.is_attended().then_some(sender);
        (Self { requests, ..self.clone() }, receiver)
    }

    /// Whether both lead to the same reader.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (&self.requests, &other.requests) {
            (Some(ours), Some(theirs)) => ours.same_channel(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    /// Whether anybody can be asked.
    pub fn is_attended(&self) -> bool {
        self.requests.is_some()
    }

    /// Asks, and waits for the answer. Dropping the future withdraws the question.
    pub async fn ask(&self, question: Question) -> Result<Secret, Error> {
        let cancelled = || Error::new(ErrorKind::Cancelled, "the login was cancelled");
        let (reply, answer) = oneshot::channel();
        let sender = self.requests.as_ref().ok_or_else(cancelled)?;
        sender.send(Request::Ask(question, reply)).await.map_err(|_| cancelled())?;
        answer.await.map_err(|_| cancelled())
    }

    pub(crate) fn notify(&self, text: &str) {
        let text = printable::lines(text);
        let text = text.trim_matches('\n');
        if let Some(sender) = self.requests.as_ref().filter(|_| !text.is_empty()) {
            let _ = sender.try_send(Request::Notice(text.into()));
        }
    }
}

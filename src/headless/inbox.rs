//! The requests of logins. Whoever prints shows their notices first, so that a banner is neither
//! overtaken by an error nor lost to the exit.

use std::future::poll_fn;
use std::io::{self, Write};
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use sessmux_transport::Request;
use tokio::sync::mpsc::Receiver;

use super::progress::clear_of_progress;

static INBOXES: Mutex<Vec<Inbox>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(super) struct Inbox(Arc<Mutex<Unread>>);

struct Unread {
    requests: Receiver<Request>,
    /// Taken out in looking for notices, and not yet asked.
    question: Option<Request>,
}

impl Inbox {
    pub(super) fn open(requests: Receiver<Request>) -> Self {
        let inbox = Self(Arc::new(Mutex::new(Unread { requests, question: None })));
        INBOXES.lock().push(inbox.clone());
        inbox
    }

    /// Shows notices until a question comes. `None` once no login is left.
    pub(super) async fn next_question(&self) -> Option<Request> {
        poll_fn(|context| {
            let mut unread = self.0.lock();
            while unread.question.is_none() {
                match std::task::ready!(unread.requests.poll_recv(context)) {
                    Some(request) => unread.sort(request),
                    None => break,
                }
            }
            Poll::Ready(unread.question.take())
        })
        .await
    }
}

impl Unread {
    fn sort(&mut self, request: Request) {
        match request {
            Request::Notice(text) => _ = clear_of_progress(|| writeln!(io::stderr(), "{text}")),
            Request::Ask(_, reply) if reply.is_closed() => {}
            question => self.question = Some(question),
        }
    }
}

/// Shows the notices that have come, as far as the first open question.
pub(crate) fn show_notices() {
    for inbox in &*INBOXES.lock() {
        let mut unread = inbox.0.lock();
        while let Some(request) = unread.question.take().or_else(|| unread.requests.try_recv().ok())
        {
            unread.sort(request);
            if unread.question.is_some() {
                break;
            }
        }
    }
}

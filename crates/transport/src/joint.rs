//! Work that is done once for everybody who waits for it, such as the login to a jump host.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sessmux_secrets::Secret;
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;

use crate::{Dialogue, Error, ErrorKind, Question, Request};

/// Later notices are dropped.
const NOTICES: usize = 64;

/// The work and its result. It runs in a task of its own, until this is dropped.
pub(crate) struct Joint<T> {
    board: watch::Receiver<Board>,
    result: watch::Receiver<Option<Result<T, Error>>>,
    seats: Mutex<Vec<Weak<Seat>>>,
    task: AbortHandle,
}

/// What the work has to say to those who wait.
#[derive(Default)]
struct Board {
    notices: Vec<String>,
    /// The sender is closed once the question is answered or withdrawn.
    question: Option<(Question, mpsc::Sender<Secret>)>,
}

/// One dialogue. The waiters who share it take turns, so that it hears everything once.
struct Seat {
    dialogue: Dialogue,
    progress: tokio::sync::Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    notices_shown: usize,
    refusal: Option<Error>,
}

impl<T: Clone + Send + Sync + 'static> Joint<T> {
    /// Starts `work` with a dialogue that reaches every waiter, if `starter` reaches anybody.
    pub(crate) fn start<F>(starter: &Dialogue, work: impl FnOnce(Dialogue) -> F) -> Self
    where
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let (dialogue, mut requests) = starter.branch();
        let work = Box::pin(work(dialogue));
        let (post, board) = watch::channel(Board::default());
        let (publish, result) = watch::channel(None);
        let task = tokio::spawn(async move {
            let outcome = tokio::select! {
                outcome = work => outcome,
                Some(never) = async { relay(&mut requests, &post).await; None } => never,
            };
            requests.close();
            relay(&mut requests, &post).await;
            publish.send_replace(Some(outcome));
        });
        Self { board, result, seats: Mutex::default(), task: task.abort_handle() }
    }

    /// The result, if the work is over.
    pub(crate) fn peek(&self) -> Option<Result<T, Error>> {
        self.result.borrow().clone()
    }

    /// Waits for the result, and meanwhile puts the work's questions to `dialogue`. The first
    /// answer from any waiter counts. One who declines to answer fails alone.
    pub(crate) async fn wait(&self, dialogue: &Dialogue) -> Result<T, Error> {
        if let Some(outcome) = self.peek() {
            return outcome;
        }
        let seat = self.seat(dialogue);
        let mut progress = seat.progress.lock().await;
        if let Some(refusal) = &progress.refusal {
            return Err(refusal.clone());
        }
        if let Err(refusal) = self.attend(dialogue, &mut progress.notices_shown).await {
            return Err(progress.refusal.insert(refusal).clone());
        }
        let mut result = self.result.clone();
        let _ = result.wait_for(Option::is_some).await;
        self.peek().unwrap_or_else(|| Err(Error::other("the login broke off")))
    }

    fn seat(&self, dialogue: &Dialogue) -> Arc<Seat> {
        let mut seats = self.seats.lock();
        seats.retain(|seat| seat.strong_count() > 0);
        let taken = seats.iter().filter_map(Weak::upgrade).find(|seat| seat.dialogue.is(dialogue));
        taken.unwrap_or_else(|| {
            let seat = Arc::new(Seat { dialogue: dialogue.clone(), progress: Default::default() });
            seats.push(Arc::downgrade(&seat));
            seat
        })
    }

    /// Returns when the work is over.
    async fn attend(&self, dialogue: &Dialogue, shown: &mut usize) -> Result<(), Error> {
        let mut board = self.board.clone();
        loop {
            let question = {
                let board = board.borrow_and_update();
                board.notices[*shown..].iter().for_each(|notice| dialogue.notify(notice));
                *shown = board.notices.len();
                board.question.clone()
            };
            if let Some((question, answers)) = question {
                if !dialogue.is_attended() {
                    let message = "the login needs an answer, but nobody can be asked";
                    return Err(Error::new(ErrorKind::Auth, message));
                }
                tokio::select! {
                    biased;
                    () = answers.closed() => {}
                    answer = dialogue.ask(question) => drop(answers.try_send(answer?)),
                }
            }
            if board.changed().await.is_err() {
                return Ok(());
            }
        }
    }
}

impl<T> Drop for Joint<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(requests: &mut mpsc::Receiver<Request>, post: &watch::Sender<Board>) {
    while let Some(request) = requests.recv().await {
        match request {
            Request::Notice(text) => post.send_modify(|board| {
                board.notices.push(text);
                board.notices.truncate(NOTICES);
            }),
            Request::Ask(question, mut reply) => {
                let (sender, mut answers) = mpsc::channel(1);
                post.send_modify(|board| board.question = Some((question, sender)));
                tokio::select! {
                    Some(answer) = answers.recv() => drop(reply.send(answer)),
                    () = reply.closed() => {}
                }
                post.send_modify(|board| board.question = None);
            }
        }
    }
}

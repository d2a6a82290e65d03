//! One connection of a session, as automation sees it.

use std::sync::{Arc, OnceLock};

use sessmux_inventory::{Config, Host};
use sessmux_transport::{Connector, Dialogue, Ending, Link};
use sessmux_vt::Size;
use tokio::sync::watch;

use super::{Audience, Input, Origin, Refusal, Session, Source, State};
use crate::panics::caught_in;
use crate::{Notice, Output, PaneId, Subscription, Work};

/// One connection of a session. What is sent through it never reaches a later one.
#[derive(Clone)]
pub struct Line {
    pub(super) session: Arc<Session>,
    pub(super) connection: Arc<Connection>,
}

pub(super) struct Connection {
    origin: Origin,
    pub(super) output: Output,
    ending: OnceLock<Ending>,
    is_over: watch::Sender<bool>,
}

/// Ends a line when it is dropped, as when its session is closed.
pub(super) struct Held(pub(super) Line);

impl Drop for Held {
    fn drop(&mut self) {
        let Line { session, connection } = &self.0;
        session.control.lock().disconnect();
        connection.ending.get_or_init(|| Ending::Closed);
        connection.output.close();
        // A session in no pane has no task, and ends with its line.
        if session.task.get().is_none() {
            session.set_log(None);
        }
        connection.is_over.send_replace(true);
    }
}

impl Held {
    pub(super) fn new(session: &Arc<Session>, origin: Origin, output: Output) -> Self {
        let (ending, is_over) = Default::default();
        let connection = Arc::new(Connection { origin, output, ending, is_over });
        session.control.lock().connection = Some(connection.clone());
        Self(Line { session: session.clone(), connection })
    }

    pub(super) async fn carry(self, link: Link) -> Ending {
        let ending = self.0.session.pump(link, &self.0.connection.output).await;
        self.0.connection.ending.get_or_init(|| ending).clone()
    }
}

impl Line {
    /// Makes a session that is in no pane. `name` is that of its program, if it has no host.
    ///
    /// The future carries its bytes, so subscribe before it runs; dropping it hangs up. A
    /// subscriber that does not read holds the program up, as a full pipe would.
    pub fn without_pane(
        link: Link,
        size: Size,
        name: &str,
        host: Option<Host>,
        connector: Connector,
        config: Arc<Config>,
    ) -> (Self, impl Future<Output = Ending> + Send + use<>) {
        let source = match host {
            Some(host) => Source::Host(host.into(), connector.clone()),
            None => Source::Command(vec![name.into()]),
        };
        let origin =
            Origin { source, environment: config.environment().clone(), config, connector };
        let session = Session::new(PaneId(0), origin.clone(), size, 0, None, drop);
        let held = Held::new(&session, origin, Output::patient());
        session.enter(State::Live, Audience::Program);
        (held.0.clone(), async move {
            session.start_own_log().await;
            tokio::select! {
                biased;
                () = session.broken.notified() => Ending::Lost("a bug in sessmux".into()),
                ending = held.carry(link) => ending,
            }
        })
    }

    /// Runs its automation. Nobody could tell what a login or trigger that panics has left undone.
    pub(super) async fn end_on_panic(self, work: Work<()>) {
        if caught_in(work).await.is_none() && self.ending().is_none() {
            self.session.broken.notify_one();
        }
    }

    /// Its session.
    pub fn session(&self) -> &Arc<Session> {
        &self.session
    }

    /// Its host, unless it is a local program.
    pub fn host(&self) -> Option<&Host> {
        self.connection.origin.source.host()
    }

    /// The config that it was opened with.
    pub fn config(&self) -> &Arc<Config> {
        &self.connection.origin.config
    }

    /// The way to other hosts, and to secrets.
    pub fn connector(&self) -> &Connector {
        &self.connection.origin.connector
    }

    /// Subscribes to its output, from now until it ends.
    pub fn subscribe(&self) -> Subscription {
        self.connection.output.subscribe()
    }

    /// Queues input. It answers no question, and takes over from no [`Driver`](super::Driver).
    pub fn send(&self, input: &Input) -> Result<(), Refusal> {
        self.send_if(input, || true)
    }

    pub(super) fn send_if(
        &self,
        input: &Input,
        is_wanted: impl FnOnce() -> bool,
    ) -> Result<(), Refusal> {
        let bytes = input.encode(|| self.session.terminal().modes());
        let mut control = self.session.control.lock();
        match control.is_on(&self.connection) {
            true if is_wanted() => control.enqueue(input, bytes)?,
            true => return Err(Refusal::TakenOver),
            false => return Err(Refusal::NotConnected),
        }
        control.is_scripted = true;
        self.session.note_screen(&mut control);
        self.session.work.notify_one();
        Ok(())
    }

    /// How many bytes of input have not been written yet.
    pub fn unsent(&self) -> usize {
        self.session.control.lock().queue.len()
    }

    /// Sizes a session that is in no pane.
    pub fn resize(&self, size: Size) {
        self.session.resize(size);
    }

    /// Ends the connection. A pane stays, and does not reconnect by itself.
    pub fn hang_up(&self) {
        let mut control = self.session.control.lock();
        control.hangs_up |= control.is_on(&self.connection);
        self.session.work.notify_one();
    }

    /// How it ended, if it has.
    pub fn ending(&self) -> Option<&Ending> {
        self.connection.ending.get()
    }

    /// Waits for its end.
    pub async fn ended(&self) -> &Ending {
        _ = self.connection.is_over.subscribe().wait_for(|is_over| *is_over).await;
        self.connection.ending.get_or_init(|| Ending::Closed)
    }

    /// A number that grows whenever the user sends the session something.
    pub fn user_inputs(&self) -> u64 {
        self.session.control.lock().user_inputs
    }

    /// Whether a secret was sent, on this connection or an earlier one, that may have been
    /// refused. It is forgotten when the user types or reconnects.
    pub fn is_in_doubt(&self) -> bool {
        self.session.control.lock().is_in_doubt
    }

    /// Sets [`is_in_doubt`](Self::is_in_doubt).
    pub fn set_in_doubt(&self, is_in_doubt: bool) {
        self.session.control.lock().is_in_doubt = is_in_doubt;
    }

    /// Tells the clients that show its workspace.
    pub fn notify(&self, notice: Notice) {
        self.session.notify(notice);
    }

    /// A dialogue whose questions are asked in the pane. The program sees nothing of them.
    pub fn dialogue(&self) -> Dialogue {
        let (dialogue, requests) = Dialogue::new();
        tokio::spawn(self.clone().serve(requests));
        dialogue
    }
}

impl Session {
    /// Its connection, if it is live.
    pub fn line(self: &Arc<Self>) -> Option<Line> {
        Some(Line { session: self.clone(), connection: self.control.lock().connection.clone()? })
    }
}

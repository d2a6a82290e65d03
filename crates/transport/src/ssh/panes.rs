//! The connections that the panes of one host share.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use super::identity::Identity;
use super::pulse::Pulse;
use super::{Client, Connection, Seat, open_shell};
use crate::joint::Joint;
use crate::{Dialogue, Error, ErrorKind, Link, Remote, Traffic};

#[derive(Default)]
pub(crate) struct Panes(Mutex<HashMap<Identity, Arc<Mutex<Pool>>>>);

/// The connections to one host.
#[derive(Default)]
struct Pool {
    lines: Vec<Arc<Line>>,
    login: Weak<Joint<Held>>,
    /// The host hung up over a second session, so each pane gets a connection of its own.
    exclusive: bool,
}

/// A connection, which only its panes keep open.
struct Line {
    connection: Weak<Connection>,
    pulse: Arc<Pulse>,
    /// Whether it has ever given a shell. Locked while one is being opened.
    served: tokio::sync::Mutex<bool>,
}

type Held = (Arc<Connection>, Arc<Line>);

enum Next {
    Reuse(Held),
    Await(Arc<Joint<Held>>),
}

impl Panes {
    pub(crate) async fn open(
        &self,
        client: &Arc<Client>,
        host: &Host,
        seat: Arc<Seat>,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        let host = Arc::new(host.clone());
        let pool = self.pool(&host);
        let mut tried = Vec::new();
        // Each round ends with a shell, for this pane or for another.
        loop {
            let next = pool.lock().next(&tried, || {
                Joint::start(dialogue, |dialogue| {
                    log_in(
                        client.clone(),
                        pool.clone(),
                        host.clone(),
                        seat.clone(),
                        environment.clone(),
                        dialogue,
                    )
                })
            });
            let (connection, line) = match next {
                Next::Reuse(held) => held,
                Next::Await(login) => login.wait(dialogue).await?,
            };
            tried.push(line.clone());
            let mut served = line.served.lock().await;
            if *served && (pool.lock().exclusive || !line.pulse.beats(&connection).await) {
                continue;
            }
            let stage = dialogue.stage(&host.name, "shell");
            let remote = Remote::new(connection, host.clone(), environment.clone());
            match open_shell(remote, size).await {
                Ok(link) => {
                    *served = true;
                    stage.done(|| "started on a terminal");
                    return Ok(link);
                }
                Err(error) if !*served || error.kind() == ErrorKind::Cancelled => {
                    return Err(error);
                }
                Err(error) => pool.lock().exclusive |= error.kind() == ErrorKind::Unreachable,
            }
        }
    }

    pub(crate) fn forget(&self, host: &Host) {
        if let Some(pool) = self.0.lock().get(&Identity(host.clone().into())) {
            pool.lock().lines.clear();
        }
    }

    fn pool(&self, host: &Arc<Host>) -> Arc<Mutex<Pool>> {
        let mut pools = self.0.lock();
        // Sweeping only when full keeps the cost of an insertion constant.
        if pools.len() == pools.capacity() {
            pools.retain(|_, pool| Arc::strong_count(pool) > 1 || pool.lock().matters());
        }
        pools.entry(Identity(host.clone())).or_default().clone()
    }
}

impl Pool {
    fn matters(&mut self) -> bool {
        self.sweep();
        self.exclusive || !self.lines.is_empty()
    }

    fn sweep(&mut self) {
        self.lines.retain(|line| line.connection.strong_count() > 0);
    }

    fn next(&mut self, tried: &[Arc<Line>], log_in: impl FnOnce() -> Joint<Held>) -> Next {
        self.sweep();
        if self.exclusive {
            return Next::Await(Arc::new(log_in()));
        }
        // The newest is the likeliest to have room.
        let untried = self.lines.iter().rev().filter(|a| !tried.iter().any(|b| Arc::ptr_eq(a, b)));
        let mut live = untried.filter_map(|line| Some((line.connection.upgrade()?, line.clone())));
        if let Some(held) = live.find(|(connection, line)| !line.pulse.has_stopped(connection)) {
            return Next::Reuse(held);
        }
        let under_way = self.login.upgrade().filter(|login| login.peek().is_none());
        let login = under_way.unwrap_or_else(|| Arc::new(log_in()));
        self.login = Arc::downgrade(&login);
        Next::Await(login)
    }
}

async fn log_in(
    client: Arc<Client>,
    pool: Arc<Mutex<Pool>>,
    host: Arc<Host>,
    seat: Arc<Seat>,
    environment: Environment,
    dialogue: Dialogue,
) -> Result<Held, Error> {
    let (connection, pulse) =
        client.reach(&host, &seat, Traffic::Interactive, &environment, &dialogue).await?;
    let connection = Arc::new(connection);
    let line = Line { connection: Arc::downgrade(&connection), pulse, served: false.into() };
    let line = Arc::new(line);
    pool.lock().lines.push(line.clone());
    Ok((connection, line))
}

//! Refusing new panes before they would use up the server's file descriptors.

use std::collections::HashSet;

use sessmux_inventory::Host;
use sessmux_transport::descriptors::{ADVICE, OF_PROGRAM, in_use, limit, of_host};

use super::Registry;
use crate::session::Source;
use crate::{Error, State};

/// Kept free, so that clients can still connect and attach, and the config can be read.
const RESERVE: usize = 32;
/// A pane takes more while it opens: an agent's socket and a key file, or copies of its pty.
const WHILE_OPENING: usize = 2;
/// Only so many open at once, so that has a bound.
const MOST_WHILE_OPENING: usize = 64;

/// What some panes take once they are open.
#[derive(Default)]
struct Need {
    panes: usize,
    descriptors: usize,
    /// All hosts behind a jump host share the connection to it.
    hops: HashSet<String>,
}

impl Need {
    fn add(&mut self, source: &Source) {
        self.panes += 1;
        match source {
            Source::Host(host, _) => self.add_host(host),
            Source::Shell | Source::Command(_) | Source::Practice(..) => {
                self.descriptors += OF_PROGRAM;
            }
        }
    }

    fn add_host(&mut self, host: &Host) {
        self.descriptors += of_host(host);
        for hop in &host.via {
            if self.hops.insert(hop.name.clone()) {
                self.add_host(hop);
            }
        }
    }

    fn at_most(&self) -> usize {
        self.descriptors + (self.panes * WHILE_OPENING).min(MOST_WHILE_OPENING)
    }
}

impl Registry {
    /// Fails unless there is room for a pane of each source. Call it once for a command.
    pub(crate) fn check_room(&self, sources: &[Source]) -> Result<(), Error> {
        let limit = limit();
        // Far from the limit, counting is not worth its time.
        if sources.is_empty() || limit / 16 > 256 + self.panes.len() + sources.len() {
            return Ok(());
        }
        let mut need = Need::default();
        // Before the count, so that a pane which opens meanwhile is counted twice and not missed.
        for pane in self.panes.values().filter(|pane| pane.session.state() == State::Connecting) {
            need.add(&pane.session.origin().source);
        }
        let Some(in_use) = in_use() else { return Ok(()) };
        let fits = |source: &&Source| {
            need.add(source);
            in_use + need.at_most() + RESERVE <= limit
        };
        let room = match (sources.iter().take_while(fits).count(), sources.len()) {
            (room, wanted) if room == wanted => return Ok(()),
            (_, 1) => "no room for another pane".into(),
            (room, wanted) => format!("room for only {room} of these {wanted} panes"),
        };
        Err(Error::Failed(format!(
            "the server's limit of {limit} open files leaves {room}, so none was opened; close \
             some panes, or {ADVICE}"
        )))
    }
}

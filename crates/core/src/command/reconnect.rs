use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Selection};

use super::Context;
use super::options::Target;
use crate::mux::Registry;
use crate::session::{Origin, Source};
use crate::{Error, PaneId, Session, State};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Reconnect {
    #[command(flatten)]
    target: Target,
    /// Hang the pane up first if it has not ended
    #[arg(long)]
    force: bool,
}

fn has_ended(session: &Arc<Session>) -> bool {
    session.state() == State::Ended
}

impl Reconnect {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let pane = self.target.pin(registry, focus)?;
        if self.force || registry.receivers(pane).iter().any(has_ended) {
            return None;
        }
        self.force = true;
        Some(format!("Hang up {} and start it again?", registry.panes[&pane].session.label()))
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (pane, receivers) = {
            let registry = context.mux.lock();
            let pane = self.target.pane(context, &registry)?;
            (pane, registry.receivers(pane))
        };
        let is_due =
            |session: &Arc<Session>| has_ended(session) || self.force && session.id() == pane;
        let (due, others): (Vec<_>, Vec<_>) = receivers.into_iter().partition(is_due);
        if due.is_empty() {
            return Err(Error::Failed(format!(
                "pane {pane} has not ended; --force hangs it up first"
            )));
        }
        let config = context.config_or_last().await;
        for session in due {
            let origin = refresh(context, &config, &session).await;
            if let (Source::Host(host, connector), false) = (&origin.source, has_ended(&session)) {
                // The user suspects the connection, which other panes may be keeping open.
                connector.forget(host);
            }
            session.reconnect(origin, !others.is_empty());
        }
        Ok(())
    }
}

/// A host is looked up again, since mending its entry is the usual step before reconnecting. If
/// the name now comes from another file, it may be another machine, so the pane keeps the old one.
async fn refresh(context: &mut Context<'_>, config: &Arc<Config>, session: &Session) -> Origin {
    let old = session.origin();
    let Source::Host(host, _) = &old.source else { return old };
    let found = context.select(config, Selection::new(std::slice::from_ref(&host.name))).await;
    let same_entry = |source: &Source| {
        source.host().is_some_and(|new| new.name == host.name && new.source == host.source)
    };
    let source = found.ok().and_then(|sources| sources.into_iter().find(same_entry));
    context.opener(config.clone()).origin(session.id(), source.unwrap_or(old.source))
}

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Config, Host, Selection};

use super::options::Target;
use super::{Context, among};
use crate::mux::Registry;
use crate::session::{Source, start_in};
use crate::{Error, PaneId, Session, State};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Reconnect {
    #[command(flatten)]
    target: Target,
    /// Hang the pane up first if it has not ended
    #[arg(long)]
    force: bool,
    /// Every pane of the tab that has ended, whether or not it is in the broadcast
    #[arg(long, conflicts_with_all = ["force", "hosts"])]
    failed: bool,
    /// Panes of the target's tab: ids, names, 'web*', 'web[01-20]' or @tag [default: the target]
    hosts: Vec<String>,
}

fn has_ended(session: &Arc<Session>) -> bool {
    session.state() == State::Ended
}

impl Reconnect {
    pub(super) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        let pane = self.target.pin(registry, focus)?;
        if self.force
            || self.failed
            || !self.hosts.is_empty()
            || registry.receivers(pane).iter().any(has_ended)
        {
            return None;
        }
        self.force = true;
        Some(format!("Hang up {} and start it again?", registry.panes[&pane].session.label()))
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (due, shares_line) = self.due(context)?;
        let config = context.config_or_last().await;
        let found = look_up(context, &config, &due).await;
        let opener = context.opener(config);
        let renew = |session: &Arc<Session>| {
            let old = session.origin().source;
            // If the name now comes from another file, it may be another machine.
            let new =
                old.host().and_then(|host| found.get(&(host.name.clone(), host.source.clone())));
            let mut new = new.filter(|_| matches!(old, Source::Host(..))).cloned();
            let command = old.host().and_then(Host::own_command);
            if let (Some(Source::Host(host, _)), Some(command)) = (&mut new, command) {
                host.set_command(command);
            }
            new.unwrap_or(old)
        };
        let mut sources = Vec::from_iter(due.iter().map(renew));
        opener.admit(&context.mux.lock(), &mut sources)?;
        for (session, source) in due.into_iter().zip(sources) {
            let mut origin = opener.origin(session.id(), source);
            if origin.source.host().is_none() {
                // A command could do harm in the folder of whoever asks for it again.
                let folder = session.origin().environment.folder().to_owned();
                start_in(folder, &mut origin.environment);
            }
            if let (Source::Host(host, connector), false) = (&origin.source, has_ended(&session)) {
                // The user suspects the connection, which other panes may be keeping open.
                connector.forget(host);
            }
            session.reconnect(origin, shares_line);
        }
        Ok(())
    }

    /// The sessions to reconnect, and whether others keep the line that is being typed.
    fn due(&self, context: &Context) -> Result<(Vec<Arc<Session>>, bool), Error> {
        let registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        let session = |id| registry.panes[&id].session.clone();
        let (mut due, whom): (Vec<_>, _) = if self.failed {
            (registry.tab_of(pane).layout.panes().into_iter().map(session).collect(), None)
        } else if self.hosts.is_empty() {
            (
                registry.receivers(pane),
                Some(format!("pane {pane} has not ended; --force hangs it up")),
            )
        } else {
            let picked = among::pick(&registry, pane, &self.hosts)?.into_iter();
            (
                picked.map(session).collect(),
                Some("none of them has ended; --force hangs them up".into()),
            )
        };
        due.retain(|it| has_ended(it) || self.force && (it.id() == pane || !self.hosts.is_empty()));
        if let Some(why) = whom.filter(|_| due.is_empty()) {
            return Err(Error::Failed(format!("{why} first")));
        }
        let is_on = registry.tab_of(pane).broadcast;
        let members = due.iter().filter(|it| is_on && registry.panes[&it.id()].member).count();
        Ok((due, members > 0 && members < registry.members(pane).len()))
    }
}

/// Hosts are looked up again, since mending an entry is the usual step before reconnecting. Gives
/// them by their names and files.
async fn look_up(
    context: &mut Context<'_>,
    config: &Arc<Config>,
    sessions: &[Arc<Session>],
) -> HashMap<(String, String), Source> {
    let name = |session: &Arc<Session>| match session.origin().source {
        Source::Host(host, _) => Some(host.name),
        _ => None,
    };
    let names = Vec::from_iter(sessions.iter().filter_map(name));
    if names.is_empty() {
        return HashMap::new();
    }
    let found = context.select(config, Selection::new(&names)).await.unwrap_or_else(|error| {
        context.reply.warnings.push(format!("the hosts keep their old settings: {error}"));
        Vec::new()
    });
    let entry = |it: Source| Some(((it.host()?.name.clone(), it.host()?.source.clone()), it));
    found.into_iter().filter_map(entry).collect()
}

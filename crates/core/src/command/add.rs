use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Host, Selection, fold_names};

use super::Context;
use super::options::Target;
use crate::Error;
use crate::session::Source;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Add {
    #[command(flatten)]
    target: Target,
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port, or URLs of ssh, telnet, tcp or serial
    #[arg(required = true)]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
}

impl Add {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let target = self.target.session(context)?;
        let config = context.config().await?;
        let selection = Selection::new(&self.hosts).exclude(&self.exclude);
        let mut sources = context.select(&config, selection).await?;
        // The demo stays off the network.
        if let Source::Practice(_, connector) = target.origin().source {
            let practice =
                |it: &Host| Source::Practice(Host::new(&it.name).into(), connector.clone());
            sources = sources.iter().filter_map(Source::host).map(practice).collect();
        }
        let (mut registry, pane) = (context.mux.lock(), target.id());
        if !registry.panes.contains_key(&pane) {
            return Err(Error::Failed(format!("pane {pane} has closed; name another with -t")));
        }
        let panes = registry.tab_of(pane).layout.panes();
        let present: HashSet<_> =
            panes.iter().map(|id| registry.panes[id].session.host()).collect();
        let (old, mut new): (Vec<_>, Vec<_>) = sources
            .into_iter()
            .partition(|source| present.contains(&source.host().map(|host| host.name.as_str())));
        if !old.is_empty() {
            let names = fold_names(old.iter().filter_map(Source::host).map(|it| it.name.as_str()));
            context.reply.warnings.push(format!("already in this tab: {names}"));
        }
        if !new.is_empty() {
            if registry.tab_of(pane).wide.is_some() {
                context.reply.warnings.push("the new hosts are out until `widen`".into());
            }
            let opener = context.opener(config);
            opener.admit(&registry, &mut new)?;
            opener.join(&mut registry, pane, new);
        }
        Ok(())
    }
}

use serde::{Deserialize, Serialize};
use sessmux_inventory::Purpose;

use super::Context;
use super::options::{Destination, workspace_name};
use crate::saved::{Draft, Drafter, Offer, Strictness, build};
use crate::{Error, unblock};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Open {
    #[command(flatten)]
    destination: Destination,
    /// Add the tabs to the workspace of this name, pane or host, and make no new one
    #[arg(short, long, value_name = "T", conflicts_with = "name")]
    target: Option<String>,
    /// Check it and say what it holds, opening nothing
    #[arg(long)]
    dry_run: bool,
    /// A saved name, or a path that has a / or ends in .toml
    #[arg(value_name = "NAME|FILE")]
    saved: String,
}

impl Open {
    pub(super) async fn run(mut self, context: &mut Context<'_>) -> Result<(), Error> {
        let draft = self.draft(context).await?;
        if self.dry_run {
            context.reply.output = Offer::of(&[draft], context.caller.environment.home()).text();
            return Ok(());
        }
        self.destination.aim(context).await?;
        self.destination.check(context)?;
        context.config_or_last().await;
        let mut registry = context.mux.lock();
        registry.check_room(&Vec::from_iter(draft.sources()))?;
        let workspace = match &self.target {
            Some(target) => registry.panes[&registry.find_pane(target)?].workspace,
            None => {
                let name = self.destination.name.get_or_insert_with(|| draft.name.clone());
                workspace_name(name).map_err(|why| Error::Usage(format!("{why}; add -s NAME")))?;
                if registry.workspace_named(name).is_some() {
                    return Err(Error::Failed(format!(
                        "there is already a workspace named {name}; attach to it, open another \
                         with -s NAME, or add these tabs to it with -t"
                    )));
                }
                self.destination.make(context, &mut registry)?
            }
        };
        let current =
            build(context.mux, &mut registry, workspace, draft, &context.caller.environment);
        if self.target.is_none() || !self.destination.detached {
            registry.workspace_mut(workspace).select(current);
        }
        drop(registry);
        self.destination.finish(context, workspace)
    }

    async fn draft(&self, context: &mut Context<'_>) -> Result<Draft, Error> {
        let (caller, connector) = (context.caller.clone(), context.mux.0.connector.clone());
        let (saved, dry_run) = (self.saved.clone(), self.dry_run);
        let (draft, warnings) = unblock(move || {
            let mut drafter = Drafter::new(&caller, connector, Strictness::Whole);
            if dry_run {
                drafter.purpose = Purpose::List;
            }
            Ok((drafter.draft(caller.shelf().open(&saved)?)?, drafter.warnings))
        })
        .await?;
        context.reply.warnings.extend(warnings);
        draft.ok_or_else(|| Error::Usage(format!("{} has no pane; add one", self.saved)))
    }
}

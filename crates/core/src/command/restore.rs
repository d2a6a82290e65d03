use serde::{Deserialize, Serialize};
use sessmux_inventory::Purpose;

use super::options::Destination;
use super::{Command, Context, Verb};
use crate::saved::{Draft, Drafter, Offer, Strictness, build};
use crate::{Error, WorkspaceId, unblock};

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[command(group = clap::ArgGroup::new("answer"))]
pub(super) struct Restore {
    /// Leave the workspaces in the background
    #[arg(short, long)]
    detached: bool,
    /// Run their commands again
    #[arg(long, group = "answer")]
    run: bool,
    /// Open shells in place of their commands
    #[arg(long, group = "answer")]
    no_run: bool,
    /// Say what there is to restore, opening nothing
    #[arg(long, group = "answer")]
    dry_run: bool,
    /// Forget it
    #[arg(long, group = "answer")]
    discard: bool,
    /// Print the offer as JSON, for the client that is to make it.
    #[arg(skip)]
    offers: bool,
    /// Those that were offered.
    #[arg(skip)]
    files: Option<Vec<String>>,
}

impl Offer {
    /// The command whose output is the offer, as JSON. It fails only if there is no way to tell.
    pub fn request() -> Command {
        Command(Verb::Restore(Restore { offers: true, ..Restore::default() }))
    }

    /// The command that restores it and attaches.
    pub fn accept(self, runs_commands: bool) -> Command {
        let (run, no_run, files) = (runs_commands, !runs_commands, Some(self.files));
        Command(Verb::Restore(Restore { run, no_run, files, ..Restore::default() }))
    }

    /// The command that forgets it.
    pub fn discard(self) -> Command {
        let files = Some(self.files);
        Command(Verb::Restore(Restore { discard: true, files, ..Restore::default() }))
    }
}

impl Restore {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let turn = context.mux.0.keeper.turn.clone().lock_owned().await;
        let (mux, store) = (context.mux.clone(), context.mux.0.keeper.store.clone());
        let mut files = unblock(move || store.left()).await?;
        files.retain(|file| self.files.as_ref().is_none_or(|offered| offered.contains(file)));
        if self.discard {
            return unblock(move || mux.0.keeper.store.discard(&files)).await;
        }
        let drafts = self.drafts(context, files.clone()).await;
        if self.offers {
            offer(context, drafts, files);
            return Ok(());
        }
        if files.is_empty() {
            return Err(Error::Failed("no killed server has left a layout to restore".into()));
        }
        let drafts = drafts?;
        let offer = Offer::of(&drafts, context.caller.environment.home());
        if self.dry_run {
            (context.reply.output, context.reply.is_partial) = (offer.text(), false);
            return Ok(());
        }
        if !self.run && !offer.commands.is_empty() {
            return Err(Error::Usage(format!(
                "add --run to run these commands again, or --no-run for shells in their place:\n{}",
                offer.commands.trim_end()
            )));
        }
        let destination = Destination { detached: self.detached, ..Destination::default() };
        destination.check(context)?;
        context.config_or_last().await;
        let workspace = self.open(context, drafts)?;
        // The old files go only once the new one holds what they did.
        let handed_over = unblock(move || {
            let _turn = turn;
            mux.write_layout().and_then(|()| mux.0.keeper.store.discard(&files))
        });
        context.reply.warnings.extend(handed_over.await.err().map(|error| error.to_string()));
        if !context.mux.lock().workspaces.contains_key(&workspace) {
            return Ok(());
        }
        destination.finish(context, workspace)
    }

    async fn drafts(
        &self,
        context: &mut Context<'_>,
        files: Vec<String>,
    ) -> Result<Vec<Draft>, Error> {
        let (mux, caller) = (context.mux.clone(), context.caller.clone());
        let (only_lists, runs_commands) = (self.offers || self.dry_run, !self.no_run);
        let (drafts, warnings, is_partial) = unblock(move || {
            let mut drafter = Drafter::new(&caller, mux.0.connector.clone(), Strictness::Salvage);
            drafter.runs_commands = runs_commands;
            if only_lists {
                drafter.purpose = Purpose::List;
            }
            let mut drafts = Vec::new();
            for plan in mux.0.keeper.store.read(&files, &caller.environment)? {
                drafts.extend(drafter.draft(plan)?);
            }
            Ok((drafts, drafter.warnings, drafter.is_partial))
        })
        .await?;
        context.reply.warnings.extend(warnings);
        context.reply.is_partial = is_partial;
        Ok(drafts)
    }

    /// Gives the workspace that was used last.
    fn open(&self, context: &mut Context, drafts: Vec<Draft>) -> Result<WorkspaceId, Error> {
        let mut registry = context.mux.lock();
        registry.check_room(&Vec::from_iter(drafts.iter().flat_map(Draft::sources)))?;
        let mut made = Vec::new();
        for draft in drafts {
            let others = (2_u32..).map(|number| format!("{}-{number}", draft.name));
            let name = registry.free_name([draft.name.clone()].into_iter().chain(others));
            if name != draft.name {
                context.reply.warnings.push(format!("{} is taken, so it is {name}", draft.name));
            }
            let room = context.room(&registry, self.detached);
            let id = registry.add_workspace(Some(&name), room)?;
            let current = build(context.mux, &mut registry, id, draft, &context.caller.environment);
            registry.workspace_mut(id).select(current);
            made.push(id);
        }
        for id in made.iter().rev() {
            registry.workspace_mut(*id).used = registry.tick();
        }
        made.first().copied().ok_or_else(|| {
            let why = context.reply.warnings.join("; ");
            Error::Failed(format!("nothing is left to restore: {why}; --discard forgets it"))
        })
    }
}

/// What cannot be restored is still offered, to be mended or discarded.
fn offer(context: &mut Context, drafts: Result<Vec<Draft>, Error>, files: Vec<String>) {
    let mut warnings = std::mem::take(&mut context.reply.warnings);
    let drafts = drafts.inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default();
    let offer = Offer { warnings, files, ..Offer::of(&drafts, context.caller.environment.home()) };
    context.reply.output = serde_json::to_string(&offer).expect("it is plain data");
}

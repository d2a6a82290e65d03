//! The one vocabulary of the command line and of key bindings.

mod add;
mod among;
mod attach;
mod automate;
mod broadcast;
mod cancel_paste;
mod capture;
mod clear_history;
mod close;
mod compose;
mod connect;
mod console;
mod context;
mod demo;
mod edit_history;
mod focus;
mod fold;
mod folder;
mod groups;
mod guard;
mod kill;
mod layout;
mod list;
mod log;
mod logout;
mod macros;
mod member;
mod moving;
mod narrow;
mod new;
mod open;
mod options;
mod password;
mod paste;
mod pick;
mod reconnect;
mod record;
mod reload;
mod remove;
mod restore;
mod rollout;
mod save;
mod script;
mod send;
mod split;
mod tab;
#[cfg(test)]
pub(crate) mod tests;
mod tunnel;
mod verb;
mod workspace;

use clap::{ArgMatches, FromArgMatches, Subcommand};
use serde::{Deserialize, Serialize};

pub use compose::COMPOSE_LIMIT;
use context::Context;
pub use paste::{PasteProgress, Pastes};
pub(crate) use pick::Request as PickRequest;
pub use pick::{Opening, Picker};
use verb::Verb;

use crate::mux::Registry;
use crate::panics::{BUG, caught_in};
use crate::{Attachment, Caller, Error, Mux, PaneId};

/// Something for a [`Mux`] to do. It is parsed as a [`clap::Subcommand`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Command(Verb);

/// What a command gives back.
#[derive(Default)]
#[non_exhaustive]
pub struct Reply {
    /// Its result, for standard output.
    pub output: String,
    /// What the user should know, for standard error.
    pub warnings: Vec<String>,
    /// Some panes were left out, as the warnings say.
    pub is_partial: bool,
    /// For a key that names no macro: those to choose from, each with its summary.
    pub macros: Vec<(String, String)>,
    /// Set if the caller is to wait for pastes that it has started.
    pub pastes: Option<Pastes>,
    /// For a key that gives `compose` no text.
    pub opens_editor: bool,
    /// Set if the caller's terminal is to show a workspace now.
    pub attachment: Option<Attachment>,
}

impl Command {
    /// Attaches to the last workspace, or makes one.
    pub fn resume() -> Self {
        Self(Verb::Resume)
    }

    /// Whether it may make a workspace, and so needs a server even if none runs.
    pub fn starts_server(&self) -> bool {
        matches!(
            self.0,
            Verb::Resume
                | Verb::Pick(_)
                | Verb::New(_)
                | Verb::Connect(_)
                | Verb::Cluster(_)
                | Verb::Demo(_)
                | Verb::Open(_)
                | Verb::Restore(_)
        )
    }

    /// Its output when no server runs, if that is no error.
    pub fn output_without_server(&self) -> Option<&'static str> {
        match self.0 {
            Verb::Ls(format) | Verb::Panes(format) if format.json => Some("[]\n"),
            Verb::Lock => Some(""),
            _ => None,
        }
    }

    /// Whether it hands the config to the clients, whose keys the server cannot check.
    pub fn reloads(&self) -> bool {
        matches!(self.0, Verb::Reload)
    }

    /// Whether it ends the server.
    pub fn ends_server(&self) -> bool {
        matches!(self.0, Verb::KillServer)
    }

    pub(crate) fn question(&mut self, registry: &Registry, focus: PaneId) -> Option<String> {
        match &mut self.0 {
            Verb::Close(close) => close.question(registry, focus),
            Verb::CloseTab(close) => close.question(registry, focus),
            Verb::Remove(remove) => remove.question(registry, focus),
            Verb::ResumePaste(resume) => resume.question(registry, focus),
            Verb::Kill(kill) => kill.question(registry),
            Verb::KillServer => {
                among::ask_if_live("End the server", registry, registry.panes.keys().copied())
            }
            Verb::Broadcast(broadcast) => broadcast.question(registry, focus),
            Verb::Reconnect(reconnect) => reconnect.question(registry, focus),
            _ => None,
        }
    }
}

impl Mux {
    /// Runs a command.
    pub async fn run(&self, command: Command, caller: &Caller) -> Result<Reply, Error> {
        let outcome = caught_in(async {
            let mut context = Context::new(self, caller);
            command.0.run(&mut context).await?;
            context.finish().await
        });
        outcome.await.unwrap_or_else(|| Err(Error::Failed(format!("stopped by {BUG}"))))
    }
}

impl FromArgMatches for Command {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Verb::from_arg_matches(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}

impl Subcommand for Command {
    fn augment_subcommands(command: clap::Command) -> clap::Command {
        Verb::augment_subcommands(command)
    }

    fn augment_subcommands_for_update(command: clap::Command) -> clap::Command {
        Verb::augment_subcommands_for_update(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Verb::has_subcommand(name)
    }
}

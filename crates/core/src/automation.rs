//! Where login rules, triggers, macros and scripts plug in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sessmux_inventory::Config;

use crate::{Driver, Error, Line, PasteJob, Tape};

/// Work for the runtime. Dropping it stops it.
pub type Work<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// An engine that types into panes by itself. See [`Mux::automate`](crate::Mux::automate).
pub trait Automation: Send + Sync {
    /// Called for each connection before its first byte. The work runs in a task of its own.
    fn connected(&self, line: &Line) -> Option<Work<()>>;

    /// Called when the user closes a pane. The pane stays until the work is done, and after an
    /// error.
    fn closing(&self, line: &Line) -> Option<Work<Result<(), String>>>;

    /// Does what a command asks, and gives the command's output. `config` is its caller's.
    fn run(&self, job: Job, config: Arc<Config>) -> Work<Result<String, Error>>;
}

/// What a command asks of the [`Automation`].
#[non_exhaustive]
pub enum Job {
    /// Play a macro in each of `lines`.
    #[non_exhaustive]
    Macro {
        /// Its name.
        name: String,
        /// Values for `{ask.LABEL}`. The others are asked for.
        answers: BTreeMap<String, String>,
        /// The user has already agreed.
        is_confirmed: bool,
        /// Where it plays. Questions are asked in the first.
        lines: Vec<Line>,
    },
    /// Send each of `lines` the stored password of its own host.
    #[non_exhaustive]
    Password {
        /// Even where no password prompt shows.
        force: bool,
        /// Who gets one.
        lines: Vec<Line>,
    },
    /// Run commands at a prompt, up to the first that fails.
    #[non_exhaustive]
    Commands {
        /// Each is one line.
        commands: Vec<String>,
        /// How long each may take.
        timeout: Duration,
        /// Where they run.
        line: Line,
        /// The right to that line.
        driver: Arc<Driver>,
    },
    /// Send a paste line by line. The error says why it has stopped.
    Paste(Box<PasteJob>),
    /// Save a recording.
    #[non_exhaustive]
    Save {
        /// What was recorded.
        tape: Tape,
        /// The name of a new macro, or of a new `.lua` file.
        name: String,
    },
    /// Run a script on a live pane. The output is a report in JSON.
    Script(ScriptJob, Line),
}

/// A script to run on a live pane.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScriptJob {
    /// Its file.
    pub path: PathBuf,
    /// Its `args`.
    pub arguments: Vec<String>,
    /// How long it may take.
    pub timeout: Option<Duration>,
    /// Report what is sent, received and matched.
    pub debug: bool,
}

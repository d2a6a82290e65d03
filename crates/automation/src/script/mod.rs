//! Lua scripts.

mod api;
mod halt;
mod interact;
mod outlet;
mod pane;
mod process;
mod realm;
mod run;
mod secrets;
mod session;
mod source;
mod stdin;
mod verdict;

use std::sync::Arc;

use sessmux_inventory::{Config, Host};
use sessmux_transport::{Connector, Dialogue};

pub(crate) use pane::{run_as_macro, run_on_pane};
pub use run::Run;
pub use source::Script;
pub use verdict::{Cause, Failure, Report, Verdict};

use crate::Context;
use realm::{Realm, Shared};
use run::Subject;

/// Runs a script with no server, once or on many hosts. The runs share secrets and standard input.
pub struct Runner {
    shared: Arc<Shared>,
    context: Context,
    is_debugging: bool,
}

impl Runner {
    /// `arguments` become the script's `args`.
    pub fn new(script: Script, arguments: Vec<String>, config: Config, dialogue: Dialogue) -> Self {
        Self {
            shared: Shared::new(script, arguments, false).into(),
            context: Context::new(config.into(), Connector::batch(), dialogue),
            is_debugging: false,
        }
    }

    /// Names the hosts of the runs, which share one question for their password. A host that a
    /// script names by itself does not get the answer.
    #[must_use]
    pub fn on(mut self, hosts: &[Host]) -> Self {
        self.context.connector = self.context.connector.together(hosts);
        self
    }

    /// Whether what is sent, received and matched goes to each run's standard error.
    #[must_use]
    pub fn debug(self, is_debugging: bool) -> Self {
        Self { is_debugging, ..self }
    }

    /// Has `clear` called when `s:interact()` takes the terminal. What it gives is dropped after.
    #[must_use]
    pub fn sharing_terminal(self, clear: fn() -> Box<dyn Send>) -> Self {
        _ = self.shared.clear_terminal.set(clear);
        self
    }

    /// Starts a run as a task of the current runtime, which must be multi-threaded.
    pub fn start(&self, host: Option<Host>) -> Run {
        let Context { config, connector, dialogue, .. } = self.context.clone();
        let context = Context::new(config, connector, dialogue);
        let realm = Realm::new(self.shared.clone(), context, self.is_debugging);
        let (run, work) =
            Run::new(realm, host.map_or(Subject::None, |it| Subject::Host(it.into())));
        tokio::spawn(work);
        run
    }
}

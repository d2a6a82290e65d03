//! What the functions of one running script work on.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use sessmux_secrets::Environment;

use super::halt::Halt;
use super::outlet::Outlet;
use super::secrets::Secrets;
use super::session::Session;
use super::stdin::Stdin;
use super::{Failure, Script};
use crate::Context;

/// What is the same for all hosts.
pub(super) struct Shared {
    pub(super) script: Script,
    pub(super) arguments: Vec<String>,
    pub(super) secrets: Secrets,
    pub(super) stdin: Stdin,
    /// The process's own terminal and standard input are nobody's then.
    pub(super) is_in_server: bool,
    pub(super) clear_terminal: OnceLock<fn() -> Box<dyn Send>>,
}

pub(super) struct Realm {
    pub(super) shared: Arc<Shared>,
    pub(super) context: Context,
    pub(super) halt: Halt,
    pub(super) outlet: Arc<Outlet>,
    /// Those that are to be closed at the end.
    pub(super) sessions: Mutex<Vec<Arc<Session>>>,
    pub(super) running_handlers: AtomicUsize,
    /// The last failure of a connection. Lua carries only its text.
    blamed: Mutex<Option<Failure>>,
}

impl Shared {
    pub(super) fn new(script: Script, arguments: Vec<String>, is_in_server: bool) -> Self {
        let (secrets, stdin, clear_terminal) = Default::default();
        Self { script, arguments, secrets, stdin, is_in_server, clear_terminal }
    }
}

impl Realm {
    pub(super) fn new(shared: Arc<Shared>, mut context: Context, is_debugging: bool) -> Arc<Self> {
        let outlet = Arc::new(Outlet::new(context.mask.clone()));
        let remarks = outlet.clone();
        context.warn = Some(Arc::new(move |line| remarks.remark(line)));
        if is_debugging {
            context.debug = context.warn.clone();
        }
        let (halt, sessions, running_handlers, blamed) = Default::default();
        Arc::new(Self { shared, context, halt, outlet, sessions, running_handlers, blamed })
    }

    /// The caller's, less the variables that hold secrets.
    pub(super) fn environment_for_programs(&self) -> Environment {
        let config = &self.context.config;
        let mut environment = config.environment().clone();
        for name in config.secret_variables().iter().chain(&*self.shared.secrets.variables.lock()) {
            environment.remove(name);
        }
        environment
    }

    /// Gives the text to raise. If the script ends with that, the cause is known again.
    pub(super) fn blame(&self, failure: Failure) -> String {
        self.blamed.lock().insert(failure).message.clone()
    }

    pub(super) fn failure_of(&self, error: String) -> Failure {
        match self.blamed.lock().take().filter(|blamed| error.contains(&blamed.message)) {
            Some(blamed) => Failure::new(blamed.cause, error),
            None => error.into(),
        }
    }
}

//! What the commands that need no server share.

mod batch;
mod hosts;
mod inbox;
mod progress;
mod prompt;

use anyhow::Result;
use sessmux_core::Caller;
use sessmux_secrets::Environment;

pub(crate) use batch::Batch;
pub(crate) use hosts::{is_one_name, one, select};
pub(crate) use inbox::show_notices;
pub(crate) use progress::{Hidden, NoCaret, clear_of_progress, progress};
pub(crate) use prompt::dialogue;

use crate::report;
pub(crate) use crate::signals::interrupted;

/// Runs a command's future to its end.
pub(crate) fn run<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    sessmux_transport::raise_descriptor_limit();
    let _no_caret = NoCaret::new();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let result = runtime.block_on(command);
    runtime.block_on(finish_hooks());
    // Neither a read of standard input nor a name lookup can be cancelled.
    runtime.shutdown_background();
    prompt::restore_echo();
    show_notices();
    result
}

/// Waits for the `after` commands. One signal does not stop that, as it may be meant for the work
/// that has just ended.
async fn finish_hooks() {
    let insisted = async {
        interrupted().await;
        report::note("sessmux: waiting for the after commands; interrupt again to leave");
        interrupted().await;
    };
    tokio::select! {
        biased;
        finished = sessmux_transport::finish_hooks() => {
            report::warnings(finished.err().map(|error| error.to_string()).as_slice());
        }
        () = insisted => report::warnings(&["some after commands may not have run".into()]),
    }
}

/// The caller's variables, less those that hold secrets. A broken config is reported by whatever
/// needs it.
pub(crate) fn environment_for_programs(caller: &Caller) -> Environment {
    let secrets = caller.load_config().map(|config| config.secret_variables());
    caller.environment().without(&secrets.unwrap_or_default())
}

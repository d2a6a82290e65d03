//! What the commands that need no server share.

mod progress;
mod prompt;

use anyhow::Result;
use sessmux_core::{Caller, Error};
use sessmux_inventory::{Host, Purpose, Selection};
use sessmux_secrets::Environment;

pub(crate) use progress::{Hidden, NoCaret, clear_of_progress, progress};
pub(crate) use prompt::dialogue;

use crate::report;
pub(crate) use crate::signals::interrupted;

/// Runs a command's future to its end.
pub(crate) fn run<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    sessmux_transport::raise_descriptor_limit();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let result = runtime.block_on(command);
    runtime.block_on(finish_hooks());
    // Neither a read of standard input nor a name lookup can be cancelled.
    runtime.shutdown_background();
    prompt::restore_echo();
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

/// Resolves HOSTS for connecting, and prints the warnings.
pub(crate) fn select(caller: &Caller, hosts: &[String], exclude: &[String]) -> Result<Vec<Host>> {
    let selected = caller
        .load_config()?
        .select(&Selection::new(hosts).exclude(exclude).purpose(Purpose::Connect))?;
    report::warnings(&selected.warnings);
    if selected.hosts.is_empty() {
        return Err(Error::Usage(
            "no host is left to connect to; `sessmux hosts` lists them".into(),
        )
        .into());
    }
    Ok(selected.hosts)
}

/// The caller's variables, less those that hold secrets. A broken config is reported by whatever
/// needs it.
pub(crate) fn environment_for_programs(caller: &Caller) -> Environment {
    let secrets = caller.load_config().map(|config| config.secret_variables());
    caller.environment().without(&secrets.unwrap_or_default())
}

pub(crate) fn one(caller: &Caller, name: &str) -> Result<Host> {
    match <[Host; 1]>::try_from(select(caller, &[name.into()], &[])?) {
        Ok([host]) => Ok(host),
        Err(several) => {
            Err(Error::Usage(format!("{name} is {} hosts, and this takes one", several.len()))
                .into())
        }
    }
}

/// Whether HOSTS is one host named literally. The form of the output depends on this, and never on
/// how many hosts a pattern happens to match.
pub(crate) fn is_one_name(hosts: &[String]) -> bool {
    let [name] = hosts else { return false };
    // The settings of a serial port are no glob.
    let name = if name.contains(":///") { name.split('?').next().unwrap_or(name) } else { name };
    // Brackets hold a range, unless they hold an IPv6 address.
    let has_range = name
        .split('[')
        .skip(1)
        .any(|rest| !rest.split(']').next().is_some_and(|inside| inside.contains(':')));
    !(has_range || name.contains(['*', '?', ',']) || name.starts_with('@') || name.contains("@@"))
}

#[test]
fn only_a_literal_name_is_one_name() {
    for name in
        ["web1", "root@web1:22", "[::1]:22", "ssh://me@web1", "serial:///dev/ttyS0?baud=300"]
    {
        assert!(is_one_name(&[name.into()]), "{name}");
    }
    for name in ["web*", "web[1]", "a,b", "@prod", "root@@prod", "db?"] {
        assert!(!is_one_name(&[name.into()]), "{name}");
    }
}

//! Programs on local ptys.

mod child;
mod feed;
mod limit;
mod piped;
mod process;
mod pty;
mod stream;

use std::ffi::OsString;
use std::path::Path;

use sessmux_secrets::Environment;
use sessmux_vt::Size;
use tokio::process::Command;
use tokio::sync::Semaphore;

pub(crate) use self::child::{ending, start_detached};
pub(crate) use self::feed::Feed;
pub use self::limit::raise_descriptor_limit;
pub(crate) use self::piped::{piped, read_pipe};
pub use self::process::Process;
use self::pty::Pty;
pub(crate) use self::stream::{Input, Output};
use crate::descriptors::explain;
use crate::{Error, Link, TERM};

/// Each start blocks a thread. Unlimited, 500 panes opened together took 450 threads.
static STARTING: Semaphore = Semaphore::const_new(4);

/// What to run on a pty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    argv: Option<Vec<String>>,
    term: Option<String>,
}

impl Program {
    /// The user's shell: `$SHELL`, or else that of the account.
    pub fn shell() -> Self {
        Self { argv: None, term: None }
    }

    /// A program, looked up in the `PATH` of its environment, and its arguments.
    pub fn command(argv: Vec<String>) -> Self {
        Self { argv: Some(argv), term: None }
    }

    /// With the terminal type of `host`.
    pub(crate) fn of(self, host: &sessmux_inventory::Host) -> Self {
        Self { term: host.terminal.term.clone(), ..self }
    }

    fn prepare(&self, environment: &Environment) -> Result<Command, Error> {
        let mut folder = environment.folder();
        let mut command;
        if let Some(argv) = &self.argv {
            let (program, arguments) =
                argv.split_first().ok_or_else(|| Error::other("no command was given"))?;
            if !folder.is_dir() {
                let folder = folder.display();
                return Err(Error::other(format!(
                    "cannot run {program}: the folder {folder} is gone"
                )));
            }
            command = Command::new(program);
            command.args(arguments);
        } else {
            // A command could do harm in another folder, but a shell shows where it is.
            if !folder.is_dir() {
                folder = environment.home().filter(|home| home.is_dir()).unwrap_or(Path::new("/"));
            }
            command = Command::new(shell(environment));
        }
        let term = self.term.as_deref().unwrap_or(TERM);
        command.env_clear().envs(environment.iter()).env("TERM", term).current_dir(folder);
        Ok(command)
    }
}

/// Starts `program` on a new pty, with the variables and folder of `environment` and our `TERM`.
pub async fn spawn(
    program: &Program,
    size: Size,
    environment: &Environment,
) -> Result<Link, Error> {
    spawn_fed(program, None, size, environment).await
}

/// As [`spawn`], with a pipe for the program to read.
pub(crate) async fn spawn_fed(
    program: &Program,
    feed: Option<Feed>,
    size: Size,
    environment: &Environment,
) -> Result<Link, Error> {
    let (program, environment) = (program.clone(), environment.clone());
    let turn = STARTING.acquire().await;
    let started = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        start(&program, feed, size, &environment).map_err(explain)
    });
    started.await.map_err(|cause| Error::other(format!("cannot start the program: {cause}")))?
}

fn start(
    program: &Program,
    feed: Option<Feed>,
    size: Size,
    environment: &Environment,
) -> Result<Link, Error> {
    let mut command = program.prepare(environment)?;
    let pty = Pty::open(size)
        .map_err(|cause| Error::other(format!("cannot open a pty: {cause}; close some panes")))?;
    let (input, aside, typed) = match feed {
        Some(Feed { reader, writer: None }) => (None, Some(reader), None),
        Some(Feed { reader, writer }) => (Some(reader), None, writer),
        None => (None, None, None),
    };
    let process = child::start(&mut command, pty.slave(), input, aside).map_err(|cause| {
        let name = command.as_std().get_program().display();
        Error::other(format!("cannot run {name}: {cause}; check its name and PATH"))
    })?;
    if let Some(typed) = typed {
        pty.open_reader()
            .and_then(|terminal| feed::relay(terminal, typed, process.clone()))
            .map_err(|cause| {
                Error::other(format!("cannot read the pty: {cause}; close some panes"))
            })?;
    }
    let link = stream::link(pty, process.exit.clone());
    Ok(Link { process: Some(process), ..link })
}

fn shell(environment: &Environment) -> OsString {
    match environment.get_os("SHELL").filter(|shell| !shell.is_empty()) {
        Some(shell) => shell.into(),
        None => {
            // With no variables, it looks in the user database.
            let mut builder = portable_pty::CommandBuilder::new_default_prog();
            builder.env_clear();
            builder.get_shell().into()
        }
    }
}

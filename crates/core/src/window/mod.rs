//! Starting a client in a new terminal window.

mod terminals;
mod ticket;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::process::Stdio;
use std::time::Duration;

use sessmux_inventory::Config;
use sessmux_secrets::Environment;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use self::terminals::Terminal;
pub use self::ticket::Ticket;
use crate::{Error, Mux, WorkspaceId, unblock};

/// How long a terminal is watched, in case it fails.
const PATIENCE: Duration = Duration::from_secs(10);
const GLANCE: Duration = Duration::from_millis(25);
/// These describe the place that the command was given in, which the window is not inside.
const OF_THE_CALLER: [&str; 7] =
    ["SESSMUX", "SESSMUX_PANE", "TMUX", "TMUX_PANE", "STY", "LINES", "COLUMNS"];

/// A window that can be opened. It is made first, so that nothing connects if there can be none.
pub(crate) struct Window {
    terminal: Terminal,
    environment: Environment,
    /// Those that every client of this caller takes.
    options: Vec<OsString>,
}

impl Window {
    pub(crate) async fn prepare(config: &Config, environment: &Environment) -> Result<Self, Error> {
        let named = config.main_path().filter(|(_, is_usual)| !is_usual);
        let options = named.map(|(path, _)| vec!["--config".into(), path.into()]);
        let (configured, mut environment) = (config.ui().terminal.clone(), environment.clone());
        OF_THE_CALLER.iter().for_each(|name| environment.remove(name));
        unblock(move || {
            let terminal = Terminal::find(&configured, &environment)?;
            Ok(Self { terminal, environment, options: options.unwrap_or_default() })
        })
        .await
    }

    /// Gives a warning if the terminal has neither failed nor attached in time.
    pub(crate) async fn show(
        self,
        mux: &Mux,
        workspace: WorkspaceId,
        read_only: bool,
    ) -> Result<Option<String>, Error> {
        let name = mux.lock().workspaces.get(&workspace).map(|it| it.name.clone());
        let name = name.ok_or_else(|| Error::Failed("the workspace has closed already".into()))?;
        let mut arguments = vec!["attach"];
        arguments.extend(read_only.then_some("--read-only"));
        arguments.extend(["--", &name]);
        self.run(mux, &arguments).await.map_err(|error| {
            Error::Failed(format!("{error}. Workspace {name} is open; `sessmux attach` shows it"))
        })
    }

    /// Runs any command that attaches.
    pub(crate) async fn run(self, mux: &Mux, arguments: &[&str]) -> Result<Option<String>, Error> {
        let name = self.terminal.path.display().to_string();
        let arguments = self.options.iter().cloned().chain(arguments.iter().map(Into::into));
        let ticket =
            Ticket { socket: mux.0.server.socket().into(), arguments: arguments.collect() };
        let newest = || mux.lock().clients.keys().next_back().copied();
        let (before, unstartable) = (newest(), format!("cannot start the terminal {name}"));
        let start = move || {
            self.start(&ticket).map_err(|cause| Error::Failed(format!("{unstartable}: {cause}")))
        };
        let (mut child, complaints) = unblock(start).await?;
        let deadline = Instant::now() + PATIENCE;
        while newest() <= before {
            match child.try_wait() {
                // It has handed the window to a daemon.
                Ok(Some(status)) if status.success() => return Ok(None),
                Ok(Some(status)) => {
                    let said = unblock(move || Ok(start_of(&complaints))).await?;
                    return Err(Error::Failed(format!("{name} failed with {status}{said}")));
                }
                _ if Instant::now() > deadline => {
                    return Ok(Some(format!("{name} runs, but no window of it has attached yet")));
                }
                _ => sleep(GLANCE).await,
            }
        }
        Ok(None)
    }

    /// Its standard error is a file, since a pipe would break when the server ends.
    fn start(&self, ticket: &Ticket) -> io::Result<(Child, File)> {
        let program = std::env::current_exe()?;
        let program = program.to_string_lossy();
        // As Linux names a program that an upgrade has replaced.
        let program = program.trim_end_matches(" (deleted)");
        let complaints = tempfile::tempfile()?;
        let folder = Some(self.environment.folder()).filter(|folder| folder.is_dir());
        let child = Command::new(&self.terminal.path)
            .args(self.terminal.arguments(&[program, "in-window", &ticket.word()]))
            .env_clear()
            .envs(self.environment.iter())
            .current_dir(folder.unwrap_or("/".as_ref()))
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?)
            .spawn()?;
        Ok((child, complaints))
    }
}

fn start_of(complaints: &File) -> String {
    let mut bytes = [0; 400];
    let length = complaints.read_at(&mut bytes, 0).unwrap_or(0);
    let text = String::from_utf8_lossy(&bytes[..length]).replace(char::is_control, " ");
    match text.trim().trim_end_matches('.') {
        "" => String::new(),
        text => format!(" ({text})"),
    }
}

//! The built-in server, in a process of its own so that its work is not counted as the client's.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use rustix::process::Signal;
use sessmux_inventory::Host;
use sessmux_secrets::Environment;
use sessmux_transport::PracticeServer;

use crate::signals::Endings;
use crate::{headless, report};

/// The server ends with its standard input, so also if this process is killed.
pub(super) struct BuiltIn(Child);

impl BuiltIn {
    pub(super) fn start(environment: &Environment) -> Result<(Self, Host)> {
        let name = format!("sessmux-bench-{:016x}", rand::random::<u64>());
        let folder = std::path::absolute(std::env::temp_dir().join(name))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bench", "serve"]).arg(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env_clear().envs(environment.iter());
        // In a group of its own, it gets no Ctrl-C before its client has left.
        let started = command.process_group(0).spawn();
        let mut server = Self(started.context("cannot start the built-in server")?);
        let mut port = String::new();
        BufReader::new(server.0.stdout.take().expect("it is piped")).read_line(&mut port)?;
        let port = port.trim().parse().ok().context("the built-in server did not start")?;
        Ok((server, PracticeServer::host(&folder, port)))
    }
}

impl Drop for BuiltIn {
    fn drop(&mut self) {
        // This closes its standard input first.
        _ = self.0.wait();
    }
}

/// The other process. It prints its port.
pub(crate) fn serve(folder: &Path, environment: &Environment) -> Result<ExitCode> {
    headless::run(async {
        let mut signals = Endings::new(&[Signal::INT, Signal::TERM, Signal::HUP]);
        let server = PracticeServer::listen(folder).await.with_context(|| {
            format!("cannot listen on 127.0.0.1 with a key in {}; check TMPDIR", folder.display())
        })?;
        report::result(&format!("{}\n", server.port()))?;
        let (mut input, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
        tokio::select! {
            served = server.serve(environment) => served.context("the built-in server failed")?,
            _ = tokio::io::copy(&mut input, &mut nowhere) => {}
            status = signals.next() => return Ok(status),
        }
        Ok(ExitCode::SUCCESS)
    })
}

//! `sessmux trace`: connecting once, and timing each stage.

mod settings;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use parking_lot::Mutex;
use sessmux_core::Caller;
use sessmux_inventory::{Host, Protocol};
use sessmux_transport::{Connector, Console, Link, Received, Step};
use sessmux_vt::Size;
use tokio::time::timeout;

use crate::{headless, report};

const SIZE: Size = Size { columns: 80, rows: 24 };
const FIRST_BYTE: Duration = Duration::from_secs(10);
/// A console says nothing until a key is pressed, which a trace never does.
const FIRST_BYTE_OF_CONSOLE: Duration = Duration::from_secs(2);
const GOODBYE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct Trace {
    /// A name, user@address:port or URL
    host: String,
}

impl Trace {
    pub(super) fn run(self, caller: &Caller) -> Result<()> {
        let mut host = headless::one(caller, &self.host)?;
        let width = settings::show(&host, "")?;
        if host.ssh.openssh.is_some() {
            bail!(
                "{}: the system's ssh makes this connection; run `ssh -v` to trace it",
                host.name
            );
        }
        // Looking must not run anything there, or take ports here.
        host.ssh.remote_command = None;
        host.ssh.forward_agent = sessmux_inventory::Agent::None;
        host.forwards.clear();
        if host.is_desktop() {
            host.protocol = Protocol::Tcp;
        }
        headless::run(connect(&host, caller, width))
    }
}

async fn connect(host: &Host, caller: &Caller, width: usize) -> Result<()> {
    let show = move |took: Duration, host: &str, stage: &str, outcome: &str| {
        let took = took.as_secs_f64() * 1000.0;
        print(&format!("{took:8.1} ms  {host:width$}  {stage:12}  {outcome}"))
    };
    let failed = Arc::new(Mutex::new(None));
    let noted = failed.clone();
    let dialogue = headless::dialogue().traced(move |step: Step| {
        _ = show(step.took, &step.host, step.stage, step.outcome.as_deref().unwrap_or("FAILED"));
        *noted.lock() = step.outcome.is_none().then_some(step.stage);
    });

    let (began, connector) = (Instant::now(), Connector::new());
    let opened = tokio::select! {
        opened = connector.open(host, SIZE, caller.environment(), &dialogue) => opened,
        _ = headless::interrupted() => bail!("{}: interrupted", host.name),
    };
    let mut link = opened.map_err(|error| match *failed.lock() {
        Some(stage) => anyhow!("{stage} failed: {error}"),
        None => error.into(),
    })?;

    let opened = Instant::now();
    let outcome = tokio::select! {
        outcome = first_byte(&mut link, host.protocol) => outcome,
        _ = headless::interrupted() => bail!("{}: interrupted", host.name),
    };
    if let Some(agreed) = link.console.as_ref().and_then(Console::negotiated) {
        show(opened.elapsed(), &host.name, "telnet", &agreed)?;
    }
    show(opened.elapsed(), &host.name, "first byte", outcome.as_deref().unwrap_or("FAILED"))?;
    outcome.map_err(|error| error.context(host.name.clone()))?;
    show(began.elapsed(), &host.name, "in all", "")?;

    if let Some(remote) = &link.remote {
        _ = timeout(GOODBYE, remote.disconnect()).await;
    }
    Ok(())
}

async fn first_byte(link: &mut Link, protocol: Protocol) -> Result<&'static str> {
    let is_console = matches!(protocol, Protocol::Tcp | Protocol::Serial);
    let is_wire = is_console || protocol == Protocol::Telnet;
    let patience = if is_console { FIRST_BYTE_OF_CONSOLE } else { FIRST_BYTE };
    match timeout(patience, link.reader.read()).await {
        Ok(Received::Data(_)) => Ok("came"),
        Ok(Received::Ended(ending)) if is_wire => {
            bail!("the host said nothing ({ending}); check whether somebody else has the line")
        }
        Err(_) if is_wire => Ok("none; a console waits for a key"),
        Ok(Received::Ended(ending)) => {
            bail!("the shell printed nothing ({ending}); check the account")
        }
        Err(_) => bail!("the shell printed nothing in {FIRST_BYTE:?}; check its start-up files"),
    }
}

fn print(line: &str) -> Result<()> {
    report::result(&format!("{}\n", line.trim_end().replace(char::is_control, "?")))
}

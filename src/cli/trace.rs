use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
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
        let width = show_settings(&host, "")?;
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
        *noted.lock().expect("no holder panics") = step.outcome.is_none().then_some(step.stage);
    });

    let (began, connector) = (Instant::now(), Connector::new());
    let opened = tokio::select! {
        opened = connector.open(host, SIZE, caller.environment(), &dialogue) => opened,
        _ = headless::interrupted() => bail!("{}: interrupted", host.name),
    };
    let mut link = opened.map_err(|error| match *failed.lock().expect("no holder panics") {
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

/// Shows the host and its jump hosts, and gives the length of the longest name.
fn show_settings(host: &Host, role: &str) -> Result<usize> {
    print(&format!("{}{role}", host.name))?;
    let mut rows: Vec<(&str, String, String)> = Vec::new();
    for (setting, origin) in host.origins() {
        let nth = rows.iter().filter(|(earlier, ..)| *earlier == setting).count();
        rows.push((
            setting,
            value(host, setting, nth).unwrap_or("(set)".into()),
            origin.to_string(),
        ));
    }
    let names = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let values = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0).min(40);
    for (setting, value, origin) in rows {
        print(&format!("  {setting:names$}  {value:values$}  {origin}"))?;
    }
    print("")?;
    let role = format!(", jump host of {}", host.name);
    host.via
        .iter()
        .try_fold(host.name.chars().count(), |width, hop| Ok(width.max(show_settings(hop, &role)?)))
}

/// The `nth` value of a setting. Commands and variables are left out: they may hold a secret.
fn value(host: &Host, setting: &str, nth: usize) -> Option<String> {
    let (ssh, yes) = (&host.ssh, |on| if on { "yes" } else { "no" }.to_owned());
    let terminal = &host.terminal;
    let paths = |paths: &[std::path::PathBuf]| {
        paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(" ")
    };
    Some(match setting {
        "protocol" => host.protocol.to_string(),
        "address" => host.address.clone(),
        "port" => host.port.to_string(),
        "user" => host.user.clone(),
        "group" => host.group.clone()?,
        "tags" => host.tags.join(", "),
        "jump" if host.jump.is_empty() => "none".into(),
        "jump" => host.jump.join(", "),
        "proxy" => host.proxy.as_ref().map(|proxy| {
            let kind = format!("{:?}", proxy.kind).to_lowercase();
            format!("{kind} at {} port {}", proxy.address, proxy.port)
        })?,
        "forward" => host.forwards.get(nth)?.to_string(),
        "term" => terminal.term.clone()?,
        "encoding" => terminal.encoding.unwrap_or("UTF-8").into(),
        "backspace" => terminal.backspace.unwrap_or(b"\x7f").escape_ascii().to_string(),
        "enter" => terminal.enter.map_or("auto".into(), |it| it.escape_ascii().to_string()),
        "local_echo" => terminal.local_echo.map_or("auto".into(), yes),
        "implicit_cr" => yes(terminal.implicit_cr),
        "auto_login" => yes(host.auto_login.is_some()),
        "reconnect" => yes(host.reconnect),
        "legacy" => yes(ssh.algorithms.legacy),
        "compression" => yes(ssh.compression),
        "forward_agent" => yes(ssh.forward_agent != sessmux_inventory::Agent::None),
        "client" => if ssh.openssh.is_some() { "openssh" } else { "native" }.into(),
        "identity" if !ssh.stored_keys.is_empty() => {
            let stored = ssh.stored_keys.iter().map(ToString::to_string);
            let files = ssh.identity_files.iter().map(|file| file.display().to_string());
            (nth == 0).then(|| Vec::from_iter(stored.chain(files)).join(", "))?
        }
        // The default files share one origin.
        "identity" if host.origins().filter(|(name, _)| *name == setting).count() == 1 => {
            let present = ssh.identity_files.iter().filter(|file| file.exists());
            Some(paths(&present.cloned().collect::<Vec<_>>()))
                .filter(|present| !present.is_empty())
                .unwrap_or_else(|| format!("{} (missing)", paths(&ssh.identity_files)))
        }
        "identity" => ssh.identity_files.get(nth)?.display().to_string(),
        "CertificateFile" => ssh.certificate_files.get(nth)?.display().to_string(),
        "IdentitiesOnly" => yes(ssh.identities_only),
        "BatchMode" => yes(ssh.batch_mode),
        "HashKnownHosts" => yes(ssh.hash_known_hosts),
        "HostKeyAlias" => ssh.host_key_alias.clone()?,
        "UserKnownHostsFile" => paths(&ssh.user_known_hosts),
        "GlobalKnownHostsFile" => paths(&ssh.global_known_hosts),
        "StrictHostKeyChecking" => format!("{:?}", ssh.host_key_checking),
        "ConnectTimeout" => format!("{:?}", ssh.connect_timeout?),
        "ServerAliveInterval" => format!("{:?}", ssh.server_alive_interval?),
        "ServerAliveCountMax" => ssh.server_alive_count.to_string(),
        _ => host.serial.entries().find(|(key, _)| *key == setting)?.1,
    })
}

fn print(line: &str) -> Result<()> {
    report::result(&format!("{}\n", line.trim_end().replace(char::is_control, "?")))
}

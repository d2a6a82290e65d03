//! A host of each kind, and the way from its pane to a sink.
//!
//! Where there is a shell, a login step replaces it with socat, which joins the raw terminal to a
//! socket of that host alone.

use std::fs::Permissions;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use sessmux_harness::{Cable, Socket, Sshd, Telnetd};

use crate::lab::{Lab, wait};
use crate::sink::Sink;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Local,
    Ssh,
    Jumped,
    Relayed,
    Telnet,
    Tcp,
    Serial,
}

const KINDS: [(Kind, &str); 8] = [
    (Kind::Local, "local"),
    (Kind::Ssh, "ssh"),
    (Kind::Jumped, "jumped"),
    (Kind::Relayed, "relayed"),
    (Kind::Local, "local"),
    (Kind::Telnet, "telnet"),
    (Kind::Tcp, "tcp"),
    (Kind::Serial, "serial"),
];

pub(crate) struct Host {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    far_end: FarEnd,
    /// That of its latest connection.
    sink: Option<Sink>,
}

enum FarEnd {
    /// With the socat of the latest connection.
    Child(UnixListener, Option<Pid>),
    Port(Socket),
    Device(PathBuf, Option<Cable>),
}

impl Host {
    /// Also adds it to the config.
    pub(crate) fn new(lab: &Lab, number: usize, relay: u16) -> Result<Self> {
        let (kind, name) = KINDS[number % KINDS.len()];
        let name = format!("{name}{number}");
        // The user of sshd can reach no other folder.
        let path = lab.sshd.home().path().join(&name);
        let at = |port| format!("address = '127.0.0.1'\nport = {port}\nuser = '{}'\n", Sshd::USER);
        let step = |expect: &str, send: &str| {
            format!("{{ expect = '{expect}', send = \"{send}\\r\", timeout = 60 }}, ")
        };
        let mut steps = String::new();
        let (mut table, far_end) = match kind {
            Kind::Tcp => {
                let socket = Socket::listen();
                (at(socket.port()) + "protocol = 'tcp'\n", Some(FarEnd::Port(socket)))
            }
            Kind::Serial => {
                let table = format!("protocol = 'serial'\naddress = {path:?}\n");
                (table, Some(FarEnd::Device(path.clone(), None)))
            }
            Kind::Local => ("protocol = 'local'\n".into(), None),
            Kind::Ssh => (at(lab.sshd.port()), None),
            Kind::Jumped => (at(lab.sshd.port()) + "jump = ['gate']\n", None),
            Kind::Relayed => (at(relay) + "reconnect = true\n", None),
            Kind::Telnet => {
                steps = step("login: $", Sshd::USER) + &step("Password: $", Telnetd::PASSWORD);
                (at(lab.telnetd.port()) + "protocol = 'telnet'\nauto_login = false\n", None)
            }
        };
        let far_end = match far_end {
            Some(far_end) => far_end,
            None => {
                let listener = UnixListener::bind(&path)?;
                listener.set_nonblocking(true)?;
                std::fs::set_permissions(&path, Permissions::from_mode(0o666))?;
                let command = format!("stty raw -echo; exec socat - UNIX:{}", path.display());
                table += &format!("login = [{steps}{}]\n", step(r"\$ $", &command));
                FarEnd::Child(listener, None)
            }
        };
        lab.append(".config/sessmux/config.toml", &format!("[hosts.{name}]\n{table}"));
        let mut host = Self { name, kind, far_end, sink: None };
        host.plug_in();
        Ok(host)
    }

    pub(crate) fn sink(&self) -> &Sink {
        self.sink.as_ref().expect("it has connected")
    }

    /// Makes its serial port appear, if it has one.
    pub(crate) fn plug_in(&mut self) {
        if let FarEnd::Device(path, cable) = &mut self.far_end {
            *cable = Some(Cable::plug_in(path));
        }
    }

    /// Waits for its next connection, and gives that a new sink, to which nothing is due.
    pub(crate) fn accept(&mut self, lab: &Lab) -> Result<()> {
        let stream = match &mut self.far_end {
            FarEnd::Child(listener, child) => {
                let mut accepted = None;
                wait("its login", Duration::from_millis(10), || {
                    accepted = listener.accept().ok();
                    Ok(accepted.is_some())
                })?;
                let (stream, _) = accepted.context("it has connected")?;
                *child = Some(rustix::net::sockopt::socket_peercred(&stream)?.pid);
                stream.into()
            }
            FarEnd::Port(socket) => socket.accept().as_fd().try_clone_to_owned()?,
            FarEnd::Device(_, cable) => {
                cable.as_ref().context("it is unplugged")?.device.as_fd().try_clone_to_owned()?
            }
        };
        self.sink = Some(Sink::new(stream, lab.tamper));
        Ok(())
    }

    /// Stops its child, if it has one, so that input backs up.
    pub(crate) fn stall(&self) -> Result<()> {
        match self.far_end {
            FarEnd::Child(_, Some(child)) => Ok(kill_process(child, Signal::STOP)?),
            _ => Ok(()),
        }
    }

    /// Kills its child, hangs up, or pulls its cable.
    pub(crate) fn kill(&mut self) -> Result<()> {
        match &mut self.far_end {
            FarEnd::Child(_, child) => {
                kill_process(child.take().context("no child")?, Signal::KILL)?
            }
            FarEnd::Port(_) => self.sink().hang_up()?,
            FarEnd::Device(_, cable) => *cable = None,
        }
        Ok(())
    }
}

//! The home folder, the peers and the server of one soak.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sessmux_harness::{Custody, DEADLINE, Flood, Home, Sshd, Telnetd, Terminal};

use crate::sink::Tamper;
use crate::tally::Tally;

/// Lines that each pane keeps. One flood fills them, so that a full history is no growth.
const HISTORY: usize = 1000;

pub(crate) struct Lab {
    program: PathBuf,
    pub(crate) home: Home,
    pub(crate) sshd: Sshd,
    pub(crate) telnetd: Telnetd,
    pub(crate) floods: [std::sync::Arc<str>; 4],
    pub(crate) tally: Tally,
    pub(crate) tamper: Option<Tamper>,
}

impl Lab {
    pub(crate) fn new(program: PathBuf, tamper: Option<Tamper>) -> Self {
        let home = Home::new();
        let sshd = Sshd::builder().authorize(&home.key(".ssh/id_ed25519")).start();
        home.write(".profile", "PS1='local$ '\n");
        home.write(".ssh/config", "KexAlgorithms curve25519-sha256\nConnectTimeout 60\n");
        home.write(".ssh/known_hosts", sshd.known_hosts_line());
        let (port, user) = (sshd.port(), Sshd::USER);
        let config = format!(
            "[ui]\nhistory = {HISTORY}\n\
             [hosts.gate]\naddress = '127.0.0.1'\nport = {port}\nuser = '{user}'\n"
        );
        home.write(".config/sessmux/config.toml", config);
        let floods = [Flood::Plain, Flood::Colour, Flood::TrueColour, Flood::Wide]
            .map(|kind| kind.lines(HISTORY + 100, "\r\n").into());
        let (telnetd, tally) = (Telnetd::start(), Tally::default());
        Self { program, home, sshd, telnetd, floods, tally, tamper }
    }

    pub(crate) fn append(&self, file: &str, text: &str) {
        self.home.write(file, self.home.read(file) + text);
    }

    fn env(&self) -> Vec<(String, String)> {
        let mut env = self.home.env();
        env.push(("SESSMUX_SOCKET".into(), self.home.path().join("socket").display().to_string()));
        env.push(("SESSMUX_SYSTEM_SSH_CONFIG".into(), "/dev/null".into()));
        env
    }

    /// Runs a command that must succeed, and gives its output.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        ensure!(!Custody::is_interrupted(), "interrupted");
        let mut command = Command::new(&self.program);
        command.args(arguments).env_clear().envs(self.env()).current_dir(self.home.path());
        let output = command.stdin(Stdio::null()).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let (line, status) = (arguments.join(" "), output.status);
        ensure!(status.success(), "`{line:.80}`: {status}: {}", complaint.trim_end());
        Ok(String::from_utf8(output.stdout)?)
    }

    pub(crate) fn terminal(&self, workspace: &str, columns: u16, rows: u16) -> Terminal {
        let argv = [self.program.as_os_str(), "attach".as_ref(), workspace.as_ref()];
        Terminal::spawn(&argv, &self.env(), self.home.path(), columns, rows)
    }

    pub(crate) fn wait_for_state(&self, hosts: &[&str], state: &str) -> Result<()> {
        let mut late = "";
        let waited = wait(&format!("the state {state}"), Duration::from_millis(100), || {
            let panes: Vec<Value> = serde_json::from_str(&self.run(&["panes", "--json"])?)?;
            let is_there = |host| panes.iter().any(|it| it["host"] == host && it["state"] == state);
            Ok(hosts.iter().find(|host| !is_there(**host)).map(|host| late = host).is_none())
        });
        waited.with_context(|| self.describe(late))
    }

    /// A host with the end of its screen, which often says what has gone wrong.
    pub(crate) fn describe(&self, host: &str) -> String {
        let screen = self.run(&["capture", "-t", host]).unwrap_or_default();
        let start = screen.trim_end().char_indices().rev().nth(200).map_or(0, |(at, _)| at);
        format!("{host}, which shows {:?}", &screen.trim_end()[start..])
    }

    pub(crate) fn server(&self) -> Result<i32> {
        let stream = UnixStream::connect(self.home.path().join("socket"))?;
        Ok(rustix::net::sockopt::socket_peercred(&stream)?.pid.as_raw_pid())
    }

    pub(crate) fn log(&self) -> String {
        self.home.read("socket.log")
    }
}

impl Drop for Lab {
    /// Or it would write to the home folder while that is being removed.
    fn drop(&mut self) {
        _ = self.run(&["kill-server"]);
    }
}

pub(crate) fn wait(
    what: &str,
    pause: Duration,
    mut done: impl FnMut() -> Result<bool>,
) -> Result<()> {
    let began = Instant::now();
    while !done()? {
        ensure!(!Custody::is_interrupted(), "interrupted");
        ensure!(began.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(pause);
    }
    Ok(())
}

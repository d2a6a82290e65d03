//! A home folder whose hosts lead to one server, and readings of a process.

use std::process::{Command, Stdio};

use sessmux_harness::{Home, Sshd};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_sessmux");

pub(crate) struct Lab {
    pub(crate) home: Home,
    pub(crate) count: usize,
    pub(crate) sshd: Option<Sshd>,
}

impl Lab {
    pub(crate) fn new(count: usize, is_built_in: bool) -> Self {
        let home = Home::new();
        let sshd =
            (!is_built_in).then(|| Sshd::builder().authorize(&home.key(".ssh/id_ed25519")).start());
        if let Some(sshd) = &sshd {
            home.write(".ssh/known_hosts", sshd.known_hosts_line());
            home.write(".ssh/config", "KexAlgorithms curve25519-sha256\n");
            let (port, user) = (sshd.port(), Sshd::USER);
            let hosts = format!(
                "[hosts.'web[1-{count}]']\naddress = '127.0.0.1'\nport = {port}\nuser = '{user}'\n"
            );
            home.write(".config/sessmux/config.toml", hosts);
        }
        Self { home, count, sshd }
    }

    /// The words that open the cluster.
    pub(crate) fn opening(&self) -> Vec<String> {
        match self.sshd {
            Some(_) => vec!["cluster".into(), "web*".into()],
            None => vec!["demo".into(), format!("--hosts={}", self.count)],
        }
    }

    pub(crate) fn remote_home(&self) -> &Home {
        self.sshd.as_ref().map_or(&self.home, Sshd::home)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).env_clear().envs(self.home.env()).stdin(Stdio::null());
        command
    }

    pub(crate) fn server(&self) -> u32 {
        let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let socket = self.home.path().join(format!(".local/state/sessmux/{machine}.sock"));
        let stream = std::os::unix::net::UnixStream::connect(socket).expect("the server runs");
        let peer = rustix::net::sockopt::socket_peercred(&stream).expect("it has a peer");
        peer.pid.as_raw_nonzero().get().cast_unsigned()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        _ = self.command(&["kill-server"]).output();
    }
}

pub(crate) fn mebibytes(pid: u32, file: &str, field: &str) -> Option<f64> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    Some(text.split_once(field)?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

/// In user and kernel mode, by all its threads.
pub(crate) fn cpu_seconds(pid: u32) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let fields = text.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

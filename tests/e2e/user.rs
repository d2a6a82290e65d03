//! A user with a home folder and a server of their own.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use sessmux_harness::{Agent, Home, Key, Relay, Sshd, SshdBuilder, Terminal, wait_until};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_sessmux");
/// The prompt of a local shell.
pub(crate) const PROMPT: &str = "local$ ";

pub(crate) struct User {
    pub(crate) home: Home,
    pub(crate) env: Vec<(String, String)>,
}

impl User {
    pub(crate) fn new() -> Self {
        let home = Home::new();
        home.write(".profile", format!("PS1='{PROMPT}'\n"));
        let system = home.write("system_ssh_config", "");
        let mut user = Self { env: home.env(), home };
        user.set("SESSMUX_SYSTEM_SSH_CONFIG", system.to_str().unwrap());
        user
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.env.retain(|(own, _)| own != name);
        self.env.push((name.into(), value.into()));
    }

    pub(crate) fn config(&self, text: &str) {
        self.home.write(".config/sessmux/config.toml", text);
    }

    pub(crate) fn append(&self, file: &str, text: &str) {
        self.home.write(file, self.home.read(file) + text);
    }

    pub(crate) fn key(&self) -> Key {
        self.home.key(".ssh/id_ed25519")
    }

    /// Adds hosts to the config that lead to a port, with more lines for their table.
    pub(crate) fn add_hosts(&self, names: &str, port: u16, more: &str) {
        let table = format!(
            "[hosts.\"{names}\"]\naddress = \"127.0.0.1\"\nport = {port}\nuser = \"{}\"\n{more}\n",
            Sshd::USER
        );
        self.append(".config/sessmux/config.toml", &table);
    }

    /// Starts a server whose key is known, as the hosts of these names.
    pub(crate) fn serve(&self, names: &str, sshd: SshdBuilder) -> Sshd {
        let sshd = sshd.start();
        self.append(".ssh/known_hosts", &sshd.known_hosts_line());
        self.add_hosts(names, sshd.port(), "");
        sshd
    }

    /// A terminal at the prompt of `web1`, whose link can be cut.
    pub(crate) fn connect_through_relay(&self) -> (Sshd, Relay, Terminal) {
        let sshd = Sshd::builder().authorize(&self.key()).start();
        let relay = Relay::to(sshd.port());
        self.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
        self.add_hosts("web1", relay.port(), "");
        let terminal = self.terminal(&["connect", "web1"]);
        terminal.wait_for(Sshd::PROMPT);
        (sshd, relay, terminal)
    }

    /// Makes a workspace with one agent, which then ends, and attaches with another.
    pub(crate) fn attach_after_new_login(&mut self, first: Agent, second: &Agent) -> Terminal {
        self.set("SSH_AUTH_SOCK", first.socket().to_str().unwrap());
        self.run(&["new", "-d"]);
        drop(first);
        self.set("SSH_AUTH_SOCK", second.socket().to_str().unwrap());
        let terminal = self.terminal(&["attach"]);
        terminal.wait_for(PROMPT);
        terminal
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).env_clear().envs(self.env.clone()).current_dir(self.home.path());
        command.stdin(Stdio::null());
        command
    }

    pub(crate) fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a command that must succeed, and gives its standard output.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must exit with `status`, and gives its standard error.
    #[track_caller]
    pub(crate) fn fail(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {stderr}");
        stderr
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// One field of every pane.
    pub(crate) fn panes(&self, field: &str) -> Vec<Value> {
        self.json(&["panes", "--json"]).iter().map(|pane| pane[field].clone()).collect()
    }

    pub(crate) fn wait_for_panes<T>(&self, field: &str, expected: &[T])
    where
        Value: PartialEq<T>,
        T: std::fmt::Debug,
    {
        wait_until(&format!("the panes' {field} to be {expected:?}"), || {
            self.panes(field) == expected
        });
    }

    pub(crate) fn wait_in(&self, target: &str, text: &str) -> String {
        let mut screen = String::new();
        wait_until(&format!("{text:?} in {target}"), || {
            screen = self.run(&["capture", "-t", target]);
            screen.contains(text.trim_end())
        });
        screen
    }

    /// Runs the program on an 80x24 terminal.
    pub(crate) fn terminal(&self, arguments: &[&str]) -> Terminal {
        self.terminal_of(&[&[PROGRAM], arguments].concat(), 80, 24)
    }

    pub(crate) fn terminal_of(&self, argv: &[&str], columns: u16, rows: u16) -> Terminal {
        Terminal::spawn(argv, &self.env, self.home.path(), columns, rows)
    }

    /// A terminal that is attached to a local shell.
    pub(crate) fn shell(&self) -> Terminal {
        let terminal = self.terminal(&[]);
        terminal.wait_for(PROMPT);
        terminal
    }

    pub(crate) fn socket(&self) -> PathBuf {
        let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
        self.home.path().join(format!(".local/state/sessmux/{machine}.sock"))
    }

    pub(crate) fn server_pid(&self) -> u32 {
        let stream = std::os::unix::net::UnixStream::connect(self.socket()).unwrap();
        rustix::net::sockopt::socket_peercred(&stream)
            .unwrap()
            .pid
            .as_raw_nonzero()
            .get()
            .cast_unsigned()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        // A pane that is not live says why, which is often why the test failed.
        if std::thread::panicking() {
            let panes = serde_json::from_slice(&self.output(&["panes", "--json"]).stdout);
            let panes: Vec<Value> = panes.unwrap_or_default();
            for pane in panes.iter().filter(|pane| pane["state"] != "live").take(3) {
                let screen = self.output(&["capture", "-t", pane["id"].as_str().unwrap_or("")]);
                eprintln!("{pane}\n{}", String::from_utf8_lossy(&screen.stdout).trim_end());
            }
        }
        self.output(&["kill-server"]);
    }
}

pub(crate) fn signal(pid: u32, signal: Signal) {
    rustix::process::kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal).unwrap();
}

/// Waits until `text` is on the screen exactly `count` times.
pub(crate) fn wait_for_count(terminal: &Terminal, text: &str, count: usize) -> String {
    terminal.wait_until(&format!("{count} times {text:?}"), |screen| {
        screen.matches(text).count() == count
    })
}

pub(crate) fn paste(text: &[u8]) -> Vec<u8> {
    [b"\x1b[200~", text, b"\x1b[201~"].concat()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

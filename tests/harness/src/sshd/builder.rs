//! Configures and starts a test server.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use super::{Sshd, account};
use crate::process::{Daemon, command, run};
use crate::{Home, Key, wait_until};

/// Another process can take a free port before sshd binds it.
pub(super) const TRIES: usize = 5;

/// From version 9.8, sshd shuts out an address after a few failed logins.
const NO_PENALTIES: &str = "PerSourcePenalties=no";

/// With both families, a forward of port 0 may get one that another test has on IPv4.
const DEFAULTS: &str = "AddressFamily inet
ListenAddress 127.0.0.1
PidFile none
StrictModes no
UseDNS no
PrintMotd no
PrintLastLog no
LogLevel VERBOSE
";

/// The settings of an [`Sshd`] that is not started yet.
#[derive(Debug, Default)]
#[must_use]
pub struct SshdBuilder {
    config: String,
    authorized: String,
    host_keys: Vec<Key>,
    password: Option<String>,
    hash: Option<String>,
}

impl SshdBuilder {
    /// Adds a line of sshd_config. It overrides the harness's own setting.
    pub fn config(mut self, line: &str) -> Self {
        self.config += &format!("{line}\n");
        self
    }

    /// Lets this key log in.
    pub fn authorize(mut self, key: &Key) -> Self {
        self.authorized += &format!("{}\n", key.public());
        self
    }

    /// Uses this host key, and its certificate if it has one, in place of a new Ed25519 key.
    pub fn host_key(mut self, key: &Key) -> Self {
        self.host_keys.push(key.clone());
        self
    }

    /// Lets this password log in, both as `password` and as `keyboard-interactive`.
    pub fn password(mut self, password: &str) -> Self {
        self.password = Some(password.into());
        self
    }

    /// Lets this password log in as `password` alone. It suits many logins at once, since
    /// libpam-wrapper has only a few dozen folders for all connections, and they race for them.
    pub fn password_without_pam(mut self, password: &str) -> Self {
        self.hash = Some(run(command("openssl").args(["passwd", "-1", password])).trim().into());
        self
    }

    /// Starts the server and waits until it listens.
    pub fn start(mut self) -> Sshd {
        let (folder, home) = (Home::new(), Home::new());
        home.write(".profile", format!("PS1='{}'\n", Sshd::PROMPT));
        home.write(".ssh/authorized_keys", &self.authorized);
        if self.host_keys.is_empty() {
            self.host_keys.push(folder.key("generated"));
        }
        let config = folder.write("sshd_config", self.config_text(&folder));
        for _ in 0..TRIES {
            let port = free_port();
            let mut sshd = command("sshd");
            // Without `-r` each connection starts sshd anew, which is slower.
            sshd.args(["-D", "-r", "-p", &port.to_string(), "-f"]).arg(&config);
            if has_penalties() {
                sshd.args(["-o", NO_PENALTIES]);
            }
            sshd.arg("-E").arg(folder.write("log", "")).current_dir("/");
            sshd.stderr(
                fs::File::create(folder.path().join("stderr")).expect("the folder is ours"),
            );
            account::set_up(
                &mut sshd,
                &folder,
                &home,
                self.password.as_deref(),
                self.hash.as_deref(),
            );
            account::hand_over(folder.path());
            account::hand_over(home.path());
            if let Some(daemon) = listen(&mut sshd, &folder) {
                let host_key = self.host_keys.swap_remove(0);
                return Sshd { daemon, port, host_key, folder, home };
            }
        }
        panic!("sshd does not start:\n{}{}", folder.read("stderr"), folder.read("log"));
    }

    fn config_text(&self, folder: &Home) -> String {
        let mut text = String::new();
        for (index, key) in self.host_keys.iter().enumerate() {
            let copy = folder.path().join(format!("host{index}"));
            fs::copy(key.path(), &copy).expect("the host key exists");
            text += &format!("HostKey {}\n", copy.display());
            if let Ok(certificate) = fs::read(key.certificate()) {
                let copy = folder.write(format!("host{index}-cert.pub"), certificate);
                text += &format!("HostCertificate {}\n", copy.display());
            }
        }
        // The first value wins, and a `Match` block lasts to the end of the file.
        let (global, blocks) =
            self.config.split_at(self.config.find("Match ").unwrap_or(self.config.len()));
        let on = if self.password.is_some() { "yes" } else { "no" };
        let by_password = if self.hash.is_some() { "yes" } else { on };
        // Of this keyword alone, some versions take the last value.
        if !global.contains("MaxStartups") {
            text += "MaxStartups 200\n";
        }
        if !global.contains("Subsystem sftp") {
            text += "Subsystem sftp internal-sftp\n";
        }
        format!(
            "{text}{global}{DEFAULTS}UsePAM {on}\nPasswordAuthentication \
             {by_password}\nKbdInteractiveAuthentication {on}\n{blocks}"
        )
    }
}

fn listen(sshd: &mut Command, folder: &Home) -> Option<Daemon> {
    // Two copies of libpam-wrapper that start together can pick the same folder.
    static STARTING: Mutex<()> = Mutex::new(());
    let _turn = STARTING.lock();
    let mut daemon = Daemon::start(sshd);
    wait_until("sshd to listen", || {
        folder.read("log").contains("Server listening") || !daemon.is_running()
    });
    daemon.is_running().then_some(daemon)
}

fn has_penalties() -> bool {
    static KNOWN: OnceLock<bool> = OnceLock::new();
    *KNOWN.get_or_init(|| {
        let check = command("sshd")
            .args(["-t", "-f", "/dev/null", "-h", "/dev/null", "-o", NO_PENALTIES])
            .output();
        !String::from_utf8_lossy(&check.expect("sshd runs").stderr)
            .contains("Bad configuration option")
    })
}

pub(super) fn free_port() -> u16 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free");
    listener.local_addr().expect("it is bound").port()
}

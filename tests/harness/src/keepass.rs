//! KeePass databases, made by KeePassXC's own keepassxc-cli.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Home;
use crate::process::command;

/// A database in a [`Home`].
#[derive(Debug)]
pub struct Keepass {
    path: PathBuf,
    password: Option<String>,
    keyfile: Option<PathBuf>,
}

impl Keepass {
    /// Makes `vault.kdbx`. `xml` is what its root group holds, from [`entry`](Self::entry) and
    /// [`group`](Self::group). A key file that does not exist is generated.
    pub fn create(home: &Home, password: Option<&str>, keyfile: Option<&Path>, xml: &str) -> Self {
        let path = home.path().join("vault.kdbx");
        let _ = std::fs::remove_file(&path);
        let root = Self::group("Root", xml);
        let source = format!("<KeePassFile><Meta/><Root>{root}</Root></KeePassFile>");
        let source = home.write("vault.xml", source);
        let it =
            Self { path, password: password.map(Into::into), keyfile: keyfile.map(Into::into) };
        let mut arguments = vec!["import", "-q", "-t", "100"];
        arguments.extend(password.map(|_| "--set-password"));
        arguments.extend(keyfile.into_iter().flat_map(|path| ["--set-key-file", text(path)]));
        arguments.extend([text(&source), text(&it.path)]);
        it.run(&arguments, &password.map(|it| format!("{it}\n{it}\n")).unwrap_or_default());
        std::fs::remove_file(source).expect("it was just written");
        it
    }

    /// The XML of an entry. The values go in as they are.
    pub fn entry(title: &str, fields: &[(&str, &str)]) -> String {
        let fields = [("Title", title)].into_iter().chain(fields.iter().copied());
        let string =
            |(key, value)| format!("<String><Key>{key}</Key><Value>{value}</Value></String>");
        format!("<Entry>{}{}</Entry>", uuid(), String::from_iter(fields.map(string)))
    }

    /// The XML of a group.
    pub fn group(name: &str, xml: &str) -> String {
        format!("<Group>{}<Name>{name}</Name>{xml}</Group>", uuid())
    }

    /// The database's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs a command of keepassxc-cli on it, and gives the output. `input` follows the password.
    pub fn cli(&self, command: &str, arguments: &[&str], input: &str) -> String {
        let mut all = vec![command, "-q"];
        all.extend(self.password.is_none().then_some("--no-password"));
        all.extend(self.keyfile.iter().flat_map(|path| ["--key-file", text(path)]));
        all.extend([text(&self.path)].iter().chain(arguments));
        self.run(
            &all,
            &(self.password.as_ref().map_or(String::new(), |it| format!("{it}\n")) + input),
        )
    }

    fn run(&self, arguments: &[&str], input: &str) -> String {
        let mut cli = command("keepassxc-cli");
        cli.args(arguments).env("HOME", self.path.with_file_name("")).env("LC_ALL", "C.UTF-8");
        cli.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = cli.spawn().expect("keepassxc-cli is installed; tests/run installs it");
        // If it has left early, its status tells why.
        let _ = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
        let output = child.wait_with_output().expect("it can be waited for");
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "keepassxc-cli {arguments:?}: {stderr}");
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }
}

/// A new one each time. Digits are valid Base64.
fn uuid() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("<UUID>{:021}A==</UUID>", COUNT.fetch_add(1, Ordering::Relaxed))
}

fn text(path: &Path) -> &str {
    path.to_str().expect("the path is UTF-8")
}

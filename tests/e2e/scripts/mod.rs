//! `sessmux run`.

mod api;
mod cmd;
mod examples;
mod hosts;
mod interact;
mod panes;
mod secrets;
mod stopping;
mod system;

use std::io::BufRead;

use serde_json::Value;
use sessmux_harness::{Sshd, wait_until};

use crate::user::User;

const ENABLE: &str = r#"login = [
    { expect = '>$', send = "enable\r" },
    { expect = 'Password:', secret = { env = "ENABLE_PW" } },
]"#;

impl User {
    /// The command line that runs `script` as `s.lua`.
    fn lua<'a>(&self, script: &str, more: &[&'a str]) -> Vec<&'a str> {
        self.home.write("s.lua", script);
        [&["run", "s.lua"], more].concat()
    }

    #[track_caller]
    fn prints(&self, script: &str) -> String {
        self.run(&self.lua(script, &[]))
    }

    #[track_caller]
    fn raises(&self, script: &str) -> String {
        self.fail(1, &self.lua(script, &[]))
    }

    /// What `--json` prints, in the order of the hosts' names.
    fn reports(&self, script: &str, more: &[&str]) -> Vec<Value> {
        let output = self.output(&self.lua(script, &[&["--json"], more].concat()));
        let parse = |line: std::io::Result<String>| serde_json::from_str(&line.unwrap()).unwrap();
        let mut reports: Vec<Value> = output.stdout.lines().map(parse).collect();
        reports.sort_by_key(|report| report["host"].to_string());
        assert!(!reports.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        reports
    }

    /// Waits until the process whose id is in this file has ended.
    fn wait_for_death(&self, file: &str) {
        let id: u32 = self.home.read(file).trim().parse().unwrap();
        wait_until("the process to end", || {
            std::fs::read_to_string(format!("/proc/{id}/stat"))
                .map_or(true, |it| it.contains(") Z"))
        });
    }
}

fn servers(names: &str) -> (User, Sshd) {
    let user = User::new();
    let sshd = user.serve(names, Sshd::builder().authorize(&user.key()).config("MaxStartups 200"));
    (user, sshd)
}

/// The hosts `sw1` and `sw2`, with more lines for their table.
fn switches(more: &str) -> (User, Sshd) {
    let (mut user, sshd) = servers("sw[1-2]");
    sshd.home().write(".profile", concat!(include_str!("switch.sh"), "exit\n"));
    user.append(".config/sessmux/config.toml", &format!("{ENABLE}\n{more}\n"));
    user.set("ENABLE_PW", "sesame-77");
    (user, sshd)
}

fn running_config() -> String {
    (1..500).map(|n| format!(" interface port{n}\n")).collect::<String>() + "end\n"
}

fn field<'a>(reports: &'a [Value], name: &str) -> Vec<&'a str> {
    reports.iter().map(|report| report[name].as_str().unwrap_or_default()).collect()
}

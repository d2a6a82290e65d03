//! Clusters that are too large for tiles, and the guard.

mod compose;
mod fold;
mod guard;
mod members;

use sessmux_harness::{Sshd, Terminal, wait_until};

use crate::user::User;

/// Hosts `web1` and up on a real server. Each shows a prompt, and keeps every byte that it gets.
struct Sinks {
    user: User,
    sshd: Sshd,
    count: usize,
}

impl Sinks {
    fn new(count: usize) -> Self {
        let user = User::new();
        let sshd = user.serve(&format!("web[1-{count}]"), Sshd::builder().authorize(&user.key()));
        let script = r#"stty raw -echo; tty > $1.tty
            printf 'Last login of %s: %s\r\n%s$ ' $1 $$ $1; exec cat >> $1.sink"#;
        sshd.home().write("sink", script);
        user.append(".ssh/config", "Host web*\n RemoteCommand sh sink %n\n");
        Self { user, sshd, count }
    }

    /// Opens them all on an 80x24 terminal.
    fn cluster(&self) -> Terminal {
        let terminal = self.user.terminal(&["cluster", "-s", "all", "web*"]);
        self.user.wait_for_panes("state", &vec!["live"; self.count]);
        (1..=self.count)
            .for_each(|host| _ = self.user.wait_in(&format!("web{host}"), &format!("web{host}$")));
        terminal
    }

    /// Has a host print `text`, and waits until its pane shows `seen`.
    fn show(&self, host: usize, text: &str, seen: &str) {
        let tty = self.sshd.home().read(format!("web{host}.tty"));
        std::fs::write(tty.trim(), text.replace('\n', "\r\n")).unwrap();
        self.user.wait_in(&format!("web{host}"), seen);
    }

    /// Waits until each host has got exactly its text. A last byte, sent to each by itself, shows
    /// that nothing more is on its way.
    #[track_caller]
    fn finish(&self, expected: &[&str]) {
        assert_eq!(expected.len(), self.count);
        (1..=self.count)
            .for_each(|host| _ = self.user.run(&["send", "-t", &format!("web{host}"), "."]));
        let got = |host| self.sshd.home().read(format!("web{host}.sink"));
        wait_until("the last bytes", || (1..=self.count).all(|host| got(host).ends_with('.')));
        let got: Vec<_> = (1..=self.count).map(got).collect();
        assert_eq!(Vec::from_iter(got.iter().map(|text| &text[..text.len() - 1])), expected);
    }

    fn wait_until_got(&self, host: usize, text: &str) {
        wait_until(&format!("web{host} to get {text:?}"), || {
            self.sshd.home().read(format!("web{host}.sink")).ends_with(text)
        });
    }
}

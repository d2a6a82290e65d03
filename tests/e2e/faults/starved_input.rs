//! Keys get through, whatever floods out of a pane or is pasted into it.

use std::time::Duration;

use sessmux_harness::{Pty, Screen, Sshd, wait_until};

use super::{assert_answers, sink, wait_for_keepalives};
use crate::user::{PROGRAM, User, paste, wait_for_count};

/// A terminal that reads 100 KB a second.
struct SlowTerminal {
    pty: Pty,
    screen: Screen,
    bytes: usize,
}

impl SlowTerminal {
    #[track_caller]
    fn read_until(&mut self, what: &str, done: impl Fn(&str, usize) -> bool) {
        wait_until(what, || {
            let output = self.pty.read(Duration::ZERO).expect("the client runs");
            let (count, replies) = (output.len(), self.screen.feed(output));
            self.pty.send(replies);
            self.bytes += count;
            std::thread::sleep(Duration::from_micros(10 * count as u64));
            done(&self.screen.text(), self.bytes)
        });
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.read_until(text, |screen, _| screen.contains(text));
    }
}

#[test]
fn on_a_slow_terminal_a_flood_leaves_its_neighbour_echoing_and_ctrl_c_stops_it() {
    for opening in [&["new", "-d"][..], &["connect", "-d", "web1"]] {
        let user = User::new();
        let _sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
        user.run(opening);
        user.run(&[&["split", "-d", "--right"], &opening[2..]].concat());
        assert_answers(&user, "%0", "left");
        assert_answers(&user, "%1", "right");
        let pty = Pty::spawn(&[PROGRAM, "attach"], &user.env, user.home.path(), 160, 50);
        let mut terminal = SlowTerminal { pty, screen: Screen::new(160, 50), bytes: 0 };
        terminal.wait_for("right-2");

        // Unlike that of `yes`, this output makes every frame differ from the last.
        terminal.pty.send("base64 /dev/urandom\r\x02o");
        for round in 1..=3 {
            terminal.read_until("the flood", |_, bytes| bytes > round * 40_000);
            terminal.pty.send(format!("echo round-$(({round}))\r"));
            terminal.wait_for(&format!("round-{round}"));
        }
        terminal.pty.send("\x02o\x03");
        terminal.read_until("the prompt", |screen, _| {
            let mut left_rows = screen.lines().map(|row| String::from_iter(row.chars().take(80)));
            left_rows.any(|row| row.contains('$'))
        });
        terminal.pty.send("echo after-$((1+1))\r");
        terminal.wait_for("after-2");
    }
}

#[test]
fn a_flood_that_nobody_watches_stalls_no_host_behind_the_same_bastion() {
    let user = User::new();
    let keyed = || Sshd::builder().authorize(&user.key());
    let bastion = user.serve("gate", keyed());
    let _loud = user.serve("loud", keyed());
    let quiet = user.serve("quiet", keyed().config("LogLevel DEBUG1"));
    let options = "ServerAliveInterval 1\nServerAliveCountMax 10\nHost loud quiet\nProxyJump gate";
    user.home.write(".ssh/config", options);
    let mut terminal = user.terminal(&["connect", "loud", "quiet"]);
    terminal.wait_for(Sshd::PROMPT);
    assert_answers(&user, "quiet", "first");
    user.run(&["send", "-t", "loud", "--enter", "yes flood"]);
    let quiet_is_live = |word| {
        wait_for_keepalives(&quiet, 2);
        assert_answers(&user, "quiet", word);
    };

    terminal.send("\x021");
    terminal.wait_for("first-2");
    quiet_is_live("hidden");
    terminal.send("\x020");
    terminal.wait_for("flood\nflood");
    terminal.send("\x02[");
    terminal.wait_for("COPY");
    quiet_is_live("scrolled");
    terminal.send("\x02d");
    terminal.wait_exit();
    quiet_is_live("detached");

    assert_eq!(user.panes("state"), ["live"; 2]);
    assert_eq!(bastion.log().matches("Accepted publickey").count(), 1);
}

#[test]
fn a_remote_pane_that_reads_no_paste_holds_up_no_other_on_its_connection() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    user.run(&["connect", "-d", "web1"]);
    user.run(&["send", "-t", "%0", "--enter", "stty raw -echo; printf 'rea%s' dy; sleep 600"]);
    user.run(&["split", "-d", "--right", "web1"]);
    user.run(&["send", "-t", "%1", "--enter", &sink("pasted")]);
    user.run(&["broadcast", "on"]);
    let terminal = user.terminal(&["attach"]);
    wait_for_count(&terminal, "ready", 2);

    let text = String::from_iter((0..625_000).map(|number| format!("{number:07} ")));
    terminal.send(paste(text.as_bytes()));
    wait_until("the paste", || sshd.home().read("pasted").len() >= text.len());
    assert!(sshd.home().read("pasted") == text);
    assert_eq!(sshd.log().matches("Accepted publickey").count(), 1);

    terminal.send("\x02\x03");
    terminal.wait_for("bytes of unread input");
    user.run(&["reconnect", "-t", "%0", "--force"]);
    wait_until("a new shell", || {
        user.run(&["capture", "-t", "%0"]).trim_end().ends_with(Sshd::PROMPT.trim_end())
    });
    assert_answers(&user, "%0", "fresh");
    user.run(&["send", "-t", "%1", "end"]);
    wait_until("the last word", || sshd.home().read("pasted").ends_with(" end"));
}

#[test]
fn a_paste_fires_no_binding_wherever_its_markers_are_split() {
    let user = User::new();
    user.run(&["new", "-d", "--", "sh", "-c", &sink("plain")]);
    let marked = format!(r"printf '\033[?2004h'; {}", sink("marked"));
    user.run(&["split", "--right", "--", "sh", "-c", &marked]);
    user.run(&["broadcast", "on"]);
    let terminal = user.terminal(&["attach"]);
    wait_for_count(&terminal, "ready", 2);
    let wait_until_got = |text: &str| {
        wait_until(&format!("both panes to get {text:?}"), || {
            ["plain", "marked"].iter().all(|file| user.home.read(file).contains(text))
        });
    };

    for split in 1..6 {
        let (start, end) = ("\x1b[200~".split_at(split), "\x1b[201~".split_at(split));
        // Once the word before it has arrived, the marker's first part has been read by itself.
        terminal.send(format!("word{split}{}", start.0));
        wait_until_got(&format!("word{split}"));
        terminal.send(format!("{}\x02xy{split}{}", start.1, end.0));
        assert_eq!(user.panes("state"), ["live"; 2]);
        terminal.send(format!("{}.", end.1));
        wait_until_got(&format!("\x02xy{split}"));
        assert!(user.home.read("marked").contains(&format!("\x1b[200~\x02xy{split}")));
    }
    terminal.send("end");
    wait_until_got(".end");
    assert_eq!(user.home.read("marked").matches("\x1b[201~.").count(), 5);
    assert!(!user.home.read("plain").contains('~'));
}

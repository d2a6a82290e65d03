//! A panic, and what it leaves alive.
//!
//! A debug build that has `SESSMUX_TEST_PANICS` panics where a pane's text says so. A release
//! build has no such thing, and so only the test that brings its own automation runs on one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{FromArgMatches, Subcommand};
use sessmux_core::{Automation, Caller, Command, Error, Input, Job, Line, Mux, State, Work};
use sessmux_harness::wait_until;
use sessmux_inventory::Config;

#[cfg(debug_assertions)]
mod tripped {
    use std::os::unix::fs::PermissionsExt;

    use sessmux_harness::{TermMode, Terminal, wait_until};

    use crate::user::{PROGRAM, PROMPT, User, assert_has};

    const BUG: &str = "a bug in sessmux";

    /// A workspace of two shells side by side, and their ids. The second has the focus.
    fn two_panes() -> (User, [String; 2]) {
        let mut user = User::new();
        user.set("SESSMUX_TEST_PANICS", "1");
        let ids = [&["new", "-d", "-P"][..], &["split", "--right", "-P"]]
            .map(|command| user.run(command).trim().to_owned());
        ids.iter().for_each(|id| _ = user.wait_in(id, PROMPT));
        (user, ids)
    }

    fn attach(user: &User) -> Terminal {
        let terminal = user.terminal_of(&[PROGRAM, "attach"], 160, 24);
        terminal.wait_for(PROMPT);
        terminal
    }

    /// Has a pane take the title that trips `place`. The echo of the command trips nothing.
    fn trip(user: &User, pane: &str, place: &str) {
        let line = format!(r"printf '\033]2;hunter2 %s in {place}\007' panic; echo set-$((1+1))");
        user.run(&["send", "-t", pane, "--enter", &line]);
    }

    /// The log is private, says where the panic was, and quotes nothing.
    #[track_caller]
    fn assert_logged(user: &User, parts: &[&str]) {
        let path = user.socket().with_added_extension("log");
        let log = std::fs::read_to_string(&path).unwrap();
        assert_has(&log, &["ERROR", "panicked at crates/core/src/"]);
        assert_has(&log, parts);
        assert!(!log.contains("hunter2"), "{log}");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_panic_over_one_pane_ends_it_alone_and_it_can_be_reconnected() {
        for place in ["feed", "reflow", "draw", "log"] {
            let (user, [other, pane]) = two_panes();
            let terminal = attach(&user);
            user.run(&["log", "-t", &pane, "pane.log"]);
            terminal.send("echo pid $$ before-$((1+1))\r");
            let screen = terminal.wait_for("before-2");
            let pid = screen.rsplit("pid ").next().unwrap().split(' ').next().unwrap();
            let shell = std::path::Path::new("/proc").join(pid);
            assert!(shell.exists());

            trip(&user, &pane, place);
            if place == "reflow" {
                terminal.wait_for("set-2");
                terminal.resize(150, 20);
            }
            terminal.wait_for(&format!("sh: hung up by {BUG}"));
            user.wait_for_panes("state", &["live", "ended"]);
            wait_until("its shell to be reaped", || !shell.exists());
            assert_has(&user.run(&["capture", "--history", "-t", &pane]), &["before-2"]);
            assert_logged(&user, &[&format!("pane {pane} (sh) was ended by a panic")]);
            user.run(&["send", "-t", &other, "--enter", "echo other-$((1+1))"]);
            terminal.wait_for("other-2");

            terminal.send("\x02r");
            user.wait_for_panes("state", &["live", "live"]);
            terminal.send("echo again-$((1+1))\r");
            terminal.wait_for("again-2");
        }
    }

    #[test]
    fn a_pane_that_has_panicked_takes_no_input_and_can_be_closed() {
        let (user, [_, pane]) = two_panes();
        trip(&user, &pane, "feed");
        user.wait_for_panes("state", &["live", "ended"]);
        assert_has(&user.fail(1, &["send", "-t", &pane, "x"]), &["is not connected"]);
        attach(&user).wait_for(BUG);
        user.run(&["close", "-t", &pane]);
        user.wait_for_panes("state", &["live"]);
    }

    #[test]
    fn a_panic_in_a_command_fails_only_that_command() {
        let (user, [other, pane]) = two_panes();
        let terminal = attach(&user);
        trip(&user, &pane, "read");
        terminal.wait_for("set-2");
        let complaint = user.fail(1, &["capture", "-t", &pane]);
        assert!(complaint.contains(BUG) && !complaint.contains("hunter2"), "{complaint}");
        assert_logged(&user, &[]);

        terminal.send("\x02:capture\r");
        terminal.wait_for(&format!("stopped by {BUG}"));
        user.run(&["send", "-t", &other, "--enter", "echo other-$((1+1))"]);
        terminal.wait_for("other-2");
        assert_eq!(user.panes("state"), ["live", "live"]);
    }

    #[test]
    fn a_panic_in_a_client_restores_its_terminal_and_ends_nothing_else() {
        let (user, [other, pane]) = two_panes();
        let script =
            format!("stty -g > before; {PROGRAM} attach; echo over $?; stty -g > after; cat");
        let terminal = user.terminal_of(&["sh", "-c", &script], 160, 24);
        terminal.wait_for(PROMPT);
        let bystander = attach(&user);
        trip(&user, &pane, "read");
        terminal.wait_for("set-2");

        // A key is encoded for the modes of its pane.
        terminal.send("\r");
        assert_has(&terminal.wait_for("over 1"), &[BUG, "the workspace is still there"]);
        wait_until("the settings", || user.home.read("after") == user.home.read("before"));
        assert_eq!(terminal.modes(), TermMode::default());
        assert_logged(&user, &[]);
        user.run(&["send", "-t", &other, "--enter", "echo other-$((1+1))"]);
        bystander.wait_for("other-2");
        assert_eq!(user.panes("state"), ["live", "live"]);
    }

    #[test]
    fn a_client_whose_drawing_panics_again_ends_instead_of_another_pane() {
        let (user, [other, pane]) = two_panes();
        let mut terminal = attach(&user);
        trip(&user, &pane, "draw");
        terminal.wait_for(BUG);
        trip(&user, &other, "draw, panic in read");
        assert_eq!(terminal.wait_exit(), 1);
        assert_eq!(user.panes("state"), ["live", "ended"]);
    }
}

/// Panics for the first connection, either as it is handed over or in its work.
struct Buggy {
    is_in_work: bool,
    has_panicked: AtomicBool,
}

impl Automation for Buggy {
    fn connected(&self, _: &Line) -> Option<Work<()>> {
        if self.has_panicked.swap(true, Ordering::Relaxed) {
            return None;
        }
        assert!(self.is_in_work, "a bug");
        Some(Box::pin(async { panic!("a bug") }))
    }

    fn closing(&self, _: &Line) -> Option<Work<Result<(), String>>> {
        None
    }

    fn run(&self, _: Job, _: Arc<Config>) -> Work<Result<String, Error>> {
        unreachable!("no command here is for automation")
    }
}

#[test]
fn a_panic_in_automation_ends_its_pane_alone_and_it_can_be_reconnected() {
    for is_in_work in [false, true] {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let _inside = runtime.enter();
        let mux = Mux::new("/nonexistent/socket".into());
        mux.automate(Buggy { is_in_work, has_panicked: false.into() });
        let (opened, sessions) = std::sync::mpsc::channel();
        mux.on_session(move |session| _ = opened.send(session.clone()));
        let run = |line: &str| {
            let parser = Command::augment_subcommands(clap::Command::new("").no_binary_name(true));
            let command = Command::from_arg_matches(&parser.get_matches_from(line.split(' ')));
            let caller = Caller::new(Default::default(), None);
            runtime.block_on(mux.run(command.unwrap(), &caller)).unwrap();
        };

        run("new -d -- /bin/cat");
        let first = sessions.recv().unwrap();
        wait_until("the pane to end", || first.state() == State::Ended);
        assert!(first.terminal().screen_text().contains("cat: hung up by a bug in sessmux"));
        run("new -d -- /bin/cat");
        run(&format!("reconnect -t {}", first.id()));
        for session in [first, sessions.recv().unwrap()] {
            wait_until("the pane to be live", || session.state() == State::Live);
            session.send(&Input::Text("alive".into())).unwrap();
            wait_until("the echo", || session.terminal().screen_text().contains("alive"));
        }
        mux.close();
    }
}

use sessmux_harness::{Sshd, Terminal, wait_until};

use crate::user::{PROMPT, User, paste, wait_for_count};

fn interrupt_yes(terminal: &Terminal) {
    terminal.send("yes flood\r");
    terminal.wait_until("the flood", |screen| screen.matches("flood").count() > 10);
    terminal.send("\x03");
    terminal.wait_until("the prompt", |screen| screen.contains("$\n"));
    terminal.send("echo after-$((1+1))\r");
    terminal.wait_for("after-2");
}

fn five_megabytes() -> String {
    (0..625_000).map(|number| format!("{number:07} ")).collect()
}

#[test]
fn ctrl_c_stops_a_flood_here_and_over_ssh() {
    let user = User::new();
    let _sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    interrupt_yes(&user.shell());
    let remote = user.terminal(&["connect", "web1"]);
    remote.wait_for(Sshd::PROMPT);
    interrupt_yes(&remote);
}

#[test]
fn a_large_paste_arrives_whole_in_every_pane_that_reads() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    let sink = "stty raw -echo; echo ready-$((1+1)); tee pasted";
    user.run(&["connect", "-d", "web1"]);
    user.run(&["send", "-t", "web1", "--enter", sink]);
    user.run(&["split", "--right", "--", "sh", "-c", sink]);
    user.run(&["split", "--down", "--", "sh", "-c", "stty raw -echo; echo ready-2; sleep 600"]);
    user.run(&["broadcast", "on"]);
    let terminal = user.terminal(&["attach"]);
    wait_for_count(&terminal, "ready-2", 3);

    let text = five_megabytes();
    terminal.send(paste(text.as_bytes()));
    for home in [&user.home, sshd.home()] {
        wait_until("the paste", || {
            home.path().join("pasted").metadata().is_ok_and(|file| file.len() >= 5_000_000)
        });
        assert!(home.read("pasted") == text);
    }
    terminal.send("\x02\x03");
    terminal.wait_for("bytes of unread input");
}

#[test]
fn ctrl_c_gets_past_a_paste_that_nobody_reads() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("stty -icanon -echo; echo ready-$((1+1)); sleep 600\r");
    terminal.wait_for("ready-2");
    terminal.send(paste(five_megabytes().as_bytes()));
    // Ctrl-C overtakes input only once that has waited a while.
    wait_until("the prompt", || {
        terminal.send("\x03");
        terminal.screen().matches(PROMPT.trim_end()).count() > 1
    });
    assert!(!terminal.screen().contains("0000001"));
}

#[test]
fn a_terminal_that_stops_reading_holds_up_nobody_and_gets_no_backlog() {
    let user = User::new();
    let frozen = user.shell();
    let other = user.terminal(&["attach"]);
    other.wait_for(PROMPT);
    frozen.pause_reading();
    other.send("seq 400000; echo done-$((1+1))\r");
    other.wait_for("done-2");
    assert_eq!(user.json(&["ls", "--json"])[0]["clients"], 2);
    frozen.resume_reading();
    frozen.wait_for("done-2");
    assert!(frozen.output().len() < 200_000);
}

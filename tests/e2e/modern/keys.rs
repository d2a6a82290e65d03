use super::{show, shower, wait_for_written, written};
use crate::user::{PROMPT, User};

const KITTY: &str = r"\033[>1u";
const XTERM: &str = r"\033[>4;2m";

#[test]
fn each_receiver_gets_a_key_in_its_own_encoding() {
    let user = User::new();
    user.config("[cluster]\nguard = false\n");
    let terminal = show(&user, "");
    for (pane, request) in [("%1", XTERM), ("%2", KITTY)] {
        user.run(&["split", "--down", "--", "sh", "-c", &shower(request)]);
        user.wait_in(pane, "ready");
    }
    user.run(&["broadcast", "on"]);
    terminal.wait_for("BROADCAST 3/3");
    terminal.send("\x1b[13;2u\x1b[27;5;105~\x03\x1b[27ua");
    user.wait_in("%0", "ready ^M        ^C^[a");
    user.wait_in("%1", "ready ^[[27;2;13~^[[27;5;105~^[[27;5;99~^[a");
    user.wait_in("%2", "ready ^[[13;2u^[[105;5u^[[99;5u^[[27ua");
}

#[test]
fn the_outer_terminal_follows_the_focused_pane_and_is_restored() {
    let user = User::new();
    let mut terminal = show(&user, KITTY);
    wait_for_written(&terminal, "\x1b[>4;2m");
    terminal.send("\x1b[?0u");
    wait_for_written(&terminal, "\x1b[>4m\x1b[>5u");
    // The prefix, as kitty sends it with Num Lock on.
    terminal.send("\x1b[98;133uc");
    terminal.wait_for(PROMPT);
    wait_for_written(&terminal, "\x1b[<u");
    terminal.send("\x02p\x1b[27;5;98~\x1b[98;5u");
    terminal.wait_for("ready ^[[98;5u");
    terminal.send("\x1b[98;5u,ab\x1b[104;5uc\x1b[57414u");
    terminal.wait_for("0:ac");
    terminal.send("\x1b[98;5ud");
    assert_eq!(terminal.wait_exit(), 0);
    let output = written(&terminal);
    let last = &output[output.rfind("\x1b[>5u").unwrap()..];
    let before_leaving = &last[..last.find("\x1b[?1049l").unwrap()];
    assert!(before_leaving.contains("\x1b[<u\x1b[>4m"));
}

#[test]
fn ctrl_c_and_enter_work_in_a_shell_in_any_encoding() {
    let user = User::new();
    let terminal = user.shell();
    for (number, (enter, interrupt)) in
        [("\x1b[13;2u", "\x1b[99;5u"), ("\x1b[27;5;13~", "\x1b[27;6;67~")].iter().enumerate()
    {
        terminal.send(format!("sh -c 'echo began-$(({number})); exec sleep 600'{enter}"));
        terminal.wait_for(&format!("began-{number}"));
        terminal.send(interrupt);
        terminal.wait_until("a prompt", |screen| screen.matches("local$").count() == number + 2);
    }
}

#[test]
fn the_guard_holds_extended_keys_and_lets_ctrl_c_through() {
    let user = User::new();
    let terminal = show(&user, r"\033[?1049h");
    user.run(&["split", "--down", "--", "sh", "-c", &shower(KITTY)]);
    user.wait_in("%1", "ready");
    user.run(&["broadcast", "on"]);
    terminal.wait_for("BROADCAST 2/2");
    terminal.send("x\x1b[13;2u\x1b[99;5u");
    user.wait_in("%0", "ready ^C");
    user.wait_in("%1", "ready ^[[99;5u");
}

#[test]
fn focus_events_follow_panes_tabs_and_the_terminal() {
    let user = User::new();
    let mut terminal = show(&user, r"\033[?1004h");
    // Downwards, so the line does not wrap if the program also hears of the attaching.
    terminal.send("\x02-\x02o1\x02c\x02p2\x1b[O\x1b[O\x1b[I3");
    let so_far = "^[[O^[[I1^[[O^[[I2^[[O^[[I3";
    terminal.wait_for(so_far);
    terminal.send("\x02d");
    terminal.wait_exit();
    user.wait_in("%0", &format!("{so_far}^[[O"));
}

#[test]
fn escape_and_the_key_after_it_stay_as_ambiguous_as_they_came() {
    let user = User::new();
    user.config("[ui]\nprefix = \"M-a\"\n");
    let terminal = show(&user, KITTY);
    terminal.send("\x1b:\x1b\x7f\x1ba\x1ba\x1b");
    terminal.wait_for("ready ^[:^[^?^[[97;3u^[[27u");
}

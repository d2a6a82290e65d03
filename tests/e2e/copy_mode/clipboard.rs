use super::Desk;
use crate::user::{PROGRAM, User, assert_has};

fn has_osc52(desk: &Desk, encoded: &str) -> bool {
    String::from_utf8_lossy(&desk.terminal.output()).contains(&format!("\x1b]52;c;{encoded}"))
}

fn configured(clipboard: &str) -> Desk {
    let user = User::new();
    user.config(&format!("[ui]\ncopy_keys = 'vi'\n{clipboard}\n"));
    Desk::of(user, "uptime\n", 80)
}

#[test]
fn a_copy_goes_to_the_terminal_unless_that_is_turned_off() {
    for (setting, is_sent) in [("", true), ("clipboard = false", false)] {
        let desk = configured(setting);
        desk.terminal.send("\x02]");
        desk.terminal.wait_for("The paste buffer is empty");
        desk.terminal.send("\x02[gD");
        desk.terminal.wait_for("Copied 6 characters");
        assert_eq!(has_osc52(&desk, "dXB0aW1l\x07"), is_sent);
    }
}

#[test]
fn a_failed_command_is_reported_and_the_buffer_still_has_the_copy() {
    let desk = configured("clipboard = 'echo no display >&2; exit 1'");
    desk.terminal.send("\x02[gD");
    desk.terminal.wait_for("ui.clipboard failed: no display");
    desk.terminal.send("\x02[\x02]");
    desk.wait_for_live();
    assert_eq!(desk.got("%0"), "uptime");
    assert!(!has_osc52(&desk, ""));
}

#[test]
fn the_buffer_is_shared_and_is_pasted_as_any_paste() {
    let desk = Desk::new("one\ntwo\n");
    desk.add(&["split", "--right"], "\x1b[?2004h");
    desk.user.run(&["broadcast", "on"]);
    desk.copied("\x02[gVjy");
    let other = desk.user.terminal(&["attach"]);
    other.wait_for("BROADCAST");
    other.send("\x02]\x02[");
    other.wait_for("COPY");
    assert_eq!([desk.got("%0"), desk.got("%1")], ["one\rtwo\r", "\x1b[200~one\rtwo\r\x1b[201~"]);
}

#[test]
fn the_guard_holds_a_paste_of_the_buffer() {
    let desk = Desk::new("hunter2\n");
    desk.add(&["split", "--right"], "");
    desk.copied("\x02[gD");
    desk.user.run(&["broadcast", "on"]);
    desk.print("\n[sudo] password for ann: ", "password");
    desk.terminal.send("\x02]");
    desk.terminal.wait_for("KEYS HELD");
    assert_eq!([desk.got("%0"), desk.got("%1")], ["", ""]);
}

#[test]
fn a_read_only_client_copies_for_itself_alone() {
    let desk = Desk::new("one\ntwo\n");
    desk.copied("\x02[gD");
    let watcher = desk.user.terminal_of(&[PROGRAM, "attach", "--read-only"], 100, 30);
    watcher.wait_for("READ-ONLY");
    watcher.send("\x02[gjD\x02]");
    assert_eq!(desk.copied(""), "two");
    desk.terminal.send("\x02]\x02[");
    desk.terminal.wait_for("COPY");
    assert_eq!(desk.got("%0"), "one");
}

#[test]
fn wrong_settings_say_what_is_allowed() {
    let user = User::new();
    user.config("[ui]\ncopy_keys = 'vim'\n");
    assert_has(&user.fail(2, &["check"]), &["config.toml:2", "\"vi\" or \"emacs\""]);
    user.config("[ui]\nclipboard = ''\n");
    assert_has(&user.fail(2, &["check"]), &["true, false or a command"]);
}

use sessmux_harness::Flags;

use super::{Desk, numbered};
use crate::user::{User, assert_has, paste};

const TEXT: &str = "alpha beta-gamma (x (y) z)\n  中文 second\n\nthird one\nfourth two\n";

#[test]
fn vi_keys_select_what_they_would_in_vi() {
    let desk = Desk::new(TEXT);
    for (keys, copy) in [
        ("gvey", "alpha"),
        ("gw E\r", "beta-gamma"),
        ("g3wv$y", "gamma (x (y) z)"),
        ("gf(v%y", "(x (y) z)"),
        ("gvta;y", "alpha bet"),
        ("g$vFy,oy", "y) z)"),
        ("gj^vly", "中文"),
        ("g$vjy", ")\n  中文 second"),
        ("g}jVjy", "third one\nfourth two\n"),
        ("G{jwD", "one"),
        ("Gk$vbBy", "fourth two"),
        ("g3l\x16jly", "ha\n中文"),
        ("g3j7l v5ljy", "ne\ntwo"),
        ("gwXG\x1bxvey", "beta"),
        ("gveA", "betaalpha"),
    ] {
        assert_eq!(desk.copied(&format!("\x02[{keys}")), copy, "{keys:?}");
    }
    assert_eq!(desk.got("%0"), "");
}

#[test]
fn emacs_keys_leave_out_the_character_at_the_cursor() {
    let desk = Desk::with("", TEXT, 80);
    for (keys, copy) in [
        ("\x1b<\0\x1bf\x1bw", "alpha"),
        ("\x1b<\0\x1b1\x1b0\x06\x17", "alpha beta"),
        ("\x1b<\x0e\x1bm\0\x05\x1bw", "中文 second"),
        ("\x10\x01\0\x0e\x1bw", "fourth two\n"),
        ("\x10\x10\x01\0R\x0e\x06\x06\x1bw", "th\nfo"),
        ("\x12beta\r\x0b", "beta-gamma (x (y) z)"),
    ] {
        assert_eq!(desk.copied(&format!("\x02[{keys}")), copy, "{keys:?}");
    }
}

#[test]
fn the_keys_follow_the_editor() {
    for (visual, hint) in [("/usr/bin/nvim -p", "v select"), ("/opt/vi/nano", "C-Space select")] {
        let mut user = User::new();
        user.set("EDITOR", "vi");
        user.set("VISUAL", visual);
        let desk = Desk::of(user, "", 80);
        desk.terminal.send("\x02[");
        assert_has(&desk.terminal.wait_for("COPY"), &[hint, "q leave"]);
    }
}

#[test]
fn paging_shows_the_position_and_no_key_reaches_a_broadcast() {
    let desk = Desk::new(&numbered(1..=120));
    desk.add(&["split", "--right"], "");
    desk.user.run(&["broadcast", "on"]);
    desk.terminal.send("\x02\x1b[5~");
    assert_has(&desk.terminal.wait_for("[19/100]"), &["line 82.", "COPY", "BROADCAST"]);
    desk.terminal.send("\x02\x02\x15");
    desk.terminal.wait_for("[48/100]");
    desk.terminal.send(":7\r2\x19");
    desk.terminal.wait_for("[9/100]");
    desk.terminal.send([b"ix\x04\t".to_vec(), paste(b"reboot\r")].concat());
    desk.terminal.wait_for("Nothing was pasted");
    desk.terminal.send("qok");
    desk.terminal.wait_for("line 120.");
    assert_eq!([desk.got("%0"), desk.got("%1")], ["ok", "ok"]);
}

#[test]
fn a_pane_keeps_its_place_while_keys_go_to_another() {
    let desk = Desk::new(&numbered(1..=120));
    desk.add(&["split", "--right"], "");
    desk.terminal.send("\x02[gv\x02ojk");
    let screen = desk.terminal.wait_until("the other pane's keys", |screen| {
        screen.contains("[100/100]") && !screen.contains("COPY")
    });
    assert_has(&screen, &["line 1."]);
    assert_eq!(desk.copied("\x02c\x020\x02o$y"), "line 1.");
    assert_eq!([desk.got("%0"), desk.got("%1")], ["", "jk"]);
}

#[test]
fn a_selection_shows_without_colour() {
    let desk = Desk::new(TEXT);
    desk.terminal.send("\x02[gwve");
    desk.terminal.wait_until("the selection", |_| desk.marked(0, Flags::INVERSE) == "beta");
    assert_eq!(desk.terminal.cursor(), (9, 0));
}

#[test]
fn brackets_jump_between_marked_prompts() {
    let command = |name| format!("\x1b]133;A\x07$ {name}\n\x1b]133;C\x07{}", numbered(1..=40));
    let desk = Desk::new(&["first", "second", "third"].map(command).concat());
    desk.add(&["split", "--right"], "");
    desk.terminal.send("\x02[3[]");
    let screen = desk.terminal.wait_for("$ second");
    assert_has(screen.lines().nth(1).unwrap(), &["$ second"]);
    assert_eq!(desk.copied("V]ky"), format!("$ second\n{}", numbered(1..=40)));
    desk.terminal.send("\x02o\x02[[");
    desk.terminal.wait_for("marked no prompts");
}

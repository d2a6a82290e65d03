use sessmux_harness::Flags;

use super::{Desk, numbered};
use crate::user::assert_has;

#[test]
fn a_search_moves_marks_and_counts_as_it_is_typed() {
    let desk = Desk::new(&numbered(1..=300));
    desk.terminal.send("\x02/LINE");
    desk.terminal.wait_for("no match");
    desk.terminal.send("\x15e 1[");
    desk.terminal.wait_for("no match, as plain text");
    desk.terminal.send("12]\\.");
    assert_has(&desk.terminal.wait_for("2 of 2"), &["Search up: e 1[12]\\.", "line 12."]);
    let marks = Flags::INVERSE | Flags::UNDERLINE;
    desk.terminal.wait_until("the marks", |_| {
        desk.marked(10, marks) == "e 11." && desk.marked(11, marks | Flags::BOLD) == "e 12."
    });
    desk.terminal.send("\rn");
    desk.terminal.wait_for("1 of 2");
    desk.terminal.send("n");
    desk.terminal.wait_for("went on from the bottom");
    assert_eq!(desk.copied("Ny"), "e 11.");
    assert_eq!(desk.got("%0"), "");
}

#[test]
fn a_cancelled_search_goes_back_and_patterns_are_recalled() {
    let desk = Desk::new(&numbered(1..=300));
    desk.terminal.send("\x02/line 7\\.");
    desk.terminal.wait_for("1 of 1");
    desk.terminal.send("\x03");
    assert_has(&desk.terminal.wait_for("[0/278]"), &["line 300.", "COPY"]);
    assert_eq!(desk.copied("/^l.*99.$\rnVy"), "line 199.\n");
    assert_eq!(desk.copied("\x02/\x1b[A\x12\rVy"), "line 199.\n");
    assert_eq!(desk.copied("\x02[g*Vy"), "line 2.\n");
}

#[test]
fn a_match_may_cross_the_edge_of_the_pane() {
    let desk = Desk::new(&format!("{}needle中文\n{}", "-".repeat(77), numbered(1..=40)));
    assert_eq!(desk.copied("\x02/needle..\r\r"), "needle中文");
}

#[test]
fn all_panes_are_searched_and_a_hit_is_gone_to() {
    let desk = Desk::new("disk is fine\n");
    desk.add(&["tab"], &format!("disk sda failed\n{}disk sdb failed\n", numbered(1..=100)));
    desk.terminal.send("\x02Fdisk");
    let screen = desk.terminal.wait_for("3 lines in 2 panes");
    assert_has(&screen, &["0:sh %0  disk is fine", "1:sh %1  disk sdb failed"]);
    desk.terminal.send("\t\x1b[B\r");
    assert_has(&desk.terminal.wait_for("line 1."), &["disk sda failed", "1 of 2"]);
    assert_eq!(desk.copied("D"), "disk sda failed");
    assert_eq!([desk.got("%0"), desk.got("%1")], ["", ""]);
}

#[test]
fn a_search_does_not_become_a_command_when_its_pane_goes() {
    for going in [["close", "-t", "%0"], ["focus", "-t", "%1"]] {
        let desk = Desk::new("one\n");
        desk.add(&["split", "--right"], "two\n");
        desk.terminal.send("\x02/no ");
        desk.terminal.wait_for("Search up: no");
        desk.user.run(&going);
        desk.terminal.send("reboot\r");
        desk.terminal.wait_for("Copy mode lost its pane. C-b Enter types here");
        desk.terminal.send("\x02\rok\x02[");
        desk.terminal.wait_for("COPY");
        assert_eq!(desk.got("%1"), "ok");
    }
}

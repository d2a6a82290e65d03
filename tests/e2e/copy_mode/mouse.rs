use super::{Desk, numbered};

fn event(button: u16, (column, row): (u16, u16), last: char) -> String {
    format!("\x1b[<{button};{};{}{last}", column + 1, row + 1)
}

fn click(cell: (u16, u16), times: usize) -> String {
    (event(0, cell, 'M') + &event(0, cell, 'm')).repeat(times)
}

fn drag(button: u16, from: (u16, u16), to: (u16, u16)) -> String {
    event(button, from, 'M') + &event(button + 32, to, 'M') + &event(button, to, 'm')
}

fn wheel(notches: i8) -> String {
    event(if notches < 0 { 64 } else { 65 }, (5, 5), 'M').repeat(notches.unsigned_abs().into())
}

#[test]
fn the_wheel_scrolls_and_leaves_at_the_bottom() {
    let desk = Desk::new(&numbered(1..=122));
    desk.terminal.send(wheel(-2));
    desk.terminal.wait_for("[6/100]");
    assert_eq!(desk.copied(&drag(0, (0, 1), (6, 1))), "line 96");
    desk.terminal.send(wheel(1));
    desk.terminal.wait_for("[3/100]");
    desk.terminal.send(wheel(3) + "ok\x02[");
    desk.terminal.wait_for("[0/100]");
    assert_eq!(desk.got("%0"), "ok");
}

#[test]
fn on_the_alternate_screen_the_wheel_is_cursor_keys_for_one_pane() {
    let desk = Desk::new("\x1b[?1049h\x1b[?1h");
    desk.add(&["split", "--right"], "\x1b[?1049h");
    desk.user.run(&["broadcast", "on"]);
    desk.terminal.wait_for("BROADCAST");
    desk.terminal.send(wheel(-1) + &wheel(1) + "\x02[");
    desk.terminal.wait_for("COPY");
    assert_eq!(desk.got("%0"), "\x1bOA".repeat(3) + &"\x1bOB".repeat(3));
    assert_eq!(desk.got("%1"), "");
}

#[test]
fn drags_and_clicks_copy_on_release() {
    let long = "long ".repeat(20) + "end";
    let desk = Desk::new(&format!("see /var/log/syslog.1, 中文字\nsecond row\n{long}\n"));
    assert_eq!(desk.copied(&drag(0, (5, 1), (4, 0))), "/var/log/syslog.1, 中文字\nsecond");
    assert_eq!(desk.copied(&drag(0, (24, 0), (25, 0))), "中文");
    assert_eq!(desk.copied(&drag(0, (7, 1), (70, 1))), "row");
    assert_eq!(desk.copied(&drag(8, (0, 0), (2, 1))), "see\nsec");
    assert_eq!(desk.copied(&click((9, 0), 2)), "/var/log/syslog.1");
    desk.terminal.send(click((3, 3), 3));
    sessmux_harness::wait_until("the line", || desk.user.home.read("clip") == format!("{long}\n"));
    desk.terminal.send(click((1, 1), 1) + "ok\x02[");
    desk.terminal.wait_for("COPY");
    assert_eq!(desk.got("%0"), "ok");
}

#[test]
fn a_drag_that_is_held_at_the_edge_scrolls() {
    let desk = Desk::new(&numbered(1..=30));
    desk.terminal.send(event(0, (20, 3), 'M') + &event(32, (0, 0), 'M'));
    desk.terminal.wait_for("line 1.");
    assert_eq!(desk.copied(&event(0, (0, 0), 'm')), numbered(1..=12).trim_end());
    desk.wait_for_live();
}

#[test]
fn a_stray_notch_of_the_wheel_eats_no_key() {
    let desk = Desk::new(&numbered(1..=122));
    desk.terminal.send(wheel(-1));
    desk.terminal.wait_for("[3/100]");
    desk.terminal.send("echo -q reboot\r");
    desk.wait_for_live();
    desk.terminal.send(wheel(-1) + "q!\x02[");
    desk.terminal.wait_for("[0/100]");
    assert_eq!(desk.got("%0"), "echo -q reboot\r!");
}

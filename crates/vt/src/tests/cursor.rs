use super::{at, fed, screen};

fn after(output: &str) -> (u16, u16) {
    at(&fed(20, 10, output))
}

#[test]
fn movement_stops_at_the_edges() {
    assert_eq!(after("\x1b[3;5H"), (4, 2));
    assert_eq!(after("\x1b[99999;99999H"), (19, 9));
    assert_eq!(after("\x1b[3;5H\x1b[9A\x1b[9D\x08"), (0, 0));
    assert_eq!(after("\x1b[4d\x1b[7`\x1b[2a\x1b[e"), (8, 4));
    assert_eq!(after("ab\x1b[3Ecd\x1b[F"), (0, 2));
}

#[test]
fn vertical_movement_stops_at_the_margins() {
    assert_eq!(after("\x1b[3;6r\x1b[4H\x1b[9A"), (0, 2));
    assert_eq!(after("\x1b[3;6r\x1b[4H\x1b[9B"), (0, 5));
    assert_eq!(after("\x1b[3;6r\x1b[8H\x1b[9B"), (0, 9));
}

#[test]
fn origin_mode_counts_from_the_top_margin() {
    assert_eq!(after("\x1b[3;6r\x1b[?6h"), (0, 2));
    assert_eq!(after("\x1b[3;6r\x1b[?6h\x1b[9;2H"), (1, 5));
    assert_eq!(after("\x1b[3;6r\x1b[?6h\x1b[5G\x1b[B"), (4, 3));
}

#[test]
fn tab_stops_are_set_cleared_and_followed() {
    assert_eq!(after("a\t"), (8, 0));
    assert_eq!(after("\t\t\t"), (19, 0));
    assert_eq!(after("\x1b[3g\x1b[4G\x1bH\r\t"), (3, 0));
    assert_eq!(after("\t\x1b[g\r\t"), (16, 0));
    assert_eq!(after("\x1b[2Ia\x1b[2Z"), (8, 0));
}

#[test]
fn a_pending_wrap_survives_a_tab_and_a_restore_but_not_a_line_feed() {
    assert_eq!(screen(3, 3, "abc\td"), "abc|d|");
    assert_eq!(screen(3, 3, "abc\x1b7\x1b[H\x1b8d"), "abc|d|");
    assert_eq!(screen(3, 3, "abc\nd"), "abc|  d|");
}

#[test]
fn restore_brings_back_the_charset_and_origin_mode() {
    assert_eq!(screen(3, 3, "\x1b[2;3r\x1b[?6h\x1b(0\x1b7\x1b(B\x1b[?6l\x1b8\x1b[Hq"), "|─|");
}

#[test]
fn newline_mode_returns_the_carriage() {
    assert_eq!(after("\x1b[20hab\n"), (0, 1));
}

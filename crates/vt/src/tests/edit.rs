use super::{fed, screen};
use crate::{Color, Style};

/// Three full rows, with the cursor on the `e`.
const FULL: &str = "abcdefghi\x1b[2;2H";

fn after(output: &str) -> String {
    screen(3, 3, &format!("{FULL}{output}"))
}

#[test]
fn erases() {
    assert_eq!(after("\x1b[J"), "abc|d|");
    assert_eq!(after("\x1b[1J"), "|  f|ghi");
    assert_eq!(after("\x1b[2J"), "||");
    assert_eq!(after("\x1b[K"), "abc|d|ghi");
    assert_eq!(after("\x1b[1K"), "abc|  f|ghi");
    assert_eq!(after("\x1b[2K"), "abc||ghi");
    assert_eq!(after("\x1b[X"), "abc|d f|ghi");
}

#[test]
fn erasing_forward_spares_the_character_that_filled_the_row() {
    assert_eq!(screen(3, 2, "abc\x1b[K\x1b[Jd"), "abc|d");
}

#[test]
fn inserts_and_deletes() {
    assert_eq!(after("\x1b[@"), "abc|d e|ghi");
    assert_eq!(after("\x1b[P"), "abc|df|ghi");
    assert_eq!(after("\x1b[9P"), "abc|d|ghi");
    assert_eq!(after("\x1b[Lx"), "abc|x|def");
    assert_eq!(after("\x1b[Mx"), "abc|xhi|");
}

#[test]
fn scrolling_stays_within_the_margins() {
    assert_eq!(after("\x1b[2;3r\x1b[3H\n"), "abc|ghi|");
    assert_eq!(after("\x1b[1;2r\x1bM"), "|abc|ghi");
    assert_eq!(after("\x1b[1;2r\x1b[9S"), "||ghi");
    assert_eq!(after("\x1b[1;2r\x1b[3H\n\x1b[L"), "abc|def|ghi");
    assert_eq!(after("\x1b[T"), "|abc|def");
}

#[test]
fn new_blanks_take_only_the_background() {
    let expected = Style { background: Color::Rgb(1, 2, 3), ..Style::default() };
    for edit in ["J", "2J", "K", "9X", "9@", "P", "L", "9M", "9S", "9T"] {
        let terminal = fed(3, 3, &format!("{FULL}\x1b[1;4;31;48;2;1;2;3m\x1b[{edit}"));
        assert_eq!(terminal.cells(1).last().unwrap().style, expected, "{edit}");
    }
}

#[test]
fn decaln_fills_the_screen() {
    assert_eq!(after("\x1b#8x"), "EEE|ExE|EEE");
}

#[test]
fn each_viewer_sees_the_rows_changed_since_its_own_version() {
    let mut terminal = fed(5, 3, "");
    let mut versions = vec![0, terminal.version()];
    for output in ["a", "\r\nb", "\n"] {
        terminal.feed(output.as_bytes());
        versions.push(terminal.version());
    }
    let changed = |version| (0..3).filter(|&row| terminal.row_changed_since(row, version)).count();
    assert_eq!(versions.into_iter().map(changed).collect::<Vec<_>>(), [3, 2, 1, 0, 0]);
}

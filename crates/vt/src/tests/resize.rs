use super::{at, fed, shown};
use crate::{Size, Terminal};

fn resized(mut terminal: Terminal, sizes: &[(u16, u16)]) -> Terminal {
    sizes.iter().for_each(|&(columns, rows)| terminal.resize(Size::new(columns, rows)));
    terminal
}

fn all_text(terminal: &Terminal) -> String {
    terminal.history_text() + &terminal.screen_text()
}

#[test]
fn soft_wraps_move_and_hard_ones_stay() {
    assert_eq!(shown(&resized(fed(3, 4, "abcde\r\nfgh\r\ni"), &[(9, 4)])), "abcde|fgh|i|");
    assert_eq!(shown(&resized(fed(9, 4, "ab cde\r\nf"), &[(3, 4)])), "ab|cde|f|");
}

#[test]
fn the_cursor_follows_its_text() {
    assert_eq!(at(&resized(fed(9, 3, "abcdefg\x1b[5G"), &[(3, 3)])), (1, 1));
    assert_eq!(at(&resized(fed(9, 3, "$ "), &[(1, 1), (9, 3)])), (2, 0));
    let mut terminal = resized(fed(9, 3, "abc"), &[(3, 3)]);
    terminal.feed(b"d");
    assert_eq!(shown(&terminal), "abc|d|");
}

#[test]
fn rows_move_to_and_from_the_history() {
    let terminal = resized(fed(3, 3, "a\r\nb\r\nc"), &[(3, 1)]);
    assert_eq!((shown(&terminal), terminal.history_text()), ("c".into(), "a\nb\n".into()));
    assert_eq!(shown(&resized(terminal, &[(3, 4)])), "a|b|c|");
}

#[test]
fn cleared_text_does_not_come_back() {
    assert_eq!(shown(&resized(fed(3, 2, "aaaaaaaaa\x1b[H\x1b[2J$"), &[(9, 3)])), "$||");
    assert_eq!(shown(&resized(fed(3, 2, "aaaaaaaaa\x1b[H\x1b[J$"), &[(9, 3)])), "$||");
}

#[test]
fn coloured_blanks_do_not_wrap() {
    let terminal = fed(9, 3, "a\x1b[44m\x1b[K\x1b[m\r\nb");
    assert_eq!(shown(&resized(terminal, &[(3, 3)])), "a|b|");
}

#[test]
fn long_lines_survive_repeated_resizing() {
    let lines: String = (0..200).map(|number| format!("{number:x<150}\r\n")).collect();
    let terminal = fed(160, 24, &(lines + "host\r\n$ "));
    let before = all_text(&terminal);
    assert_eq!(all_text(&resized(terminal, &[(40, 24), (160, 24)].repeat(10))), before);
}

#[test]
fn wide_text_survives_any_width_behind_a_full_screen_program() {
    let mut terminal = fed(80, 5, &format!("a{}\r\n", "数据".repeat(30)).repeat(40));
    let before = (all_text(&terminal), at(&terminal));
    for columns in [79, 3, 1, 80] {
        terminal.feed(b"\x1b[?1049h\x1b[Hvim");
        terminal.resize(Size::new(columns, 5));
        terminal.feed(b"\x1b[?1049l");
    }
    assert_eq!((all_text(&terminal), at(&terminal)), before);
}

#[test]
fn the_excess_left_by_narrowing_is_worked_off() {
    let mut terminal = resized(fed(4, 1, &"abcd\r\n".repeat(1000)), &[(2, 1)]);
    assert_eq!(terminal.history_len(), 2000);
    terminal.feed(&[b'\n'; 1000]);
    assert_eq!(terminal.history_len(), 1000);
}

#[test]
fn the_alternate_screen_is_cropped() {
    assert_eq!(shown(&resized(fed(4, 2, "\x1b[?1049ha数bcd"), &[(2, 2)])), "a|cd");
}

use super::fed;
use crate::{Size, Terminal};

#[test]
fn keeps_the_newest_rows() {
    let mut terminal = Terminal::new(Size::new(9, 1), 300);
    (0..1000).for_each(|number| terminal.feed(format!("{number}\r\n").as_bytes()));
    let expected: String = (700..1000).map(|number| format!("{number}\n")).collect();
    assert_eq!(terminal.history_text(), expected);
}

#[test]
fn only_rows_that_have_aged_are_compressed() {
    let mut terminal = Terminal::new(Size::new(9, 1), 1000);
    let flood = "row\r\n".repeat(1200);
    terminal.feed(flood.as_bytes());
    assert!(terminal.has_loose_history() && !terminal.compress_history());
    terminal.age_history();
    terminal.feed(flood.as_bytes());
    assert!(!terminal.compress_history());
    terminal.age_history();
    assert_eq!(std::iter::from_fn(|| terminal.compress_history().then_some(())).count(), 8);
    assert!(!terminal.has_loose_history());
}

#[test]
fn a_limit_of_zero_keeps_nothing() {
    let mut terminal = Terminal::new(Size::new(4, 2), 0);
    terminal.feed(b"a\r\nbbbb\r\ncccc");
    terminal.resize(Size::new(2, 1));
    assert_eq!(terminal.history_len(), 0);
}

#[test]
fn takes_only_rows_that_leave_the_top_of_the_primary_screen() {
    assert_eq!(fed(3, 3, "a\x1b[1;2r\n\n").history_text(), "a\n");
    assert_eq!(fed(3, 3, "a\x1b[2;3r\n\n\n\n").history_text(), "");
    assert_eq!(fed(3, 3, "a\x1b[M").history_text(), "");
    assert_eq!(fed(3, 3, "\x1b[?1049ha\n\n\n\n\x1b[2J").history_text(), "");
}

#[test]
fn clearing_the_screen_saves_it_and_ed_3_forgets_it() {
    assert_eq!(fed(3, 5, "a\r\nb\x1b[2J").history_text(), "a\nb\n");
    assert_eq!(fed(3, 5, "a\r\nb\x1b[2J\x1b[3J").history_text(), "");
}

#[test]
fn styles_and_marks_come_back_from_the_history() {
    let line = "a\x1b[1;31mb数\u{301}\x1b[4:3;38;2;1;2;3;58;5;7mc\x1b[m \x1b[44m\x1b[K\x1b[m";
    let mut terminal = fed(9, 1, &format!("{line}\r\n"));
    terminal.resize(Size::new(9, 2));
    assert!(terminal.cells(0).eq(fed(9, 1, line).cells(0)));
}

use super::{at, fed, shown};
use crate::{Size, Terminal};

const START: &str = "\x1b]133;A\x07";
const COMMAND: &str = "\x1b]133;C\x07";

fn prompts(terminal: &Terminal) -> Vec<i64> {
    let snapshot = terminal.snapshot(usize::MAX);
    let rows = (0..snapshot.rows()).filter(|&row| snapshot.starts_prompt(row));
    rows.map(|row| row as i64 - terminal.history_len() as i64).collect()
}

#[test]
fn prompts_keep_their_rows_through_history_and_reflow() {
    let mut terminal = fed(10, 3, &format!("{START}$ a\r\n{COMMAND}12345678\r\n").repeat(3));
    assert_eq!(prompts(&terminal), [-4, -2, 0]);
    terminal.resize(Size::new(4, 3));
    assert_eq!(prompts(&terminal), [-7, -4, -1]);
    terminal.resize(Size::new(10, 7));
    assert_eq!(prompts(&terminal), [0, 2, 4]);
}

#[test]
fn continuations_cleared_rows_and_the_alternate_screen_have_no_prompt() {
    assert_eq!(prompts(&fed(9, 3, "\x1b]133;A;k=s\x07> \x1b[?1049h\x1b]133;A\x07\x1b[?1049l")), []);
    assert_eq!(prompts(&fed(9, 3, &format!("{START}$ \r\n{COMMAND}\x1b[H\x1b[J"))), []);
    assert_eq!(prompts(&fed(9, 3, &format!("{START}\r\x1b[J$ "))), [0]);
}

#[test]
fn an_open_prompt_keeps_its_height_and_grows_back() {
    let mut terminal = fed(12, 6, &format!("output!\r\n{START}\x1b[38;2;1;2;3m----------\r\n$ "));
    for columns in [5, 4] {
        terminal.resize(Size::new(columns, 6));
    }
    assert_eq!((shown(&terminal), at(&terminal)), ("outp|ut!|----|$||".into(), (2, 3)));
    terminal.resize(Size::new(12, 6));
    assert_eq!(shown(&terminal), "output!|----------|$|||");
}

#[test]
fn a_line_editors_line_keeps_its_height_without_marks() {
    let mut terminal = fed(6, 6, "output!\r\n\x1b[?2004h$ abcdefgh");
    for (columns, screen) in [(12, "output!|$ abcd|efgh|||"), (4, "outp|ut!|$ ab|efgh||")] {
        terminal.resize(Size::new(columns, 6));
        assert_eq!(shown(&terminal), screen);
    }
    terminal.resize(Size::new(6, 6));
    terminal.feed(b"\x1b[?2004l\r\n");
    terminal.resize(Size::new(12, 6));
    assert_eq!(shown(&terminal), "output!|$ abcdefgh||||");
}

#[test]
fn a_cut_line_does_not_grow_back_where_later_output_leaves_the_cursor() {
    let mut terminal = fed(8, 4, "\x1b[?2004h$ abcd");
    terminal.resize(Size::new(7, 4));
    terminal.feed(b"\r\n");
    terminal.resize(Size::new(8, 4));
    assert_eq!(shown(&terminal), "$ abcd|||");
}

#[test]
fn what_may_be_output_is_never_cut() {
    for (before, is_entered) in [
        (format!("{START}$ x\r\n{COMMAND}"), false),
        (format!("{START}$ x\r\n"), true),
        ("\x1b]133;A;redraw=0\x07\x1b[?2004h$ x\r\n".into(), false),
        ("\x1b[?2004h$ x\x1b[?2004l\r\n".into(), false),
        (format!("{START}$ x\r\n1\r\n2\r\n3\r\n"), false),
    ] {
        let mut terminal = fed(12, 9, &before);
        if is_entered {
            terminal.mark_line();
            // Typed ahead of a prompt, by a shell that does not mark its commands.
            terminal.feed(START.as_bytes());
        }
        terminal.feed(b"abcdefgh");
        terminal.resize(Size::new(4, 9));
        assert!(shown(&terminal).contains("abcd|efgh"), "{before:?}");
    }
    let mut terminal = fed(12, 4, &format!("{START}$ job done\r\n"));
    terminal.resize(Size::new(5, 4));
    assert_eq!(shown(&terminal), "$ job| done||");
}

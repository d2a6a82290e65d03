use crate::{Size, Terminal};

fn since(terminal: &Terminal) -> Vec<String> {
    terminal.lines_since_mark(100).into_iter().map(|line| line.text).collect()
}

#[test]
fn the_mark_follows_its_line_through_scrolling_reflow_and_full_screen_programs() {
    let mut terminal = Terminal::new(Size::new(10, 3), 100);
    terminal.feed(b"banner that wraps\r\n$ a long command");
    assert_eq!(since(&terminal), ["$ a long command"]);
    terminal.mark_line();
    terminal.feed(b"\r\none\r\ntwo and three\r\n$ ");
    for (columns, rows) in [(10, 3), (4, 2), (40, 10), (7, 4)] {
        terminal.feed(b"\x1b[?1049h\x1b[Hvi");
        terminal.mark_line();
        assert_eq!(since(&terminal), ["vi"]);
        terminal.resize(Size::new(columns, rows));
        terminal.feed(b"\x1b[?1049l");
        assert_eq!(since(&terminal), ["$ a long command", "one", "two and three", "$"]);
    }
    assert_eq!(terminal.lines_since_mark(100)[1].rows, 0..1);
}

#[test]
fn clearing_the_screen_moves_the_mark_to_its_top() {
    for clear in ["\x1b[H\x1b[2J", "\x1b[H\x1b[J"] {
        let mut terminal = Terminal::new(Size::new(10, 5), 100);
        terminal.feed(b"banner\r\n$ top");
        terminal.mark_line();
        terminal.feed(format!("\r\n{clear}a\r\nb\r\nc").as_bytes());
        assert_eq!(since(&terminal), ["a", "b", "c"]);
    }
}

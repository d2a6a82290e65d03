use super::{at, fed, screen, shown};
use crate::{Modes, MouseTracking, Style};

const EVERY_MODE: &str = "\x1b[?1;1002;1004;1006;2004;2026;1049h\x1b=\x1b[?25l\x1b[5 q";

#[test]
fn modes_are_reported() {
    let terminal = fed(5, 2, EVERY_MODE);
    let expected = Modes {
        application_cursor: true,
        application_keypad: true,
        bracketed_paste: true,
        focus_events: true,
        synchronized: true,
        alternate_screen: true,
        mouse: MouseTracking::Drag,
        sgr_mouse: true,
        keys: crate::KeyEncoding::Legacy,
    };
    assert_eq!(terminal.modes(), expected);
    assert_eq!((terminal.cursor().visible, terminal.cursor().shape), (false, 5));
}

#[test]
fn the_alternate_screen_in_each_form() {
    assert_eq!(screen(5, 1, "a\x1b[?1049hb"), " b");
    assert_eq!(screen(5, 1, "a\x1b[?1049hbb\x1b7\x1b[?1049lc"), "ac");
    assert_eq!(screen(5, 1, "a\x1b[?47hb\x1b[?47lc"), "a c");
    assert_eq!(screen(5, 1, "a\x1b[?47hb\x1b[?47l\x1b[?47h"), " b");
    assert_eq!(screen(5, 1, "a\x1b[?1047hb\x1b[?1047l\x1b[?1047h"), "");
    assert_eq!(screen(5, 1, "a\x1b[?1048hbc\x1b[?1048ld"), "adc");
}

#[test]
fn a_soft_reset_keeps_the_text_and_a_hard_one_keeps_the_history() {
    assert_eq!(screen(5, 1, "ab\r\x1b[4h\x1b(0\x1b[!pq"), "qb");
    let terminal = fed(5, 1, &format!("a\r\nb{EVERY_MODE}c\x1bc"));
    assert_eq!((terminal.screen_text(), terminal.history_text()), ("\n".into(), "a\n".into()));
    assert_eq!((terminal.modes(), at(&terminal)), (Modes::default(), (0, 0)));
}

#[test]
fn abandon_keeps_a_full_screen_program_in_view_and_undoes_its_state() {
    let program = "\x1b[Hvim\x1b[2;3r\x1b[31m\x1b(0\x1b[c\x1b]0;cut";
    let mut terminal = fed(5, 4, &format!("$ vi\r\n{EVERY_MODE}{program}"));
    terminal.abandon();
    terminal.feed(b"gone");
    assert_eq!(shown(&terminal), "vim|gone||");
    assert_eq!(terminal.history_text(), "$ vi\n");
    assert_eq!(terminal.modes(), Modes::default());
    assert_eq!(terminal.cells(1).next().unwrap().style, Style::default());
    assert!(terminal.cursor().visible && terminal.take_replies().is_empty());
}

#[test]
fn abandon_moves_to_a_fresh_line() {
    for (output, expected) in [
        ("", "x||"),
        ("a", "a|x|"),
        ("a\r\n", "a|x|"),
        ("a\r\nb\r\nc\x1b[H", "b|c|x"),
        ("a\x1b[?1049h", "a|x|"),
    ] {
        let mut terminal = fed(5, 3, output);
        terminal.abandon();
        terminal.feed(b"x");
        assert_eq!(shown(&terminal), expected, "{output:?}");
    }
}

#[test]
fn reverse_video_flips_every_cell_until_it_is_reset() {
    let flipped = |output: &str| {
        let terminal = fed(3, 1, &format!("a\x1b[7mb{output}"));
        let cells = terminal.cells(0).map(|cell| cell.style.attributes);
        Vec::from_iter(cells.map(|set| set.contains(crate::Attributes::REVERSE)))
    };
    assert_eq!(flipped("\x1b[?5h"), [true, false, true]);
    assert_eq!(flipped("\x1b[?5h\x1b[?5l"), [false, true, false]);
}

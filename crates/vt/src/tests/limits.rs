use super::fed;
use crate::emulator::Emulator;
use crate::parser::Parser;
use crate::{Color, Size, Terminal};

#[test]
fn sizes_are_clamped() {
    assert_eq!(Size::new(u16::MAX, u16::MAX), Size::MAX);
    assert_eq!(Terminal::new(Size { columns: 0, rows: 0 }, 0).size(), Size::new(1, 1));
}

#[test]
fn a_long_osc_is_cut() {
    let terminal = fed(5, 1, &format!("\x1b]2;{}\x07ok", "x".repeat(100_000)));
    assert_eq!((terminal.title().len(), terminal.screen_text()), (1022, "ok\n".into()));
}

#[test]
fn marks_and_repeats_are_capped() {
    let terminal = fed(5, 1, &format!("e{}", "\u{301}".repeat(1000)));
    assert_eq!(terminal.cells(0).next().unwrap().marks.len(), 32);
    assert_eq!(fed(100, 50, "x\x1b[65535b").screen_text().matches('x').count(), 2001);
}

#[test]
fn unread_replies_are_dropped_whole() {
    let replies = fed(5, 1, &"\x1b[6n".repeat(10_000)).take_replies();
    assert_eq!(replies, b"\x1b[1;1R".repeat((16 << 10) / 6));
}

#[test]
fn the_title_stack_forgets_the_oldest() {
    let pushes: String = (0..30).map(|number| format!("\x1b]2;{number}\x07\x1b[22t")).collect();
    assert_eq!(fed(5, 1, &(pushes + &"\x1b[23t".repeat(30))).title(), "20");
}

#[test]
fn heavy_rows_meet_the_byte_limit_before_the_row_limit() {
    let terminal = fed(200, 1, &"\x1b[31mx\x1b[32mx".repeat(100 * 400));
    assert_eq!(terminal.history_len(), 1000 * 512 / (200 * 9 + 12));
}

#[test]
fn the_tables_stay_small_and_keep_what_both_screens_use() {
    let (mut parser, mut emulator) = (Parser::default(), Emulator::new(Size::new(10, 2), 0));
    parser.advance(&mut emulator, "\x1b[38;2;9;9;9mo\u{308}\x1b[?1049h".as_bytes());
    for number in 0..5000 {
        let output = format!("\x1b[48;2;0;{};{}me\u{301}", number / 256, number % 256);
        parser.advance(&mut emulator, output.as_bytes());
        assert!(emulator.tables.len() < 200);
    }
    parser.advance(&mut emulator, b"\x1b[?1049l");
    let cell = emulator.grid.cells(0, &emulator.tables).next().unwrap();
    assert_eq!((cell.character, cell.marks), ('o', "\u{308}"));
    assert_eq!(cell.style.foreground, Color::Rgb(9, 9, 9));
}

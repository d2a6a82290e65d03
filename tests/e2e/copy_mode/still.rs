//! The view and the text stay as they are under output, resizes and doubtful widths.

use super::{Desk, numbered};
use crate::user::assert_has;

fn resize(desk: &Desk, columns: u16, rows: u16) {
    desk.terminal.resize(columns, rows);
    desk.user.wait_for_panes("columns", &[columns.max(10)]);
}

#[test]
fn the_view_holds_while_a_full_history_is_replaced() {
    let desk = Desk::with("copy_keys = 'vi'\nhistory = 50", &numbered(1..=100), 80);
    desk.terminal.send("\x02[gV");
    let before = desk.terminal.wait_for("COPY lines");
    desk.print(&numbered(101..=1000), "line 1000.");
    desk.terminal.send("j");
    desk.terminal.wait_until("the cursor", |_| desk.terminal.cursor() == (0, 1));
    assert_eq!(desk.terminal.screen(), before);
    assert_eq!(desk.copied("y"), numbered(29..=30));
    desk.terminal.send("\x02[");
    desk.terminal.wait_for("COPY");
    desk.print("newer\n", "newer");
    desk.terminal.send("r");
    assert_has(&desk.terminal.wait_for("newer"), &["COPY"]);
}

#[test]
fn long_lines_are_there_once_and_whole_after_many_resizes() {
    let text: String =
        (1..=200).map(|number| format!("{number:03}{}\n", "x".repeat(147))).collect();
    let desk = Desk::with("copy_keys = 'vi'", &format!("{text}first of a prompt\n"), 160);
    desk.terminal.send("\x02/^100\rlv2j");
    let before = desk.terminal.wait_for("COPY text");
    for _ in 0..10 {
        resize(&desk, 40, 24);
        desk.terminal.wait_for(&format!("\n102{}\n", "x".repeat(37)));
        resize(&desk, 160, 24);
        desk.terminal.wait_until("the same view", |screen| screen == before);
    }
    assert_eq!(desk.copied("y"), text[99 * 151 + 1..101 * 151 + 2]);
    assert_eq!(desk.copied("\x02[gVGy"), format!("{text}first of a prompt\nready\n"));
}

#[test]
fn wide_characters_are_copied_whole_at_any_width() {
    let text = format!("a{}\n", "服务器连接日志".repeat(9)).repeat(30);
    let desk = Desk::new(&text);
    for columns in [79, 3, 80] {
        desk.print("\x1b[?1049h\x1b[Hvi", "vi");
        resize(&desk, columns, 24);
        desk.print("\x1b[?1049l", "rea");
        assert_eq!(desk.copied("\x02[gVGy"), format!("{text}ready\n"), "at {columns}");
    }
}

#[test]
fn emoji_in_the_history_never_move_a_border() {
    let emoji = "⚠\u{fe0f} 👨\u{200d}👩\u{200d}👧 🇩🇪";
    let text: String = (1..=200).map(|number| format!("{emoji} {emoji} n{number}.\n")).collect();
    let desk = Desk::new(&text);
    desk.add(&["split", "--right"], &"right\n".repeat(30));
    desk.terminal.wait_for("right");
    let right = |row| String::from_iter((39..80).map(|column| desk.terminal.cell(column, row).c));
    let before = Vec::from_iter((1..21).map(right));
    for (keys, seen) in [("\x02\x1b[5~", "n170."), ("gV5j", "n1."), ("/👩\r", "of 400")] {
        desk.terminal.send(keys);
        desk.terminal.wait_for(seen);
        assert_eq!(Vec::from_iter((1..21).map(right)), before);
    }
    assert_eq!(desk.copied("q\x02[gVGy"), format!("{text}ready\n"));
}

#[test]
fn no_size_of_terminal_breaks_a_selection_or_a_search() {
    let desk = Desk::new(&format!("中文 start\n{}", numbered(1..=40)));
    for open in ["\x02[gve?1", "\x02F中"] {
        desk.terminal.send(open);
        desk.terminal.wait_for("Search");
        for (columns, rows) in [(1, 1), (2, 2), (7, 7), (300, 1), (1, 24), (80, 24)] {
            let drawn = desk.terminal.output().len();
            resize(&desk, columns, rows);
            desk.terminal.wait_until("a frame", |_| desk.terminal.output().len() > drawn);
        }
        desk.terminal.send("\x03");
    }
    assert_eq!(desk.copied("y"), "中文");
}

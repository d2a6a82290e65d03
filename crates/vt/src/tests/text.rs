use super::{at, fed, screen};

#[test]
fn wraps_only_when_another_character_comes() {
    assert_eq!(at(&fed(3, 2, "abc")), (2, 0));
    assert_eq!(screen(3, 3, "abc\r\nd"), "abc|d|");
    assert_eq!(screen(3, 2, "abc\x1b[31md"), "abc|d");
    assert_eq!(screen(3, 2, "\x1b[?7labcde"), "abe|");
}

#[test]
fn a_wide_character_takes_two_cells_on_one_row() {
    let widths: Vec<_> = fed(4, 1, "a数").cells(0).map(|cell| cell.width).collect();
    assert_eq!(widths, [1, 2, 0, 1]);
    assert_eq!(screen(3, 2, "ab数"), "ab|数");
    assert_eq!(screen(3, 2, "\x1b[?7lab数"), "ab|");
}

#[test]
fn editing_half_of_a_wide_character_blanks_the_rest() {
    assert_eq!(screen(6, 1, "数据\rx"), "x 据");
    assert_eq!(screen(6, 1, "数据\x1b[2Gx"), " x据");
    assert_eq!(screen(6, 1, "数据a\x1b[2G性"), " 性 a");
    assert_eq!(screen(6, 1, "数据\r\x1b[P"), " 据");
    assert_eq!(screen(4, 1, "数据\r\x1b[@"), " 数");
    assert_eq!(screen(6, 1, "数据\x1b[4G\x1b[K"), "数");
}

#[test]
fn marks_join_the_cell_before_and_never_change_its_width() {
    let terminal = fed(6, 1, "\u{301}e\u{301}⚠\u{fe0f}👩\u{200d}👧\u{200d}");
    let cells: Vec<_> = terminal.cells(0).map(|c| (c.character, c.marks, c.width)).collect();
    let (joiner, half) = ("\u{200d}", (' ', "", 0));
    let expected = [
        ('e', "\u{301}", 1),
        ('⚠', "\u{fe0f}", 1),
        ('👩', joiner, 2),
        half,
        ('👧', joiner, 2),
        half,
    ];
    assert_eq!(cells, expected);
}

#[test]
fn invalid_utf8_is_replaced_and_controls_are_dropped() {
    let mut terminal = fed(20, 1, "");
    terminal.feed(b"a\xffb\xe6\x95c\xc0\x80d\x7f\xc2\x9b\0e\xed\xa0\x80");
    assert_eq!(terminal.screen_text(), "a�b�c��de���\n");
}

#[test]
fn line_drawing_follows_the_shifted_set() {
    assert_eq!(screen(9, 1, "\x1b(0lqk\x1b(Bq"), "┌─┐q");
    assert_eq!(screen(9, 1, "\x1b)0x\x0exéx\x0fx\x1b(A#"), "x│é│x£");
}

#[test]
fn rep_repeats_the_last_character() {
    assert_eq!(screen(9, 1, "\x1b[3ba\x1b[2b数\x1b[b"), "aaa数数");
}

#[test]
fn insert_mode_shifts_the_row() {
    assert_eq!(screen(5, 1, "abcd\r\x1b[4hx数\x1b[4ly"), "x数yb");
}

#[test]
fn strings_and_cancelled_sequences_print_nothing() {
    let output = "a\x1bP+q544e\x1b\\b\x1b_G\x07x\x1b\\c\x1b]8;;url\x07d\x1b[3\x18e\x1b[1?2hf";
    assert_eq!(screen(9, 1, output), "abcdef");
}

#[test]
fn a_single_shift_lasts_for_one_character() {
    assert_eq!(screen(9, 1, "\x1b*0\x1b+A\x1bNqq\x1bO##"), "─q£#");
}

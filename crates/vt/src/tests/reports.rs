use super::fed;

fn reply(output: &str) -> String {
    String::from_utf8(fed(20, 10, output).take_replies()).unwrap()
}

#[test]
fn queries_are_answered() {
    assert_eq!(reply("\x1b[c\x1b[>c"), "\x1b[?62;22c\x1b[>1;277;0c");
    assert_eq!(reply("\x1b[5n\x1b[3;4H\x1b[6n\x1b[?6n"), "\x1b[0n\x1b[3;4R\x1b[?3;4R");
    assert_eq!(reply("\x1b[3;6r\x1b[?6h\x1b[6n"), "\x1b[1;1R");
    assert_eq!(reply("\x1b[18t"), "\x1b[8;10;20t");
    assert!(reply("\x1b[>q").starts_with("\x1bP>|sessmux "));
}

#[test]
fn decrqm_tells_set_from_reset_from_unknown() {
    assert_eq!(
        reply("\x1b[?7$p\x1b[?2026$p\x1b[?5555$p"),
        "\x1b[?7;1$y\x1b[?2026;2$y\x1b[?5555;0$y"
    );
    assert_eq!(reply("\x1b[4h\x1b[4$p\x1b[?1000h\x1b[?1000$p"), "\x1b[4;1$y\x1b[?1000;1$y");
}

#[test]
fn neither_the_title_nor_an_echoed_reply_is_answered() {
    assert_eq!(reply("\x1b]2;rm\x07\x1b[21t\x1b]52;c;?\x07"), "");
    assert_eq!(reply(&reply("\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[18t\x1b[>q\x1b[?7$p")), "");
}

#[test]
fn titles_are_set_stacked_and_cleaned() {
    assert_eq!(fed(5, 1, "\x1b]0;a;é\x07").title(), "a;é");
    assert_eq!(fed(5, 1, "\x1b]2;a\r\n\x7f\u{9b}b\x1b\\").title(), "ab");
    assert_eq!(fed(5, 1, "\x1b]2;a\x07\x1b[22t\x1b]2;b\x07\x1b[23t").title(), "a");
}

#[test]
fn the_bell_is_taken_once() {
    let mut terminal = fed(5, 1, "\x07");
    assert_eq!([terminal.take_bell(), terminal.take_bell()], [true, false]);
    assert!(!fed(5, 1, "\x1b]0;a\x07").take_bell());
}

use super::{fed, shown};
use crate::emulator::CLIPBOARD_LIMIT;
use crate::{Colors, Size, Swatch, Terminal};

fn links(terminal: &Terminal, row: u16) -> Vec<&str> {
    terminal.cells(row).map(|cell| cell.link.map_or("", |link| link)).collect()
}

#[test]
fn a_link_outlasts_styles_history_and_reflow() {
    let output = "\x1b]8;id=1;a:x;y\x1b\\a\x1b[31mb\x1b[mc\x1b]8;;b:\x07d\x1b]8;;\x07e\r\n\r\n";
    let mut terminal = fed(5, 2, output);
    terminal.resize(Size::new(2, 2));
    terminal.resize(Size::new(5, 3));
    assert_eq!(links(&terminal, 0), ["a:x;y", "a:x;y", "a:x;y", "b:", ""]);
}

#[test]
fn a_link_is_printable_ascii_or_nothing() {
    let link = |address: &str| links(&fed(1, 1, &format!("\x1b]8;;{address}\x07a")), 0).concat();
    assert_eq!(link("a:é \u{9c}"), "a:%C3%A9%20%C2%9C");
    assert_eq!([link("a:\rb"), link(&"a".repeat(2084)), link(&"a".repeat(99_999))], ["", "", ""]);
}

#[test]
fn links_stop_at_their_limit_and_come_back() {
    let linked = |number| format!("\x1b]8;;{number:02000}\x07x");
    let mut terminal = fed(100, 10, &(0..1000).map(linked).collect::<String>());
    let kept = (0..10).flat_map(|row| links(&terminal, row)).filter(|it| !it.is_empty()).count();
    assert_eq!(kept, (512usize << 10).div_ceil(2000));
    terminal.feed(format!("\x1b[H\x1b[J{}", (0..100).map(linked).collect::<String>()).as_bytes());
    assert!(links(&terminal, 0)[99].ends_with("099"));
}

#[test]
fn folders_are_unescaped_and_keep_their_host() {
    let folder = |address: &str| {
        let terminal = fed(1, 1, &format!("\x1b]7;{address}\x1b\\"));
        terminal.folder().map(|it| format!("{}:{}", it.host, it.path.escape_ascii()))
    };
    assert_eq!(folder("file://web1/a%20b/%ff/100%").unwrap(), r"web1:/a b/\xff/100%");
    assert_eq!(folder("kitty-shell-cwd:///a%20").unwrap(), ":/a%20");
    assert_eq!(["file://h/a%0ab", "file://h", "http://h/", ""].map(folder), [const { None }; 4]);
}

#[test]
fn colours_are_reported_with_the_askers_terminator() {
    let mut terminal = fed(1, 1, "\x1b]11;?\x07\x1b]4;1;?;2;red;67;?;255;?;256;?\x07");
    assert_eq!(
        String::from_utf8(terminal.take_replies()).unwrap(),
        "\x1b]11;rgb:0000/0000/0000\x07\x1b]4;1;rgb:cdcd/0000/0000\x07\
         \x1b]4;67;rgb:5f5f/8787/afaf\x07\x1b]4;255;rgb:eeee/eeee/eeee\x07"
    );
    let mut colors = Colors::default();
    colors.set(Swatch::Background, [0xfd, 0xf6, 0xe3]);
    terminal.set_colors(colors.into());
    terminal.feed(b"\x1b]11;?;?\x1b\\");
    let replies = terminal.take_replies();
    assert_eq!(replies, b"\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\\x1b]12;rgb:0000/0000/0000\x1b\\");
    terminal.feed(&replies);
    assert_eq!(terminal.take_replies(), b"");
}

#[test]
fn the_clipboard_takes_whole_writes_up_to_its_limit() {
    let copied = |data: &str| {
        let mut terminal = fed(2, 1, &format!("\x1b]52;c;{data}\x07ok"));
        assert_eq!((shown(&terminal), terminal.take_replies()), ("ok".into(), Vec::new()));
        terminal.take_copied()
    };
    assert_eq!(copied("aGk/\r\nPg==").unwrap(), b"hi?>");
    let most = "eHh4".repeat(CLIPBOARD_LIMIT / 3);
    assert_eq!(copied(&format!("{most}eA==")).unwrap().len(), CLIPBOARD_LIMIT);
    assert_eq!(
        ["?", "", "a b", &format!("{most}eHg="), &most.repeat(2)].map(copied),
        [const { None }; 5]
    );
}

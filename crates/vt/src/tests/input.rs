use crate::{Key, Modes, Modifiers, Mouse, MouseTracking};

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn every_ascii_byte_survives_its_name_and_its_encoding() {
    for byte in 0..0x80 {
        let pressed = Key::from_byte(byte);
        assert_eq!(key(&pressed.to_string()), pressed);
        assert_eq!(written(|out| Modes::default().encode_key(pressed, out)).as_bytes(), [byte]);
    }
}

#[test]
fn spellings_of_one_key_are_equal() {
    for (spelling, name) in [
        ("c-B", "C-b"),
        ("^b", "C-b"),
        ("C-m", "Enter"),
        ("C-[", "Escape"),
        ("C-@", "C-Space"),
        ("S-a", "A"),
        ("ppage", "PageUp"),
        ("BTab", "S-Tab"),
        ("M-C-Up", "C-M-Up"),
        ("m--", "M--"),
        ("f12", "F12"),
        ("kpenter", "KPEnter"),
    ] {
        assert_eq!((key(spelling), key(spelling).to_string()), (key(name), name.into()));
    }
}

#[test]
fn a_bad_name_says_what_is_wrong() {
    for (name, cause) in [
        ("", "missing"),
        ("C-", "missing"),
        ("Ctrl+b", "modifier \"Ctrl+\""),
        ("C-Entr", "key \"Entr\""),
        ("F21", "key \"F21\""),
        ("数据", "key \"数据\""),
    ] {
        let error = name.parse::<Key>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn keys_follow_the_application_modes() {
    let application =
        Modes { application_cursor: true, application_keypad: true, ..Modes::default() };
    for (name, normal_bytes, application_bytes) in [
        ("Up", "\x1b[A", "\x1bOA"),
        ("End", "\x1b[F", "\x1bOF"),
        ("KP5", "5", "\x1bOu"),
        ("KPEnter", "\r", "\x1bOM"),
        ("C-Left", "\x1b[1;5D", "\x1b[1;5D"),
        ("F1", "\x1bOP", "\x1bOP"),
        ("S-F5", "\x1b[15;2~", "\x1b[15;2~"),
        ("Delete", "\x1b[3~", "\x1b[3~"),
        ("BTab", "\x1b[Z", "\x1b[Z"),
        ("M-é", "\x1bé", "\x1bé"),
        ("C-M-c", "\x1b\x03", "\x1b\x03"),
    ] {
        assert_eq!(written(|out| Modes::default().encode_key(key(name), out)), normal_bytes);
        assert_eq!(written(|out| application.encode_key(key(name), out)), application_bytes);
    }
}

#[test]
fn xterm_modifier_numbers() {
    let (none, both) = (Modifiers::NONE, Modifiers::CONTROL | Modifiers::SHIFT);
    assert_eq!([0, 1, 6, 9].map(Modifiers::from_xterm), [none, none, both, Modifiers::ALT]);
}

#[test]
fn each_tracking_level_adds_events() {
    use MouseTracking::{Click, Drag, Motion, Off, Press};
    let events = [(0, false), (0, true), (64, false), (32, false), (35, false)];
    for (mouse, wanted) in [(Off, 0), (Press, 1), (Click, 3), (Drag, 4), (Motion, 5)] {
        for (index, (button, released)) in events.into_iter().enumerate() {
            let modes = Modes { mouse, ..Modes::default() };
            let report = written(|out| modes.encode_mouse(Mouse::new(button, 0, 0, released), out));
            assert_eq!(!report.is_empty(), index < wanted, "{mouse:?} {button} {released}");
        }
    }
}

#[test]
fn mouse_reports_in_both_forms() {
    let report = |sgr_mouse, column| {
        let modes = Modes { mouse: MouseTracking::Click, sgr_mouse, ..Modes::default() };
        written(|out| modes.encode_mouse(Mouse::new(2, column, 1, true), out))
    };
    assert_eq!(report(true, 300), "\x1b[<2;301;2m");
    assert_eq!(report(false, 0), "\x1b[M#!\"");
    assert_eq!(report(false, 300), "");
}

#[test]
fn a_paste_cannot_end_itself() {
    let text = "~a\x1b[201~b\x1b[20\x1b[201~1~c\u{9b}201~\x1b[A";
    let modes = Modes { bracketed_paste: true, ..Modes::default() };
    assert_eq!(
        written(|out| modes.encode_paste(text.as_bytes(), out)),
        "\x1b[200~~abc\x1b[A\x1b[201~"
    );
    assert_eq!(written(|out| Modes::default().encode_paste(text.as_bytes(), out)), text);
}

use super::fed;
use crate::{Key, KeyEncoding, Modifiers};

fn sent(request: &str, key: Key) -> String {
    let mut bytes = Vec::new();
    fed(1, 1, request).modes().encode_key(key, &mut bytes);
    String::from_utf8(bytes).unwrap().replace('\x1b', "^")
}

#[test]
fn each_encoding_has_its_own_bytes() {
    let numbered = |number, bits| Key::from_number(number, Modifiers::from_kitty(bits)).unwrap();
    let named = |name: &str| name.parse().unwrap();
    for (key, expected) in [
        (named("Enter"), ["\r"; 4]),
        (named("A"), ["A"; 4]),
        (named("S-Enter"), ["\r", "^[27;2;13~", "^[27;2;13~", "^[13;2u"]),
        (named("C-c"), ["\x03", "\x03", "^[27;5;99~", "^[99;5u"]),
        (named("C-S-c"), ["\x03", "\x03", "^[27;6;67~", "^[99;6u"]),
        (named("M-A"), ["^A", "^A", "^[27;4;65~", "^[97;4u"]),
        (named("C-1"), ["1", "^[27;5;49~", "^[27;5;49~", "^[49;5u"]),
        (named("Escape"), ["^", "^", "^", "^[27u"]),
        (named("BTab"), ["^[Z", "^[Z", "^[Z", "^[9;2u"]),
        (named("C-BSpace"), ["\x08", "\x08", "^[27;5;127~", "^[127;5u"]),
        (named("F3"), ["^OR", "^OR", "^OR", "^[13~"]),
        (numbered(105, 5), ["\t", "\t", "^[27;5;105~", "^[105;5u"]),
        (numbered(57414, 129), ["\r", "\r", "\r", "^[57414u"]),
        (numbered(57419, 1), ["^[A"; 4]),
        (numbered(99, 9), ["", "", "", "^[99;9u"]),
    ] {
        let requests = ["", "\x1b[>4;1m", "\x1b[>4;2m", "\x1b[>1u"];
        assert_eq!(requests.map(|request| sent(request, key)), expected, "{key}");
    }
}

#[test]
fn each_screen_has_a_stack_of_flags_and_resets_clear_them() {
    let is_extended = |output: &str| fed(1, 1, output).modes().keys != KeyEncoding::Legacy;
    for on in ["[>1u[>0u[<u", "[=1u", "[=5;2u[=4;3u", "[>1u[?1049h[?1049l", "[>4;2m[>1m"] {
        assert!(is_extended(&on.replace('[', "\x1b[")), "{on}");
    }
    for off in [
        "[>1u[<u",
        "[>1u[>1u[<99u",
        "[>2u",
        "[>1u[?1049h",
        "[?1049h[>1u[?1049l[?1049h",
        "[>1u[!p",
        "[>4;2m[>4m",
        "[>4;2m[>m",
        "[>4;2m[>4n",
    ] {
        assert!(!is_extended(&off.replace('[', "\x1b[")), "{off}");
    }
}

#[test]
fn only_the_flags_that_work_are_reported() {
    let replies = fed(1, 1, "\x1b[?u\x1b[>31u\x1b[?u\x1b[>4;2m\x1b[?4m").take_replies();
    assert_eq!(replies, b"\x1b[?0u\x1b[?1u\x1b[>4;2m");
}

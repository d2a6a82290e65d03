use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sessmux_vt::Modes;

use super::*;

fn drain(tokenizer: &mut Tokenizer, seen: &mut Vec<String>) {
    seen.extend(std::iter::from_fn(|| tokenizer.next(true)).map(|token| match token {
        Token::Input(Input::Key(key)) => key.to_string(),
        Token::Input(Input::Text(text)) => format!("text {}", text.escape_ascii()),
        Token::Input(Input::Paste(paste)) => format!("paste {}", paste.text().escape_ascii()),
        Token::Input(Input::Mouse(mouse)) => format!("mouse {},{}", mouse.column, mouse.row),
        Token::Input(_) => "focus".into(),
        Token::OversizedPaste => "oversized".into(),
        Token::Answer(answer) => format!("{answer:?}"),
    }));
}

fn tokens<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let (mut tokenizer, mut seen) = (Tokenizer::default(), Vec::new());
    for read in reads {
        tokenizer.push(read);
        drain(&mut tokenizer, &mut seen);
    }
    tokenizer.expire();
    drain(&mut tokenizer, &mut seen);
    assert_eq!(tokenizer.patience(), None);
    seen
}

#[test]
fn each_kind_of_input_is_told_apart_however_it_is_split() {
    let bytes = "é\x02\x1b[A\x1bOB\x1b[1;5C\x1b[15~\x1bx\x1b[<0;3;4M\x1b[I\x1b[97;5x\x1b[200~\x02x\x1b[201~\x1b";
    let expected = [
        "é",
        "C-b",
        "Up",
        "Down",
        "C-Right",
        "F5",
        "M-x",
        "mouse 2,3",
        "focus",
        r"text \x1b[97;5x",
        r"paste \x02x",
        "Escape",
    ];
    for size in 1..bytes.len() {
        assert_eq!(tokens(bytes.as_bytes().chunks(size)), expected);
    }
}

#[test]
fn replies_of_the_terminal_are_no_keys() {
    let bytes = b"a\x1b[?62;4c\x1b[>0;1c\x1b[24;80R\x1b[0n\x1b]11;rgb:0/0/0\x07\x1bP>|term\x1b\\\x1b[?2026;2$yb";
    assert_eq!(tokens(bytes.chunks(1)), ["a", "Last", "Color(Background, [0, 0, 0])", "b"]);
}

/// As `tokens`, with `pauses` timeouts between the two parts.
fn after_pauses(mut tokenizer: Tokenizer, parts: (&[u8], &[u8]), pauses: usize) -> Vec<String> {
    let mut seen = Vec::new();
    tokenizer.push(parts.0);
    drain(&mut tokenizer, &mut seen);
    for _ in 0..pauses {
        tokenizer.expire();
        drain(&mut tokenizer, &mut seen);
    }
    tokenizer.push(parts.1);
    drain(&mut tokenizer, &mut seen);
    seen
}

#[test]
fn a_reply_that_stalls_anywhere_is_not_typed() {
    let expecting = || Tokenizer { expects_replies: true, ..Tokenizer::default() };
    let reply = b"\x1b]4;12;rgb:ffff/80/0\x1b\\x";
    for at in [1, 2].into_iter().chain(4..reply.len()) {
        let seen = after_pauses(expecting(), reply.split_at(at), 1);
        assert_eq!(seen, ["Color(Indexed(12), [255, 128, 0])", "x"], "{at}");
    }
    // Once Escape has gone as a key, the rest can still be held back.
    assert_eq!(after_pauses(expecting(), (b"\x1b", b"[?62cx"), 2), ["Escape", "Last", "x"]);
    assert_eq!(after_pauses(expecting(), (b"\x1b", b"x"), 1), ["Escape", "x"]);
    assert_eq!(after_pauses(expecting(), (b"\x1b]11;rgb:", b"\x03"), 0), ["C-c"]);
}

#[test]
fn extended_keys_keep_their_modifiers_only_for_a_pane_that_can_tell() {
    for (bytes, exact, plain) in [
        ("\x1b[13;2u", "S-Enter", "Enter"),
        ("\x1b[27;2;13~", "S-Enter", "Enter"),
        ("\x1b[27u", "Escape", "Escape"),
        ("\x1b[105;5u", "C-i", "Tab"),
        ("\x1b[98;197u", "C-b", "C-b"),
        ("\x1b[1089::99;5u", "C-c", "C-c"),
        ("\x1b[99:67;6u", "C-S-c", "C-c"),
        ("\x1b[27;6;67~", "C-S-c", "C-c"),
        ("\x1b[49:33;4u", "M-!", "M-!"),
        ("\x1b[27;2;37~", "%", "%"),
        ("\x1b[1;129A\x1b[3;133~", "Up C-Delete", "Up C-Delete"),
        ("\x1b[57414u", "KPEnter", "Enter"),
        ("\x1b[99;5:3u\x1b[57440u", "", ""),
    ] {
        let seen = [true, false].map(|keeps_modifiers| {
            let tokenizer = Tokenizer { keeps_modifiers, ..Tokenizer::default() };
            after_pauses(tokenizer, (bytes.as_bytes(), b""), 0).join(" ")
        });
        assert_eq!(seen, [exact, plain]);
    }
}

#[test]
fn a_paste_is_still_one_if_its_first_byte_came_long_before() {
    let (mut tokenizer, mut seen) = (Tokenizer::default(), Vec::new());
    tokenizer.push(b"\x1b");
    tokenizer.expire();
    drain(&mut tokenizer, &mut seen);
    tokenizer.push(b"[200~\x02x\x1b[201~");
    drain(&mut tokenizer, &mut seen);
    assert_eq!(seen, ["Escape", r"paste \x02x"]);
}

#[test]
fn no_part_of_an_oversized_paste_is_typed() {
    let block = vec![b'x'; INPUT_LIMIT / 2];
    assert_eq!(tokens([PASTE_START, &block, &block, &block, PASTE_END, b"a"]), ["oversized", "a"]);
}

fn terminal_like() -> impl Strategy<Value = Vec<u8>> {
    let parts = [
        "\x1b",
        "[",
        "O",
        "]",
        "P",
        "1",
        ";",
        "~",
        "M",
        "?",
        "u",
        "<",
        "\x07",
        "\\",
        "é",
        "\x1b[200~",
        "\x1b[201~",
    ];
    let part = prop::sample::select(parts.to_vec()).prop_map(Vec::from);
    prop::collection::vec(
        prop_oneof![4 => part, 1 => any::<u8>().prop_map(|byte| vec![byte])],
        0..30,
    )
    .prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn splitting_changes_nothing(bytes in terminal_like(), size in 1..8usize) {
        prop_assert_eq!(tokens(bytes.chunks(size)), tokens([&bytes[..]]));
    }

    #[test]
    fn bytes_outside_sequences_reach_the_pane_unchanged(bytes: Vec<u8>, one_by_one: bool) {
        let bytes: Vec<u8> = bytes.into_iter().filter(|byte| !b"[]OP_".contains(byte)).collect();
        let (mut tokenizer, mut sent) = (Tokenizer::default(), Vec::new());
        tokenizer.push(&bytes);
        tokenizer.expire();
        while let Some(Token::Input(input)) = tokenizer.next(one_by_one) {
            match input {
                Input::Key(key) => Modes::default().encode_key(key, &mut sent),
                Input::Text(text) => sent.extend(text),
                _ => {}
            }
        }
        prop_assert_eq!(sent, bytes);
    }
}

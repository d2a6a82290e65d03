//! The tokeniser gives the same tokens however the reads are split, and keeps nothing back for good.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the included files serve their own crates too")]

// The tokeniser finds the three names that it takes from core here.
extern crate self as sessmux_core;

#[path = "../../../crates/core/src/session/input.rs"]
mod session_input;
#[path = "../../../crates/tui/src/input/mod.rs"]
mod tokenizer;

use session_input::{Input, Paste};
use sessmux_fuzz::{Step, steps};
use sessmux_vt::{Key, KeyEncoding, Modes, MouseTracking, PASTE_END};
use tokenizer::{Token, Tokenizer};

/// Small, so that a paste can pass it.
const INPUT_LIMIT: usize = 32;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let tokens = tokenize(input, |_| usize::MAX);
    assert_eq!(tokens, tokenize(input, |size| 1 + usize::from(size % 8)));
});

fn tokenize(input: &[u8], read_length: fn(u8) -> usize) -> Vec<String> {
    let (mut tokenizer, mut seen) = (Tokenizer::default(), Vec::new());
    for Step { event: [flags, size, pauses], bytes } in steps(input) {
        let flag = |bit: u8| flags >> bit & 1 == 1;
        (tokenizer.expects_replies, tokenizer.has_all_replies) = (flag(0), flag(1));
        (tokenizer.keeps_modifiers, tokenizer.takes_alt_controls) = (flag(2), flag(3));
        tokenizer.prefix_over_panes = flag(4).then(|| Key::from_byte(0x02));
        // What follows a pause is judged by its first read, so that one is the same for both.
        let (first, rest) = bytes.split_at(bytes.len().min(1 + usize::from(size / 8)));
        for read in first.chunks(usize::MAX).chain(rest.chunks(read_length(size))) {
            tokenizer.push(read);
            drain(&mut tokenizer, flag(5), &mut seen);
        }
        pause(&mut tokenizer, pauses % 3, &mut seen);
    }
    pause(&mut tokenizer, 2, &mut seen);
    assert_eq!(tokenizer.patience(), None);
    seen
}

fn pause(tokenizer: &mut Tokenizer, timeouts: u8, seen: &mut Vec<String>) {
    for _ in 0..timeouts {
        if tokenizer.patience().is_some() {
            tokenizer.expire();
            drain(tokenizer, true, seen);
        }
    }
}

fn drain(tokenizer: &mut Tokenizer, one_by_one: bool, seen: &mut Vec<String>) {
    while let Some(token) = tokenizer.next(one_by_one) {
        let Token::Input(input) = token else {
            seen.push(format!("{token:?}"));
            continue;
        };
        assert_encodes(&input);
        match input {
            Input::Text(text) => seen.extend(text.iter().map(u8::to_string)),
            Input::Key(key) => seen.push(format!("key {key}")),
            // One that arrives in one read is left for the session's queue to refuse.
            Input::Paste(paste) if paste.text().len() > INPUT_LIMIT => {
                seen.push(format!("{:?}", Token::OversizedPaste));
            }
            Input::Paste(paste) => seen.push(format!("paste {}", paste.text().escape_ascii())),
            Input::Mouse(mouse) => seen.push(format!("{mouse:?}")),
            Input::Focus(gained) => seen.push(format!("focus {gained}")),
        }
    }
}

/// In any pane's modes. No paste may end early there.
fn assert_encodes(input: &Input) {
    use KeyEncoding::{AllOtherKeys, Kitty, Legacy, OtherKeys};
    for keys in [Legacy, OtherKeys, AllOtherKeys, Kitty] {
        let mut modes = Modes::default();
        (modes.keys, modes.bracketed_paste) = (keys, true);
        (modes.mouse, modes.sgr_mouse) = (MouseTracking::Motion, keys == Kitty);
        let bytes = input.encode(|| modes);
        if let Input::Paste(_) = input {
            let end = memchr::memmem::find(&bytes, PASTE_END);
            assert_eq!(end, Some(bytes.len() - PASTE_END.len()));
        }
    }
}

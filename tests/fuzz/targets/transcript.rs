//! The text of a log is printable, and the same however the output is split. Plain lines come
//! out as they went in.

#![no_main]

use sessmux_fuzz::{Step, assert_printable, steps};
use sessmux_vt::{Size, Transcript};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = transcribe(input, |_| usize::MAX);
    assert_printable(&text);
    assert_eq!(text, transcribe(input, |kind| 1 + usize::from(kind / 8 % 8)));

    let lines: String =
        input.iter().take(32).map(|length| "x".repeat(usize::from(length % 64)) + "\n").collect();
    let output = format!("\x07\0\0{}", lines.replace('\n', "\r\n"));
    assert_eq!(transcribe(output.as_bytes(), |_| usize::MAX), lines);
});

fn transcribe(input: &[u8], piece_length: fn(u8) -> usize) -> String {
    let (mut transcript, mut text) = (Transcript::new(Size::new(10, 4)), String::new());
    for Step { event: [kind, columns, rows], bytes } in steps(input) {
        match kind % 8 {
            0 | 1 => transcript.resize(Size::new((columns % 24).into(), (rows % 8).into())),
            2 => transcript.finish(&mut text),
            _ => {}
        }
        bytes.chunks(piece_length(kind)).for_each(|piece| transcript.feed(piece, &mut text));
    }
    transcript.finish(&mut text);
    text
}

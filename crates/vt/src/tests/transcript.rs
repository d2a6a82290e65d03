use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Size, Transcript};

fn text_of(output: &[u8], size: Size, step: usize) -> String {
    let (mut transcript, mut text) = (Transcript::new(size), String::new());
    output.chunks(step).for_each(|chunk| transcript.feed(chunk, &mut text));
    transcript.finish(&mut text);
    text
}

#[test]
fn lines_read_as_they_stood_on_the_screen() {
    let long = "0123456789".repeat(100);
    for (output, text) in [
        ("lx\x08 \x08s\r\n\r\n\x1b[31mred\x1b[m\x1b]0;title\x07\r\n$ ", "ls\n\nred\n$\n"),
        ("10%\r99%\r\n --More-- \r          \rb\r\n:\r\x1b[Kc", "99%\nb\nc\n"),
        ("中文\x08\x08字\r\n123456789中\r\n", "中字\n123456789中\n"),
        ("$ abcdefghij\x1b[A\x08\x08$ A\r\n\r\nout", "$ Abcdefghij\nout\n"),
        ("one\x1bEtwo\x1b[3;1Hthree\x1b[1;1H\n\n", "one\ntwo\nthree\n"),
        ("a\r\n\x1b[?1049h\x1b[H1,1\x1b[3;1Hlog\r\n\r\n\x1b[?1049lb", "a\nlog\nb\n"),
        (&format!("a\r\n{long}\r\nb"), &format!("a\n{long}\nb\n")),
        ("up\x1b[S\rdown\x1b[T\rlast", "up\ndown\nlast\n"),
        (&format!("{long}\x1b[2J"), &format!("{}\n", &long[..960])),
    ] {
        for step in [1, 3, 4096] {
            assert_eq!(text_of(output.as_bytes(), Size::new(10, 4), step), text, "{output:?}");
        }
    }
}

#[test]
fn wrapped_lines_come_once_however_they_scroll_off() {
    for length in 1..60 {
        let lines: String = (0..40).map(|number| format!("{number:-<length$}\n")).collect();
        let output = lines.replace('\n', "\r\n");
        for step in [1, 7, 4096] {
            assert_eq!(text_of(output.as_bytes(), Size::new(10, 4), step), lines);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_output_gives_the_same_text_however_it_is_split(
        output in "(ab|中|é|\r|\n|\x08|\t|\x1b[78DEMc]|\x1b\\]0;|\x07|\x1b\\[[0-3]?[ABHJKLMSTm]|\x1b\\[\\?1049[hl]){0,40}",
        (columns, rows, step) in (1..12u16, 1..5u16, 1..9usize),
    ) {
        let size = Size::new(columns, rows);
        let text = text_of(output.as_bytes(), size, step);
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
        prop_assert_eq!(text, text_of(output.as_bytes(), size, 4096));
    }
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Point, Search, Size, Snapshot, Terminal};

const OUTPUT: &[&str] = &[
    "a",
    "bcd ",
    "   ",
    "中",
    "😀",
    "e\u{301}",
    "⚠\u{fe0f}",
    "👨\u{200d}👩\u{200d}👧",
    "🇩🇪",
    "\r\n",
    "\r\n",
    "\x1b[44m",
    "\x1b[48;2;1;2;3m",
    "\x1b[m",
    "\x1b[K",
];

fn snapshot(columns: u16, history: usize, output: &str) -> Snapshot {
    let mut terminal = Terminal::new(Size::new(columns, 3), history);
    terminal.feed(output.as_bytes());
    terminal.snapshot(usize::MAX)
}

#[test]
fn wrapped_rows_join_and_a_wide_character_covers_two_cells() {
    let snapshot = snapshot(5, 10, "abcd中文 x  \r\n\r\nend");
    assert_eq!(snapshot.text(), "abcd中文 x\n\nend\n");
    assert_eq!(snapshot.offset(Point { row: 1, column: 1 }), 4);
    assert_eq!(snapshot.point(7), Point { row: 1, column: 2 });
    assert_eq!(snapshot.after(4), 7);
    assert_eq!(snapshot.cursor(), Point { row: 4, column: 3 });
}

#[test]
fn the_alternate_screen_starts_a_line_of_its_own() {
    assert_eq!(snapshot(2, 10, "abcdefgh\x1b[?1049h\x1b[Hvi").text(), "ab\nvi\n");
}

#[test]
fn the_screen_is_kept_without_any_history() {
    assert_eq!(snapshot(9, 0, "1\r\n2\r\n3\r\n4").text(), "2\n3\n4\n");
}

#[test]
fn a_search_wraps_around_and_stays_within_lines() {
    let text = "one Two\ntwo\nthree\n";
    let search = |pattern| Search::new(pattern).unwrap();
    assert_eq!(search("two").next(text, 5), Some(8..11));
    assert_eq!(search("two").next(text, 9), Some(4..7));
    assert_eq!(search("two").previous(text, 8), Some(4..7));
    assert_eq!(search("two").previous(text, 4), Some(8..11));
    assert_eq!(search("Two").matches(text, 0..text.len()).count(), 1);
    assert_eq!(search(r"^t\S+$").lines_upwards(text).collect::<Vec<_>>(), [12..17, 8..11]);
    assert_eq!(search(r"two\sthree").next(text, 0), None);
    assert_eq!(search("x*").next(text, 0), None);
}

#[test]
fn a_broken_expression_is_plain_text() {
    let search = Search::new("main(").unwrap();
    assert!(search.is_literal());
    assert_eq!(search.next("fn main()\n", 0), Some(3..8));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_text_and_its_offsets_are_the_same_at_any_width(
        output in prop::collection::vec(prop::sample::select(OUTPUT), 0..40),
        widths in prop::collection::vec(1..12u16, 1..4),
    ) {
        let mut snapshot = snapshot(7, 100, &output.concat());
        let text = snapshot.text().to_owned();
        for width in widths {
            snapshot.rewrap(width);
            prop_assert_eq!(snapshot.text(), &text);
            let mut offset = 0;
            while offset < text.len() {
                prop_assert!(text.is_char_boundary(offset));
                prop_assert_eq!(snapshot.offset(snapshot.point(offset)), offset);
                offset = snapshot.after(offset);
            }
        }
    }
}

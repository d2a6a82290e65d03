//! What must hold for any output at any size.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::string::bytes_regex;
use sessmux_vt::{Cell, Size, Terminal};

const FRAGMENTS: [&str; 12] = [
    "\x1b\\](133;[AAC]|8;;[ab]?|11;\\?)\x07",
    "\x1b\\[([<=>?][015]u|>4;[012]m)",
    "[a-z ]{1,12}",
    "[数👩é\u{301}\u{200d}\u{17d8}\u{9b} a]{1,6}",
    "(\r\n|[\x07-\x0f\x18\x1b]){1,3}",
    "\x1b\\[([0-9]|[0-9];[0-9]|65535)?[@-Z`a-z]",
    "\x1b\\[\\?(1|3|5|6|7|25|47|1047|1048|1049)[hl]",
    "\x1b\\[([0-9]{0,2}[;:]){0,20}(4[0-7]|[34]8;2;1;2;[0-9])m",
    "\x1b([78DEHMNc]|#8|[(*][0B]|\\[!p|\\[4h|\\[@|\\[P|\\[b)",
    "\x1b[\\]P_](2;)?[aé\n]{0,3}(\x07|\x1b\\\\)?",
    "\x1b\\[[ -?\n]{0,5}",
    "(?s-u).{1,4}",
];

fn output() -> impl Strategy<Value = Vec<u8>> {
    let fragment = prop::strategy::Union::new(FRAGMENTS.map(|regex| bytes_regex(regex).unwrap()));
    vec(fragment, 0..40).prop_map(|fragments| fragments.concat())
}

fn size() -> impl Strategy<Value = Size> {
    (select(&[1, 2, 3, 5, 8, 13, 30]), 1..7u16).prop_map(|(columns, rows)| Size::new(columns, rows))
}

fn cells(terminal: &Terminal) -> Vec<Vec<Cell<'_>>> {
    (0..terminal.size().rows).map(|row| terminal.cells(row).collect()).collect()
}

fn all_text(terminal: &Terminal) -> String {
    terminal.history_text() + &terminal.screen_text()
}

fn assert_well_formed(terminal: &Terminal) {
    let (size, cursor) = (terminal.size(), terminal.cursor());
    assert!(cursor.column < size.columns && cursor.row < size.rows);
    assert!(!terminal.title().contains(char::is_control));
    for row in cells(terminal) {
        assert_eq!(row.len(), usize::from(size.columns));
        let widths: String = row.iter().map(|cell| char::from(b'0' + cell.width)).collect();
        assert_eq!(widths.replace("20", "11"), "1".repeat(row.len()), "half of a wide character");
        assert!(
            row.iter().all(|c| !c.character.is_control() && !c.marks.contains(char::is_control))
        );
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn splitting_the_output_changes_nothing(size in size(), bytes in output(), chunk in 1..9usize) {
        let (mut whole, mut split) = (Terminal::new(size, 20), Terminal::new(size, 20));
        whole.feed(&bytes);
        bytes.chunks(chunk).for_each(|bytes| split.feed(bytes));
        prop_assert_eq!(cells(&whole), cells(&split));
        prop_assert_eq!(all_text(&whole), all_text(&split));
        prop_assert_eq!((whole.cursor(), whole.modes()), (split.cursor(), split.modes()));
        prop_assert_eq!(whole.title(), split.title());
        prop_assert_eq!(whole.take_replies(), split.take_replies());
    }

    #[test]
    fn the_screen_stays_well_formed(first in size(), steps in vec((output(), size(), 0..5), 1..5)) {
        let mut terminal = Terminal::new(first, 20);
        for (bytes, size, dice) in steps {
            terminal.feed(&bytes);
            assert_well_formed(&terminal);
            terminal.resize(size);
            if dice == 0 {
                terminal.abandon();
            }
            assert_well_formed(&terminal);
        }
    }

    #[test]
    fn compressing_the_history_changes_nothing(
        steps in vec((output(), 0..200usize, size(), any::<bool>()), 1..5),
    ) {
        let [mut plain, mut small] = [(); 2].map(|()| Terminal::new(Size::new(9, 300), 500));
        for (bytes, count, size, is_tall) in steps {
            let bytes = [&bytes[..], b"\x18\x1b[?1049l\x1b[r\x1b[999B\r\n"].concat().repeat(count);
            [&mut plain, &mut small].into_iter().for_each(|terminal| terminal.feed(&bytes));
            small.age_history();
            while small.compress_history() {}
            let [left, right] = [&plain, &small].map(|terminal| terminal.snapshot(400));
            prop_assert_eq!(left.text(), right.text());
            for row in 0..left.rows() {
                prop_assert!(left.row(row).cells().eq(right.row(row).cells()));
                prop_assert_eq!(left.starts_prompt(row), right.starts_prompt(row));
            }
            // Growing takes rows back from the history.
            let size = if is_tall { Size::new(plain.size().columns, 300) } else { size };
            [&mut plain, &mut small].into_iter().for_each(|terminal| terminal.resize(size));
            prop_assert_eq!(all_text(&plain), all_text(&small));
        }
    }

    #[test]
    fn a_row_that_differs_is_reported(first in size(), bytes in output(), last in size()) {
        let (mut old, mut new) = (Terminal::new(first, 20), Terminal::new(first, 20));
        let check = |old: &Terminal, new: &Terminal| {
            (0..new.size().rows).all(|row| {
                new.row_changed_since(row, old.version()) || old.cells(row).eq(new.cells(row))
            })
        };
        for bytes in bytes.chunks(5) {
            new.feed(bytes);
            prop_assert!(check(&old, &new));
            old.feed(bytes);
        }
        new.resize(last);
        prop_assert!(check(&old, &new));
    }

    #[test]
    fn resizing_and_back_keeps_the_text(
        first in size(),
        text in "( {0,3}[a-c数]|e\u{301}|\r\n|\x1b\\[3[1-3]m){0,150}",
        sizes in vec(size(), 1..5),
    ) {
        let (mut still, mut moved) = (Terminal::new(first, 1000), Terminal::new(first, 1000));
        still.feed(text.as_bytes());
        moved.feed(text.as_bytes());
        sizes.into_iter().chain([first]).for_each(|size| moved.resize(size));
        // It lands in the same place only if the cursor has followed the text.
        still.feed(b"$");
        moved.feed(b"$");
        let (still, moved) = (all_text(&still), all_text(&moved));
        prop_assert_eq!(still.trim_end(), moved.trim_end());
    }

    #[test]
    fn text_is_decoded_as_the_standard_library_does(
        bytes in bytes_regex("(?-u)[a\\x80\\x90\\xa0\\xbf\\xc0\\xc3\\xe0\\xe6\\xed\\xf0\\xf4\\xff]{0,30}").unwrap(),
    ) {
        let bytes = [b"<", &bytes[..], b">"].concat();
        let mut terminal = Terminal::new(Size::new(80, 1), 0);
        terminal.feed(&bytes);
        prop_assert_eq!(terminal.screen_text(), String::from_utf8_lossy(&bytes) + "\n");
    }
}

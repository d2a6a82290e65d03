//! Two terminals get the same output, resizes and the like. One gets the output in small pieces and
//! has its history compressed, and must not differ from the other.

#![no_main]

use sessmux_fuzz::{Step, assert_printable, steps};
use sessmux_vt::{Point, Size, Snapshot, Terminal};

/// Enough for several blocks, of which only the inner ones are compressed.
const HISTORY: usize = 400;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [mut whole, mut split] = [(); 2].map(|()| Terminal::new(Size::new(10, 4), HISTORY));
    let mut last_width = 10;
    for Step { event: [kind, a, b], bytes } in steps(input).take(16) {
        for terminal in [&mut whole, &mut split] {
            match kind % 8 {
                0 | 1 => terminal.resize(size(a, b)),
                2 => terminal.abandon(),
                3 => terminal.clear_history(),
                4 => terminal.mark_line(),
                5 => terminal.feed(&b"\r\n".repeat(a.into())),
                _ => {}
            }
        }
        assert_well_formed(&whole);
        whole.feed(bytes);
        bytes.chunks(1 + usize::from(kind / 8 % 8)).for_each(|piece| split.feed(piece));
        split.age_history();
        while split.compress_history() {}
        assert_well_formed(&whole);
        assert_same_screen(&mut whole, &mut split);
        last_width = size(b, a).columns;
    }
    assert_eq!(whole.history_text(), split.history_text());
    assert_eq!(whole.lines_since_mark(HISTORY), split.lines_since_mark(HISTORY));
    let [plain, mut small] = [&whole, &split].map(|terminal| terminal.snapshot(HISTORY));
    for row in some_rows(&plain) {
        assert!(plain.row(row).cells().eq(small.row(row).cells()));
        assert_eq!(plain.starts_prompt(row), small.starts_prompt(row));
    }
    assert_consistent(&small);
    assert_eq!(small.rewrap(last_width), 0);
    assert_eq!(small.text(), plain.text());
    assert_consistent(&small);
});

fn size(columns: u8, rows: u8) -> Size {
    Size::new((columns % 24).into(), (rows % 8).into())
}

fn assert_well_formed(terminal: &Terminal) {
    let (size, cursor) = (terminal.size(), terminal.cursor());
    assert!(cursor.column < size.columns && cursor.row < size.rows);
    assert!(!terminal.title().contains(char::is_control));
    assert_printable(&terminal.text_before_cursor());
    for row in 0..size.rows {
        let (mut count, mut last_width) = (0, 1);
        for cell in terminal.cells(row) {
            assert_eq!(cell.width == 0, last_width == 2, "half of a wide character");
            assert!(!cell.character.is_control() && !cell.marks.contains(char::is_control));
            assert!(!cell.link.is_some_and(|link| link.contains(char::is_control)));
            (count, last_width) = (count + 1, cell.width);
        }
        assert!(count == size.columns && last_width != 2);
    }
}

fn assert_same_screen(left: &mut Terminal, right: &mut Terminal) {
    assert_eq!(left.screen_text(), right.screen_text());
    for row in 0..left.size().rows {
        assert!(left.cells(row).eq(right.cells(row)) && left.wraps(row) == right.wraps(row));
    }
    assert_eq!((left.cursor(), left.modes()), (right.cursor(), right.modes()));
    assert_eq!((left.title(), left.folder()), (right.title(), right.folder()));
    assert_eq!(left.take_replies(), right.take_replies());
    assert_eq!((left.take_bell(), left.take_copied()), (right.take_bell(), right.take_copied()));
}

/// Each read of a compressed row expands its block.
fn some_rows(snapshot: &Snapshot) -> impl Iterator<Item = usize> {
    (0..snapshot.rows()).rev().step_by(1 + snapshot.rows() / 8)
}

/// Points and offsets must agree, as copy mode goes back and forth between them.
fn assert_consistent(snapshot: &Snapshot) {
    let text = snapshot.text();
    assert_printable(text);
    assert!(snapshot.cursor().row < snapshot.rows() && snapshot.last_top(1) < snapshot.rows());
    assert!(text.is_char_boundary(snapshot.offset(snapshot.cursor())));
    for row in some_rows(snapshot) {
        let span = snapshot.span(row);
        assert!(!text[span.clone()].contains('\n'));
        for (column, offset) in snapshot.stops(row).into_iter().filter(|it| it.1 < span.end) {
            assert_eq!(snapshot.point(offset), Point { row, column });
            assert_eq!(snapshot.offset(Point { row, column }), offset);
            assert!(text.is_char_boundary(snapshot.after(offset)));
        }
    }
}

//! Generated sequences must leave the same cells and cursor as in `alacritty_terminal`.
//!
//! `differs` holds back what would meet a deliberate difference. `docs/emulator.md` lists them.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{self, Processor};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::Union;
use sessmux_vt::{Attributes, Color, Size, Style, Terminal, Underline};

type Oracle = Term<VoidListener>;

const TEXT: [&str; 3] = ["[a-z ]{1,9}", "[éя]|e\u{301}|x\x1b\\[[0-9]b", "[\r\n\t\x08]"];
const STYLES: [&str; 3] = [
    "\x1b\\[([0-47-9]|2[2-47-9]|[349][0-7]|10[0-7]|[345]9|4:[0-5])m",
    "\x1b\\[[345]8(;5;[0-9]{1,2}|:5:[0-9]|;2;1;2;[0-9]|:2::3:4:[0-9])m",
    "\x1b\\([0B]",
];
const EDITS: [&str; 4] = [
    "\x1b\\[[0-9]?[@CDGILMPSTXZ`ad]",
    "\x1b\\[[0-9]?;[0-9]{0,2}[Hf]",
    "\x1b\\[([012]?[JK]|[03]g|(4|\\?7|\\?25)[hl])",
    "\x1b[DEHM]",
];
const WITHOUT_MARGINS: [&str; 2] = ["\x1b\\[[0-9]?[ABEFe]", "\x1b([78]|\\[\\?1049[hl])"];
const MARGINS: [&str; 1] = ["\x1b\\[[12];[3-9]r"];
const ORIGIN: [&str; 3] = ["\x1b\\[\\?6h", "\x1b\\[[0-9];[0-9]H", "\x1b[DEM]"];
const WIDE: [&str; 2] = ["[数👩a ]{1,9}\u{301}?", "\r\n"];

fn differs(oracle: &Oracle, step: &str) -> bool {
    let cursor = &oracle.grid().cursor;
    let (column, row) = (cursor.point.column.0, cursor.point.line.0);
    let sequence = step.strip_prefix('\x1b').unwrap_or_default();
    let number = sequence.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0usize);
    let pending = cursor.input_needs_wrap;
    match (sequence, sequence.chars().last()) {
        ("", _) => pending && matches!(step, "\n" | "\t"),
        ("D" | "M", _) => pending,
        ("[?1049h", _) => oracle.mode().contains(TermMode::ALT_SCREEN),
        ("[?1049l", _) => !oracle.mode().contains(TermMode::ALT_SCREEN),
        ("8", _) => oracle.mode().contains(TermMode::ALT_SCREEN),
        (_, Some('J')) => (pending && number == 0) || (row == 1 && number == 1),
        (_, Some('L' | 'M')) => column != 0,
        (_, Some('P')) => pending || column + number.max(1) >= oracle.columns(),
        (_, Some('@' | 'X' | 'Z')) => pending,
        // Keeps the stop in the first column, without which the two disagree on CBT.
        (_, Some('g')) => column == 0 || number == 3,
        _ => false,
    }
}

fn color(color: ansi::Color) -> Color {
    match color {
        ansi::Color::Named(named) => {
            u8::try_from(named as usize).map_or(Color::Default, Color::Indexed)
        }
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Spec(rgb) => Color::Rgb(rgb.r, rgb.g, rgb.b),
    }
}

fn style(cell: &Cell) -> Style {
    let underlines = [
        (Flags::UNDERLINE, Underline::Single),
        (Flags::DOUBLE_UNDERLINE, Underline::Double),
        (Flags::UNDERCURL, Underline::Curly),
        (Flags::DOTTED_UNDERLINE, Underline::Dotted),
        (Flags::DASHED_UNDERLINE, Underline::Dashed),
    ];
    let attributes = [
        (Flags::BOLD, Attributes::BOLD),
        (Flags::DIM, Attributes::DIM),
        (Flags::ITALIC, Attributes::ITALIC),
        (Flags::INVERSE, Attributes::REVERSE),
        (Flags::HIDDEN, Attributes::HIDDEN),
        (Flags::STRIKEOUT, Attributes::STRIKE),
    ];
    let underline = underlines.iter().find(|(flag, _)| cell.flags.contains(*flag));
    let attributes = attributes.iter().filter(|(flag, _)| cell.flags.contains(*flag));
    Style {
        foreground: color(cell.fg),
        background: color(cell.bg),
        underline_color: cell.underline_color().map_or(Color::Default, color),
        underline: underline.map_or(Underline::None, |(_, underline)| *underline),
        attributes: attributes.fold(Attributes::NONE, |all, (_, attribute)| all | *attribute),
    }
}

fn compare(size: Size, steps: &[String]) -> Result<(), TestCaseError> {
    let dimensions = TermSize::new(size.columns.into(), size.rows.into());
    let config = Config { scrolling_history: 0, ..Config::default() };
    let mut oracle = Term::new(config, &dimensions, VoidListener);
    let mut processor: Processor = Processor::new();
    let mut terminal = Terminal::new(size, 0);
    for step in steps {
        if differs(&oracle, step) {
            continue;
        }
        processor.advance(&mut oracle, step.as_bytes());
        terminal.feed(step.as_bytes());

        let (ours, theirs) = (terminal.cursor(), oracle.grid().cursor.point);
        prop_assert_eq!((ours.column.into(), ours.row.into()), (theirs.column.0, theirs.line.0));
        prop_assert_eq!(ours.visible, oracle.mode().contains(TermMode::SHOW_CURSOR));
        for row in 0..size.rows {
            for (column, ours) in terminal.cells(row).enumerate() {
                let theirs = &oracle.grid()[Line(row.into())][Column(column)];
                // Alacritty notes where a tab began, for copying.
                let character = if theirs.c == '\t' { ' ' } else { theirs.c };
                let marks: String = theirs.zerowidth().unwrap_or_default().iter().collect();
                let wide = theirs.flags.contains(Flags::WIDE_CHAR);
                prop_assert_eq!(
                    (ours.character, ours.marks, ours.width == 2, ours.style),
                    (character, &*marks, wide, style(theirs))
                );
            }
        }
    }
    Ok(())
}

fn steps(groups: &[&[&'static str]]) -> impl Strategy<Value = Vec<String>> + use<> {
    let regexes =
        groups.concat().into_iter().map(|regex| prop::string::string_regex(regex).unwrap());
    vec(Union::new(regexes), 1..80)
}

fn size() -> impl Strategy<Value = Size> {
    (2..20u16, 3..8u16).prop_map(|(columns, rows)| Size::new(columns, rows))
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn on_the_whole_screen(size in size(), steps in steps(&[&TEXT, &STYLES, &EDITS, &WITHOUT_MARGINS])) {
        compare(size, &steps)?;
    }

    #[test]
    fn within_margins(size in size(), steps in steps(&[&TEXT, &STYLES, &EDITS, &MARGINS])) {
        compare(size, &steps)?;
    }

    #[test]
    fn in_origin_mode(size in size(), steps in steps(&[&TEXT, &MARGINS, &ORIGIN])) {
        compare(size, &steps)?;
    }

    #[test]
    fn with_wide_text(size in size(), steps in steps(&[&WIDE])) {
        compare(size, &steps)?;
    }
}

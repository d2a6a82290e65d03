//! The emulator's hot paths: output, beside `alacritty_terminal`, then reflow and search.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use criterion::{BatchSize, Criterion};
use sessmux_harness::{Flood, frame_row};
use sessmux_vt::{Search, Size, Terminal};

use crate::fixture::{FLOODS, MIB, ONCE, ONE_MIB, READ_BYTES, SIZE, bench, mebibyte_of};

const HISTORY_ROWS: usize = 10_000;
const LONG_HISTORY_ROWS: usize = 100_000;

pub(crate) fn add(criterion: &mut Criterion) {
    for (name, flood) in FLOODS {
        feed(criterion, name, flood, || mebibyte_of(flood));
    }
    feed(criterion, "full-screen", Flood::Plain, full_screens);
    for (name, flood) in FLOODS {
        reflow(criterion, name, flood);
        search(criterion, name, flood);
    }
}

/// One MiB as from htop or vim: the alternate screen, addressed rows, colours and erasing.
fn full_screens() -> Vec<u8> {
    let mut text = String::from("\x1b[?1049h");
    for (frame, row) in (0..).flat_map(|frame| (1..=SIZE.rows.into()).map(move |row| (frame, row)))
    {
        let fields = (0..8).map(|field| {
            format!("\x1b[{};3{field}m{} ", field % 2, frame_row(frame, row + field, 20))
        });
        let line = format!("\x1b[{row}H{}\x1b[m\x1b[K", String::from_iter(fields));
        if text.len() + line.len() > MIB {
            break;
        }
        text += &line;
    }
    let mut bytes = text.into_bytes();
    bytes.resize(MIB, b'\r');
    bytes
}

fn filled(lines: &str, history: usize) -> Terminal {
    let mut terminal = Terminal::new(SIZE, history);
    (0..history / HISTORY_ROWS).for_each(|_| terminal.feed(lines.as_bytes()));
    terminal
}

/// Both emulators start with a full history.
fn feed(criterion: &mut Criterion, name: &str, history: Flood, output: impl Fn() -> Vec<u8>) {
    let lines = || history.lines(HISTORY_ROWS, "\r\n");
    let ours = || (filled(&lines(), HISTORY_ROWS), output());
    bench(
        criterion,
        &format!("feed/{name}/sessmux"),
        ONE_MIB,
        ours,
        |bencher, (terminal, bytes)| {
            bencher.iter(|| bytes.chunks(READ_BYTES).for_each(|read| terminal.feed(read)));
        },
    );
    let theirs = || {
        let config = Config { scrolling_history: HISTORY_ROWS, ..Config::default() };
        let size = TermSize::new(SIZE.columns.into(), SIZE.rows.into());
        let (mut term, mut parser) = (Term::new(config, &size, VoidListener), <Processor>::new());
        parser.advance(&mut term, lines().as_bytes());
        (term, parser, output())
    };
    let id = format!("feed/{name}/alacritty");
    bench(criterion, &id, ONE_MIB, theirs, |bencher, (term, parser, bytes)| {
        bencher.iter(|| bytes.chunks(READ_BYTES).for_each(|read| parser.advance(term, read)));
    });
}

fn reflow(criterion: &mut Criterion, name: &str, flood: Flood) {
    let lines = || flood.lines(HISTORY_ROWS, "\r\n");
    bench(criterion, &format!("reflow/{name}"), ONCE, lines, |bencher, lines| {
        let narrow = |terminal: &mut Terminal| terminal.resize(Size::new(60, SIZE.rows));
        bencher.iter_batched_ref(|| filled(lines, HISTORY_ROWS), narrow, BatchSize::PerIteration);
    });
}

/// From the key that opens copy mode to the count of the matches, and a resize in copy mode.
fn search(criterion: &mut Criterion, name: &str, flood: Flood) {
    let long = || filled(&flood.lines(HISTORY_ROWS, "\r\n"), LONG_HISTORY_ROWS);
    let patterns = [
        ("absent", "segfault"),
        ("common", "cache miss|ошибка"),
        ("regex", r"\d+\.\d+\.\d+\.\d+ port \d+|\p{Han}+ \w+$"),
    ];
    for (kind, pattern) in patterns {
        bench(criterion, &format!("search-100k/{name}/{kind}"), ONCE, long, |bencher, terminal| {
            bencher.iter(|| {
                let snapshot = terminal.snapshot(LONG_HISTORY_ROWS);
                let (text, search) = (snapshot.text(), Search::new(pattern).unwrap());
                (search.matches(text, 0..text.len()).count(), search.previous(text, text.len()))
            });
        });
    }
    bench(criterion, &format!("search-100k/{name}/rewrap"), ONCE, long, |bencher, terminal| {
        let snapshot = || terminal.snapshot(LONG_HISTORY_ROWS);
        bencher.iter_batched_ref(snapshot, |it| it.rewrap(60), BatchSize::PerIteration);
    });
}

//! The emulator's hot paths: floods, beside `alacritty_terminal`, then drawing, reflow and search.

use std::hint::black_box;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use criterion::{BatchSize, Criterion, Throughput};
use sessmux_vt::{Search, Size, Terminal};

const SIZE: Size = Size { columns: 200, rows: 50 };
const HISTORY_ROWS: usize = 10_000;
/// About what one read from a pty returns.
const CHUNK_BYTES: usize = 4096;

const ASCII: &str = "accepted from 10.0.0.7 port 22 GET /index.html 200 cache miss retrying in 5s";
const WIDE: &str = "服务器 连接 日志 ログ 再起動 서버 ошибка готово kết nối déjà";

/// Enough lines of 6 to 16 words to fill the history, the same on every run.
fn flood(words: &str, paint: impl Fn(&str, usize) -> String) -> Vec<u8> {
    let words: Vec<_> = words.split(' ').collect();
    let mut state = 1u32;
    let mut random = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as usize
    };
    let mut text = String::new();
    for _ in 0..HISTORY_ROWS {
        let line =
            (0..6 + random() % 11).map(|_| paint(words[random() % words.len()], random() % 256));
        text += &line.collect::<Vec<_>>().join(" ");
        text += "\r\n";
    }
    text.into_bytes()
}

fn floods() -> [(&'static str, Vec<u8>); 4] {
    [
        ("plain", flood(ASCII, |word, _| word.into())),
        ("colour", flood(ASCII, |word, shade| format!("\x1b[38;5;{shade}m{word}\x1b[0m"))),
        (
            "true-colour",
            flood(ASCII, |word, shade| format!("\x1b[38;2;{shade};90;9m{word}\x1b[0m")),
        ),
        ("wide", flood(WIDE, |word, _| word.into())),
    ]
}

fn filled(bytes: &[u8]) -> Terminal {
    let mut terminal = Terminal::new(SIZE, HISTORY_ROWS);
    terminal.feed(bytes);
    terminal
}

fn feed(criterion: &mut Criterion, name: &str, bytes: &[u8]) {
    let mut group = criterion.benchmark_group(format!("feed/{name}"));
    group.throughput(Throughput::Bytes(bytes.len() as u64));
    group.bench_function("sessmux", |bencher| {
        let mut terminal = filled(bytes);
        bencher.iter(|| bytes.chunks(CHUNK_BYTES).for_each(|chunk| terminal.feed(chunk)));
    });
    group.bench_function("alacritty", |bencher| {
        let config = Config { scrolling_history: HISTORY_ROWS, ..Config::default() };
        let size = TermSize::new(SIZE.columns.into(), SIZE.rows.into());
        let (mut term, mut parser) = (Term::new(config, &size, VoidListener), <Processor>::new());
        parser.advance(&mut term, bytes);
        bencher
            .iter(|| bytes.chunks(CHUNK_BYTES).for_each(|chunk| parser.advance(&mut term, chunk)));
    });
    group.finish();
}

fn draw(criterion: &mut Criterion, name: &str, bytes: &[u8]) {
    let terminal = filled(bytes);
    criterion.bench_function(&format!("draw/{name}"), |bencher| {
        bencher.iter(|| (0..SIZE.rows).flat_map(|row| terminal.cells(row)).map(black_box).count());
    });
}

fn reflow(criterion: &mut Criterion, name: &str, bytes: &[u8]) {
    let narrow = |terminal: &mut Terminal| terminal.resize(Size::new(60, SIZE.rows));
    criterion.bench_function(&format!("reflow/{name}"), |bencher| {
        bencher.iter_batched_ref(|| filled(bytes), narrow, BatchSize::PerIteration);
    });
}

/// From the key that opens copy mode to the count of the matches, and a resize in copy mode.
fn search(criterion: &mut Criterion, name: &str, bytes: &[u8]) {
    const LINES: usize = 100_000;
    let mut terminal = Terminal::new(SIZE, LINES);
    (0..LINES / HISTORY_ROWS).for_each(|_| terminal.feed(bytes));
    let mut group = criterion.benchmark_group(format!("search-100k/{name}"));
    let patterns = [
        ("absent", "segfault"),
        ("common", "cache miss|ошибка"),
        ("regex", r"\d+\.\d+\.\d+\.\d+ port \d+|\p{Han}+ \w+$"),
    ];
    for (kind, pattern) in patterns {
        group.bench_function(kind, |bencher| {
            bencher.iter(|| {
                let (snapshot, search) = (terminal.snapshot(LINES), Search::new(pattern).unwrap());
                let text = snapshot.text();
                (search.matches(text, 0..text.len()).count(), search.previous(text, text.len()))
            });
        });
    }
    group.bench_function("rewrap", |bencher| {
        let snapshot = || terminal.snapshot(LINES);
        bencher.iter_batched_ref(snapshot, |it| it.rewrap(60), BatchSize::PerIteration);
    });
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (name, bytes) in floods() {
        feed(&mut criterion, name, &bytes);
        draw(&mut criterion, name, &bytes);
        reflow(&mut criterion, name, &bytes);
        search(&mut criterion, name, &bytes);
    }
    criterion.final_summary();
}

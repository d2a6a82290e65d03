//! The outer screen, kept by alacritty's emulator.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;

/// What a terminal shows.
pub struct Screen {
    pub(super) term: Term<Replies>,
    parser: Processor,
    replies: Receiver<String>,
}

pub(super) struct Replies(Sender<String>);

impl EventListener for Replies {
    fn send_event(&self, event: Event) {
        if let Event::PtyWrite(reply) = event {
            let _ = self.0.send(reply);
        }
    }
}

impl Screen {
    /// A blank one.
    pub fn new(columns: u16, rows: u16) -> Self {
        let (sender, replies) = channel();
        let config = Config { scrolling_history: 0, ..Config::default() };
        Self {
            term: Term::new(config, &size(columns, rows), Replies(sender)),
            parser: Processor::new(),
            replies,
        }
    }

    pub(super) fn resize(&mut self, columns: u16, rows: u16) {
        self.term.resize(size(columns, rows));
    }

    /// Takes output, which may be none, and gives the terminal's answers to its queries.
    pub fn feed(&mut self, output: &[u8]) -> String {
        self.parser.advance(&mut self.term, output);
        if self.held_until().is_some_and(|end| end <= Instant::now()) {
            self.parser.stop_sync(&mut self.term);
        }
        self.replies.try_iter().collect()
    }

    /// When a synchronised update that was begun is shown anyway.
    pub(super) fn held_until(&self) -> Option<Instant> {
        self.parser.sync_timeout().sync_timeout()
    }

    /// Every row without its trailing spaces, joined by line feeds.
    pub fn text(&self) -> String {
        let grid = self.term.grid();
        let rows = (0..grid.screen_lines()).map(|row| {
            let mut text = String::new();
            for cell in grid[Line(row as i32)][..]
                .iter()
                .filter(|c| !c.flags.contains(Flags::WIDE_CHAR_SPACER))
            {
                text.push(if cell.c == '\t' { ' ' } else { cell.c });
                text.extend(cell.zerowidth().into_iter().flatten());
            }
            text.trim_end_matches(' ').to_owned()
        });
        rows.collect::<Vec<_>>().join("\n")
    }
}

/// alacritty cannot place a wide character on fewer than two columns.
fn size(columns: u16, rows: u16) -> TermSize {
    TermSize::new(columns.max(2).into(), rows.max(1).into())
}

//! Text for the terminal: paragraphs, and tables that end in a bar chart.

use std::io::{self, IsTerminal};

use super::stats::Spread;

pub(super) const BOLD: &str = "1";
pub(super) const DIM: &str = "2";
pub(super) const PLAIN: &str = "0";
pub(super) const CYAN: &str = "36";
pub(super) const YELLOW: &str = "33";

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const LONGEST_BAR: usize = 32;

pub(super) struct Page {
    pub(super) text: String,
    width: usize,
    has_colour: bool,
}

pub(super) struct Row {
    pub(super) cells: Vec<String>,
    /// The length of its bar, on the scale of the other rows, and the colour.
    pub(super) bar: (f64, &'static str),
}

impl Page {
    pub(super) fn new() -> Self {
        let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col);
        let width = if columns == 0 { 80 } else { usize::from(columns).clamp(20, 100) };
        let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
            && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
        Self {
            text: String::new(),
            width: width - 1,
            has_colour: is_wanted && io::stdout().is_terminal(),
        }
    }

    pub(super) fn gap(&mut self) {
        self.text.push('\n');
    }

    /// It is not wrapped, so that it can be pasted.
    pub(super) fn line(&mut self, style: &str, text: &str) {
        self.text += &self.styled(style, text);
        self.gap();
    }

    pub(super) fn paragraph(&mut self, style: &str, text: &str) {
        let options = textwrap::Options::new(self.width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        textwrap::wrap(text, options).iter().for_each(|line| self.line(style, line));
    }

    /// The first `words` columns hold text and the others figures. The last heading is the chart's.
    pub(super) fn table(&mut self, words: usize, headings: &[&str], rows: &[Row]) {
        let (chart, headings) = headings.split_last().expect("there are headings");
        let widths = Vec::from_iter(headings.iter().enumerate().map(|(column, heading)| {
            let cells = rows.iter().map(|row| row.cells[column].as_str());
            cells.chain([*heading]).map(|cell| cell.chars().count()).max().unwrap_or(0)
        }));
        let align = |cells: &[&str]| {
            let cells = cells.iter().zip(&widths).enumerate();
            String::from_iter(cells.map(|(column, (cell, &width))| {
                if column < words {
                    format!("{cell:width$}  ")
                } else {
                    format!("{cell:>width$}  ")
                }
            }))
        };
        let room = self.width.saturating_sub(align(headings).chars().count()).min(LONGEST_BAR);
        let chart = if chart.chars().count() <= room { chart } else { "" };
        self.line(BOLD, (align(headings) + chart).trim_end());
        let longest = rows.iter().map(|row| row.bar.0).fold(0.0, f64::max);
        for Row { cells, bar: (length, colour) } in rows {
            let eighths = (length / longest * (8 * room) as f64).ceil() as usize;
            let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
            let cells = align(&Vec::from_iter(cells.iter().map(String::as_str)));
            if bar.is_empty() {
                self.line(PLAIN, cells.trim_end());
            } else {
                self.text += &cells;
                self.line(colour, &bar);
            }
        }
    }

    /// Names of hosts and files must not steer the terminal.
    fn styled(&self, style: &str, text: &str) -> String {
        let text = text.replace(char::is_control, "?");
        if self.has_colour && style != PLAIN { format!("\x1b[{style}m{text}\x1b[m") } else { text }
    }
}

/// To three digits, and at most three places.
pub(super) fn figure(value: f64) -> String {
    let places = [99.95, 9.995, 0.9995].iter().filter(|&&limit| value.abs() < limit).count();
    format!("{value:.places$}")
}

/// A figure that could not be had is a dash.
pub(super) fn maybe(value: Option<f64>) -> String {
    value.map_or("-".into(), figure)
}

pub(super) fn range(spread: &Spread) -> String {
    format!("{}–{}", figure(spread.min), figure(spread.max))
}

#[test]
fn a_table_is_aligned_and_its_longest_bar_ends_at_the_margin() {
    let mut page = Page { text: String::new(), width: 20, has_colour: false };
    let row =
        |name: &str, value| Row { cells: vec![name.into(), figure(value)], bar: (value, CYAN) };
    page.table(
        1,
        &["way", "rate", "chart"],
        &[row("up", 200.0), row("down", 37.5), row("no", 0.0)],
    );
    assert_eq!(
        page.text,
        "way    rate  chart\nup      200  ███████\ndown   37.5  █▍\nno    0.000\n"
    );
}

//! Runs the demo on a pty and prints its screen as SVG, for the README.
//!
//!     cargo build && cargo run --example picture target/debug/sessmux > docs/demo.svg

use std::fmt::Write;

use sessmux_harness::{Cell, Color, Flags, Home, Terminal};

const COLUMNS: u16 = 80;
const ROWS: u16 = 20;
/// The size of a cell, in pixels.
const WIDTH: u16 = 9;
const HEIGHT: u16 = 18;

fn main() -> anyhow::Result<()> {
    let program = std::fs::canonicalize(std::env::args().nth(1).unwrap_or_default())?;
    let home = Home::new();
    let argv = [program.as_os_str(), "demo".as_ref()];
    let terminal = Terminal::spawn(&argv, &home.env(), home.path(), COLUMNS, ROWS);
    let prompts =
        |count| terminal.wait_until("the prompts", |screen| screen.matches("$ ").count() >= count);
    prompts(4);
    terminal.send("echo hello from $SESSMUX_HOST\r");
    prompts(8);
    terminal.send("\x02l\x02j\x02B\x02k\x02hseq 3 | paste -sd+\r");
    prompts(11);
    print!("{}", picture(&terminal)?);
    std::process::Command::new(&program)
        .arg("kill-server")
        .env_clear()
        .envs(home.env())
        .status()?;
    Ok(())
}

fn picture(terminal: &Terminal) -> Result<String, std::fmt::Error> {
    let (width, height) = (COLUMNS * WIDTH + 16, ROWS * HEIGHT + 16);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-size='15' \
         font-family='DejaVu Sans Mono,Menlo,Consolas,monospace' xml:space='preserve'>\n\
         <rect width='100%' height='100%' rx='6' fill='#14161a'/>\n"
    );
    for row in 0..ROWS {
        let cells: Vec<Cell> = (0..COLUMNS).map(|column| terminal.cell(column, row)).collect();
        let (mut x, y) = (8, 8 + row * HEIGHT);
        for run in cells.chunk_by(|a, b| (a.fg, a.bg, a.flags) == (b.fg, b.bg, b.flags)) {
            let length = run.len() as u16 * WIDTH;
            if let Some(fill) = hex(run[0].bg) {
                writeln!(
                    svg,
                    "<rect x='{x}' y='{y}' width='{length}' height='{HEIGHT}' fill='{fill}'/>"
                )?;
            }
            let text: String = run.iter().map(|cell| cell.c).collect();
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            let fill = hex(run[0].fg).unwrap_or("#d8dee4".into());
            let weight = if run[0].flags.contains(Flags::BOLD) { "bold" } else { "normal" };
            if !text.trim().is_empty() {
                let place = format!("x='{x}' y='{}' textLength='{length}'", y + 14);
                writeln!(svg, "<text {place} fill='{fill}' font-weight='{weight}'>{text}</text>")?;
            }
            x += length;
        }
    }
    Ok(svg + "</svg>\n")
}

/// The colours above 15 are the same on every terminal.
fn hex(color: Color) -> Option<String> {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match color {
        Color::Indexed(index @ 232..) => [8 + 10 * (index - 232); 3],
        Color::Indexed(index @ 16..) => [36, 6, 1].map(|place| level((index - 16) / place % 6)),
        _ => return None,
    };
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

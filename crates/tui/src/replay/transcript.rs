//! A recording as plain text.

use std::io;

use sessmux_vt::Terminal;

use super::cast::{Cast, Change};

/// Output is fed in parts of this size, after each of which the history is emptied.
const PART: usize = 1024;
/// More rows than a part can scroll.
const HISTORY: usize = 1 << 20;

/// Gives `write` each row that scrolls off the screen, and at the end the screen.
pub async fn transcribe(
    cast: &mut Cast,
    mut write: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let mut terminal = Terminal::new(cast.size, HISTORY);
    let ended = loop {
        match cast.next().await.map(|event| event.map(|event| event.change)) {
            Ok(Some(Change::Output(text))) => {
                for part in text.as_bytes().chunks(PART) {
                    terminal.feed(part);
                    drain(&mut terminal, &mut write)?;
                }
            }
            Ok(Some(resize)) => resize.apply(&mut terminal),
            other => break other.map(drop),
        }
    };
    drain(&mut terminal, &mut write)?;
    match terminal.screen_text().trim_end() {
        "" => ended,
        screen => write(&format!("{screen}\n")).and(ended),
    }
}

fn drain(
    terminal: &mut Terminal,
    write: &mut impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    drop(terminal.take_replies());
    if terminal.history_len() > 0 {
        write(&terminal.history_text())?;
        terminal.clear_history();
    }
    Ok(())
}

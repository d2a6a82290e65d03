//! A recording as plain text.

use std::io;

use sessmux_vt::Transcript;

use super::cast::{Cast, Change};

/// Gives `write` the lines that a text log would hold, so also those that were cleared away.
pub async fn transcribe(
    cast: &mut Cast,
    mut write: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let (mut transcript, mut text) = (Transcript::new(cast.size), String::new());
    let ended = loop {
        match cast.next().await.map(|event| event.map(|event| event.change)) {
            Ok(Some(Change::Output(output))) => transcript.feed(output.as_bytes(), &mut text),
            Ok(Some(Change::Resize(size))) => transcript.resize(size),
            other => break other.map(drop),
        }
        write(&text)?;
        text.clear();
    };
    transcript.finish(&mut text);
    write(&text).and(ended)
}

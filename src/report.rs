//! What the program prints: results on stdout, and all else on stderr.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::headless;

/// A reader that has seen enough, such as `head`, is no error.
pub(crate) fn result(text: &str) -> Result<()> {
    headless::show_notices();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// One line of JSON. serde leaves DEL and the 8-bit controls as they are, and terminals obey some.
pub(crate) fn json_line(value: &serde_json::Value) -> String {
    let mut line = String::new();
    for character in value.to_string().chars() {
        match character.is_control() {
            true => line += &format!("\\u{:04x}", u32::from(character)),
            false => line.push(character),
        }
    }
    line + "\n"
}

pub(crate) fn warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(&format!("sessmux: warning: {warning}")));
}

pub(crate) fn failure(error: &anyhow::Error) -> ExitCode {
    note(&format!("sessmux: {error:#}"));
    ExitCode::from(match error.downcast_ref::<sessmux_core::Error>() {
        Some(error) => error.exit_status(),
        None if error.is::<sessmux_inventory::Error>() => 2,
        None => 1,
    })
}

/// Messages quote files and hosts, which must not get to steer the terminal.
pub(crate) fn note(text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "?");
    headless::show_notices();
    _ = headless::clear_of_progress(|| writeln!(io::stderr(), "{text}"));
}

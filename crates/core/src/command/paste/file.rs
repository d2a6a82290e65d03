//! Reading a file to paste.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sessmux_secrets::Environment;

use crate::session::Lines;
use crate::{Error, INPUT_LIMIT};

pub(super) fn read_for_client(path: &Path) -> Result<String, Error> {
    match path.as_os_str() == "-" {
        true => read("standard input", Ok(io::stdin())),
        false => read(&path.display().to_string(), File::open(path)),
    }
}

/// The server has no shell to expand `~`, and must not wait on a pipe.
pub(super) fn read_for_key(path: &Path, environment: &Environment) -> Result<String, Error> {
    let whole = environment.locate(path);
    let file = whole.metadata().and_then(|it| match it.is_file() {
        true => File::open(&whole),
        false => Err(io::Error::other("it is not a regular file")),
    });
    read(&whole.display().to_string(), file)
}

fn read(name: &str, source: io::Result<impl Read>) -> Result<String, Error> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(INPUT_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Usage(format!("cannot read {name}: {error}")))?;
    clean(bytes).map_err(|fault| Error::Usage(format!("nothing was sent: {name} {fault}")))
}

/// With no byte order mark, and an ending on the last line.
fn clean(bytes: Vec<u8>) -> Result<String, String> {
    if bytes.len() > INPUT_LIMIT {
        return Err(format!("is over {} MiB; `sessmux cp` copies files", INPUT_LIMIT >> 20));
    }
    let mut text = match bytes.split_first_chunk() {
        Some(([0xff, 0xfe], rest)) => from_utf16(rest, u16::from_le_bytes)?,
        Some(([0xfe, 0xff], rest)) => from_utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            format!(
                "is not UTF-8 in line {line}; convert it with iconv, as the host's `encoding` is \
                 applied on the way"
            )
        })?,
    };
    if let Some(at) = text.find('\0') {
        return Err(format!(
            "has a NUL in line {}, so it is binary, or UTF-16 with no byte order mark; save it as \
             UTF-8",
            line_at(text.as_bytes(), at)
        ));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    match text.chars().next_back() {
        None => return Err("is empty".into()),
        Some('\r' | '\n') => {}
        Some(_) => text.push('\n'),
    }
    Ok(text)
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    Lines::new(bytes[..=offset].to_vec().into()).count()
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| "is broken UTF-16; save it as UTF-8".into())
}

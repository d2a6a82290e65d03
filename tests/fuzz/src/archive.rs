//! Several files in one input.

/// Splits what `tail -v` prints: each file after a line `==> PATH <==`. Every path is relative,
/// and leads only downwards.
pub fn unpack(input: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let (mut rest, mut files) = (input.strip_prefix(b"==> ")?, Vec::new());
    while !rest.is_empty() {
        let (file, later) = split_once(rest, "\n==> ").unwrap_or((rest, b""));
        let (path, content) = split_once(file, " <==\n")?;
        let path = str::from_utf8(path).ok()?;
        if path.split('/').any(|name| ["", ".", ".."].contains(&name)) {
            return None;
        }
        files.push((path, content));
        rest = later;
    }
    Some(files)
}

/// With a byte order mark and CRLF, unless it is no plain UTF-8 with LF now.
pub fn as_saved_on_windows(content: &[u8]) -> Vec<u8> {
    match str::from_utf8(content) {
        Ok(text) if !text.contains(['\r', '\u{feff}']) => {
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
        }
        _ => content.into(),
    }
}

fn split_once<'a>(bytes: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    let at = memchr::memmem::find(bytes, separator.as_bytes())?;
    Some((&bytes[..at], &bytes[at + separator.len()..]))
}

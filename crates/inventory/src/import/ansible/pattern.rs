//! Host patterns, such as `web[01:20:2].example.com:2222`.

use crate::names::{self, LENGTH_LIMIT};
use crate::range::HOST_LIMIT;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub(super) enum Fault {
    Malformed(&'static str),
    /// This ends the import.
    TooMany,
}

impl Fault {
    pub(super) fn message(&self) -> String {
        match self {
            Self::Malformed(why) => (*why).into(),
            Self::TooMany => {
                format!("a range spells over {HOST_LIMIT} hosts, which is the limit; narrow it")
            }
        }
    }
}

const BAD_RANGE: Fault = Fault::Malformed("a range is malformed; write it as in [01:20] or [a:f]");

/// The names, and the port of them all.
pub(super) fn expand(pattern: &str) -> Result<(Vec<String>, Option<i64>), Fault> {
    if pattern.is_empty() || pattern.len() > LENGTH_LIMIT {
        return Err(Fault::Malformed("a host's name is empty or over 255 bytes; mend it"));
    }
    let (mut rest, port) = split_port(pattern);
    let mut names = vec![String::new()];
    while let Some((head, tail)) = rest.split_once('[') {
        let (range, tail) = tail.split_once(']').ok_or(BAD_RANGE)?;
        let items = spell(range, HOST_LIMIT / names.len())?;
        let spelt =
            names.iter().flat_map(|it| items.iter().map(move |item| [it, head, item].concat()));
        (names, rest) = (spelt.collect(), tail);
    }
    names.iter_mut().for_each(|name| *name += rest);
    if names[0].contains(['=', '@']) || names[0].contains(':') && !names::is_ipv6(&names[0]) {
        return Err(Fault::Malformed("this is no host's name; write NAME or NAME:PORT"));
    }
    Ok((names, port))
}

fn split_port(pattern: &str) -> (&str, Option<i64>) {
    let is_number = |text: &str| text.bytes().all(|c| c.is_ascii_digit());
    let split = pattern.rsplit_once(':').filter(|(_, port)| is_number(port));
    let Some((host, Ok(port))) = split.map(|(host, port)| (host, port.parse())) else {
        return (pattern, None);
    };
    let inner = host.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let mut outside_ranges = host.split('[').map(|it| it.split_once(']').map_or(it, |it| it.1));
    match inner.filter(|it| !it.split('[').next().is_some_and(|it| it.contains(']'))) {
        Some(inner) => (inner, Some(port)),
        // An IPv6 address takes a port only in brackets.
        None if outside_ranges.any(|it| it.contains(':')) => (pattern, None),
        None => (host, Some(port)),
    }
}

/// At least one item, and at most `room`.
fn spell(range: &str, room: usize) -> Result<Vec<String>, Fault> {
    let (first, last, step) = match Vec::from_iter(range.split(':'))[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => {
            (first, last, step.parse().ok().filter(|&it| it > 0).ok_or(BAD_RANGE)?)
        }
        _ => return Err(BAD_RANGE),
    };
    let letter = |text: &str| LETTERS.find(text).filter(|_| text.len() == 1);
    let number = |text: &str| match text.bytes().all(|c| c.is_ascii_digit()) && !last.is_empty() {
        true => format!("0{text}").parse::<usize>().map_err(|_| Fault::TooMany),
        false => Err(BAD_RANGE),
    };
    let letters = letter(first).zip(letter(last));
    let (start, end) = letters.map_or_else(|| Ok((number(first)?, number(last)?)), Ok)?;
    let width = if first.starts_with('0') && first.len() > 1 { first.len() } else { 0 };
    if start > end || width > 0 && width != last.len() {
        return Err(BAD_RANGE);
    }
    if (end - start) / step >= room {
        return Err(Fault::TooMany);
    }
    let item =
        |at| if letters.is_some() { LETTERS[at..=at].into() } else { format!("{at:0width$}") };
    Ok((start..=end).step_by(step).map(item).collect())
}

//! KeePass's placeholders, such as `{USERNAME}` and `{REF:P@T:Title}`.
//!
//! Other braces stay as they are. No error quotes a placeholder, since it is part of a secret.

use zeroize::Zeroizing;

use super::entry::{Entry, PASSWORD};
use super::error::list;
use super::{VaultError, totp};
use crate::Secret;
use crate::source::SIZE_LIMIT;

const DEPTH_LIMIT: usize = 10;
/// Depth alone does not bound the work, as each field may hold many placeholders.
const COUNT_LIMIT: usize = 256;
/// Each standard field, with its letter in a reference.
const FIELDS: [(char, &str); 5] =
    [('T', "Title"), ('U', "UserName"), ('P', PASSWORD), ('A', "URL"), ('N', "Notes")];

struct Expansion<'a> {
    entries: &'a [Entry],
    /// It never grows, and so leaves no copies.
    output: Zeroizing<String>,
    count: usize,
}

pub(super) fn expand(entries: &[Entry], entry: &Entry, text: &str) -> Result<Secret, VaultError> {
    let output = Zeroizing::new(String::with_capacity(SIZE_LIMIT));
    let mut expansion = Expansion { entries, output, count: 0 };
    expansion.text(entry, text, 0)?;
    Ok(Secret::new(expansion.output.as_str().into()))
}

impl<'a> Expansion<'a> {
    fn text(&mut self, entry: &Entry, text: &str, depth: usize) -> Result<(), VaultError> {
        self.count += 1;
        if depth > DEPTH_LIMIT || self.count > COUNT_LIMIT {
            return Err(entry.fault(format!(
                "references form a loop, or are over {DEPTH_LIMIT} deep or {COUNT_LIMIT} in all; \
                 write the value out"
            )));
        }
        for piece in text.split_inclusive('}') {
            let (before, braced) = piece.split_at(piece.rfind('{').unwrap_or(piece.len()));
            self.push(entry, before)?;
            let name = braced.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
            if !self.placeholder(entry, name.unwrap_or_default(), depth + 1)? {
                self.push(entry, braced)?;
            }
        }
        Ok(())
    }

    /// Gives `false` if `name` is no placeholder.
    fn placeholder(&mut self, entry: &Entry, name: &str, depth: usize) -> Result<bool, VaultError> {
        if let Some((_, field)) = FIELDS.iter().find(|(_, it)| it.eq_ignore_ascii_case(name)) {
            self.text(entry, entry.field(field)?, depth)?;
        } else if name.eq_ignore_ascii_case("TOTP") || name.eq_ignore_ascii_case("TIMEOTP") {
            self.push(entry, totp::now(entry)?.expose())?;
        } else if let Some(Ok(value)) = after(name, "S:").map(|field| entry.field(field)) {
            self.text(entry, value, depth)?;
        } else if let Some((wanted, by, text)) = after(name, "REF:").and_then(parse_reference) {
            let target = self.target(entry, by, text)?;
            self.text(target, lettered(target, wanted).unwrap_or_default(), depth)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn target(&self, entry: &Entry, by: char, text: &str) -> Result<&'a Entry, VaultError> {
        let search = |same: fn(&str, &str) -> bool| {
            Vec::from_iter(self.entries.iter().filter(|it| match by {
                'O' => it.custom_values().any(|value| same(value, text)),
                _ => lettered(it, by).is_some_and(|value| same(value, text)),
            }))
        };
        let exact = search(|a, b| a == b);
        match if exact.is_empty() { search(str::eq_ignore_ascii_case) } else { exact }[..] {
            [only] => Ok(only),
            [] => Err(entry.fault("a {REF:...} leads to no entry, or to a deleted one; mend it")),
            ref found => Err(entry.fault(format!(
                "a {{REF:...}} matches {}; refer to one by its UUID",
                list(found.iter().map(|it| it.path.as_str()))
            ))),
        }
    }

    fn push(&mut self, entry: &Entry, text: &str) -> Result<(), VaultError> {
        if self.output.len() + text.len() > SIZE_LIMIT {
            let limit = SIZE_LIMIT / 1024;
            return Err(entry.fault(format!("the value is over {limit} KiB; use another field")));
        }
        self.output.push_str(text);
        Ok(())
    }
}

fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Reads `P@T:text` as the field that is wanted, the field to search and what to search for.
fn parse_reference(reference: &str) -> Option<(char, char, &str)> {
    let (letters, text) = reference.split_once(':')?;
    let &[wanted, b'@', by] = letters.as_bytes() else { return None };
    let [wanted, by] = [wanted, by].map(|letter| char::from(letter.to_ascii_uppercase()));
    ("TUPANI".contains(wanted) && "TUPANIO".contains(by)).then_some((wanted, by, text))
}

fn lettered(entry: &Entry, letter: char) -> Option<&str> {
    match FIELDS.iter().find(|(own, _)| *own == letter) {
        Some((_, field)) => entry.get(field),
        None => Some(&entry.id),
    }
}

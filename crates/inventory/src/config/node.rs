//! Typed access to TOML values, with errors that give file and line.
//!
//! No error here repeats a value or a line of the file, as either may be a password.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::suggest;
use crate::{Error, Located, Origin, Pacing, file};

/// A known key, and how its value goes into a `T`.
pub(super) type Key<T> = (&'static str, fn(&mut T, Node) -> Result<(), Error>);

/// The text of one file.
pub(super) struct Document {
    path: Arc<Path>,
    text: String,
    /// The offset of each newline, so that finding a line does not scan the file.
    newlines: Vec<usize>,
    /// The line that it starts on.
    first_line: usize,
}

impl Document {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(path, file::read(path)?)
    }

    pub(super) fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        let newlines = (0..bytes.len()).filter(|&at| bytes[at] == b'\n').collect();
        let document = Self { path: path.into(), text: String::new(), newlines, first_line: 1 };
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { text, ..document }),
            Err(error) => Err(document
                .origin(error.utf8_error().valid_up_to())
                .error("this line is not UTF-8; save the file as UTF-8")),
        }
    }

    /// A text that is in no file, so that all of it counts as written at `origin`.
    pub(super) fn standing_for(origin: &Origin, text: &str) -> Self {
        let (path, first_line) = match origin {
            Origin::File { path, line } => (path.clone(), *line),
            _ => (Path::new("").into(), 1),
        };
        Self { path, text: text.into(), newlines: Vec::new(), first_line }
    }

    /// Parses the text and hands its top table to `read`.
    pub(super) fn visit(&self, read: impl FnOnce(Node) -> Result<(), Error>) -> Result<(), Error> {
        let table = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        let value = DeValue::Table(table.into_inner());
        read(Node { document: self, key: "", offset: 0, value: &value })
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let start = self.text.get(..offset).unwrap_or_default().rsplit('\n').next();
        let line =
            self.text.get(offset - start.map_or(0, str::len)..).and_then(|it| it.lines().next());
        let line = line.unwrap_or_default();
        let hint = match start.map(str::trim_start) {
            _ if error.message().contains("recursion") => "nest tables and arrays at most 80 deep",
            _ if line.contains(['\u{a0}', '\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) => {
                "the line has a no-break space or curly quotes, as from a web page; type it again"
            }
            Some(start) if start.starts_with("[hosts.") || start.starts_with("[groups.") => {
                "define each table once, and quote its name, as in [hosts.\"web[1-3]\"]"
            }
            _ => "correct the TOML",
        };
        self.origin(offset).error(format!("{}; {hint}", error.message()))
    }

    fn origin(&self, offset: usize) -> Origin {
        let line = self.first_line + self.newlines.partition_point(|&newline| newline < offset);
        Origin::File { path: self.path.clone(), line }
    }
}

/// A value, with the key that it is under.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a Document,
    pub(super) key: &'a str,
    offset: usize,
    value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    pub(super) fn origin(self) -> Origin {
        self.document.origin(self.offset)
    }

    pub(super) fn error(self, message: impl Display) -> Error {
        self.origin().error(message)
    }

    pub(super) fn wrong_type(self, wanted: &str) -> Error {
        let found = self.value.type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.error(format!("{:?} must be {wanted}, not {article} {found}", self.key))
    }

    pub(super) fn is_table(self) -> bool {
        self.value.is_table()
    }

    /// The entries of a table, in the order written.
    pub(super) fn entries(self) -> Result<Vec<Self>, Error> {
        let table = self.value.as_table().ok_or_else(|| self.wrong_type("a table"))?;
        let mut entries = Vec::from_iter(table.iter().map(|(key, value)| Self {
            key: key.get_ref(),
            offset: key.span().start,
            value: value.get_ref(),
            ..self
        }));
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// The tables of a list.
    pub(super) fn tables(self) -> Result<Vec<Self>, Error> {
        let list = self.value.as_array();
        let list =
            list.ok_or_else(|| self.wrong_type("a list of tables, each in [[double brackets]]"))?;
        Ok(list
            .iter()
            .map(|it| Self { offset: it.span().start, value: it.get_ref(), ..self })
            .collect())
    }

    /// Reads each entry of a table into `target`, refusing any that is not among `keys`.
    pub(super) fn read_keys<T>(self, target: &mut T, keys: &[Key<T>]) -> Result<(), Error> {
        self.entries()?.into_iter().try_for_each(|entry| {
            match keys.iter().find(|(key, _)| *key == entry.key) {
                Some((_, read)) => read(target, entry),
                None => Err(self.unknown_key(entry, keys.iter().map(|(key, _)| *key))),
            }
        })
    }

    fn unknown_key(self, entry: Self, known: impl Iterator<Item = &'static str> + Clone) -> Error {
        let mut message = format!("unknown key {:?}; {}", entry.key, suggest(entry.key, known));
        // As in [hosts.db.example.com], which TOML reads as tables within tables.
        if entry.is_table() && self.document.text[..entry.offset].ends_with('.') {
            let name = format!("{}.{}", self.key, entry.key);
            message += &format!(" (a name with dots needs quotes, as in {name:?})");
        }
        entry.error(message)
    }

    pub(super) fn string(self) -> Result<&'a str, Error> {
        self.value.as_str().ok_or_else(|| self.wrong_type("a string in quotes"))
    }

    pub(super) fn located_string(self) -> Result<Located<String>, Error> {
        Ok(self.origin().holds(self.string()?.into()))
    }

    /// One string or a list of them, each of which must pass `check`.
    pub(super) fn strings(
        self,
        check: impl Fn(&str) -> Result<(), String>,
    ) -> Result<Vec<String>, Error> {
        let item =
            |it: &'a Spanned<_>| Self { offset: it.span().start, value: it.get_ref(), ..self };
        let items =
            self.value.as_array().map_or(vec![self], |list| list.iter().map(item).collect());
        let read = |item: Self| {
            let text = item.value.as_str();
            let text = text.ok_or_else(|| item.wrong_type("a string or a list of strings"))?;
            check(text).map_err(|message| item.error(message))?;
            Ok(text.into())
        };
        items.into_iter().map(read).collect()
    }

    pub(super) fn boolean(self) -> Result<bool, Error> {
        self.value.as_bool().ok_or_else(|| self.wrong_type("true or false"))
    }

    pub(super) fn integer<T>(self, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let wanted = || format!("a whole number from {} to {}", range.start(), range.end());
        let integer = self.value.as_integer().ok_or_else(|| self.wrong_type(&wanted()))?;
        let number = i64::from_str_radix(integer.as_str(), integer.radix()).ok();
        number
            .and_then(|number| T::try_from(number).ok())
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.error(format!("{:?} must be {}", self.key, wanted())))
    }

    /// A number, whole or not.
    pub(super) fn number(self) -> Option<f64> {
        match self.value {
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => self.integer(i32::MIN..=i32::MAX).ok().map(f64::from),
        }
    }

    /// Seconds, or a time with its unit.
    pub(super) fn duration(self) -> Result<Duration, Error> {
        let text = match self.value {
            DeValue::Float(number) => Ok(number.as_str().into()),
            _ => self.scalar(),
        };
        text.ok().and_then(|text| Pacing::parse_time(&text).ok()).ok_or_else(|| {
            self.error(format!(
                "{:?} must be seconds, or a time such as \"500ms\" or \"2m\"",
                self.key
            ))
        })
    }

    /// A string, a whole number or a boolean, as text.
    pub(super) fn scalar(self) -> Result<String, Error> {
        match self.value {
            DeValue::Integer(_) => Ok(self.integer(i64::MIN..=i64::MAX)?.to_string()),
            DeValue::Boolean(value) => Ok(value.to_string()),
            _ => self.string().map(Into::into),
        }
    }
}

//! Keys and values on their way into the config, and their TOML.

use std::fmt::Write;

use sessmux_secrets::Secret;

use crate::config::quoted;
use crate::template;

/// Keys in the order that they were first set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Table(pub(super) Vec<(String, Value)>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// Written as it is, so many keys will read it as a template. See [`Value::literal`].
    Text(String),
    Number(i64),
    Flag(bool),
    List(Vec<Value>),
    Table(Table),
    /// A password of the source, or `None` if it was not decoded. It is written as a reference into
    /// the new vault, or as `{ ask = true }`.
    Password(Option<Secret>),
    /// The password of this entry in the source's own KeePass database.
    Keepass(String),
}

impl Table {
    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        match self.0.iter_mut().find(|(own, _)| own == key) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((key.into(), value.into())),
        }
    }

    pub(super) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    /// Sets a key that takes a template to exactly `text`, trimmed. An empty one sets nothing.
    pub(super) fn set_literal(&mut self, key: &str, text: &str) {
        if !text.trim().is_empty() {
            self.set(key, Value::literal(text.trim()));
        }
    }

    /// Adds to the list under `key`.
    pub(super) fn push(&mut self, key: &str, value: impl Into<Value>) {
        match self.0.iter_mut().find(|(own, _)| own == key) {
            Some((_, Value::List(list))) => list.push(value.into()),
            _ => self.set(key, vec![value.into()]),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Value> {
        let place = self.0.iter().position(|(own, _)| own == key)?;
        Some(self.0.remove(place).1)
    }

    /// `[section.name]` and its keys. No password is ever written.
    pub(super) fn toml(&self, section: &str, name: &str) -> String {
        let mut text = format!("[{section}.{}]\n", key(name));
        self.0.iter().for_each(|(name, value)| text += &pair(name, value));
        text
    }

    /// The key that a line of [`toml`](Self::toml) belongs to, counted from 1.
    pub(super) fn key_at(&self, line: usize) -> Option<&str> {
        let keys = self.0.iter().flat_map(|(name, value)| {
            std::iter::repeat_n(name.as_str(), pair(name, value).lines().count())
        });
        keys.into_iter().nth(line.checked_sub(2)?)
    }
}

/// Steps and macros get a line each.
fn pair(name: &str, value: &Value) -> String {
    let mut text = String::new();
    match value {
        Value::List(items) if items.iter().any(|it| matches!(it, Value::Table(_))) => {
            _ = writeln!(text, "{} = [", key(name));
            items.iter().for_each(|item| _ = writeln!(text, "  {},", item.inline()));
            text += "]\n";
        }
        Value::Table(table) if name == "macros" => {
            for (own, value) in &table.0 {
                _ = writeln!(text, "{name}.{} = {}", key(own), value.inline());
            }
        }
        _ => _ = writeln!(text, "{} = {}", key(name), value.inline()),
    }
    text
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
    if is_bare && !name.is_empty() { name.into() } else { quoted(name) }
}

impl Value {
    /// For a key that takes a template: gives exactly `text`, whatever braces it has.
    pub(super) fn literal(text: &str) -> Self {
        Self::Text(template::escape(text))
    }

    /// A password that the source holds or that was decoded.
    pub(super) fn password(text: impl Into<String>) -> Self {
        Self::Password(Some(Secret::new(text.into())))
    }

    /// A secret that the source does not hold either.
    pub(super) fn ask() -> Self {
        Table::default().with("ask", true).into()
    }

    fn inline(&self) -> String {
        match self {
            Self::Text(text) => quoted(text),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::inline)).join(", "))
            }
            Self::Table(Table(pairs)) => {
                let pair =
                    |(name, value): &(String, Self)| format!("{} = {}", key(name), value.inline());
                format!("{{ {} }}", Vec::from_iter(pairs.iter().map(pair)).join(", "))
            }
            Self::Password(_) | Self::Keepass(_) => Self::ask().inline(),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(&str => Text, String => Text, bool => Flag, Table => Table);
value_from!(u16 => Number, u32 => Number, i64 => Number);

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

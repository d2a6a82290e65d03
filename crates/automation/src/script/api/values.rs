//! From Lua's values to ours and back, with errors that say what was wanted.

use std::sync::Arc;
use std::time::Duration;

use mlua::{AnyUserData, FromLua, IntoLua, Lua, Table, UserData, Value};
use sessmux_inventory::nearest;

use crate::matcher::{Match, Pattern};

/// Something of ours that the prelude keeps, out of the script's reach.
pub(super) struct Held<T>(pub(super) Arc<T>);

impl<T> UserData for Held<T> {}

impl<T: Send + Sync + 'static> FromLua for Held<T> {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(Self(AnyUserData::from_lua(value, lua)?.borrow::<Self>()?.0.clone()))
    }
}

/// A match, and the pattern that names its groups.
pub(super) struct Found(pub(super) Match, pub(super) Pattern);

impl IntoLua for Found {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        let Self(Match { index, before, groups }, pattern) = self;
        let table = lua.create_table_with_capacity(groups.len() - 1, 3)?;
        for (number, (text, name)) in groups.iter().zip(pattern.regex().capture_names()).enumerate()
        {
            table.raw_set(number, text.as_deref())?;
            if let Some(name) = name {
                table.raw_set(name, text.as_deref())?;
            }
        }
        table.raw_set("before", before)?;
        table.raw_set("index", index + 1)?;
        Ok(Value::Table(table))
    }
}

pub(super) fn wrong(what: &str, wanted: &str, value: &Value) -> String {
    let found = match value {
        Value::Nil => "nil".into(),
        Value::Integer(_) | Value::Number(_) => value.to_string().unwrap_or_default(),
        other => format!("a {}", other.type_name()),
    };
    format!("{what} must be {wanted}, not {found}")
}

/// A number counts as its digits, as it does in Lua.
pub(super) fn bytes(value: &Value, what: &str) -> Result<Vec<u8>, String> {
    match value {
        Value::String(text) => Ok(text.as_bytes().to_vec()),
        Value::Integer(_) | Value::Number(_) => Ok(value.to_string().unwrap_or_default().into()),
        other => Err(wrong(what, "a string", other)),
    }
}

pub(super) fn text(value: &Value, what: &str) -> Result<String, String> {
    String::from_utf8(bytes(value, what)?).map_err(|_| format!("{what} must be UTF-8"))
}

pub(super) fn optional_text(value: &Value, what: &str) -> Result<Option<String>, String> {
    (!value.is_nil()).then(|| text(value, what)).transpose()
}

pub(super) fn seconds(value: &Value, what: &str) -> Result<Duration, String> {
    let number = value.as_f64().or(value.as_i64().map(|whole| whole as f64));
    let number = number.filter(|number| *number >= 0.0);
    let number = number.ok_or_else(|| wrong(what, "a number of seconds, 0 or more", value))?;
    Ok(Duration::try_from_secs_f64(number).unwrap_or(Duration::MAX))
}

pub(super) fn patterns(value: &Value) -> Result<Vec<Pattern>, String> {
    let compile = |source: &Value| Pattern::new(&text(source, "a pattern")?);
    let Value::Table(list) = value else { return Ok(vec![compile(value)?]) };
    if list.raw_len() == 0 || entries(list).len() > list.raw_len() {
        return Err("a list of patterns holds one or more, and no options; those go in a second \
                    table"
            .into());
    }
    items(list).map(|source| compile(&source)).collect()
}

pub(super) fn items(list: &Table) -> impl Iterator<Item = Value> {
    (1..=list.raw_len()).map(|index| list.raw_get(index).unwrap_or(Value::Nil))
}

pub(super) fn entries(table: &Table) -> Vec<(Value, Value)> {
    table.pairs().flatten().collect()
}

/// A table of options whose keys are all known, or none.
pub(super) struct Options(Option<Table>);

impl Options {
    pub(super) fn new(value: Value, known: &[&str]) -> Result<Self, String> {
        match value {
            Value::Nil => Ok(Self(None)),
            Value::Table(table) => Self::beside_items(table, 0, known),
            other => Err(wrong("the options", &format!("a table of {}", known.join(", ")), &other)),
        }
    }

    /// For a table that also holds a list of so many items.
    pub(super) fn beside_items(table: Table, items: usize, known: &[&str]) -> Result<Self, String> {
        for (key, _) in entries(&table) {
            let name = text(&key, "the name of an option")?;
            let is_item = key.as_usize().is_some_and(|index| (1..=items).contains(&index));
            if !is_item && !known.contains(&name.as_str()) {
                let advice = match nearest(&name, known.iter().copied()) {
                    Some(near) => format!("did you mean {near}?"),
                    None => format!("the options are {}", known.join(", ")),
                };
                return Err(format!("there is no option {name:?}; {advice}"));
            }
        }
        Ok(Self(Some(table)))
    }

    pub(super) fn get(&self, key: &str) -> Value {
        self.or(key, Value::Nil)
    }

    pub(super) fn or(&self, key: &str, usual: Value) -> Value {
        let value = self.0.as_ref().and_then(|table| table.raw_get::<Value>(key).ok());
        value.filter(|value| !value.is_nil()).unwrap_or(usual)
    }
}

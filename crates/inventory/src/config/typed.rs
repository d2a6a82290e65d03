//! The value of a host's key as a person types it, with no TOML quotes.

use std::path::Path;

use toml_edit::{Array, InlineTable, Value};

use super::Settings;
use super::node::Document;
use crate::Error;

const LISTS: [&str; 3] = ["tags", "jump", "forward"];
const PATTERNS: [&str; 4] = ["user_prompt", "password_prompt", "prompt", "stop_on"];
const SECRETS: [&str; 3] = ["password", "passphrase", "proxy_password"];
/// These hold steps, which may have a `secret`.
const STEPS: [&str; 3] = ["login", "logout", "macros"];

/// Whether this text for a host's key is a password, or holds one, and so must not be shown.
pub fn holds_password(key: &str, text: &str) -> bool {
    let login = text.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    match key {
        "proxy" => login.is_some_and(|(login, _)| login.contains(':')),
        _ => SECRETS.contains(&key) && !text.is_empty() && !text.starts_with('{'),
    }
}

/// Whether the value of a host's key holds a secret itself, and not just where one is kept.
pub(crate) fn has_plain_secret(key: &str, value: &Value) -> bool {
    secrets(key, value).iter().any(|it| it.is_str())
        || value.as_str().is_some_and(|text| holds_password(key, text))
}

/// The secrets in the value of a host's key, however they are kept.
fn secrets<'a>(key: &str, value: &'a Value) -> Vec<&'a Value> {
    match value {
        _ if SECRETS.contains(&key) => vec![value],
        _ if !STEPS.contains(&key) => Vec::new(),
        Value::Array(list) => list.iter().flat_map(|it| secrets(key, it)).collect(),
        Value::InlineTable(table) => {
            let inner = table.iter().flat_map(|(_, it)| secrets(key, it));
            table.get("secret").into_iter().chain(inner).collect()
        }
        _ => Vec::new(),
    }
}

/// The value that `text` stands for, once the config's own reader has accepted it. `key` may have
/// one dot, as in `vars.rack` or `password.env`, and the value is then the table around it.
pub(crate) fn parse(key: &str, text: &str) -> Result<Value, Error> {
    let literal = text.parse::<Value>().ok().filter(|value| match value {
        Value::Array(_) | Value::InlineTable(_) => !PATTERNS.contains(&key),
        Value::Integer(number) => number.value().to_string() == text,
        other => other.is_bool(),
    });
    let plain = || match LISTS.contains(&key) {
        true => Array::from_iter(text.split(',').map(str::trim).filter(|it| !it.is_empty())).into(),
        false => Value::from(text),
    };
    match literal {
        Some(value) if value.is_array() || value.is_inline_table() => accept(key, value),
        Some(value) => accept(key, value).or_else(|error| accept(key, plain()).map_err(|_| error)),
        // Or a slip in the table would be saved as the password itself.
        None if SECRETS.contains(&key) && text.starts_with('{') => Err(Error::Edit(format!(
            "{key:?} is not a whole table; write it as in {{ env = \"NAME\" }}"
        ))),
        None => accept(key, plain()),
    }
}

/// Fails unless hosts take this key.
pub(crate) fn check_key(key: &str) -> Result<(), Error> {
    match accept(key, Value::from(0.0)) {
        Err(Error::Edit(message)) if message.starts_with("unknown key") => {
            Err(Error::Edit(message))
        }
        _ => Ok(()),
    }
}

fn accept(key: &str, mut value: Value) -> Result<Value, Error> {
    value.decor_mut().clear();
    let (key, value) = match key.split_once('.') {
        Some((outer, inner)) => (outer, InlineTable::from_iter([(inner, value)]).into()),
        None => (key, value),
    };
    let text = format!("{} = {value}", toml_edit::Key::new(key));
    Document::parse(Path::new(""), text.into())
        .and_then(|document| document.visit(|root| Settings::read(root).map(drop)))
        .map_err(Error::without_place)?;
    Ok(value)
}

/// The text that stands for `value`, or `None` if it may hold a password.
pub(crate) fn show(key: &str, value: &Value) -> Option<String> {
    let is_word = |it: &Value| it.as_str().is_some_and(|text| !text.contains(','));
    let is_command =
        |it: &&Value| it.as_inline_table().is_some_and(|it| it.contains_key("command"));
    if has_plain_secret(key, value) || secrets(key, value).iter().any(is_command) {
        return None;
    }
    Some(match value {
        Value::String(text) => text.value().clone(),
        Value::Array(list)
            if LISTS.contains(&key) && !list.is_empty() && list.iter().all(is_word) =>
        {
            Vec::from_iter(list.iter().filter_map(Value::as_str)).join(", ")
        }
        other => bare(other.clone()).to_string(),
    })
}

/// On one line, without comments.
pub(crate) fn bare(value: Value) -> Value {
    let mut value = match value {
        Value::Array(list) => Value::Array(list.into_iter().map(bare).collect()),
        Value::InlineTable(table) => {
            Value::InlineTable(table.into_iter().map(|(key, it)| (key, bare(it))).collect())
        }
        scalar => scalar,
    };
    value.decor_mut().clear();
    value
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_text_takes_the_type_of_its_key() {
        for (key, text, toml) in [
            ("port", "2222", "2222"),
            ("user", "1000", r#""1000""#),
            ("address", "{name}.lan", r#""{name}.lan""#),
            ("tags", "web, eu", r#"["web", "eu"]"#),
            ("jump", "[]", "[]"),
            ("prompt", "[1]", r#""[1]""#),
            ("reconnect", "true", "true"),
            ("password.env", "PW", r#"{ env = "PW" }"#),
            ("vars.rack", "0x10", r#"{ rack = "0x10" }"#),
        ] {
            assert_eq!(parse(key, text).unwrap().to_string(), toml);
        }
        for (key, text) in
            [("port", "0"), ("password", "{ env = PW }"), ("password", "{ evn = 'PW' }")]
        {
            assert!(parse(key, text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_stays_text(text in "[a1\"'\\\\\n#= é\u{1}]{1,8}") {
            let value = parse("user", &text).unwrap();
            prop_assert_eq!(show("user", &value.to_string().parse().unwrap()), Some(text));
        }
    }
}

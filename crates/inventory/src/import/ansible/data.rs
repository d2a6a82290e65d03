//! A value as Ansible sees it, whether INI, YAML or JSON spelt it.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::import::yaml::Node;

/// What `ansible-inventory` calls the tags of YAML.
const VAULT: &str = "__ansible_vault";
const UNSAFE: &str = "__ansible_unsafe";

#[derive(Clone)]
pub(super) enum Data {
    Null,
    Flag(bool),
    Number(i64),
    /// It may hold Jinja.
    Text(String),
    /// Marked `!unsafe`, so never a template.
    Raw(String),
    Vault,
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

impl Data {
    /// A number only if it would be written back the same, so that `007` keeps its zeros.
    pub(super) fn number_or_text(text: &str) -> Self {
        let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text);
        number.map_or_else(|| Self::Text(text.into()), Self::Number)
    }

    /// Ansible reads YAML 1.1, in which `yes` and `off` are booleans.
    pub(super) fn of_yaml(node: &Node) -> Self {
        if let Some(pairs) = node.map() {
            let pairs = pairs.iter().map(|(key, it)| (key.to_string(), Self::of_yaml(it)));
            return Self::Map(pairs.collect());
        }
        let Some(text) = node.text() else {
            return Self::List(node.list().unwrap_or_default().iter().map(Self::of_yaml).collect());
        };
        match (node.tag(), text) {
            (Some("vault" | "vault-encrypted"), _) => Self::Vault,
            (Some("unsafe"), _) => Self::Raw(text.into()),
            _ if node.is_null() => Self::Null,
            (tag, _) if tag == Some("str") || !node.is_plain() => Self::Text(text.into()),
            (_, "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON") => {
                Self::Flag(true)
            }
            (_, "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF") => {
                Self::Flag(false)
            }
            _ => Self::number_or_text(text),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs.iter().rev().find(|(own, _)| own == key).map(|(_, value)| value)
    }
}

/// `serde_json::Value` would sort the keys, whose order decides which value of a host wins.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Json)
    }
}

struct Json;

impl<'de> Visitor<'de> for Json {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Data, E> {
        Ok(Data::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Data, E> {
        Ok(Data::Number(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Data, E> {
        Ok(Data::number_or_text(&number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Data, E> {
        Ok(Data::Text(format!("{number:?}")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Data, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Data, A::Error> {
        let pairs = std::iter::from_fn(|| map.next_entry().transpose());
        let pairs: Vec<(String, Data)> = pairs.collect::<Result<_, _>>()?;
        Ok(match &pairs[..] {
            [(key, _)] if key == VAULT => Data::Vault,
            [(key, Data::Text(text))] if key == UNSAFE => Data::Raw(text.clone()),
            _ => Data::Map(pairs),
        })
    }
}

//! The part of Jinja that only names a variable: `{{ a }}`, `{{ a.b }}`, `{{ hostvars['h'].a }}`.

use super::data::Data;
use super::groups::Member;
use super::model::Model;

/// For one value. The first also ends a loop.
const REFERENCE_LIMIT: usize = 100;
const LENGTH_LIMIT: usize = 16 << 10;

/// The variables of one host.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) model: &'a Model,
    pub(super) members: &'a [Member<'a>],
    pub(super) member: &'a Member<'a>,
}

/// Why a value is not known. It reads after the name of the variable.
pub(super) type Unknown = &'static str;

const JINJA: Unknown = "uses Jinja that only Ansible can work out";
const UNDEFINED: Unknown = "refers to a variable that the inventory lacks";
const TOO_LONG: Unknown = "is past the limit of 100 references or 16 KiB";

impl<'a> Scope<'a> {
    /// `data` as text. `used` gets the path of each variable that went into it.
    pub(super) fn render(
        self,
        data: &'a Data,
        used: &mut Vec<Vec<&'a str>>,
    ) -> Result<String, Unknown> {
        let mut rest = match data {
            Data::Null => return Ok(String::new()),
            Data::Flag(flag) => return Ok(if *flag { "True" } else { "False" }.into()),
            Data::Number(number) => return Ok(number.to_string()),
            Data::Raw(text) | Data::Text(text) if text.len() > LENGTH_LIMIT => {
                return Err(TOO_LONG);
            }
            Data::Raw(text) => return Ok(text.clone()),
            Data::Vault => return Err("is encrypted"),
            Data::List(_) | Data::Map(_) => return Err("is a list or a map"),
            Data::Text(text) if text.contains("{%") || text.contains("{#") => return Err(JINJA),
            Data::Text(text) => text.as_str(),
        };
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            let (inner, after) = after.split_once("}}").ok_or(JINJA)?;
            let path = path(inner.trim()).ok_or(JINJA)?;
            used.push(path.clone());
            if used.len() > REFERENCE_LIMIT || self.model.spend(1 + text.len() / 256).is_err() {
                return Err(TOO_LONG);
            }
            text += before;
            text += &self.follow(&path, used)?;
            if text.len() > LENGTH_LIMIT {
                return Err(TOO_LONG);
            }
            rest = after;
        }
        Ok(text + rest)
    }

    fn follow(self, path: &[&'a str], used: &mut Vec<Vec<&'a str>>) -> Result<String, Unknown> {
        let own = self.member.name;
        match path {
            ["hostvars", host, rest @ ..] => {
                let member = &self.members[self.model.find_host(host).ok_or(UNDEFINED)?];
                Self { member, ..self }.follow(rest, used)
            }
            ["inventory_hostname"] => Ok(own.into()),
            ["inventory_hostname_short"] => Ok(own.split('.').next().unwrap_or(own).into()),
            ["ansible_host"] if self.member.get("ansible_host").is_none() => Ok(own.into()),
            [name, keys @ ..] => {
                let data = self
                    .member
                    .get(name)
                    .and_then(|it| keys.iter().try_fold(it, |it, key| it.get(key)));
                self.render(data.ok_or(UNDEFINED)?, used)
            }
            [] => Err(JINJA),
        }
    }
}

/// The parts of `a.b['c']`.
fn path(expression: &str) -> Option<Vec<&str>> {
    fn name(text: &str) -> Option<(&str, &str)> {
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        (end > 0 && !text.starts_with(|c: char| c.is_ascii_digit())).then(|| text.split_at(end))
    }
    let (first, mut rest) = name(expression)?;
    let mut path = vec![first];
    while !rest.is_empty() {
        let part;
        (part, rest) = match rest.split_at_checked(2) {
            Some(("['", inner)) => inner.split_once("']")?,
            Some(("[\"", inner)) => inner.split_once("\"]")?,
            _ => name(rest.strip_prefix('.')?)?,
        };
        path.push(part);
    }
    Some(path)
}

//! The named values of a session, a firewall or a credential, from either format.

use roxmltree::Node;

use crate::import::xml;

pub(super) const BAD_LINE: &str =
    "this is not a SecureCRT setting such as S:\"Hostname\"=web1; mend or remove the line";

#[derive(Default)]
pub(super) struct Fields<'a>(Vec<(&'a str, Field<'a>)>);

enum Field<'a> {
    Text(&'a str),
    /// `None` if it is malformed.
    Number(Option<u32>),
    List(Vec<&'a str>),
}

impl<'a> Fields<'a> {
    /// Fails with the number of a line that is no setting, as it might have held the route.
    pub(super) fn of_ini(text: &'a str) -> Result<Self, usize> {
        let (mut fields, mut owed, mut is_binary) = (Vec::new(), 0, false);
        let lines = text.lines().enumerate();
        for (at, line) in lines.flat_map(|(at, line)| line.split('\r').map(move |it| (at, it))) {
            let is_indented = line.starts_with([' ', '\t']);
            if let (true, 1.., Some((_, Field::List(items)))) =
                (is_indented, owed, fields.last_mut())
            {
                items.push(&line[1..]);
                owed -= 1;
                continue;
            }
            let Some((kind, key, value)) = setting(line.trim_start()) else {
                match line.trim().is_empty() || is_indented && is_binary {
                    true => continue,
                    false => return Err(at + 1),
                }
            };
            let number = || u32::from_str_radix(value.trim(), 16).ok();
            (owed, is_binary) = (0, false);
            match kind.to_ascii_uppercase() {
                'S' => fields.push((key, Field::Text(value))),
                'D' => fields.push((key, Field::Number(number()))),
                'Z' => {
                    owed = number().ok_or(at + 1)?;
                    fields.push((key, Field::List(Vec::new())));
                }
                _ => is_binary = true,
            }
        }
        Ok(Self(fields))
    }

    pub(super) fn of_xml(key: Node<'a, '_>) -> Self {
        let text = |node: Node<'a, '_>| node.text().unwrap_or_default();
        let fields = key.children().filter_map(|node| {
            let field = match node.tag_name().name() {
                "string" => Field::Text(text(node)),
                "dword" => Field::Number(text(node).trim().parse().ok()),
                "array" => Field::List(xml::children(node, "string").map(text).collect()),
                _ => return None,
            };
            Some((node.attribute("name")?, field))
        });
        Self(fields.collect())
    }

    fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.0.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, field)| field)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// With its blanks, and empty if there is none.
    pub(super) fn exact(&self, key: &str) -> &'a str {
        match self.get(key) {
            Some(Field::Text(text)) => text,
            _ => "",
        }
    }

    pub(super) fn text(&self, key: &str) -> &'a str {
        self.exact(key).trim()
    }

    /// The first of `keys` that is not empty. A setting's name has a version, which goes up.
    pub(super) fn newest(&self, keys: &[&str]) -> &'a str {
        keys.iter().map(|key| self.text(key)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// Fails if there is a value that is no number.
    pub(super) fn checked(&self, key: &str) -> Result<Option<u32>, ()> {
        match self.get(key) {
            None => Ok(None),
            Some(Field::Number(Some(number))) => Ok(Some(*number)),
            Some(_) => Err(()),
        }
    }

    pub(super) fn number(&self, key: &str) -> Option<u32> {
        self.checked(key).ok().flatten()
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        self.number(key) == Some(1)
    }

    /// For a switch whose third position, 2, follows the global one.
    pub(super) fn is_on_under(&self, key: &str, global: &Self) -> bool {
        if self.number(key) == Some(2) { global.is_on(key) } else { self.is_on(key) }
    }

    /// The items that are not blank.
    pub(super) fn list(&self, key: &str) -> Vec<&'a str> {
        let items = match self.get(key) {
            Some(Field::List(items)) => items.as_slice(),
            Some(Field::Text(text)) => std::slice::from_ref(text),
            _ => &[],
        };
        items.iter().copied().filter(|item| !item.trim().is_empty()).collect()
    }
}

fn setting(line: &str) -> Option<(char, &str, &str)> {
    let kind = line.chars().next().filter(char::is_ascii_alphabetic)?;
    let (key, value) = line[1..].strip_prefix(":\"")?.split_once('"')?;
    Some((kind, key, value.trim_start().strip_prefix('=')?))
}

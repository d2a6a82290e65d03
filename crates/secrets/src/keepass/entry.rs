//! What is kept of an entry.

use keepass::db::EntryRef;

use super::VaultError;
use super::error::list;
use crate::Secret;
use crate::source::SIZE_LIMIT;

pub(super) const PASSWORD: &str = "Password";
const STANDARD: [&str; 5] = ["Title", "UserName", PASSWORD, "URL", "Notes"];

pub(super) struct Entry {
    /// As in `/Group/Title`, without the root group's name.
    pub(super) path: String,
    /// In hexadecimal.
    pub(super) id: String,
    /// Sorted by name. The standard ones are always there.
    fields: Vec<(String, Secret)>,
    /// Sorted by name. Only private keys keep their contents.
    attachments: Vec<(String, Option<Secret>)>,
}

impl Entry {
    pub(super) fn new(group: &str, entry: &EntryRef) -> Self {
        let absent = STANDARD.into_iter().filter(|name| entry.get(name).is_none());
        let names = entry.fields.keys().map(String::as_str).chain(absent);
        let copy = |name| Secret::new(entry.get(name).unwrap_or_default().into());
        let mut fields = Vec::from_iter(names.map(|name| (name.to_owned(), copy(name))));
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let attachments = entry.attachments_named();
        let mut attachments =
            Vec::from_iter(attachments.map(|(name, it)| (name.to_owned(), as_key(it.data.get()))));
        attachments.sort_by(|a, b| a.0.cmp(&b.0));
        let path = format!("{group}/{}", entry.get_title().unwrap_or_default());
        Self { path, id: entry.id().uuid().simple().to_string(), fields, attachments }
    }

    /// The field of exactly this name, as written, unless it is empty.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.fields.iter().find(|(own, _)| own == name)?;
        Some(value.expose()).filter(|value| !value.is_empty())
    }

    pub(super) fn custom_values(&self) -> impl Iterator<Item = &str> {
        let custom = self.fields.iter().filter(|(name, _)| !STANDARD.contains(&name.as_str()));
        custom.map(|(_, value)| value.expose())
    }

    /// A field as written. Letter case counts only where it must.
    pub(super) fn field(&self, name: &str) -> Result<&str, VaultError> {
        Ok(self.pick("field", &self.fields, name)?.expose())
    }

    /// The private key in the attachment of this name, or else the only one.
    pub(super) fn key(&self, name: Option<&str>) -> Result<&Secret, VaultError> {
        if let Some(name) = name {
            return self.pick("attachment", &self.attachments, name)?.as_ref().ok_or_else(|| {
                self.fault(format!("{name:?} is not a private key; name another `attachment`"))
            });
        }
        let keys = self.attachments.iter().filter_map(|(name, key)| Some((name, key.as_ref()?)));
        match Vec::from_iter(keys)[..] {
            [(_, key)] => Ok(key),
            [] => Err(self.fault("no attachment is a private key; attach one")),
            ref keys => Err(self.fault(format!(
                "there are several keys; set `attachment` to one of {}",
                list(keys.iter().map(|(name, _)| name.as_str()))
            ))),
        }
    }

    fn pick<'a, T>(
        &self,
        kind: &str,
        parts: &'a [(String, T)],
        name: &str,
    ) -> Result<&'a T, VaultError> {
        if let Some((_, exact)) = parts.iter().find(|(own, _)| own == name) {
            return Ok(exact);
        }
        let lower = name.to_lowercase();
        let alike = Vec::from_iter(parts.iter().filter(|(own, _)| own.to_lowercase() == lower));
        let advice = match alike[..] {
            [(_, only)] => return Ok(only),
            [] if parts.is_empty() => "add it".into(),
            [] => format!("use one of {}", list(parts.iter().map(|(own, _)| own.as_str()))),
            _ => format!("use one of {}", list(alike.iter().map(|(own, _)| own.as_str()))),
        };
        Err(self.fault(format!("there is no {kind} {name:?}; {advice}")))
    }

    pub(super) fn fault(&self, fault: impl Into<String>) -> VaultError {
        VaultError::Entry { path: self.path.clone(), fault: fault.into() }
    }
}

fn as_key(bytes: &[u8]) -> Option<Secret> {
    let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= SIZE_LIMIT)?;
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let is_key = text.contains("PRIVATE KEY-----") || text.starts_with("PuTTY-User-Key-File-");
    is_key.then(|| Secret::new(text.into()))
}

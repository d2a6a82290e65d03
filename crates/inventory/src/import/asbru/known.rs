//! The passwords of the whole file, since that of one connection turns up in the texts of others.

use std::collections::{BTreeSet, HashMap};

const SHORTEST: usize = 6;

/// By their first bytes, so that a text is searched once however many there are.
#[derive(Default)]
pub(super) struct KnownPasswords(HashMap<[u8; SHORTEST], BTreeSet<String>>);

impl KnownPasswords {
    /// Plain words such as `raspberry`, and hidden commands such as `sudo -i`, are passed over:
    /// elsewhere they are no secret.
    pub(super) fn add(&mut self, password: String) {
        let is_common = password.contains(' ') || password.bytes().all(|c| c.is_ascii_lowercase());
        if let Some(start) = password.as_bytes().first_chunk().filter(|_| !is_common) {
            self.0.entry(*start).or_default().insert(password);
        }
    }

    pub(super) fn are_in(&self, text: &str) -> bool {
        text.char_indices().any(|(at, _)| {
            let rest = &text[at..];
            let alike = rest.as_bytes().first_chunk().and_then(|start| self.0.get(start));
            alike.is_some_and(|all| all.iter().any(|password| rest.starts_with(password)))
        })
    }
}

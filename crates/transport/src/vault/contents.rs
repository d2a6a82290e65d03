//! What an unlocked vault holds.

use std::sync::Arc;

use russh::keys::{PrivateKey, decode_secret_key};
use sessmux_secrets::{Database, Secret, VaultError, VaultItem};
use tokio::task::spawn_blocking;

use crate::{Error, ErrorKind};

/// It is wiped when the vault is locked and the last lookup is over.
pub(crate) struct Contents {
    pub(super) database: Database,
    /// What came of each encrypted key and its entry's password. Finding out is slow by design.
    decrypted: tokio::sync::Mutex<Vec<(VaultItem, Option<Arc<PrivateKey>>)>>,
}

impl Contents {
    pub(super) fn new(database: Database) -> Self {
        Self { database, decrypted: Default::default() }
    }

    pub(crate) fn field(&self, item: &VaultItem) -> Result<Secret, Error> {
        self.database.field(&item.entry, item.part.as_deref()).map_err(|it| explain(item, it))
    }

    /// The text of a key in an attachment.
    pub(crate) fn key(&self, item: &VaultItem) -> Result<Secret, Error> {
        self.database.key(&item.entry, item.part.as_deref()).map_err(|it| explain(item, it))
    }

    /// An encrypted key, if its entry's password is its passphrase.
    pub(crate) async fn decrypt(&self, item: &VaultItem) -> Option<Arc<PrivateKey>> {
        let mut decrypted = self.decrypted.lock().await;
        if let Some((_, key)) = decrypted.iter().find(|(own, _)| own == item) {
            return key.clone();
        }
        let (text, password) = (self.key(item).ok()?, self.database.field(&item.entry, None).ok()?);
        let decode = move || decode_secret_key(text.expose(), Some(password.expose()));
        let key = spawn_blocking(decode).await.ok().and_then(Result::ok).map(Arc::new);
        decrypted.push((item.clone(), key.clone()));
        key
    }
}

fn explain(item: &VaultItem, fault: VaultError) -> Error {
    Error::new(ErrorKind::Auth, fault).at(&item.vault)
}

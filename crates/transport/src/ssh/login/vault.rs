//! What a login takes from a vault. None is unlocked before the host is trusted.

use std::path::PathBuf;
use std::sync::Arc;

use sessmux_secrets::{Secret, SecretSource, VaultItem};

use super::key_file::{KeyFile, Private, Unlocked};
use super::{Login, Stop};
use crate::vault::Contents;
use crate::{Dialogue, Error, ErrorKind};

/// Stands where the path of a key file would, in the keyring and in messages.
pub(super) fn label(key: &VaultItem) -> PathBuf {
    key.to_string().into()
}

impl Login<'_> {
    /// After the inner error the login can go on.
    pub(super) async fn fetch(
        &mut self,
        source: &SecretSource,
    ) -> Result<Result<Option<Secret>, Error>, Stop> {
        Ok(match source {
            SecretSource::Keepass(item) => {
                self.open_vault(item).await?.and_then(|contents| contents.field(item).map(Some))
            }
            _ => self.vaults.secret(source, self.environment, self.user.dialogue).await,
        })
    }

    pub(super) async fn stored_keys(&mut self) -> Result<Vec<Arc<KeyFile>>, Stop> {
        let mut keys = Vec::new();
        let options = &self.host.ssh;
        let unlocked = self.unlocked[options.identity_files.len()..].to_vec();
        for (item, unlocked) in options.stored_keys.iter().zip(unlocked) {
            let key = match self.open_vault(item).await? {
                Ok(contents) => stored_key(&contents, item, unlocked).await,
                Err(cause) => Err(cause),
            };
            match key {
                Ok(key) => keys.push(key.into()),
                Err(cause) => {
                    self.user.dialogue.notify(&format!("No stored key:\n{cause}"));
                    self.user.note(cause.to_string());
                }
            }
        }
        Ok(keys)
    }

    async fn open_vault(&mut self, item: &VaultItem) -> Result<Result<Arc<Contents>, Error>, Stop> {
        let nobody = Dialogue::unattended();
        let dialogue = if self.user.is_present() { self.user.dialogue } else { &nobody };
        let make_way = || self.user.make_way();
        match self.vaults.open(&item.vault, self.environment, dialogue, make_way).await {
            // If the host's password were asked for next, one more guess would go to the host.
            Err(error) if error.kind() != ErrorKind::Other => Err(error.into()),
            outcome => Ok(outcome),
        }
    }
}

async fn stored_key(
    contents: &Contents,
    item: &VaultItem,
    unlocked: Arc<Unlocked>,
) -> Result<KeyFile, Error> {
    let mut key = KeyFile::of_text(label(item), contents.key(item)?, unlocked)
        .map_err(|cause| Error::new(ErrorKind::Auth, format!("cannot use {item}: {cause}")))?;
    if matches!(key.private, Private::Locked(..))
        && let Some(private) = contents.decrypt(item).await
    {
        (key.public, key.private) = (Some(private.public_key().clone()), Private::Plain(private));
    }
    Ok(key)
}

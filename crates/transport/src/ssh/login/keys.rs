//! Login by public key.

use std::collections::VecDeque;

use russh::client::AuthResult;
use russh::keys::agent::AgentIdentity;
use russh::keys::ssh_key::public::KeyData;
use russh::keys::{HashAlg, PrivateKeyWithHashAlg, PublicKey};
use russh::{AgentAuthError, SendError, Signer};

use super::agent::{self, Agent};
use super::key_file::{KeyFile, Private};
use super::{Login, Outcome, Stop, in_time};
use crate::ssh::connection::{Connection, REPLY_TIMEOUT};

/// The keys still to be offered on one connection.
#[derive(Default)]
pub(super) struct Keys {
    gathered: bool,
    agent: Option<Agent>,
    /// Those of the identity files. They go first, since the host allows only a few tries.
    named: VecDeque<Key>,
    /// The agent's other keys.
    spare: VecDeque<Key>,
}

/// What earlier connections of this login have shown.
#[derive(Default)]
pub(super) struct KeyHistory {
    refused: Vec<KeyData>,
    /// The host hung up over too many keys.
    cut_off: bool,
}

enum Key {
    Agent(Box<AgentIdentity>),
    File(Box<KeyFile>),
}

impl Keys {
    pub(super) fn can_try(&self, spare_too: bool) -> bool {
        !self.gathered || !self.named.is_empty() || spare_too && !self.spare.is_empty()
    }
}

impl Login<'_> {
    /// Offers the next key. `by_password` says whether there is another way in.
    pub(super) async fn try_key(
        &mut self,
        connection: &mut Connection,
        keys: &mut Keys,
        by_password: bool,
    ) -> Result<Outcome, Stop> {
        if !keys.gathered {
            *keys = self.gather(connection).await;
            return Ok(Outcome::Skipped);
        }
        let outcome =
            match (keys.named.pop_front().or_else(|| keys.spare.pop_front()), &mut keys.agent) {
                (Some(Key::Agent(identity)), Some(agent)) => {
                    self.offer_from_agent(connection, agent, *identity).await
                }
                (Some(Key::File(file)), _) => self.offer_file(connection, &file).await,
                _ => Ok(Outcome::Skipped),
            };
        if matches!(outcome, Err(Stop::Failed(_)))
            && connection.peer_left()
            && by_password
            && !self.key_history.cut_off
        {
            self.key_history.cut_off = true;
            return Err(Stop::Redial);
        }
        outcome
    }

    async fn gather(&mut self, connection: &Connection) -> Keys {
        let mut keys = Keys { gathered: true, ..Keys::default() };
        let mut held = Vec::new();
        match agent::open(self.host, self.environment, connection).await {
            Some(Ok((agent, identities))) => (keys.agent, held) = (Some(agent), identities),
            Some(Err(hindrance)) => self.user.note(hindrance),
            None => {}
        }
        let history = &self.key_history;
        let is_refused =
            |key: &PublicKey| history.cut_off && history.refused.contains(key.key_data());
        held.retain(|identity| !is_refused(&identity.public_key()));

        let mut files = Vec::new();
        for (path, unlocked) in self.host.ssh.identity_files.iter().zip(&self.unlocked) {
            let (owned, unlocked) = (path.clone(), unlocked.clone());
            let read = tokio::task::spawn_blocking(|| KeyFile::read(owned, unlocked)).await;
            match read.unwrap_or_else(|cause| Err(cause.into())) {
                Ok(file) => {
                    files.extend(file.filter(|file| !file.public.as_ref().is_some_and(is_refused)))
                }
                Err(cause) => {
                    self.user.note(format!("cannot use the key {}: {cause}", path.display()))
                }
            }
        }

        // What the agent holds needs no passphrase, so it goes before the files.
        files.retain(|file| {
            let wanted = file.public.as_ref().map(PublicKey::key_data);
            let before = keys.named.len();
            let same =
                held.extract_if(.., |identity| Some(identity.public_key().key_data()) == wanted);
            keys.named.extend(same.map(|identity| Key::Agent(identity.into())));
            keys.named.len() == before && !matches!(file.private, Private::Elsewhere)
        });
        if !self.host.ssh.identities_only && !history.cut_off {
            keys.spare.extend(held.into_iter().map(|identity| Key::Agent(identity.into())));
        }
        // A key that must be unlocked before the host can be asked about it goes last.
        for file in files {
            let queue = if file.public.is_some() { &mut keys.named } else { &mut keys.spare };
            queue.push_back(Key::File(file.into()));
        }
        keys
    }

    async fn offer_from_agent(
        &mut self,
        connection: &mut Connection,
        agent: &mut Agent,
        identity: AgentIdentity,
    ) -> Result<Outcome, Stop> {
        let public = identity.public_key().into_owned();
        let hash = hash_for(&public, connection).await?;
        let (handle, user) = (&mut connection.handle, &self.host.user);
        let offer = async {
            match identity {
                AgentIdentity::Certificate { certificate, .. } => {
                    handle.authenticate_certificate_with(user, certificate, hash, agent).await
                }
                AgentIdentity::PublicKey { key, .. } => {
                    handle.authenticate_publickey_with(user, key, hash, agent).await
                }
            }
        };
        match in_time(REPLY_TIMEOUT, offer).await? {
            Err(AgentAuthError::Key(_)) => {
                self.user.note(format!(
                    "the agent would not sign with {}",
                    public.fingerprint(HashAlg::Sha256)
                ));
                Ok(Outcome::Skipped)
            }
            result => self.outcome_for(&public, result.ok(), connection).await,
        }
    }

    async fn offer_file(
        &mut self,
        connection: &mut Connection,
        file: &KeyFile,
    ) -> Result<Outcome, Stop> {
        let user = &self.host.user;
        if let (Private::Locked(..), Some(public)) = (&file.private, &file.public) {
            let hash = hash_for(public, connection).await?;
            let mut probe = Probe;
            let offer = connection.handle.authenticate_publickey_with(
                user,
                public.clone(),
                hash,
                &mut probe,
            );
            match in_time(REPLY_TIMEOUT, offer).await? {
                Err(Probed::Wanted) => {}
                result => return self.outcome_for(public, result.ok(), connection).await,
            }
        }
        let key = file.unlock(&mut self.user).await?;
        self.user.check(connection)?;
        let Some(key) = key else { return Ok(Outcome::Skipped) };
        let public = key.public_key().clone();
        let key = PrivateKeyWithHashAlg::new(key, hash_for(&public, connection).await?);
        let result =
            in_time(REPLY_TIMEOUT, connection.handle.authenticate_publickey(user, key)).await?;
        self.outcome_for(&public, result.ok(), connection).await
    }

    async fn outcome_for(
        &mut self,
        key: &PublicKey,
        result: Option<AuthResult>,
        connection: &Connection,
    ) -> Result<Outcome, Stop> {
        let outcome = Outcome::of(result, connection).await;
        if matches!(outcome, Ok(Outcome::Refused(_)) | Err(_)) {
            self.key_history.refused.push(key.key_data().clone());
        }
        Ok(outcome?)
    }
}

/// The hash to sign with. A host that does not say which it takes is too old for SHA-2.
async fn hash_for(key: &PublicKey, connection: &Connection) -> Result<Option<HashAlg>, Stop> {
    if !key.algorithm().is_rsa() {
        return Ok(None);
    }
    Ok(in_time(REPLY_TIMEOUT, connection.handle.best_supported_rsa_hash())
        .await?
        .ok()
        .flatten()
        .flatten())
}

/// Signs nothing. Being asked to shows that the host would take the key, and costs no try.
struct Probe;

enum Probed {
    Wanted,
    Lost,
}

impl From<SendError> for Probed {
    fn from(_: SendError) -> Self {
        Self::Lost
    }
}

impl Signer for Probe {
    type Error = Probed;

    async fn auth_sign(
        &mut self,
        _: &AgentIdentity,
        _: Option<HashAlg>,
        _: Vec<u8>,
    ) -> Result<Vec<u8>, Probed> {
        Err(Probed::Wanted)
    }
}

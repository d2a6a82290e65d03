//! Login by public key: which keys are offered, and in what order.

mod offer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use russh::keys::agent::AgentIdentity;
use russh::keys::ssh_key::public::KeyData;
use russh::keys::{Certificate, PublicKey};
use tokio::task::spawn_blocking;

use self::offer::{Holder, Key};
use super::agent::{self, Agent};
use super::key_file::{KeyFile, Private, certificate_beside, key_beside, read_certificate};
use super::{Login, Outcome, Stop};
use crate::ssh::connection::Connection;

/// The keys still to be offered on one connection.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) gathered: bool,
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

impl Keys {
    pub(super) fn can_try(&self, spare_too: bool) -> bool {
        !self.gathered || !self.named.is_empty() || spare_too && !self.spare.is_empty()
    }

    /// Many hosts may wait for a password, and each would hold a descriptor.
    pub(super) fn release_idle_agent(&mut self) {
        if self.named.is_empty() && self.spare.is_empty() {
            self.agent = None;
        }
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
        let Some(key) = keys.named.pop_front().or_else(|| keys.spare.pop_front()) else {
            return Ok(Outcome::Skipped);
        };
        let outcome = self.offer_key(connection, keys, key).await;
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

    pub(super) async fn gather(&mut self, connection: &Connection) -> Result<Keys, Stop> {
        let mut files = self.stored_keys().await?;
        if !self.host.ssh.stored_keys.is_empty() {
            self.user.check(connection)?;
        }
        let mut keys = Keys { gathered: true, ..Keys::default() };
        let mut held = Vec::new();
        match agent::open(self.host, self.environment, connection).await {
            Some(Ok((agent, identities))) => (keys.agent, held) = (Some(agent), identities),
            Some(Err(hindrance)) => self.user.note(hindrance),
            None => {}
        }
        files.extend(self.key_files().await);
        let certificates = self.certificates().await;
        let history = &self.key_history;
        let is_refused =
            |key: &PublicKey| history.cut_off && history.refused.contains(key.key_data());
        held.retain(|identity| !is_refused(&identity.public_key()));
        files.retain(|file| !file.public.as_ref().is_some_and(is_refused));

        for certificate in certificates {
            let wanted = certificate.public_key();
            // The agent may hold the very same one, which should not use up a second try.
            let same = held.iter().position(|it| certificate_of(it) == Some(&certificate));
            let identity = same.map(|place| held.remove(place));
            let in_agent = || held.iter().find(|it| it.public_key().key_data() == wanted).cloned();
            let in_file = || {
                files.iter().find(|it| it.public.as_ref().is_some_and(|it| it.key_data() == wanted))
            };
            let holder = match identity.or_else(in_agent) {
                Some(identity) => Some(Holder::Agent(identity.into())),
                None => in_file().cloned().map(Holder::File),
            };
            keys.named.extend(holder.map(|holder| Key::new(holder, Some(certificate))));
        }
        // What the agent holds needs no passphrase, so it goes before the files.
        files.retain(|file| {
            let wanted = file.public.as_ref().map(PublicKey::key_data);
            let before = keys.named.len();
            let same =
                held.extract_if(.., |identity| Some(identity.public_key().key_data()) == wanted);
            keys.named.extend(same.map(from_agent));
            keys.named.len() == before && !matches!(file.private, Private::Elsewhere)
        });
        if !self.host.ssh.identities_only && !history.cut_off {
            keys.spare.extend(held.into_iter().map(from_agent));
        }
        // A key that must be unlocked before the host can be asked about it goes last.
        for file in files {
            let queue = if file.public.is_some() { &mut keys.named } else { &mut keys.spare };
            queue.push_back(Key::new(Holder::File(file), None));
        }
        Ok(keys)
    }

    async fn key_files(&mut self) -> Vec<Arc<KeyFile>> {
        let mut files = Vec::new();
        for (path, unlocked) in self.host.ssh.identity_files.iter().zip(&self.unlocked) {
            if let Some(file) = self.key_files.and_then(|read| read.lock().get(path).cloned()) {
                files.extend(file);
                continue;
            }
            let (owned, unlocked) = (key_beside(path), unlocked.clone());
            let read = spawn_blocking(|| KeyFile::read(owned, unlocked)).await;
            match read.unwrap_or_else(|cause| Err(cause.into())) {
                Ok(file) => {
                    let file = file.map(Arc::new);
                    self.key_files.map(|read| read.lock().insert(path.clone(), file.clone()));
                    files.extend(file);
                }
                Err(cause) => {
                    self.user.note(format!("cannot use the key {}: {cause}", path.display()))
                }
            }
        }
        files
    }

    async fn certificates(&mut self) -> Vec<Certificate> {
        let options = &self.host.ssh;
        let beside = options.identity_files.iter().map(|it| certificate_beside(&key_beside(it)));
        let paths = Vec::from_iter(options.certificate_files.iter().cloned().chain(beside));
        let read = || Vec::from_iter(paths.into_iter().map(|path| (read_certificate(&path), path)));
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mut certificates = Vec::new();
        for (certificate, path) in spawn_blocking(read).await.unwrap_or_default() {
            let path = path.display();
            match certificate {
                Ok(Some(certificate)) if !certificates.contains(&certificate) => {
                    // It is offered all the same, since the host's clock decides.
                    if certificate.valid_before() <= now {
                        self.user.note(format!("the certificate {path} has expired"));
                    }
                    certificates.push(certificate);
                }
                Ok(_) => {}
                Err(cause) => self.user.note(format!("cannot use the certificate {path}: {cause}")),
            }
        }
        certificates
    }
}

fn certificate_of(identity: &AgentIdentity) -> Option<&Certificate> {
    match identity {
        AgentIdentity::Certificate { certificate, .. } => Some(certificate),
        AgentIdentity::PublicKey { .. } => None,
    }
}

fn from_agent(identity: AgentIdentity) -> Key {
    let certificate = certificate_of(&identity).cloned();
    Key::new(Holder::Agent(identity.into()), certificate)
}

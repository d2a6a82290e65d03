//! Offers one key to the host.

use std::sync::Arc;

use russh::client::AuthResult;
use russh::keys::agent::AgentIdentity;
use russh::keys::{Certificate, HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKey};
use russh::{AgentAuthError, SendError, Signer};

use super::Keys;
use crate::ssh::algorithms::signature_hashes;
use crate::ssh::connection::{Connection, REPLY_TIMEOUT};
use crate::ssh::login::agent::Agent;
use crate::ssh::login::key_file::{KeyFile, Private};
use crate::ssh::login::{Login, Outcome, Stop, in_time};

#[derive(Clone)]
pub(super) struct Key {
    holder: Holder,
    /// What the host is shown in place of the bare key.
    certificate: Option<Box<Certificate>>,
    /// The host has refused it with SHA-2.
    needs_sha1: bool,
}

/// Who has the private half.
#[derive(Clone)]
pub(super) enum Holder {
    Agent(Arc<AgentIdentity>),
    File(Arc<KeyFile>),
}

impl Key {
    pub(super) fn new(holder: Holder, certificate: Option<Certificate>) -> Self {
        Self { holder, certificate: certificate.map(Box::new), needs_sha1: false }
    }
}

impl Login<'_> {
    async fn unlock(&mut self, file: &KeyFile) -> Result<Option<Arc<PrivateKey>>, Stop> {
        let mut stored = None;
        if let Some(source) = self.host.ssh.passphrase.as_ref().filter(|_| file.is_locked()) {
            match self.fetch(source).await? {
                Ok(passphrase) => stored = passphrase,
                Err(cause) => {
                    self.user.dialogue.notify(&format!("No stored passphrase:\n{cause}"));
                    self.user.note(cause.to_string());
                }
            }
        }
        Ok(file.unlock(&mut self.user, stored).await?)
    }

    pub(super) async fn offer_key(
        &mut self,
        connection: &mut Connection,
        keys: &mut Keys,
        key: Key,
    ) -> Result<Outcome, Stop> {
        let mut private = None;
        let public = match &key.holder {
            Holder::Agent(identity) => Some(identity.public_key().into_owned()),
            Holder::File(file) if file.public.is_some() => file.public.clone(),
            Holder::File(file) => {
                private = self.unlock(file).await?;
                self.user.check(connection)?;
                private.as_ref().map(|key| key.public_key().clone())
            }
        };
        let Some(public) = public else { return Ok(Outcome::Skipped) };
        let settings = &self.host.ssh.algorithms;
        let allowed = signature_hashes(settings, &public.algorithm(), key.certificate.is_some());
        let Some(hash) = self.choose_hash(connection, &key, &public, &allowed).await? else {
            return Ok(Outcome::Skipped);
        };
        let user = &self.host.user;
        let result = match (&key.holder, &mut keys.agent) {
            (Holder::Agent(identity), Some(agent)) => {
                let signer = &mut Held { agent, identity };
                match show(connection, user, &key, &public, hash, signer).await? {
                    Err(AgentAuthError::Key(_)) => {
                        let fingerprint = public.fingerprint(HashAlg::Sha256);
                        self.user.note(format!("the agent would not sign with {fingerprint}"));
                        return Ok(Outcome::Skipped);
                    }
                    result => result.ok(),
                }
            }
            (Holder::Agent(_), None) => return Ok(Outcome::Skipped),
            (Holder::File(file), _) => 'signed: {
                if private.is_none() && matches!(file.private, Private::Locked(..)) {
                    match show(connection, user, &key, &public, hash, &mut Probe).await? {
                        Err(Probed::Wanted) => {}
                        result => break 'signed result.ok(),
                    }
                }
                if private.is_none() {
                    private = self.unlock(file).await?;
                    self.user.check(connection)?;
                }
                let Some(private) = private else { return Ok(Outcome::Skipped) };
                sign(connection, user, &key, PrivateKeyWithHashAlg::new(private, hash)).await?
            }
        };
        let is_refused = matches!(result, Some(AuthResult::Failure { partial_success: false, .. }));
        // Some hosts announce SHA-2 and then take only SHA-1.
        if is_refused && hash.is_some() && allowed.contains(&None) {
            keys.spare.push_back(Key { needs_sha1: true, ..key });
        }
        let outcome = Outcome::of(result, connection).await;
        if matches!(outcome, Ok(Outcome::Refused(_)) | Err(_)) {
            self.key_history.refused.push(public.key_data().clone());
        }
        Ok(outcome?)
    }

    /// One of `allowed` that the host may take, or else a note of why there is none.
    async fn choose_hash(
        &mut self,
        connection: &Connection,
        key: &Key,
        public: &PublicKey,
        allowed: &[Option<HashAlg>],
    ) -> Result<Option<Option<HashAlg>>, Stop> {
        if allowed.is_empty() {
            let kind = public.algorithm();
            self.user.note(format!("PubkeyAcceptedAlgorithms does not allow the {kind} key"));
            return Ok(None);
        }
        if key.needs_sha1 || !public.algorithm().is_rsa() {
            return Ok(Some(None));
        }
        let best = in_time(REPLY_TIMEOUT, connection.handle.best_supported_rsa_hash()).await?;
        let best = best.ok().flatten();
        Ok(match best.flatten() {
            Some(hash) if allowed.contains(&Some(hash)) => Some(Some(hash)),
            Some(_) => allowed.first().copied(),
            // A host that does not say which it takes is most likely too old for SHA-2.
            None if allowed.contains(&None) => Some(None),
            None => {
                self.user.note("the host may take RSA keys only with legacy = true".to_owned());
                allowed.last().copied().filter(|_| best.is_none())
            }
        })
    }
}

/// Asks the host whether it takes the key and, if so, `signer` for a signature.
async fn show<S: Signer>(
    connection: &mut Connection,
    user: &str,
    key: &Key,
    public: &PublicKey,
    hash: Option<HashAlg>,
    signer: &mut S,
) -> Result<Result<AuthResult, S::Error>, Stop> {
    let handle = &mut connection.handle;
    let offer = async {
        match key.certificate.clone() {
            Some(it) => handle.authenticate_certificate_with(user, *it, hash, signer).await,
            None => handle.authenticate_publickey_with(user, public.clone(), hash, signer).await,
        }
    };
    Ok(in_time(REPLY_TIMEOUT, offer).await?)
}

async fn sign(
    connection: &mut Connection,
    user: &str,
    key: &Key,
    private: PrivateKeyWithHashAlg,
) -> Result<Option<AuthResult>, Stop> {
    let handle = &mut connection.handle;
    let offer = async {
        match key.certificate.clone() {
            Some(it) => handle.authenticate_openssh_cert(user, private, *it).await,
            None => handle.authenticate_publickey(user, private).await,
        }
    };
    Ok(in_time(REPLY_TIMEOUT, offer).await?.ok())
}

/// Signs as the agent knows the key, since it need not hold the certificate that is shown.
struct Held<'a> {
    agent: &'a mut Agent,
    identity: &'a AgentIdentity,
}

impl Signer for Held<'_> {
    type Error = AgentAuthError;

    async fn auth_sign(
        &mut self,
        _: &AgentIdentity,
        hash: Option<HashAlg>,
        data: Vec<u8>,
    ) -> Result<Vec<u8>, AgentAuthError> {
        self.agent.auth_sign(self.identity, hash, data).await
    }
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

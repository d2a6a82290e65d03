//! Private keys in files.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use russh::keys::{Algorithm, Certificate, PrivateKey, PublicKey, decode_secret_key};
use sessmux_secrets::Secret;
use tokio::task::spawn_blocking;

use super::user::User;
use crate::{Error, Question, QuestionKind};

const PASSPHRASE_TRIES: usize = 3;
const CERTIFICATE_SUFFIX: &str = "-cert.pub";
const UNSUPPORTED: &str = "its format is not supported (`ssh-keygen -p` converts an old one)";
const SIZE_LIMIT: u64 = 1024 * 1024;

/// A key once its passphrase is given. Whoever holds the lock is the one who asks.
pub(in crate::ssh) type Unlocked = tokio::sync::Mutex<Option<(Secret, Arc<PrivateKey>)>>;

/// The key files that a batch has read, and those that it has found missing.
pub(in crate::ssh) type KeyFiles = parking_lot::Mutex<HashMap<PathBuf, Option<Arc<KeyFile>>>>;

pub(in crate::ssh) struct KeyFile {
    pub(super) path: PathBuf,
    /// Unknown for an encrypted PEM file that has no `.pub` beside it.
    pub(super) public: Option<PublicKey>,
    pub(super) private: Private,
}

pub(super) enum Private {
    Plain(Arc<PrivateKey>),
    /// The text of an encrypted file.
    Locked(Secret, Arc<Unlocked>),
    /// The file only names a key that an agent holds.
    Elsewhere,
}

impl KeyFile {
    /// Blocks. A file that does not exist gives `None`.
    pub(super) fn read(path: PathBuf, unlocked: Arc<Unlocked>) -> io::Result<Option<Self>> {
        let beside = || {
            let text = read_text(&path.with_added_extension("pub")).ok();
            text.and_then(|text| PublicKey::from_openssh(text.expose().trim()).ok()).or_else(|| {
                let certificate = read_certificate(&certificate_beside(&path)).ok()??;
                Some(certificate.public_key().clone().into())
            })
        };
        let (public, private) = match read_text(&path) {
            Ok(text) => match parse(text, unlocked) {
                Some((public, private)) => (public.or_else(beside), private),
                None => match beside() {
                    None => return Err(io::Error::other(UNSUPPORTED)),
                    public => (public, Private::Elsewhere),
                },
            },
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => match beside() {
                None => return Ok(None),
                public => (public, Private::Elsewhere),
            },
            Err(cause) => return Err(cause),
        };
        Ok(Some(Self { path, public, private }))
    }

    /// A key that is in no file. `label` stands for it in messages.
    pub(super) fn of_text(
        label: PathBuf,
        text: Secret,
        unlocked: Arc<Unlocked>,
    ) -> io::Result<Self> {
        let (public, private) =
            parse(text, unlocked).ok_or_else(|| io::Error::other(UNSUPPORTED))?;
        Ok(Self { path: label, public, private })
    }

    /// Whether it may need a passphrase.
    pub(super) fn is_locked(&self) -> bool {
        let Private::Locked(text, unlocked) = &self.private else { return false };
        !unlocked.try_lock().is_ok_and(|slot| slot.as_ref().is_some_and(|(own, _)| own == text))
    }

    /// The private key. Unless another login has unlocked it or `stored` does, this asks.
    pub(super) async fn unlock(
        &self,
        user: &mut User<'_>,
        mut stored: Option<Secret>,
    ) -> Result<Option<Arc<PrivateKey>>, Error> {
        let (text, unlocked) = match &self.private {
            Private::Plain(key) => return Ok(Some(key.clone())),
            Private::Locked(text, unlocked) => (text, unlocked),
            Private::Elsewhere => return Ok(None),
        };
        let path = self.path.display();
        let mut slot = match unlocked.try_lock() {
            Ok(slot) => Some(slot),
            Err(_) if stored.is_some() => {
                user.make_way();
                Some(unlocked.lock().await)
            }
            Err(_) if user.is_present() => {
                user.dialogue.notify(&format!(
                    "Waiting for the passphrase of\n{path},\nasked for another host."
                ));
                user.make_way();
                Some(unlocked.lock().await)
            }
            Err(_) => None,
        };
        if let Some(Some((source, key))) = slot.as_deref()
            && source == text
        {
            return Ok(Some(key.clone()));
        }
        let mut preamble = format!("Key: {path}");
        let asks = if user.is_present() { PASSPHRASE_TRIES } else { 0 };
        for _ in 0..usize::from(stored.is_some()) + asks {
            let question =
                Question::new(QuestionKind::Passphrase, &preamble, "Passphrase: ", false);
            let (passphrase, whose) = match stored.take() {
                Some(stored) => (stored, "stored "),
                None => (user.ask(question).await?, ""),
            };
            if passphrase.expose().is_empty() && whose.is_empty() {
                break;
            }
            let source = text.clone();
            let decoded = spawn_blocking(move || {
                decode_secret_key(source.expose(), Some(passphrase.expose()))
            });
            if let Ok(Ok(key)) = decoded.await {
                let key = Arc::new(key);
                if let Some(slot) = &mut slot {
                    **slot = Some((text.clone(), key.clone()));
                }
                return Ok(Some(key));
            }
            preamble = format!("Wrong {whose}passphrase.\nKey: {path}");
        }
        user.note(format!("the key {path} needs its passphrase, or add it to your agent"));
        Ok(None)
    }
}

/// Blocks. A file that does not exist gives `None`.
pub(super) fn read_certificate(path: &Path) -> io::Result<Option<Certificate>> {
    match read_text(path) {
        Ok(text) => Certificate::from_openssh(text.expose().trim())
            .map(Some)
            .map_err(|_| io::Error::other("it is not a certificate")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

/// Where the certificate of a key file would be.
pub(super) fn certificate_beside(key: &Path) -> PathBuf {
    let is_public = key.extension().is_some_and(|it| it == "pub");
    let mut path = if is_public { key.with_extension("") } else { key.into() }.into_os_string();
    path.push(CERTIFICATE_SUFFIX);
    path.into()
}

/// An identity file may name the certificate in place of its key.
pub(super) fn key_beside(path: &Path) -> PathBuf {
    path.to_str().and_then(|it| it.strip_suffix(CERTIFICATE_SUFFIX)).map_or(path.into(), Into::into)
}

/// PuTTY's format shows the public half even while it is encrypted.
fn putty_public_key(text: &str) -> Option<PublicKey> {
    let mut lines = text.lines();
    let (_, algorithm) = lines.next()?.strip_prefix("PuTTY-User-Key-File-")?.split_once(": ")?;
    let count = lines.find_map(|line| line.strip_prefix("Public-Lines: "))?.parse().ok()?;
    PublicKey::from_openssh(&format!("{algorithm} {}", String::from_iter(lines.take(count)))).ok()
}

fn read_text(path: &Path) -> io::Result<Secret> {
    // Opening a pipe would block for good.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a key file"));
    }
    if metadata.len() > SIZE_LIMIT {
        let limit = SIZE_LIMIT >> 20;
        return Err(io::Error::other(format!("it is over {limit} MiB, so it is not a key file")));
    }
    std::fs::read_to_string(path).map(Secret::new)
}

fn parse(secret: Secret, unlocked: Arc<Unlocked>) -> Option<(Option<PublicKey>, Private)> {
    let text = secret.expose();
    if let Ok(public) = PublicKey::from_openssh(text.trim()) {
        return Some((Some(public), Private::Elsewhere));
    }
    // OpenSSH's own format shows the public half even while it is encrypted.
    let Some(key) =
        PrivateKey::from_openssh(text).ok().or_else(|| decode_secret_key(text, None).ok())
    else {
        // Of the old PEM encryption only this is read, and no passphrase would open the rest.
        let encrypted = text.contains("BEGIN RSA") && text.contains("DEK-Info: AES-128-CBC")
            || text.contains("BEGIN ENCRYPTED")
            || text.contains("Encryption: aes");
        let public = putty_public_key(text);
        return encrypted.then(|| (public, Private::Locked(secret, unlocked)));
    };
    let public = key.public_key().clone();
    let private = match key.algorithm() {
        Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256 => Private::Elsewhere,
        _ if key.is_encrypted() => Private::Locked(secret, unlocked),
        _ => Private::Plain(Arc::new(key)),
    };
    Some((Some(public), private))
}

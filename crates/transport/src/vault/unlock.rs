//! Getting a vault's password, and trying it.

use std::sync::Arc;

use sessmux_secrets::{Environment, Sealed, Secret, Vault, VaultError};
use tokio::task::spawn_blocking;

use super::Contents;
use crate::{Dialogue, Error, ErrorKind, Question, QuestionKind};

const TRIES: usize = 3;

/// `earlier` is the password that fitted before the file changed.
pub(super) async fn run(
    vault: Arc<Vault>,
    earlier: Option<Secret>,
    environment: Environment,
    dialogue: Dialogue,
) -> Result<Arc<Contents>, Error> {
    let files = vault.clone();
    let sealed = Arc::new(blocking(move || Sealed::read(&files)).await?.map_err(Error::other)?);
    let attempt = async |password: Option<Secret>| {
        let sealed = sealed.clone();
        match blocking(move || sealed.unlock(password.as_ref())).await? {
            Err(fault) if !fault.is_wrong_key() => Err(Error::other(fault)),
            outcome => Ok(outcome.map(|database| Arc::new(Contents::new(database)))),
        }
    };
    if earlier.is_some()
        && let Ok(contents) = attempt(earlier).await?
    {
        return Ok(contents);
    }
    let Some(source) = &vault.password else { return attempt(None).await?.map_err(Error::other) };
    if let Some(password) = source.fetch(&environment).await.map_err(Error::other)? {
        return attempt(Some(password)).await?.map_err(Error::other);
    }
    let prompt = format!("Password of {vault}: ");
    let (mut preamble, mut tries) = (format!("KeePass: {}", vault.path.display()), 1);
    loop {
        // Not of the kind `Password`, whose answer a broadcast gives to hosts as well.
        let question = Question::new(QuestionKind::Challenge, &preamble, &prompt, false);
        preamble = match attempt(Some(dialogue.ask(question).await?)).await? {
            Ok(contents) => return Ok(contents),
            Err(fault) if tries == TRIES => return Err(Error::new(ErrorKind::Auth, fault)),
            Err(VaultError::WrongPassword) => "Wrong password.".into(),
            Err(_) => "Wrong password or key file.".into(),
        };
        tries += 1;
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    spawn_blocking(work).await.map_err(|_| Error::other("the unlocking broke off; try again"))
}

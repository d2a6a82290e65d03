//! Trusting a host and proving who we are.
//!
//! Each request to the host has its own deadline, so no clock runs while the user is asked.

mod agent;
mod key_file;
mod keys;
mod password;
mod shared;
mod strangers;
mod trust;
mod user;
mod vault;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use russh::client::AuthResult;
use russh::{MethodKind, MethodSet};
use sessmux_inventory::{Authentication, Host};
use sessmux_secrets::Environment;

pub(super) use self::key_file::{KeyFiles, Unlocked};
use self::keys::{KeyHistory, Keys};
use self::password::Passwords;
use self::shared::Stored;
pub(super) use self::strangers::Strangers;
use self::user::User;
use super::connection::{Connection, Handshake, REPLY_TIMEOUT};
use super::count::Counted;
use super::gate::Turn;
use super::host_key::HostKey;
use super::known_hosts::KnownHosts;
use super::weak_map::WeakMap;
use super::{Client, Seat};
use crate::vault::Vaults;
use crate::{Dialogue, Error, ErrorKind};

/// No host needs more factors than this; one that goes on asking is broken.
const FACTORS: usize = 8;

/// Keys that were unlocked. Each is forgotten when the last login that might use it is over.
pub(super) type Keyring = WeakMap<PathBuf, Unlocked>;

/// What the keyring knows the keys of a host by: first its files, then those in vaults.
pub(super) fn key_names(host: &Host) -> impl Iterator<Item = PathBuf> {
    host.ssh.identity_files.iter().cloned().chain(host.ssh.stored_keys.iter().map(vault::label))
}

/// Why an attempt gave no connection.
pub(super) enum Stop {
    Failed(Error),
    /// The host hung up, but a new connection can do better.
    Redial,
}

/// What the host made of one credential.
enum Outcome {
    Accepted,
    /// It was right, but one of these methods must follow.
    Partial(MethodSet),
    Refused(MethodSet),
    /// Nothing was sent.
    Skipped,
}

/// One login. It remembers enough to go on over a new connection.
pub(super) struct Login<'a> {
    host: &'a Host,
    environment: &'a Environment,
    user: User<'a>,
    strangers: &'a Strangers,
    vaults: &'a Vaults,
    key_files: Option<&'a KeyFiles>,
    seat: &'a Arc<Seat>,
    /// One for each of the [`key_names`]. Held from the start, so that hosts still waiting for their
    /// turn keep the key unlocked.
    unlocked: Vec<Arc<Unlocked>>,
    accepted_host_key: Option<HostKey>,
    key_history: KeyHistory,
    stored: Stored,
    /// A password went out again because the host hung up without a verdict.
    has_resent: bool,
}

impl<'a> Login<'a> {
    pub(super) fn new(
        host: &'a Host,
        environment: &'a Environment,
        dialogue: &'a Dialogue,
        client: &'a Client,
        seat: &'a Arc<Seat>,
    ) -> Self {
        let Client { keyring, strangers, vaults, .. } = client;
        Self {
            host,
            environment,
            user: User::new(dialogue, host.ssh.batch_mode),
            strangers,
            vaults,
            key_files: client.is_batch().then_some(&client.key_files),
            seat,
            unlocked: key_names(host).map(|name| keyring.get(name, Unlocked::default)).collect(),
            accepted_host_key: None,
            key_history: KeyHistory::default(),
            stored: Stored::default(),
            has_resent: false,
        }
    }

    pub(super) async fn run(
        &mut self,
        handshake: Handshake,
        known: &KnownHosts,
        turn: Turn,
        expected: Counted,
    ) -> Result<Connection, Stop> {
        self.user.hold(turn);
        let result = self.verify_and_authenticate(handshake, known, expected).await;
        self.user.make_way();
        result
    }

    async fn verify_and_authenticate(
        &mut self,
        handshake: Handshake,
        known: &KnownHosts,
        expected: Counted,
    ) -> Result<Connection, Stop> {
        self.verify(handshake.host_key(), known, expected).await?;
        let mut connection = handshake.trust();
        self.user.check(&connection)?;
        connection.show_banners_to(Some(self.user.dialogue.clone()));
        self.authenticate(&mut connection).await?;
        connection.show_banners_to(None);
        Ok(connection)
    }

    async fn authenticate(&mut self, connection: &mut Connection) -> Result<(), Stop> {
        let stage = self.user.dialogue.stage(&self.host.name, "login");
        let first =
            in_time(REPLY_TIMEOUT, connection.handle.authenticate_none(&self.host.user)).await?;
        let mut outcome = Outcome::of(first.ok(), connection).await?;
        stage.done(|| format!("as {}: {}", self.host.user, outcome.describe("none")));
        let mut offered = MethodSet::empty();
        let mut keys = Keys::default();
        let mut passwords = Passwords::default();
        let mut factors = 0;
        loop {
            match outcome {
                Outcome::Accepted => return Ok(()),
                Outcome::Partial(methods) => {
                    (offered, factors) = (methods, factors + 1);
                    passwords.next_factor();
                }
                Outcome::Refused(methods) => offered = methods,
                Outcome::Skipped => {}
            }
            keys.release_idle_agent();
            let usable = |method| {
                self.host.ssh.authentications.contains(&method) && offered.contains(&kind(method))
            };
            let by_password = [Authentication::KeyboardInteractive, Authentication::Password]
                .into_iter()
                .any(|method| usable(method) && passwords.can_try(method, self.host));
            // The agent's other keys could use up the tries that a stored password needs.
            let spare_keys = !(by_password && self.has_stored(&passwords));
            let method = self.host.ssh.authentications.iter().copied().find(|&method| {
                usable(method)
                    && match method {
                        Authentication::PublicKey => keys.can_try(spare_keys),
                        method => passwords.can_try(method, self.host),
                    }
            });
            let method = method.filter(|_| factors < FACTORS);
            if method == Some(Authentication::PublicKey) && !keys.gathered {
                (keys, outcome) = (self.gather(connection).await?, Outcome::Skipped);
                continue;
            }
            let stage = self.user.dialogue.stage(&self.host.name, "login");
            outcome = match method {
                Some(Authentication::PublicKey) => {
                    self.try_key(connection, &mut keys, by_password).await?
                }
                Some(Authentication::Password) => {
                    self.try_password(connection, &mut passwords).await?
                }
                Some(Authentication::KeyboardInteractive) => {
                    self.try_challenges(connection, &mut passwords).await?
                }
                _ => return Err(self.refusal(&offered).into()),
            };
            stage.done(|| outcome.describe(method.map_or("none", |method| (&kind(method)).into())));
        }
    }

    fn refusal(&self, offered: &MethodSet) -> Error {
        if let Some(error) = self.withheld().filter(|_| !self.user.is_present()) {
            return error;
        }
        let offered = list(offered);
        let advice =
            self.user.hindrances().unwrap_or_else(|| "check the user, key and password".into());
        let message = format!(
            "the login as {} was refused (the host takes {offered}); {advice}",
            self.host.user
        );
        Error::new(ErrorKind::Auth, message)
    }
}

impl Outcome {
    fn describe(&self, method: &str) -> String {
        match self {
            Self::Accepted => format!("{method} accepted"),
            Self::Partial(next) => format!("{method} accepted, and {} must follow", list(next)),
            Self::Refused(offered) if method == "none" => format!("it takes {}", list(offered)),
            Self::Refused(_) => format!("{method} refused"),
            Self::Skipped => format!("{method} skipped: nothing was sent"),
        }
    }

    /// russh reports a lost connection as an error, or as a refusal that leaves no methods.
    async fn of(result: Option<AuthResult>, connection: &Connection) -> Result<Self, Error> {
        match result {
            Some(AuthResult::Success) => Ok(Self::Accepted),
            Some(AuthResult::Failure { remaining_methods: methods, partial_success })
                if !methods.is_empty() =>
            {
                Ok(if partial_success { Self::Partial(methods) } else { Self::Refused(methods) })
            }
            _ => {
                let reason = in_time(REPLY_TIMEOUT, connection.ended()).await?;
                let lower = reason.to_ascii_lowercase();
                if lower.contains("authentication") || lower.contains("log in") {
                    let message = format!(
                        "{reason}; check the user and password, or name the key and set \
                         IdentitiesOnly"
                    );
                    return Err(Error::new(ErrorKind::Auth, message));
                }
                Err(connection.lost().await)
            }
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

fn list(methods: &MethodSet) -> String {
    methods.iter().map(<&str>::from).collect::<Vec<_>>().join(", ")
}

fn kind(method: Authentication) -> MethodKind {
    match method {
        Authentication::PublicKey => MethodKind::PublicKey,
        Authentication::KeyboardInteractive => MethodKind::KeyboardInteractive,
        Authentication::Password => MethodKind::Password,
        _ => MethodKind::None,
    }
}

async fn in_time<T>(limit: Duration, request: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(limit, request).await.map_err(|_| {
        let message =
            format!("the login got no reply within {limit:?}; try again, or see the host's log");
        Error::new(ErrorKind::Timeout, message)
    })
}

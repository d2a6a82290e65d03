//! Dialling through a SOCKS or HTTP proxy, with one password for all hosts behind it.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;
use std::{fmt, io};

use parking_lot::Mutex;
use sessmux_inventory::{Host, Proxy, ProxyKind};
use sessmux_secrets::{Environment, Secret};
use tokio::io::BufReader;
use tokio::time::timeout;

use super::tied::Tied;
use super::{http, socks};
use crate::joint::Joint;
use crate::ssh::Stream;
use crate::ssh::dial::dial;
use crate::vault::Vaults;
use crate::{Dialogue, Error, ErrorKind, Question, QuestionKind};

/// How long the others wait for the first host to try the password. Its target may be down.
const TRIAL: Duration = Duration::from_secs(3);

/// The proxies in use.
#[derive(Default)]
pub(in crate::ssh) struct Proxies {
    in_use: Mutex<Vec<Weak<Access>>>,
    /// The same, in a batch.
    kept: Mutex<Vec<Arc<Access>>>,
}

/// A proxy and its password, which is forgotten with the last connection through it.
pub(in crate::ssh) struct Access {
    proxy: Proxy,
    password: Joint<Option<Secret>>,
    /// What the proxy made of the password. A wrong one is not sent again.
    verdict: OnceLock<Result<(), Error>>,
    trial: tokio::sync::Mutex<()>,
}

/// Where a proxy is to connect, and as whom.
pub(super) struct Order<'a> {
    pub(super) address: &'a str,
    pub(super) port: u16,
    pub(super) user: Option<&'a str>,
    pub(super) password: &'a str,
}

/// Why a proxy gave no stream.
#[derive(Debug)]
pub(super) enum Refusal {
    Login,
    /// It cannot or may not reach the host, for this reason.
    Target(String),
    /// This cannot be put in the protocol.
    Unfit(&'static str),
    Garbled,
    Io(io::Error),
}

impl Proxies {
    pub(in crate::ssh) async fn access(
        &self,
        proxy: &Proxy,
        batch: bool,
        vaults: &Vaults,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Arc<Access>, Error> {
        let access = {
            let mut in_use = self.in_use.lock();
            in_use.retain(|access| access.upgrade().is_some_and(|a| batch || !a.has_failed()));
            let found = in_use.iter().filter_map(Weak::upgrade).find(|a| a.proxy == *proxy);
            found.unwrap_or_else(|| {
                let access = Arc::new(Access::new(proxy, vaults, environment, dialogue));
                in_use.push(Arc::downgrade(&access));
                self.kept.lock().extend(batch.then(|| access.clone()));
                access
            })
        };
        access.password.wait(dialogue).await.map_err(|error| error.at(&access))?;
        Ok(access)
    }
}

impl Access {
    fn new(proxy: &Proxy, vaults: &Vaults, environment: &Environment, dialogue: &Dialogue) -> Self {
        let password = Joint::start(dialogue, |dialogue| {
            fetch_password(proxy.clone(), vaults.clone(), environment.clone(), dialogue)
        });
        Self { proxy: proxy.clone(), password, verdict: OnceLock::new(), trial: Default::default() }
    }

    fn has_failed(&self) -> bool {
        matches!(self.password.peek(), Some(Err(_))) || matches!(self.verdict.get(), Some(Err(_)))
    }

    fn standing(&self) -> Result<(), Error> {
        self.verdict.get().cloned().unwrap_or(Ok(()))
    }

    /// The proxy looks the host's name up.
    pub(super) async fn open(
        self: &Arc<Self>,
        host: &Host,
        dialogue: &Dialogue,
    ) -> Result<impl Stream + use<>, Error> {
        let (Host { name, address, port, .. }, proxy) = (host, &self.proxy);
        let password = self.password.wait(dialogue).await?;
        self.standing()?;
        let socket = dial(name, &proxy.address, proxy.port, "the proxy", dialogue);
        let mut stream = BufReader::new(socket.await.map_err(|error| error.at(self))?);
        let trial = match password {
            Some(_) => timeout(TRIAL, self.trial.lock()).await.ok(),
            None => None,
        };
        let _trial = trial.filter(|_| self.verdict.get().is_none());
        self.standing()?;

        let stage = dialogue.stage(name, "proxy");
        let password = password.as_ref().map_or("", Secret::expose);
        let order = Order { address, port: *port, user: proxy.user.as_deref(), password };
        let outcome = match proxy.kind {
            _ if address.contains(|c: char| !c.is_ascii_graphic()) => {
                Err(Refusal::Unfit("an address that is not printable ASCII"))
            }
            ProxyKind::Socks4 => socks::connect4(&mut stream, &order).await,
            ProxyKind::Socks5 => socks::connect5(&mut stream, &order).await,
            ProxyKind::Http => http::connect(&mut stream, &order).await,
            _ => Err(Refusal::Unfit("a connection")),
        };
        let outcome = outcome.map_err(|refusal| self.explain(refusal, &order));
        if outcome.as_ref().err().is_none_or(Error::is_refusal) {
            let _ = self.verdict.set(outcome.clone());
        }
        outcome?;
        stage.done(|| format!("{self} reached {address} port {port}"));
        Ok(Tied::to(stream, self.clone()))
    }

    fn explain(&self, refusal: Refusal, Order { address, port, user, .. }: &Order<'_>) -> Error {
        use ErrorKind::{Auth, Other, Unreachable};
        let (kind, what) = match (refusal, user) {
            (Refusal::Login, Some(user)) => {
                (Auth, format!("refused the login as {user}; check proxy_password"))
            }
            (Refusal::Login, None) => {
                (Auth, "wants a login; name a user in `proxy`, and set proxy_password".into())
            }
            (Refusal::Target(cause), _) => (
                Unreachable,
                format!(
                    "did not reach {address} port {port}: {cause}; check the host and its rules"
                ),
            ),
            (Refusal::Unfit(what), _) => (Other, format!("cannot be given {what}")),
            (Refusal::Garbled, _) => (Other, "speaks another protocol; check its URL".into()),
            (Refusal::Io(cause), _) => (Unreachable, format!("hung up: {cause}; check its URL")),
        };
        Error::new(kind, format_args!("{self} {what}"))
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "proxy {} port {}", self.proxy.address, self.proxy.port)
    }
}

impl From<io::Error> for Refusal {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

/// A user with no source of a password is asked. SOCKS4 has no passwords.
async fn fetch_password(
    proxy: Proxy,
    vaults: Vaults,
    environment: Environment,
    dialogue: Dialogue,
) -> Result<Option<Secret>, Error> {
    let Some(user) = proxy.user.filter(|_| proxy.kind != ProxyKind::Socks4) else {
        return Ok(None);
    };
    if let Some(source) = &proxy.password
        && let Some(stored) = vaults.secret(source, &environment, &dialogue).await?
    {
        return Ok(Some(stored));
    }
    if !dialogue.is_attended() {
        let message = "a password is needed, but nobody can be asked; set proxy_password";
        return Err(Error::new(ErrorKind::Auth, message));
    }
    let prompt = format!("Password for {user} at the proxy {}: ", proxy.address);
    // Not of the kind `Password`, whose answer a broadcast gives to hosts as well.
    dialogue.ask(Question::new(QuestionKind::Challenge, "", &prompt, false)).await.map(Some)
}

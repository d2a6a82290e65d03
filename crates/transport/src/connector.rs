//! From a host to a session.

use std::fmt;
use std::sync::Arc;

use sessmux_inventory::{Answers, Host, Protocol};
use sessmux_secrets::{Environment, Secret, SecretSource};
use sessmux_vt::Size;

use crate::descriptors::explain;
use crate::hooks::{self, Lease};
use crate::practice::Practice;
use crate::vault::Vaults;
use crate::{Dialogue, Error, Link, Program, Remote, Traffic, spawn, ssh};

/// Opens sessions. Its clones share connections, limits, vaults and the keys being unlocked.
#[derive(Clone)]
pub struct Connector {
    hosts: Arc<Hosts>,
    /// The hosts of one command, if it was made for those.
    party: Option<Arc<ssh::Party>>,
}

enum Hosts {
    Real(Arc<ssh::Client>, ssh::Panes),
    Practice(Practice, Vaults),
}

impl Connector {
    /// Reaches real hosts.
    pub fn new() -> Self {
        Self::to(Hosts::Real(Arc::default(), ssh::Panes::default()))
    }

    /// For one pass over many hosts, a few at a time. Until it is dropped, jump hosts stay open
    /// and proxy passwords are kept, and a login that either has refused is not tried again.
    pub fn batch() -> Self {
        Self::to(Hosts::Real(ssh::Client::batch().into(), ssh::Panes::default())).together([])
    }

    /// A [`batch`](Self::batch) of logins to one host, whose password is asked for once. That holds
    /// also where the host is its own jump host.
    pub fn repeatedly(host: &Host) -> Self {
        Self { party: Some(ssh::Party::repeating(host).into()), ..Self::batch() }
    }

    /// Takes every SSH host to a built-in server that runs a local shell. It uses no network.
    pub fn practice() -> Self {
        Self::to(Hosts::Practice(Practice::new(), Vaults::default()))
    }

    /// A clone for the hosts of one command. Those with the same user share one question for their
    /// password, and any password is tried on one of them before the others get it.
    ///
    /// No other host gets a typed password. It is wiped when their logins are over, or in a
    /// [`batch`](Self::batch) when the last clone of this is dropped.
    #[must_use]
    pub fn together<'a>(&self, hosts: impl IntoIterator<Item = &'a Host>) -> Self {
        let is_batch = matches!(&*self.hosts, Hosts::Real(client, _) if client.is_batch());
        Self { hosts: self.hosts.clone(), party: Some(ssh::Party::new(hosts, is_batch).into()) }
    }

    fn to(hosts: Hosts) -> Self {
        Self { hosts: hosts.into(), party: None }
    }

    /// There is none for practice.
    pub(crate) fn client(&self) -> Option<&Arc<ssh::Client>> {
        match &*self.hosts {
            Hosts::Real(client, _) => Some(client),
            Hosts::Practice(..) => None,
        }
    }

    pub(crate) fn seat(&self, host: &Host) -> Arc<ssh::Seat> {
        self.party.clone().unwrap_or_default().seat(host)
    }

    /// Runs the host's `before`. Its `after` runs once the result is dropped.
    pub(crate) async fn prepare(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Lease, Error> {
        let (Some(client), Some(hooks)) = (self.client(), &host.launch.hooks) else {
            return Ok(Lease::default());
        };
        // The next host of a batch may start only when this one has ended.
        let keeps = client.is_batch() && hooks.owner.is_none();
        let lease = Box::pin(client.hooks.enter(host, keeps, environment, dialogue)).await;
        lease.map_err(|error| explain(error).at(&host.name))
    }

    /// Opens a shell on `host`. Dropping the future ends the attempt and withdraws its question.
    ///
    /// Hosts with the same name and settings share a connection while it has room.
    pub async fn open(
        &self,
        host: &Host,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        let mut lease = self.prepare(host, environment, dialogue).await?;
        let answers = std::mem::take(&mut lease.answers);
        let _way = self.wake_first(host, environment, dialogue).await?;
        let link = match (host.protocol, &host.ssh.openssh) {
            (Protocol::Local, _) => {
                spawn(&Program::shell().of(host), size, &host.launch.environment(environment)).await
            }
            (Protocol::Command, _) => {
                Box::pin(open_command(host, answers, size, environment, dialogue)).await
            }
            (Protocol::Rdp | Protocol::Vnc, _) => {
                Box::pin(self.open_desktop(host, answers, size, environment, dialogue)).await
            }
            (Protocol::Ssh, Some(argv)) => {
                let environment = host.launch.environment(environment);
                spawn(&Program::command(argv.clone()).of(host), size, &environment).await
            }
            // Boxed, or the state of a login would stay in the caller's task for good.
            (Protocol::Ssh, None) => {
                Box::pin(self.open_ssh(host, size, environment, dialogue)).await
            }
            (Protocol::Telnet | Protocol::Tcp | Protocol::Serial, _) => {
                Box::pin(self.open_wire(host, size, environment, dialogue)).await
            }
            (other, _) => Err(Error::other(format!("{other} is not supported"))),
        };
        let link = link.map(|link| crate::wire::translate(link, host, size));
        link.map(|link| lease.attach(link)).map_err(|error| explain(error).at(&host.name))
    }

    async fn open_ssh(
        &self,
        host: &Host,
        size: Size,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        if let Hosts::Real(client, panes) = &*self.hosts {
            return panes.open(client, host, self.seat(host), size, environment, dialogue).await;
        }
        let remote = self
            .log_in(host, Traffic::Interactive, Lease::default(), environment, dialogue)
            .await?;
        ssh::open_shell(remote, size).await
    }

    /// Makes the next [`open`](Self::open) of `host` use a new connection. Open panes keep theirs.
    pub fn forget(&self, host: &Host) {
        if let Hosts::Real(_, panes) = &*self.hosts {
            panes.forget(host);
        }
    }

    /// Gets a secret, or `None` if the user is to be asked for it. A vault is unlocked once for
    /// all clones, with a question through `dialogue` if need be.
    pub async fn secret(
        &self,
        source: &SecretSource,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Option<Secret>, Error> {
        self.vaults().secret(source, environment, dialogue).await
    }

    /// Forgets every unlocked vault.
    pub fn lock_vaults(&self) {
        self.vaults().lock();
    }

    fn vaults(&self) -> &Vaults {
        match &*self.hosts {
            Hosts::Real(client, _) => &client.vaults,
            Hosts::Practice(_, vaults) => vaults,
        }
    }

    /// Logs in to an SSH host, for commands, forwards and file copies.
    pub async fn connect(
        &self,
        host: &Host,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Remote, Error> {
        let refusal = match host.protocol {
            Protocol::Ssh if host.ssh.openssh.is_some() => Some(
                "it has `client = \"openssh\"`, so there is no native connection, only a pane; \
                 use ssh or scp, or remove the setting"
                    .to_owned(),
            ),
            Protocol::Ssh => None,
            other @ (Protocol::Telnet | Protocol::Tcp | Protocol::Serial) => Some(format!(
                "this needs SSH, and the host's protocol is {other}; use `sessmux connect`, or a \
                 script with `sessmux run`"
            )),
            other => Some(format!("this needs SSH, and the host's protocol is {other}")),
        };
        if let Some(why) = refusal {
            return Err(Error::other(why).at(&host.name));
        }
        let lease = self.prepare(host, environment, dialogue).await?;
        let _way = self.wake_first(host, environment, dialogue).await?;
        let remote = Box::pin(self.log_in(host, traffic, lease, environment, dialogue)).await;
        remote.map_err(|error| explain(error).at(&host.name))
    }

    async fn log_in(
        &self,
        host: &Host,
        traffic: Traffic,
        lease: Lease,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Remote, Error> {
        let mut connection = match &*self.hosts {
            Hosts::Real(client, _) => {
                client.connect(host, &self.seat(host), traffic, environment, dialogue).await?
            }
            Hosts::Practice(practice, _) => practice.connect(&host.name, environment).await?,
        };
        connection.lease = lease;
        Ok(Remote::new(connection.into(), host.clone().into(), environment.clone()))
    }
}

async fn open_command(
    host: &Host,
    mut answers: Answers,
    size: Size,
    environment: &Environment,
    dialogue: &Dialogue,
) -> Result<Link, Error> {
    let command = host.launch.command.as_ref();
    let command = command.ok_or_else(|| Error::other("it has no `command`"))?;
    let environment = &host.launch.environment(environment);
    let argv = hooks::fill(command, &host.name, &mut answers, environment, dialogue).await?;
    spawn(&Program::command(argv).of(host), size, environment).await
}

impl Drop for Hosts {
    fn drop(&mut self) {
        if let Self::Real(client, _) = self {
            client.release();
        }
    }
}

impl Default for Connector {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self.hosts {
            Hosts::Real(..) => "Connector(real)",
            Hosts::Practice(..) => "Connector(practice)",
        })
    }
}

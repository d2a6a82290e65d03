//! From a host to a logged-in connection: the choice of the way, and what all logins share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sessmux_inventory::Host;
use sessmux_secrets::Environment;

use super::gate::Gate;
use super::journey::{Errand, Journey, Reached, Setback, Traveller};
use super::known_hosts::{self, KnownHosts};
use super::login::{KeyFiles, Keyring, Login, Strangers, Unlocked, key_names};
use super::route::{Hops, Proxies, Way, refuse_unresolved};
use super::weak_map::WeakMap;
use super::{Connection, Seat, Stream};
use crate::vault::Vaults;
use crate::{Dialogue, Error, ErrorKind, Traffic};

#[derive(Default)]
pub(crate) struct Client {
    batch: bool,
    pub(super) gate: Gate,
    pub(super) keyring: Keyring,
    /// A batch must not stop halfway to ask for a passphrase again.
    kept_keys: Mutex<HashMap<PathBuf, Arc<Unlocked>>>,
    pub(super) key_files: KeyFiles,
    known_files: WeakMap<PathBuf, known_hosts::File>,
    /// The same, in a batch.
    kept_files: Mutex<HashMap<PathBuf, Arc<known_hosts::File>>>,
    pub(super) strangers: Strangers,
    pub(super) proxies: Proxies,
    pub(crate) vaults: Vaults,
    pub(crate) hooks: crate::hooks::Stays,
    pub(super) hops: Hops,
}

impl Client {
    /// See [`Connector::batch`](crate::Connector::batch). It must be [released](Self::release).
    pub(crate) fn batch() -> Self {
        Self { batch: true, vaults: Vaults::batch(), ..Self::default() }
    }

    pub(crate) fn is_batch(&self) -> bool {
        self.batch
    }

    pub(crate) fn release(&self) {
        self.hops.release();
        self.hooks.release();
    }

    pub(crate) async fn connect(
        self: &Arc<Self>,
        host: &Host,
        seat: &Arc<Seat>,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Connection, Error> {
        Ok(self.reach(host, seat, traffic, environment, dialogue).await?.0)
    }

    /// The way is made ready before any turn is taken, so no host holds one that its hop needs.
    pub(super) async fn reach(
        self: &Arc<Self>,
        host: &Host,
        seat: &Arc<Seat>,
        traffic: Traffic,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Reached, Error> {
        refuse_unresolved(host)?;
        for path in key_names(host).filter(|_| self.batch) {
            let key = self.keyring.get(path.clone(), Unlocked::default);
            self.kept_keys.lock().insert(path, key);
        }
        let login = Login::new(host, environment, dialogue, self, seat);
        let known_files = KnownHosts::paths(host).map(|path| self.known_file(path)).collect();
        let journey =
            Journey { client: self, host, traffic, environment, dialogue, login, known_files };
        self.travel(journey, host, seat, environment, dialogue).await
    }

    /// A plain stream to the host's port, by the way that SSH would take.
    pub(crate) async fn dial(
        self: &Arc<Self>,
        host: &Host,
        seat: &Seat,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Box<dyn Stream>, Error> {
        refuse_unresolved(host)?;
        self.travel(Errand { host, environment, dialogue }, host, seat, environment, dialogue).await
    }

    async fn travel<T: Traveller>(
        self: &Arc<Self>,
        mut journey: T,
        host: &Host,
        seat: &Seat,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<T::Arrival, Error> {
        let way = match (&host.ssh.proxy_command, &host.proxy) {
            _ if !host.via.is_empty() => {
                return self.jump(journey, host, seat, environment, dialogue).await;
            }
            (Some(command), _) => Way::Command(command.clone()),
            (None, Some(proxy)) => Way::Proxy(
                self.proxies.access(proxy, self.batch, &self.vaults, environment, dialogue).await?,
            ),
            (None, None) => Way::Direct,
        };
        journey.take(&way).await.map_err(Setback::into_error)
    }

    fn known_file(&self, path: &Path) -> Arc<known_hosts::File> {
        let file = self.known_files.get(path.into(), || known_hosts::File::new(path.into()));
        if self.batch {
            self.kept_files.lock().insert(path.into(), file.clone());
        }
        file
    }

    /// Tries each alternative of the last hop, and one whose link has died a second time.
    async fn jump<T: Traveller>(
        self: &Arc<Self>,
        mut journey: T,
        host: &Host,
        seat: &Seat,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<T::Arrival, Error> {
        let (mut left, mut renewed) = (host.via.clone(), Vec::new());
        let mut failure = None::<Error>;
        while let Some((index, login)) =
            self.hops.choose(self, &left, seat.party(), environment, dialogue)
        {
            let jump_host = left[index].clone();
            let name = &jump_host.name;
            let error = match login.wait(dialogue).await {
                Ok(hop) => {
                    let error = if hop.answers().await {
                        match journey.take(&Way::Hop(hop.clone(), login)).await {
                            Err(Setback::NoWay(error)) => error,
                            outcome => return outcome.map_err(Setback::into_error),
                        }
                    } else {
                        let message = format!("jump host {name} is lost again; check the network");
                        Error::new(ErrorKind::Unreachable, message)
                    };
                    if hop.has_stopped() && !renewed.contains(name) {
                        renewed.push(name.clone());
                        continue;
                    }
                    error
                }
                Err(error) => error.at(format_args!("jump host {name}")),
            };
            if error.kind() == ErrorKind::Cancelled {
                return Err(error);
            }
            left.remove(index);
            // A changed key or a refused login must not go unseen because another way works.
            if error.is_refusal() && !left.is_empty() {
                dialogue.notify(&error.to_string());
            }
            failure = Some(match failure {
                Some(earlier) => earlier.and(error),
                None => error,
            });
        }
        Err(failure.expect("there was an alternative"))
    }
}

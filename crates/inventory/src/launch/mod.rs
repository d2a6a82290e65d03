//! What runs on this machine for a host: its `command`, its viewer, `before` and `after`.

mod command;
mod desktop;

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use jiff::Zoned;

pub(crate) use self::command::Written;
pub use self::command::{Answers, LocalCommand};
pub use self::desktop::Desktop;
use crate::config::launch::HookSetting;
use crate::inventory::{Inventory, Pick};
use crate::scope::Scope;
use crate::{Environment, Error, Host, Located, Origin, Protocol};

/// The local programs of one host.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// What a host with [`Protocol::Command`] runs.
    pub command: Option<Arc<LocalCommand>>,
    /// The settings of an RDP or VNC host.
    pub desktop: Option<Arc<Desktop>>,
    /// Its `before` and `after`, if it has any.
    pub hooks: Option<Arc<Hooks>>,
    secret_variables: Arc<[String]>,
}

/// The commands around a connection. Sessions with equal hooks share one run of them.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hooks {
    /// What runs first, in order.
    pub before: Vec<Hook>,
    /// What runs last, in order.
    pub after: Vec<Hook>,
    /// The host that they are for, or `None` with `shared_hooks`.
    pub owner: Option<String>,
}

/// One command of `before` or `after`.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Hook {
    /// What it runs.
    pub run: LocalCommand,
    /// Whether the user must agree first.
    pub confirm: bool,
    /// How long it may take.
    pub timeout: Duration,
}

impl Launch {
    /// The variables for any program that runs for this host: all but those that hold secrets.
    pub fn environment(&self, client: &Environment) -> Environment {
        client.without(&self.secret_variables)
    }
}

impl Host {
    /// Whether it opens in a viewer, and so has no terminal to type into.
    pub fn is_desktop(&self) -> bool {
        matches!(self.protocol, Protocol::Rdp | Protocol::Vnc)
    }

    /// Whether it is reached through a jump host, a proxy or a `ProxyCommand`.
    pub fn is_routed(&self) -> bool {
        !self.jump.is_empty() || self.proxy.is_some() || self.ssh.proxy_command.is_some()
    }
}

/// Fills in `host.launch`, once its address, port and user are known.
pub(crate) fn settle(
    host: &mut Host,
    inventory: &Inventory,
    now: &OnceCell<Zoned>,
) -> Result<(), Error> {
    let name = host.entry.clone();
    let layers = inventory.layers(&name);
    let scope = Scope::new(inventory.config, &name, &layers, now).at(Some(host));
    let binder = Binder { scope: &scope, secret_variables: &inventory.secret_variables };
    let mut launch = Launch { hooks: binder.hooks(host)?.map(Arc::new), ..Launch::default() };
    if host.protocol == Protocol::Command {
        launch.command = Some(binder.host_command(host)?.into());
    } else if host.is_desktop() {
        launch.desktop = Some(binder.desktop(host)?.into());
    }
    launch.secret_variables = inventory.secret_variables.clone();
    host.launch = launch;
    Ok(())
}

/// Ties settings to the values of one host.
struct Binder<'a> {
    scope: &'a Scope<'a>,
    secret_variables: &'a [String],
}

impl Binder<'_> {
    fn host_command(&self, host: &mut Host) -> Result<LocalCommand, Error> {
        let Some(written) = self.scope.layers.nearest(|it| &it.launch.command) else {
            let message = "protocol = \"command\" needs something to run; add command = \"…\"";
            let origin = host.origin("protocol").unwrap_or(&Origin::Default);
            return Err(self.scope.error(origin, message.into()));
        };
        Ok(host.adopt("command", written.origin.holds(self.command(written)?)))
    }

    fn hooks(&self, host: &mut Host) -> Result<Option<Hooks>, Error> {
        let mut list = |name, key: Pick<Vec<HookSetting>>| {
            let Some(Located { value, origin }) = self.scope.layers.nearest(key) else {
                return Ok(Vec::new());
            };
            let bind = |it: &HookSetting| {
                Ok(Hook { run: self.command(&it.run)?, confirm: it.confirm, timeout: it.timeout })
            };
            host.adopt(name, origin.holds(value)).iter().map(bind).collect::<Result<_, Error>>()
        };
        let before = list("before", |it| &it.launch.before)?;
        let after = list("after", |it| &it.launch.after)?;
        let is_shared = self.scope.layers.nearest(|it| &it.launch.shared_hooks);
        let owner = (!is_shared.is_some_and(|it| it.value)).then(|| self.scope.name.into());
        Ok((!before.is_empty() || !after.is_empty()).then_some(Hooks { before, after, owner }))
    }
}

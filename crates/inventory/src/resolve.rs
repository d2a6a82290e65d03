//! Works out the settings of a host: command line, own tables, groups, ssh_config, defaults.

use std::cell::OnceCell;

use jiff::Zoned;

use crate::inventory::Inventory;
use crate::names::parse_user;
use crate::pattern::Target;
use crate::scope::Scope;
use crate::ssh_config::{Endpoint, Evaluator, Query, Tokens, Values};
use crate::{Error, Host, Located, Origin, Protocol, Purpose, local, names, settle};

/// Resolves the hosts of one selection.
pub(crate) struct Resolver<'a> {
    inventory: &'a Inventory<'a>,
    evaluator: Evaluator<'a>,
    now: OnceCell<Zoned>,
    stops_at_endpoint: bool,
    purpose: Purpose,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(inventory: &'a Inventory, purpose: Purpose) -> Self {
        let Inventory { ssh_config, environment, secret_variables, .. } = inventory;
        let evaluator = Evaluator::new(ssh_config, environment, secret_variables, purpose);
        Self { inventory, evaluator, now: OnceCell::new(), stops_at_endpoint: false, purpose }
    }

    /// One that settles nothing past the address, port and user.
    pub(crate) fn up_to_endpoint(self) -> Self {
        Self { stops_at_endpoint: true, ..self }
    }

    /// Fails if `target` is to be dialled, and a live source may have had another route for it.
    pub(crate) fn vouch(&self, target: &Target, is_hop: bool) -> Result<(), Error> {
        if self.purpose == Purpose::Connect { self.inventory.vouch(target, is_hop) } else { Ok(()) }
    }

    pub(crate) fn into_warnings(self) -> Vec<String> {
        self.evaluator.into_warnings()
    }

    pub(crate) fn resolve(&mut self, target: &Target) -> Result<Host, Error> {
        let mut host = self.resolve_as_written(target)?;
        if !self.stops_at_endpoint && self.purpose != Purpose::Name {
            crate::launch::settle(&mut host, self.inventory, &self.now)?;
        }
        // Another port may be another machine behind the same address.
        if host.is_listed && (target.overrides.port.is_some() || target.overrides.scheme.is_some())
        {
            let mut usual = target.clone();
            (usual.overrides.port, usual.overrides.scheme) = (None, None);
            let usual = self.resolve_as_written(&usual).ok();
            if usual.is_none_or(|it| (it.protocol, it.port) != (host.protocol, host.port)) {
                (host.password, host.is_listed) = (None, false);
                host.forget(&["password"]);
                host.auto_login.take_if(|_| target.overrides.user.is_none());
            }
        }
        Ok(host)
    }

    fn resolve_as_written(&mut self, target: &Target) -> Result<Host, Error> {
        let (name, environment) = (target.name.as_str(), self.inventory.environment);
        let layers = &self.inventory.layers(name);
        let mut scope = Scope::new(self.inventory.config, name, layers, &self.now);
        let mut host = Host::new(&target.to_string());
        (host.entry, host.is_listed) = (name.into(), self.inventory.definition(name).is_some());
        if let Some(path) = self.inventory.definition(name).and_then(Origin::path) {
            host.source = path.display().to_string();
        }
        host.group = layers.group.map(|group| host.adopt("group", group.clone()));
        host.tags = layers.tags().map(Into::into).collect();
        host.origins.extend(layers.each(|it| &it.tags).map(|tags| ("tags", tags.origin.clone())));
        let usual = usual_protocol(&scope, self.inventory.has_table(name));
        host.protocol = host.adopt("protocol", protocol(target, &usual)?);
        settle::console::terminal(&mut host, &scope);
        if host.protocol == Protocol::Local {
            settle_password(&mut host, &scope)?;
            return Ok(host);
        }
        if host.protocol == Protocol::Serial {
            settle::console::serial(&mut host, target, &mut scope)?;
            return finish_without_ssh(host, &scope);
        }

        let port = fixed_port(target, &host, &scope, usual.value)?;
        let fixed = fixed_endpoint(target, port, &mut scope)?;
        let fallback = fallback_endpoint(scope.clone());
        let values = self.evaluator.evaluate(Query { name, fixed, fallback })?;
        settle_endpoint(&mut host, &mut scope, &values)?;
        if self.stops_at_endpoint {
            return Ok(host);
        }
        crate::wake::settle(&mut host, &scope)?;
        // Its program finds its own way. Only the wait after waking it needs the route.
        if host.protocol == Protocol::Command && host.wake.is_none() {
            return finish_without_ssh(host, &scope);
        }
        let mut tokens = Tokens::of_host(name, &host, &values, environment)?;
        settle::route(&mut host, target, &scope, &values, &tokens)?;
        if self.purpose == Purpose::Name {
            return Ok(host);
        }
        tokens.jump = host.jump.last().cloned().unwrap_or_default();
        if host.protocol != Protocol::Ssh {
            values.apply_timeout(&mut host)?;
            return finish_without_ssh(host, &scope);
        }
        values.apply(&mut host, &tokens)?;
        values.add_variables(&mut host, &tokens, &self.inventory.secret_variables)?;
        settle_identity(&mut host, &scope, &values, &tokens)?;
        settle::switches(&mut host, &scope);
        refuse_stored_keys(&host, &scope)?;
        self.evaluator.warn(settle::forwards(&mut host, &scope, &values, &tokens)?);
        settle_password(&mut host, &scope)?;
        Ok(host)
    }
}

fn finish_without_ssh(mut host: Host, scope: &Scope) -> Result<Host, Error> {
    settle::reconnect(&mut host, scope);
    settle_password(&mut host, scope)?;
    settle::console::auto_login(&mut host, scope);
    Ok(host)
}

/// The port, unless ssh_config has a say in it. One that was written for another protocol, as
/// `usual` may be, is not used.
fn fixed_port(
    target: &Target,
    host: &Host,
    scope: &Scope,
    usual: Protocol,
) -> Result<Option<Located<u16>>, Error> {
    let layers = scope.layers;
    let given = target.overrides.port.map(|port| Origin::CommandLine.holds(port));
    let upper = layers.upper(|it| &it.port).filter(|_| usual == host.protocol);
    let port = given.or(upper.cloned());
    let standard = match host.protocol {
        Protocol::Telnet => Some(23),
        Protocol::Rdp => Some(3389),
        Protocol::Vnc => Some(5900),
        Protocol::Tcp => None,
        _ => return Ok(port),
    };
    let is_meant = layers.lower(|it| &it.protocol).is_some_and(|it| it.value == host.protocol);
    let lower = layers.lower(|it| &it.port).filter(|_| is_meant).cloned();
    let port = port.or(lower).or(standard.map(|port| Origin::Default.holds(port)));
    port.map(Some).ok_or_else(|| match host.origin("protocol") {
        Some(origin) if target.overrides.scheme.is_none() => {
            scope.error(origin, "raw TCP has no usual port; set `port`".into())
        }
        _ => Error::Pattern(format!("raw TCP has no usual port; add one, as in {target}:2001")),
    })
}

fn settle_password(host: &mut Host, scope: &Scope) -> Result<(), Error> {
    if let Some(secret) = scope.layers.nearest(|it| &it.password) {
        host.password = Some(host.adopt("password", secret.origin.holds(scope.secret(secret)?)));
    }
    Ok(())
}

/// The protocol of a name without a scheme.
fn usual_protocol(scope: &Scope, has_table: bool) -> Located<Protocol> {
    // A host that only ssh_config defines is an SSH host, whatever the defaults say.
    let set = scope.layers.nearest(|it| &it.protocol).filter(|_| has_table);
    set.cloned().unwrap_or(Origin::Default.holds(Protocol::Ssh))
}

fn protocol(target: &Target, usual: &Located<Protocol>) -> Result<Located<Protocol>, Error> {
    let Target { name, overrides } = target;
    let fault = match (overrides.scheme, usual.value) {
        (Some(scheme), _) => return Ok(Origin::CommandLine.holds(scheme)),
        (_, Protocol::Local) if *overrides != Default::default() => {
            "a local shell, which takes no user or port"
        }
        (_, Protocol::Serial) if overrides.port.is_some() => "a serial port, which has no TCP port",
        _ => return Ok(usual.clone()),
    };
    Err(Error::Pattern(format!("{name} is {fault}; name it alone")))
}

/// What beats ssh_config. It is given to the evaluator as `ssh -o` would, so `Match` sees it.
fn fixed_endpoint(
    target: &Target,
    port: Option<Located<u16>>,
    scope: &mut Scope,
) -> Result<Endpoint, Error> {
    let layers = scope.layers;
    scope.port = port.as_ref().map(|port| port.value);
    let user = match &target.overrides.user {
        Some(user) => Some(Origin::CommandLine.holds(user.clone())),
        None => layers.upper(|it| &it.user).map(|it| scope.parse(it, parse_user)).transpose()?,
    };
    scope.user = user.as_ref().map(|user| user.value.clone());
    let address = layers.upper(|it| &it.address).map(|it| scope.parse(it, names::parse_address));
    Ok(Endpoint { address: address.transpose()?, user, port })
}

/// What `Match` sees while ssh_config has set nothing. A default that cannot be filled in is an
/// error only if it is used in the end.
fn fallback_endpoint(mut scope: Scope) -> Endpoint {
    let layers = scope.layers;
    let port = layers.lower(|it| &it.port).cloned();
    let user = layers.lower(|it| &it.user).and_then(|it| scope.parse(it, parse_user).ok());
    scope.port = scope.port.or(port.as_ref().map(|port| port.value));
    scope.user = scope.user.take().or(user.as_ref().map(|user| user.value.clone()));
    let address = layers.lower(|it| &it.address);
    let address = address.and_then(|it| scope.parse(it, names::parse_address).ok());
    Endpoint { address, user, port }
}

fn settle_endpoint(host: &mut Host, scope: &mut Scope, values: &Values) -> Result<(), Error> {
    let (layers, found) = (scope.layers, values.endpoint.clone());
    let port = found.port.or_else(|| layers.lower(|it| &it.port).cloned());
    host.port = host.adopt("port", port.unwrap_or(Origin::Default.holds(22)));
    scope.port = Some(host.port);

    let user = match (found.user, layers.lower(|it| &it.user)) {
        (Some(user), _) => user,
        (None, Some(user)) => scope.parse(user, parse_user)?,
        (None, None) => Origin::Default.holds(local::user(scope.environment).into()),
    };
    host.user = host.adopt("user", user);
    scope.user = Some(host.user.clone());

    let address = match (found.address, layers.lower(|it| &it.address)) {
        (Some(address), _) => address,
        (None, Some(address)) => scope.parse(address, names::parse_address)?,
        (None, None) => {
            Origin::Default.holds(names::parse_address(scope.name).map_err(Error::Pattern)?)
        }
    };
    host.address = host.adopt("address", address);
    scope.address = Some(host.address.clone());
    Ok(())
}

/// The system's ssh could be given such a key only in a file.
fn refuse_stored_keys(host: &Host, scope: &Scope) -> Result<(), Error> {
    if !host.wants_openssh || host.ssh.stored_keys.is_empty() {
        return Ok(());
    }
    let message = "the system's ssh cannot be given a key from a vault; name a key file, or set \
                   client = \"native\"";
    Err(scope.error(host.origin("identity").unwrap_or(&Origin::Default), message.into()))
}

fn settle_identity(
    host: &mut Host,
    scope: &Scope,
    values: &Values,
    tokens: &Tokens,
) -> Result<(), Error> {
    let lower = || scope.layers.lower(|it| &it.identity).filter(|_| !values.has_identity());
    let files = match scope.layers.upper(|it| &it.identity).or_else(lower) {
        Some(Located { value, origin }) => {
            let locate = |path: &String| Ok(origin.holds(scope.path(path, origin)?));
            for key in &value.stored {
                let key = host.adopt("identity", origin.holds(scope.vault_item(key)?));
                host.ssh.stored_keys.push(key);
            }
            value.files.iter().map(locate).collect::<Result<_, Error>>()?
        }
        None => values.identity_files(tokens)?,
    };
    host.ssh.identity_files = files.into_iter().map(|file| host.adopt("identity", file)).collect();
    if let Some(secret) = scope.layers.nearest(|it| &it.passphrase) {
        let source = secret.origin.holds(scope.secret(secret)?);
        host.ssh.passphrase = Some(host.adopt("passphrase", source));
    }
    host.origins.dedup();
    Ok(())
}

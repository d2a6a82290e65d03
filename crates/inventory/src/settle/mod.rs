//! The settings of a host in which both the config and ssh_config have a say.

pub(crate) mod console;

use crate::config::Settings;
use crate::inventory::Pick;
use crate::pattern::{self, Target};
use crate::scope::Scope;
use crate::ssh_config::{Route, Tokens, Values};
use crate::{Agent, Error, Forward, Host, Located, Protocol, ProxyKind};

/// `jump`, ProxyJump and ProxyCommand are one setting: the nearest replaces the others.
pub(crate) fn route(
    host: &mut Host,
    target: &Target,
    scope: &Scope,
    values: &Values,
    tokens: &Tokens,
) -> Result<(), Error> {
    // Another port may be another machine behind the same name.
    let is_itself = |hop: Target| {
        hop.name == target.name
            && hop.overrides.port.map_or(target.overrides.port.is_none(), |it| it == host.port)
    };
    let nearest = |tables: &[&Settings], own: usize| -> Result<_, Error> {
        for (rank, table) in tables.iter().enumerate() {
            let Some(Located { value, origin }) = table.jump.as_deref() else { continue };
            let hops = value.iter().map(|hop| scope.render(hop)).collect::<Result<Vec<_>, _>>();
            let mut hops = hops.map_err(|message| scope.error(origin, message))?;
            let holds_it =
                |hop: &String| hop.split('|').flat_map(pattern::parse_hop).any(is_itself);
            // Of a route that it inherits, a jump host takes only the hops before itself.
            match hops.iter().position(holds_it).filter(|_| rank >= own) {
                Some(0) => continue,
                Some(place) => hops.truncate(place),
                None => {}
            }
            return Ok(Some(origin.holds(Route::Jump(hops))));
        }
        Ok(None)
    };
    let route = match nearest(&scope.layers.upper, scope.layers.own)? {
        Some(route) => Some(route),
        None => match values.route(tokens)? {
            Some(route) => Some(route),
            None => nearest(&scope.layers.lower, 0)?,
        },
    };
    let has_own_proxy = scope.layers.upper(|it| &it.proxy).is_some_and(|it| it.value.is_some());
    match route {
        Some(Located { value: Route::Jump(hops), origin }) => {
            for hop in hops.iter().flat_map(|hop| hop.split('|')) {
                pattern::parse_hop(hop).map_err(|message| scope.error(&origin, message))?;
            }
            host.jump = host.adopt("jump", origin.holds(hops));
        }
        Some(Located { value: Route::Command(command), origin }) if !has_own_proxy => {
            host.ssh.proxy_command = Some(host.adopt("ProxyCommand", origin.holds(command)));
            return Ok(());
        }
        _ => {}
    }
    proxy(host, scope)
}

fn proxy(host: &mut Host, scope: &Scope) -> Result<(), Error> {
    let Some(setting) = scope.layers.nearest(|it| &it.proxy) else { return Ok(()) };
    let Some(mut proxy) = host.adopt("proxy", setting.clone()) else { return Ok(()) };
    for table in scope.layers.upper.iter().chain(&scope.layers.lower) {
        // A password beside a proxy is for that proxy alone.
        let beside = table.proxy.as_ref().map(|it| &it.value);
        if beside.is_some_and(|it| *it != setting.value) {
            continue;
        }
        match &table.proxy_password {
            Some(secret) if proxy.user.is_some() && proxy.kind != ProxyKind::Socks4 => {
                let source = secret.origin.holds(scope.secret(secret)?);
                proxy.password = Some(host.adopt("proxy_password", source));
                break;
            }
            Some(secret) if beside.is_some() => {
                return Err(secret.error(
                    "proxy_password needs a user, and SOCKS5 or HTTP; write the proxy as in \
                     socks5://me@proxy:1080",
                ));
            }
            _ if beside.is_some() && proxy.password.is_some() => break,
            _ => {}
        }
    }
    host.proxy = Some(proxy);
    Ok(())
}

/// The only switch of a host that is not reached by SSH.
pub(crate) fn reconnect(host: &mut Host, scope: &Scope) {
    // An adapter that is plugged in again is expected to work again.
    host.reconnect = host.protocol == Protocol::Serial;
    if let Some(setting) = scope.layers.nearest(|it| &it.reconnect) {
        host.reconnect = host.adopt("reconnect", setting.clone());
    }
}

pub(crate) fn switches(host: &mut Host, scope: &Scope) {
    let mut switch = |setting, key: Pick<bool>| {
        // What ssh_config said is already there, and beats the defaults.
        let lower = scope.layers.lower(key).filter(|_| host.origin(setting).is_none());
        let value = scope.layers.upper(key).or(lower)?;
        host.forget(&[setting]);
        Some(host.adopt(setting, value.clone()))
    };
    let reconnect = switch("reconnect", |it| &it.reconnect);
    let legacy = switch("legacy", |it| &it.legacy);
    let openssh = switch("client", |it| &it.openssh);
    let compression = switch("compression", |it| &it.compression);
    let forward_agent = switch("forward_agent", |it| &it.forward_agent);
    host.reconnect = reconnect.unwrap_or_default();
    host.wants_openssh = openssh.unwrap_or_default();
    let ssh = &mut host.ssh;
    ssh.algorithms.legacy = legacy.unwrap_or_default();
    ssh.compression = compression.unwrap_or(ssh.compression);
    if let Some(is_on) = forward_agent {
        ssh.forward_agent = if is_on { ssh.identity_agent.clone() } else { Agent::None };
    }
}

/// Gives a warning for each forward of ssh_config that is left out.
pub(crate) fn forwards(
    host: &mut Host,
    scope: &Scope,
    values: &Values,
    tokens: &Tokens,
) -> Result<Vec<String>, Error> {
    let upper = scope.layers.upper(|it| &it.forward);
    let mut warnings = Vec::new();
    if upper.is_none()
        && let Some(forwards) = values.forwards(tokens)?
    {
        for Located { value, origin } in forwards {
            match value.parse::<Forward>() {
                Ok(forward) => {
                    let forward = host.adopt("forward", origin.holds(forward));
                    host.forwards.push(forward);
                }
                Err(error) if host.ssh.exit_on_forward_failure => return Err(origin.error(error.0)),
                Err(error) => warnings.push(format!("{origin}: this forward is left out: {error}")),
            }
        }
    } else if let Some(setting) = upper.or(scope.layers.lower(|it| &it.forward)) {
        let fault = |message| scope.error(&setting.origin, message);
        for template in host.adopt("forward", setting.clone()) {
            let text = scope.render(template.trim()).map_err(fault)?;
            host.forwards.push(text.parse::<Forward>().map_err(|why| fault(why.0))?);
            host.forward_texts.push(text.trim().into());
        }
    }
    Ok(warnings)
}

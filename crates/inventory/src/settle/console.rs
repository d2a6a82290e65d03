//! The terminal, the serial line and the login questions of a host.

use crate::pattern::Target;
use crate::scope::Scope;
use crate::{AutoLogin, Error, Host, Located, Origin, Protocol, SerialOptions, names};

pub(crate) fn terminal(host: &mut Host, scope: &Scope) {
    macro_rules! nearest {
        ($key:ident) => {
            scope
                .layers
                .nearest(|it| &it.console.$key)
                .map(|setting| host.adopt(stringify!($key), setting.clone()))
        };
    }
    host.terminal = crate::TerminalOptions {
        term: nearest!(term),
        encoding: nearest!(encoding).flatten(),
        backspace: nearest!(backspace).flatten(),
        enter: nearest!(enter).flatten(),
        local_echo: nearest!(local_echo).flatten(),
        password_prompt: nearest!(password_prompt),
        implicit_cr: nearest!(implicit_cr).unwrap_or_default(),
    };
}

/// ssh_config has no say in a serial port.
pub(crate) fn serial(host: &mut Host, target: &Target, scope: &mut Scope) -> Result<(), Error> {
    let (layers, overrides) = (scope.layers, &target.overrides);
    let user = match (&overrides.user, layers.nearest(|it| &it.user)) {
        (Some(user), _) => Some(Origin::CommandLine.holds(user.clone())),
        (None, user) => user.map(|it| scope.parse(it, names::parse_user)).transpose()?,
    };
    if let Some(user) = user {
        host.user = host.adopt("user", user);
    }
    (host.port, scope.user) = (0, Some(host.user.clone()));
    let device = match layers.nearest(|it| &it.address) {
        _ if overrides.scheme.is_some() => Origin::CommandLine.holds(target.name.clone()),
        Some(address) => scope.parse(address, names::parse_device)?,
        None => {
            let message = "a serial port needs its device; set address = \"/dev/ttyUSB0\"";
            let origin = host.origin("protocol").unwrap_or(&Origin::Default);
            return Err(scope.error(origin, message.into()));
        }
    };
    host.address = host.adopt("address", device);

    let tables = layers.upper.iter().chain(&layers.lower).flat_map(|it| it.console.serial.clone());
    let first = Origin::CommandLine.holds(overrides.serial);
    let last = Origin::Default.holds(SerialOptions::usual());
    for Located { value, origin } in [first].into_iter().chain(tables).chain([last]) {
        for (key, _) in value.entries() {
            if host.origin(key).is_none() {
                host.origins.push((key, origin.clone()));
            }
        }
        host.serial = host.serial.or(value);
    }
    scope.address = Some(host.address.clone());
    Ok(())
}

/// A telnet server starts with its login. A console shows whatever was left on it, so it is
/// given no user or password that it has only inherited.
pub(crate) fn auto_login(host: &mut Host, scope: &Scope) {
    let layers = scope.layers;
    let is_named =
        host.origin("user") == Some(&Origin::CommandLine) || layers.upper(|it| &it.user).is_some();
    let is_usual = match host.protocol {
        Protocol::Telnet => host.password.is_some() || is_named,
        Protocol::Tcp | Protocol::Serial => {
            layers.upper[..layers.own].iter().any(|it| it.password.is_some())
        }
        Protocol::Command => false,
        _ => return,
    };
    let setting = layers.nearest(|it| &it.console.auto_login);
    if setting.map_or(is_usual, |it| host.adopt("auto_login", it.clone())) {
        let pattern = |key| layers.nearest(key).map(|it: &Located<String>| it.value.clone());
        let has_user = host.origin("user").is_some_and(|it| *it != Origin::Default);
        host.auto_login = Some(Box::new(AutoLogin {
            user: has_user.then(|| host.user.clone()),
            user_prompt: pattern(|it| &it.console.user_prompt),
            password_prompt: pattern(|it| &it.console.password_prompt),
        }));
    }
}

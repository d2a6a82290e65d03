//! The keys of `[defaults]`, `[groups.*]` and `[hosts.*]`.
//!
//! A new key is a field of [`Settings`] and a row of [`KEYS`]; `resolve` then picks it for a host.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::console::{self, ConsoleSettings};
use super::launch::{self, LaunchSettings};
use super::macros::{self, Macros};
use super::node::{Key, Node};
use super::pacing;
use super::{EntrySetting, SecretSetting, steps, triggers};
use crate::error::suggest;
use crate::{Error, Located, Protocol, Proxy, Step, Trigger, names};

/// Boxed, as a table sets few of its many keys; see the `import` part of the `scale` benchmark.
pub(crate) type Setting<T> = Option<Box<Located<T>>>;

/// What one table sets. Templates are not yet filled in.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) protocol: Setting<Protocol>,
    pub(crate) address: Setting<String>,
    pub(crate) port: Setting<u16>,
    pub(crate) user: Setting<String>,
    pub(crate) group: Setting<String>,
    pub(crate) tags: Setting<Vec<String>>,
    pub(crate) identity: Setting<Identity>,
    pub(crate) password: Setting<SecretSetting>,
    pub(crate) passphrase: Setting<SecretSetting>,
    pub(crate) jump: Setting<Vec<String>>,
    pub(crate) proxy: Setting<Option<Proxy>>,
    pub(crate) proxy_password: Setting<SecretSetting>,
    pub(crate) forward: Setting<Vec<String>>,
    pub(crate) forward_agent: Setting<bool>,
    pub(crate) reconnect: Setting<bool>,
    pub(crate) mac: Setting<String>,
    pub(crate) wake_address: Setting<String>,
    pub(crate) wake: Setting<bool>,
    pub(crate) wake_timeout: Setting<std::time::Duration>,
    pub(crate) legacy: Setting<bool>,
    pub(crate) compression: Setting<bool>,
    /// Whether `client` is the system's ssh.
    pub(crate) openssh: Setting<bool>,
    pub(crate) vars: Setting<BTreeMap<String, String>>,
    pub(crate) prompt: Setting<String>,
    pub(crate) stop_on: Setting<String>,
    pub(crate) line_delay: Setting<Duration>,
    pub(crate) char_delay: Setting<Duration>,
    pub(crate) wait_for_prompt: Setting<bool>,
    pub(crate) prompt_timeout: Setting<Duration>,
    pub(crate) keepalive: Setting<Option<crate::Keepalive>>,
    pub(crate) login: Setting<Arc<[Step]>>,
    pub(crate) logout: Setting<Arc<[Step]>>,
    pub(crate) triggers: Setting<Vec<Arc<Trigger>>>,
    pub(crate) macros: Setting<Macros>,
    pub(crate) console: ConsoleSettings,
    pub(crate) log: Setting<super::LogSetting>,
    pub(crate) highlight: Setting<Vec<Arc<crate::Highlight>>>,
    pub(crate) color: Setting<Option<crate::Shade>>,
    pub(crate) launch: LaunchSettings,
}

/// The private keys that `identity` names.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub(crate) files: Vec<String>,
    pub(crate) stored: Vec<EntrySetting>,
}

const KEYS: &[Key<Settings>] = &[
    ("protocol", |it, node| set(&mut it.protocol, node, protocol(node)?)),
    ("address", |it, node| set(&mut it.address, node, node.string()?.into())),
    ("port", |it, node| set(&mut it.port, node, node.integer(1..=u16::MAX)?)),
    ("user", |it, node| set(&mut it.user, node, node.string()?.into())),
    ("group", |it, node| set(&mut it.group, node, group_name(node, node.string()?)?)),
    ("tags", |it, node| {
        set(&mut it.tags, node, node.strings(|tag| names::check_label("tag", tag))?)
    }),
    ("identity", |it, node| set(&mut it.identity, node, identity(node)?)),
    ("password", |it, node| set(&mut it.password, node, SecretSetting::read(node)?)),
    ("passphrase", |it, node| set(&mut it.passphrase, node, SecretSetting::read(node)?)),
    ("jump", |it, node| set(&mut it.jump, node, node.strings(filled)?)),
    ("proxy", |it, node| set(&mut it.proxy, node, proxy(node)?)),
    ("proxy_password", |it, node| set(&mut it.proxy_password, node, SecretSetting::read(node)?)),
    ("forward", |it, node| set(&mut it.forward, node, node.strings(filled)?)),
    ("forward_agent", |it, node| set(&mut it.forward_agent, node, node.boolean()?)),
    ("reconnect", |it, node| set(&mut it.reconnect, node, node.boolean()?)),
    ("mac", |it, node| set(&mut it.mac, node, sound(node, crate::wake::parse_mac)?)),
    ("wake_address", |it, node| {
        set(&mut it.wake_address, node, sound(node, crate::wake::parse_destination)?)
    }),
    ("wake", |it, node| set(&mut it.wake, node, node.boolean()?)),
    ("wake_timeout", |it, node| set(&mut it.wake_timeout, node, node.duration()?)),
    ("legacy", |it, node| set(&mut it.legacy, node, node.boolean()?)),
    ("compression", |it, node| set(&mut it.compression, node, node.boolean()?)),
    ("client", |it, node| set(&mut it.openssh, node, is_openssh(node)?)),
    ("command", |it, node| set(&mut it.launch.command, node, launch::command(node)?)),
    ("before", |it, node| set(&mut it.launch.before, node, launch::hooks(node)?)),
    ("after", |it, node| set(&mut it.launch.after, node, launch::hooks(node)?)),
    ("shared_hooks", |it, node| set(&mut it.launch.shared_hooks, node, node.boolean()?)),
    ("desktop", |it, node| set(&mut it.launch.desktop, node, launch::desktop(node)?)),
    ("vars", |it, node| set(&mut it.vars, node, vars(node)?)),
    ("prompt", |it, node| set(&mut it.prompt, node, steps::pattern(node)?)),
    ("stop_on", |it, node| set(&mut it.stop_on, node, steps::pattern(node)?)),
    ("line_delay", |it, node| set(&mut it.line_delay, node, pacing::delay(node)?)),
    ("char_delay", |it, node| set(&mut it.char_delay, node, pacing::delay(node)?)),
    ("wait_for_prompt", |it, node| set(&mut it.wait_for_prompt, node, node.boolean()?)),
    ("prompt_timeout", |it, node| set(&mut it.prompt_timeout, node, pacing::period(node)?)),
    ("keepalive", |it, node| set(&mut it.keepalive, node, pacing::keepalive(node)?)),
    ("login", |it, node| set(&mut it.login, node, steps::read(node)?.into())),
    ("logout", |it, node| set(&mut it.logout, node, steps::read(node)?.into())),
    ("triggers", |it, node| set(&mut it.triggers, node, triggers::read(node)?)),
    ("log", |it, node| set(&mut it.log, node, super::log::read(node)?)),
    ("highlight", |it, node| set(&mut it.highlight, node, super::highlight::read(node)?)),
    ("color", |it, node| set(&mut it.color, node, super::highlight::color(node)?)),
    ("macros", |it, node| set(&mut it.macros, node, macros::read(node)?)),
];

/// Every key that a host takes.
pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().chain(console::KEYS).map(|(key, _)| *key)
}

impl Settings {
    pub(super) fn read(node: Node) -> Result<Self, Error> {
        let mut settings = Self::default();
        static ALL: LazyLock<Vec<Key<Settings>>> = LazyLock::new(|| [KEYS, console::KEYS].concat());
        node.read_keys(&mut settings, &ALL)?;
        Ok(settings)
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &Located<SecretSetting>> {
        let steps = self.login.iter().chain(&self.logout).flat_map(|steps| &*steps.value);
        let of_macros = self.macros.iter().flat_map(|it| macros::secrets(&it.value));
        let own = self.password.iter().chain(&self.passphrase).chain(&self.proxy_password);
        own.map(Box::as_ref).chain(steps.filter_map(Step::secret)).chain(of_macros)
    }

    /// What a name outside the inventory may inherit. Keys are listed one by one, so that a new
    /// secret cannot reach a mistyped name by being forgotten here.
    pub(crate) fn for_strangers(&self) -> Self {
        // A stranger opens no vault for a key, and has no say in which entry is sent to a proxy.
        let files = self.identity.clone().and_then(|mut it| {
            let had_stored = !std::mem::take(&mut it.value.stored).is_empty();
            (!had_stored || !it.value.files.is_empty()).then_some(it)
        });
        let proxy_password = self.proxy_password.clone().filter(
            |secret| !matches!(&secret.value, SecretSetting::Keepass(it) if it.entry.contains('{')),
        );
        Self {
            port: self.port.clone(),
            user: self.user.clone(),
            identity: files,
            jump: self.jump.clone(),
            proxy: self.proxy.clone(),
            // It goes to the proxy beside it, whatever the name.
            proxy_password: self.proxy.as_ref().and(proxy_password),
            reconnect: self.reconnect.clone(),
            compression: self.compression.clone(),
            openssh: self.openssh.clone(),
            vars: self.vars.clone(),
            console: self.console.for_strangers(),
            launch: self.launch.for_strangers(),
            ..Self::default()
        }
    }
}

pub(super) fn set<T>(slot: &mut Setting<T>, node: Node, value: T) -> Result<(), Error> {
    *slot = Some(Box::new(node.origin().holds(value)));
    Ok(())
}

fn protocol(node: Node) -> Result<Protocol, Error> {
    let name = node.string()?;
    Protocol::ALL.into_iter().find(|protocol| protocol.name() == name).ok_or_else(|| {
        let advice = suggest(name, Protocol::ALL.map(Protocol::name));
        node.error(format!("the protocol {name:?} is not supported; {advice}"))
    })
}

fn identity(node: Node) -> Result<Identity, Error> {
    let mut identity = Identity::default();
    for item in node.tables().unwrap_or_else(|_| vec![node]) {
        if item.is_table() {
            identity.stored.push(EntrySetting::read(item, "attachment")?);
        } else {
            identity.files.extend(item.strings(filled)?);
        }
    }
    Ok(identity)
}

fn proxy(node: Node) -> Result<Option<Proxy>, Error> {
    super::proxy::parse(node.string()?).map_err(|fault| node.error(format!("\"proxy\": {fault}")))
}

fn is_openssh(node: Node) -> Result<bool, Error> {
    match node.string()? {
        "openssh" => Ok(true),
        "native" => Ok(false),
        name => {
            let advice = suggest(name, ["native", "openssh"]);
            Err(node.error(format!("there is no client {name:?}; {advice}")))
        }
    }
}

pub(super) fn group_name(node: Node, name: &str) -> Result<String, Error> {
    names::check_label("group", name).map_err(|message| node.error(message))?;
    if name.split('/').any(str::is_empty) {
        return Err(
            node.error(format!("the group {name:?} has an empty part; write it as in \"prod/eu\""))
        );
    }
    Ok(name.into())
}

/// A text that `parse` accepts, or a template, which is checked once it is filled in.
fn sound<T>(node: Node, parse: fn(&str) -> Result<T, String>) -> Result<String, Error> {
    let text = node.string()?;
    if !text.contains('{') {
        parse(text).map_err(|message| node.error(message))?;
    }
    Ok(text.into())
}

fn filled(text: &str) -> Result<(), String> {
    if text.is_empty() {
        Err("an empty string is no value; write [] for none".into())
    } else {
        Ok(())
    }
}

fn vars(node: Node) -> Result<BTreeMap<String, String>, Error> {
    node.entries()?.into_iter().map(|entry| Ok((entry.key.into(), entry.scalar()?))).collect()
}

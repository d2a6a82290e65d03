//! What the fields of a template stand for in the settings of one host.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Zoned;
use sessmux_secrets::{SecretSource, VaultItem};

use crate::config::{EntrySetting, SecretSetting};
use crate::inventory::Layers;
use crate::template::{self, Field};
use crate::zone::{DATE_FORMAT, TIME_FORMAT, Zone};
use crate::{Config, Environment, Error, Host, Located, Origin, file, local, nearest};

/// The user, port and address are filled in as they become known.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub(crate) name: &'a str,
    pub(crate) layers: &'a Layers<'a>,
    pub(crate) config: &'a Config,
    pub(crate) environment: &'a Environment,
    /// Shared, so that all hosts of a selection agree on the time.
    pub(crate) now: &'a OnceCell<Zoned>,
    /// What `{ask.LABEL}` stands for, where it can be asked.
    pub(crate) answers: Option<&'a BTreeMap<String, String>>,
    pub(crate) user: Option<String>,
    pub(crate) port: Option<u16>,
    pub(crate) address: Option<String>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(
        config: &'a Config,
        name: &'a str,
        layers: &'a Layers<'a>,
        now: &'a OnceCell<Zoned>,
    ) -> Self {
        let environment = &config.environment;
        Self {
            name,
            layers,
            config,
            environment,
            now,
            answers: None,
            user: None,
            port: None,
            address: None,
        }
    }

    /// With the user, port and address of a resolved host, or else of this machine.
    pub(crate) fn at(self, host: Option<&Host>) -> Self {
        Self {
            user: Some(host.map_or(local::user(self.environment), |host| &host.user).into()),
            port: host.map(|host| host.port),
            address: Some(host.map_or("localhost", |host| &host.address).into()),
            ..self
        }
    }

    pub(crate) fn error(&self, origin: &Origin, message: String) -> Error {
        origin.error(format!("for {}, {message}", self.name))
    }

    pub(crate) fn render(&self, template: &str) -> Result<String, String> {
        template::render(template, |field| self.value(field))
    }

    /// Fills in a setting, which must then pass `parse`.
    pub(crate) fn parse<T>(
        &self,
        setting: &Located<String>,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Located<T>, Error> {
        let text = self.render(&setting.value).and_then(|text| parse(&text));
        Ok(setting.origin.holds(text.map_err(|message| self.error(&setting.origin, message))?))
    }

    /// A relative path starts at the file that holds it, wherever the client stands.
    pub(crate) fn path(&self, template: &str, origin: &Origin) -> Result<PathBuf, Error> {
        let base = origin.path().and_then(Path::parent).unwrap_or(self.environment.folder());
        file::locate(template, base, self.environment, |rest| self.render(rest))
            .map_err(|message| self.error(origin, message))
    }

    pub(crate) fn secret(&self, secret: &Located<SecretSetting>) -> Result<SecretSource, Error> {
        Ok(match &secret.value {
            SecretSetting::Plain(text) => SecretSource::Plain(text.clone()),
            SecretSetting::Env(name) => SecretSource::Env(name.clone()),
            SecretSetting::Command(command) => SecretSource::Command(
                template::render_command(command, |field| self.value(field))
                    .map_err(|message| self.error(&secret.origin, message))?,
            ),
            SecretSetting::File(path) => SecretSource::File(self.path(path, &secret.origin)?),
            SecretSetting::Keepass(entry) => SecretSource::Keepass(self.vault_item(entry)?),
            SecretSetting::Ask => SecretSource::Ask,
        })
    }

    pub(crate) fn vault_item(&self, setting: &EntrySetting) -> Result<VaultItem, Error> {
        let EntrySetting { entry, part, vault, origin } = setting;
        let vault = self.config.vault(vault.as_deref()).map_err(|message| origin.error(message))?;
        let entry = self.render(entry).map_err(|message| self.error(origin, message))?;
        Ok(VaultItem::new(vault, &entry, part.as_deref()))
    }

    pub(crate) fn value(&self, field: Field) -> Result<String, String> {
        let early =
            |field| format!("{{{field}}} is not known yet at this key; write the value out");
        let now = || self.now.get_or_init(|| Zone::of(self.environment).now());
        match field {
            Field::Name => Ok(self.name.into()),
            Field::Address => self.address.clone().ok_or_else(|| early("address")),
            Field::Port => self.port.map(|port| port.to_string()).ok_or_else(|| early("port")),
            Field::User => self.user.clone().ok_or_else(|| early("user")),
            Field::Index => self.index(),
            Field::Date => Ok(now().strftime(DATE_FORMAT).to_string()),
            Field::Time => Ok(now().strftime(TIME_FORMAT).to_string()),
            Field::Var(name) => self.var(name),
            Field::Env(name) => self
                .environment
                .get(name)
                .map(Into::into)
                .ok_or_else(|| format!("{{env.{}}} is not set; export it", name.escape_debug())),
            Field::Ask(label) => {
                self.answers.and_then(|it| it.get(label).cloned()).ok_or_else(|| {
                    format!(
                        "{{ask.{}}} cannot be asked here; use {{env.NAME}} or {{var.NAME}}",
                        label.escape_debug()
                    )
                })
            }
        }
    }

    /// From the name alone: a position would move an address when a range or selection changes.
    fn index(&self) -> Result<String, String> {
        let digits = self.name.rsplit(|c: char| !c.is_ascii_digit()).find(|it| !it.is_empty());
        let number = digits.and_then(|digits| digits.parse::<u64>().ok());
        let number = number.ok_or("{index} needs a number in the name; write the value out")?;
        Ok(number.to_string())
    }

    fn var(&self, name: &str) -> Result<String, String> {
        let tables = || self.layers.each(|it| &it.vars).map(|vars| &vars.value);
        tables().find_map(|vars| vars.get(name)).cloned().ok_or_else(|| {
            let near = nearest(name, tables().flat_map(|vars| vars.keys()).map(String::as_str));
            let advice =
                near.map_or("set it in `vars`".into(), |it| format!("did you mean {it:?}?"));
            format!("{{var.{}}} is not defined; {advice}", name.escape_debug())
        })
    }
}

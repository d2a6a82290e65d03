//! Filling in the templates of steps, triggers and macros.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use sessmux_secrets::SecretSource;

use crate::scope::Scope;
use crate::{Config, Host, Located, StoredSecret, ValueError, template};

/// What the fields of a template stand for in one session. Errors say what to mend.
pub struct Values<'a> {
    config: &'a Config,
    host: Option<&'a Host>,
    answers: &'a BTreeMap<String, String>,
}

impl Config {
    /// The values for a host, or else for this machine. `answers` fill in `{ask.LABEL}`.
    pub fn values<'a>(
        &'a self,
        host: Option<&'a Host>,
        answers: &'a BTreeMap<String, String>,
    ) -> Values<'a> {
        Values { config: self, host, answers }
    }
}

impl Values<'_> {
    /// Text to send or show.
    pub fn text(&self, template: &str) -> Result<String, ValueError> {
        self.in_scope(|scope| scope.render(template)).map_err(ValueError)
    }

    /// A command in which each value reaches `/bin/sh` as plain text.
    pub fn command(&self, template: &str) -> Result<String, ValueError> {
        self.in_scope(|scope| template::render_command(template, |field| scope.value(field)))
            .map_err(ValueError)
    }

    /// A path. A relative one starts at the file that holds it.
    pub fn path(&self, template: &Located<String>) -> Result<PathBuf, ValueError> {
        self.in_scope(|scope| scope.path(&template.value, &template.origin))
            .map_err(|error| ValueError(error.to_string()))
    }

    /// The source of a step's secret.
    pub fn secret(&self, secret: &StoredSecret) -> Result<SecretSource, ValueError> {
        self.in_scope(|scope| scope.secret(&secret.0))
            .map_err(|error| ValueError(error.to_string()))
    }

    /// All of the host's `vars`.
    pub fn vars(&self) -> BTreeMap<String, String> {
        let tables: Vec<_> = self.config.layers(self.host).each(|it| &it.vars).collect();
        tables.into_iter().rev().flat_map(|vars| vars.value.clone()).collect()
    }

    fn in_scope<T>(&self, fill: impl FnOnce(&Scope) -> T) -> T {
        let name = self.host.map_or("localhost", |host| &host.entry);
        let (layers, now) = (self.config.layers(self.host), OnceCell::new());
        let scope = Scope::new(self.config, name, &layers, &now).at(self.host);
        fill(&Scope { answers: Some(self.answers), ..scope })
    }
}

//! `%h` and its kin, `${VAR}` and `~`.

use std::path::PathBuf;

use nix::unistd::Uid;
use sha1::{Digest, Sha1};

use super::Values;
use crate::{Environment, Error, Host, file, local};

/// What the tokens stand for.
pub(crate) struct Tokens<'a> {
    pub(super) environment: &'a Environment,
    pub(super) name: &'a str,
    pub(super) address: String,
    pub(super) user: String,
    pub(super) port: u16,
    pub(super) alias: Option<String>,
    pub(crate) jump: String,
}

impl<'a> Tokens<'a> {
    pub(super) fn without_host(environment: &'a Environment) -> Self {
        let [address, user, jump] = Default::default();
        Self { environment, name: "", address, user, port: 22, alias: None, jump }
    }

    pub(crate) fn of_host(
        name: &'a str,
        host: &Host,
        values: &Values,
        environment: &'a Environment,
    ) -> Result<Self, Error> {
        let (address, user, alias) = (host.address.clone(), host.user.clone(), values.alias()?);
        Ok(Self { name, address, user, port: host.port, alias, ..Self::without_host(environment) })
    }

    pub(super) fn depend_on_host(text: &str) -> bool {
        let text = text.split(" #").next().unwrap_or(text).replace("%%", "");
        text.split('%').skip(1).any(|rest| rest.starts_with(['C', 'h', 'j', 'k', 'n', 'p', 'r']))
    }

    /// Expands tokens, and leaves variables to the shell.
    pub(super) fn expand_command(&self, text: &str) -> Result<String, String> {
        expand(text, None, |token| self.value(token))
    }

    /// Expands tokens and variables.
    pub(super) fn expand_path(&self, text: &str) -> Result<String, String> {
        expand(text, Some(self.environment), |token| self.value(token))
    }

    /// Expands everything, and makes the path absolute.
    pub(super) fn locate(&self, path: &str) -> Result<PathBuf, String> {
        file::locate(path, self.environment.folder(), self.environment, |rest| {
            self.expand_path(rest)
        })
    }

    fn value(&self, token: char) -> Option<String> {
        Some(match token {
            'C' => {
                let Self { address, port, user, jump, .. } = self;
                let hash = Sha1::digest(format!("{}{address}{port}{user}{jump}", local::machine()));
                data_encoding::HEXLOWER.encode(&hash)
            }
            'd' => self.environment.home()?.to_str()?.into(),
            'h' => self.address.clone(),
            'i' => Uid::current().to_string(),
            'j' => self.jump.clone(),
            'k' => self.alias.as_deref().unwrap_or(self.name).into(),
            'L' => local::machine().split('.').next()?.into(),
            'l' => local::machine(),
            'n' => self.name.into(),
            'p' => self.port.to_string(),
            'r' => self.user.clone(),
            'u' => local::user(self.environment).into(),
            _ => return None,
        })
    }
}

/// Expands `%` tokens and, given an environment, `${VAR}`. Values are not expanded again.
pub(super) fn expand(
    text: &str,
    environment: Option<&Environment>,
    value: impl Fn(char) -> Option<String>,
) -> Result<String, String> {
    let mut output = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (c, environment, chars.as_str().strip_prefix('{')) {
            ('%', ..) => {
                match chars.next().ok_or("it ends in a lone %; write %% for a percent sign")? {
                    '%' => output.push('%'),
                    token => output.push_str(&value(token).ok_or_else(|| {
                        format!(
                            "%{} has no value here; write %% for a percent sign",
                            token.escape_debug()
                        )
                    })?),
                }
            }
            ('$', Some(environment), Some(rest)) => {
                let (name, rest) = rest.split_once('}').ok_or("a ${ is not closed; add the }")?;
                let value = environment.get(name);
                output.push_str(
                    value.ok_or_else(|| format!("the variable {name:?} is not set; export it"))?,
                );
                chars = rest.chars();
            }
            _ => output.push(c),
        }
    }
    Ok(output)
}

//! All that `sessmux check` looks at.

use super::{Config, SecretSetting};
use crate::{Error, Selected, Selection};

impl Config {
    /// Resolves every host and route, running nothing but live sources. The warnings are all there
    /// are: of the files, ssh_config, sources and passwords in plain text.
    pub fn check(&self) -> Result<Selected, Error> {
        let (of_vaults, of_sources) = (self.check_vaults()?, self.live().check()?);
        let mut selected = self.select(&Selection { has_routes: true, ..Selection::new(&[]) })?;
        selected.hosts.iter().try_for_each(|host| self.check_rules(host))?;
        selected.hosts.iter().try_for_each(|host| self.check_log(host))?;
        let plain = self.secrets().filter(|it| matches!(it.value, SecretSetting::Plain(_)));
        let plain = plain.map(|secret| {
            format!(
                "{}: the password is in plain text; use {{ env = }}, {{ command = }}, \
                 {{ file = }} or {{ ask = true }}",
                secret.origin
            )
        });
        let in_url = self.tables.passwords_in_urls().map(|origin| {
            format!("{origin}: the proxy's password is in plain text; move it to proxy_password")
        });
        selected.warnings.splice(..0, self.warnings.iter().cloned().chain(plain).chain(in_url));
        selected.warnings.extend(of_vaults.into_iter().chain(of_sources));
        Ok(selected)
    }
}

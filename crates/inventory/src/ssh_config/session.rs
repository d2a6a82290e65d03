//! The keywords that add up over several lines: forwards, variables and certificates.

use super::line::Line;
use super::{Tokens, Values};
use crate::{Error, Host, Located, wildcard_match};

impl Values<'_> {
    /// Each forward as the config would write it. `None` if ssh_config has no say.
    pub(crate) fn forwards(&self, tokens: &Tokens) -> Result<Option<Vec<Located<String>>>, Error> {
        let is_on = |keyword| self.get(keyword).map_or(Ok(false), Line::flag);
        if is_on("ClearAllForwardings")? {
            return Ok(Some(Vec::new()));
        }
        let mut forwards = Vec::new();
        for (keyword, kind) in
            [("LocalForward", 'L'), ("RemoteForward", 'R'), ("DynamicForward", 'D')]
        {
            for line in self.all(keyword) {
                let expand = |word: &String| match word.contains('/') {
                    true => tokens.expand_path(word).map_err(|message| line.error(message)),
                    false => Ok(word.clone()),
                };
                let words = line.words.iter().map(expand).collect::<Result<Vec<_>, _>>()?;
                let is_bare_port = words[0].bytes().all(|c| c.is_ascii_digit());
                let is_open = kind != 'R' && is_bare_port && is_on("GatewayPorts")?;
                let bind = if is_open { "*:" } else { "" };
                forwards.push(line.origin.holds(format!("{kind} {bind}{}", words.join(":"))));
            }
        }
        Ok(Some(forwards).filter(|it| !it.is_empty()))
    }

    pub(super) fn add_certificates(&self, host: &mut Host, tokens: &Tokens) -> Result<(), Error> {
        for line in self.all("CertificateFile").iter().filter(|line| !line.is_none()) {
            let path = tokens.locate(line.word()?).map_err(|message| line.error(message))?;
            let path = host.adopt("CertificateFile", line.origin.holds(path));
            host.ssh.certificate_files.push(path);
        }
        Ok(())
    }

    /// `secret` names the variables that hold passwords, which no pattern may send.
    pub(crate) fn add_variables(
        &self,
        host: &mut Host,
        tokens: &Tokens,
        secret: &[String],
    ) -> Result<(), Error> {
        let mut variables = std::collections::BTreeMap::new();
        if let Some(line) = self.get("SetEnv") {
            for word in &line.words {
                let pair = word.split_once('=').filter(|(name, _)| !name.is_empty());
                let (name, value) = pair.ok_or_else(|| line.error("it takes NAME=VALUE"))?;
                variables.entry(name).or_insert(value);
            }
            host.origins.push(("SetEnv", line.origin.clone()));
        }
        let mut patterns = Vec::<&str>::new();
        for line in self.all("SendEnv") {
            for word in &line.words {
                match word.strip_prefix('-') {
                    _ if word.contains('=') => return Err(line.error("it takes names; use SetEnv")),
                    Some(unwanted) => patterns.retain(|it| !wildcard_match(unwanted, it)),
                    None => patterns.push(word),
                }
            }
            host.origins.push(("SendEnv", line.origin.clone()));
        }
        for (name, value) in tokens.environment.iter() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            let is_wanted = patterns.iter().any(|pattern| wildcard_match(pattern, name));
            if is_wanted && !secret.iter().any(|it| it == name) {
                variables.entry(name).or_insert(value);
            }
        }
        host.ssh.variables = variables.into_iter().map(|(a, b)| (a.into(), b.into())).collect();
        Ok(())
    }
}

//! The lines that apply to one host, under the rule that the first value wins.

use std::collections::HashMap;

use super::line::Line;
use super::{keywords, tokens};
use crate::{Environment, Error, Located, names};

/// Whom to dial, as far as it is known.
#[derive(Clone, Default)]
pub(crate) struct Endpoint {
    pub(crate) address: Option<Located<String>>,
    pub(crate) user: Option<Located<String>>,
    pub(crate) port: Option<Located<u16>>,
}

/// What ssh_config says about one host. Every keyword is kept, and parsed when it is asked for.
pub(crate) struct Values<'a> {
    /// Parsed at once, because later `Match` lines depend on it.
    pub(crate) endpoint: Endpoint,
    /// In the second pass the address is settled, even if nothing set it.
    pub(super) is_final: bool,
    lines: HashMap<&'a str, Vec<&'a Line>>,
}

impl<'a> Values<'a> {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, is_final: false, lines: HashMap::new() }
    }

    pub(super) fn add(
        &mut self,
        line: &'a Line,
        name: &str,
        environment: &Environment,
    ) -> Result<(), Error> {
        let Endpoint { address, user, port } = &mut self.endpoint;
        match line.keyword.as_str() {
            "HostName" if address.is_none() && !self.is_final => {
                *address = Some(parse_address(line, name)?)
            }
            "User" if user.is_none() => *user = Some(parse_user(line, environment)?),
            "Port" if port.is_none() => *port = Some(parse_port(line)?),
            "HostName" | "User" | "Port" => {}
            // The reader leaves only those that it could not follow.
            "Include" => {
                return Err(line.error("a token that depends on the host is not supported here; use a Host block for each file"));
            }
            "ProxyJump" if self.proxy().is_some() => {}
            // In ssh, `ProxyJump none` stops a later ProxyJump, but not a later ProxyCommand.
            "ProxyCommand" if self.get("ProxyJump").is_some_and(|jump| !jump.is_none()) => {}
            keyword => {
                let lines = self.lines.entry(keyword).or_default();
                // A SendEnv may bring back what another took away.
                let is_new = || {
                    keyword == "SendEnv" || lines.iter().all(|earlier| earlier.words != line.words)
                };
                if lines.is_empty() || (keywords::accumulates(keyword) && is_new()) {
                    lines.push(line);
                }
            }
        }
        Ok(())
    }

    pub(super) fn all(&self, keyword: &str) -> &[&'a Line] {
        debug_assert_eq!(keywords::recognise(keyword), Some(keyword));
        self.lines.get(keyword).map_or(&[], Vec::as_slice)
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&'a Line> {
        self.all(keyword).first().copied()
    }

    /// ProxyJump or ProxyCommand, whichever holds.
    pub(super) fn proxy(&self) -> Option<&'a Line> {
        self.get("ProxyCommand").or_else(|| self.get("ProxyJump"))
    }

    pub(super) fn alias(&self) -> Result<Option<String>, Error> {
        self.get("HostKeyAlias").map(|line| Ok(line.word()?.to_ascii_lowercase())).transpose()
    }
}

fn parse_address(line: &Line, name: &str) -> Result<Located<String>, Error> {
    let address = tokens::expand(line.word()?, None, |token| (token == 'h').then(|| name.into()));
    let address = address.and_then(|address| names::parse_address(&address));
    Ok(line.origin.holds(address.map_err(|message| line.error(message))?))
}

/// As ssh does, this trusts the user's own file with names such as `Jo Smith`. A `%` is kept, as
/// gateways use it in names such as `me%target`.
fn parse_user(line: &Line, environment: &Environment) -> Result<Located<String>, Error> {
    let user = tokens::expand(&line.word()?.replace('%', "%%"), Some(environment), |_| None);
    let user = user.map_err(|message| line.error(message))?;
    if user.is_empty() || user.contains(char::is_control) {
        return Err(line.error(format!("{user:?} is not a user name; correct it")));
    }
    Ok(line.origin.holds(user))
}

fn parse_port(line: &Line) -> Result<Located<u16>, Error> {
    let word = line.word()?;
    let port = if word == "ssh" { Some(22) } else { names::parse_port(word) };
    Ok(line.origin.holds(port.ok_or_else(|| line.error("it takes a number from 1 to 65535"))?))
}

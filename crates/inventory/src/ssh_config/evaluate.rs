//! Decides which sections apply to a host.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::condition::{Condition, Criterion, Test, matches};
use super::line::Line;
use super::{Endpoint, SshConfig, Tokens, Values, exec};
use crate::{Environment, Error, Located, Origin, Purpose, local, names};

/// A host to look up.
pub(crate) struct Query<'a> {
    pub(crate) name: &'a str,
    /// What is set already, and wins.
    pub(crate) fixed: Endpoint,
    /// What will be used if ssh_config sets nothing.
    pub(crate) fallback: Endpoint,
}

/// Looks up the hosts of one selection.
pub(crate) struct Evaluator<'a> {
    config: &'a SshConfig,
    environment: &'a Environment,
    secret_variables: &'a [String],
    purpose: Purpose,
    /// A check that names no host, such as whether a VPN is up, runs once for all.
    outcomes: HashMap<String, bool>,
    warnings: BTreeSet<String>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(
        config: &'a SshConfig,
        environment: &'a Environment,
        secret_variables: &'a [String],
        purpose: Purpose,
    ) -> Self {
        let (outcomes, warnings) = Default::default();
        Self { config, environment, secret_variables, purpose, outcomes, warnings }
    }

    pub(crate) fn into_warnings(self) -> Vec<String> {
        self.config.warnings.iter().cloned().chain(self.warnings).collect()
    }

    pub(crate) fn warn(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings);
    }

    pub(crate) fn evaluate(&mut self, query: Query) -> Result<Values<'a>, Error> {
        let mut values = Values::new(query.fixed.clone());
        self.pass(query.name, &query, &mut values)?;
        let address = self.tokens(&query, &values)?.address;
        let is_canonical = self.canonicalises(&address, &values)?;
        if self.config.wants_final_pass || is_canonical {
            values.is_final = true;
            self.pass(&address, &query, &mut values)?;
        }
        if let Some(line) = values.get("RefuseConnection") {
            self.refuse(line.error("it forbids connecting to this host"))?;
        }
        Ok(values)
    }

    /// `subject` is what `Host` lines are matched against: the name, and then the address.
    fn pass(&mut self, subject: &str, query: &Query, values: &mut Values<'a>) -> Result<(), Error> {
        let mut active = HashSet::new();
        for index in self.config.candidates(subject) {
            let section = &self.config.sections[index];
            let holds = section.parent.is_none_or(|parent| active.contains(&parent))
                && match &section.condition {
                    Condition::Match(criteria, origin) => {
                        self.all_hold(criteria, origin, query, values)?
                    }
                    // It is a candidate by name, and a long list need not be searched again.
                    Condition::Names(_) => true,
                    condition => condition.admits(subject),
                };
            if holds {
                active.insert(index);
                section
                    .lines
                    .iter()
                    .try_for_each(|line| values.add(line, query.name, self.environment))?;
            }
        }
        Ok(())
    }

    fn all_hold(
        &mut self,
        criteria: &[Criterion],
        origin: &Origin,
        query: &Query,
        values: &Values,
    ) -> Result<bool, Error> {
        let tokens = self.tokens(query, values)?;
        let mut needs_exec = false;
        for Criterion { test, is_negated } in criteria {
            let holds = match test {
                Test::All => true,
                Test::Final { .. } => values.is_final,
                Test::Host(list) => matches(list.split(','), &tokens.address),
                Test::OriginalHost(list) => {
                    matches(list.split(','), &query.name.to_ascii_lowercase())
                }
                Test::User(list) => matches(list.split(','), &tokens.user),
                Test::LocalUser(list) => matches(list.split(','), local::user(self.environment)),
                Test::Tagged(list) => {
                    let tag = values.get("Tag").map(|line| line.word()).transpose()?;
                    matches(list.split(','), tag.unwrap_or_default())
                }
                Test::Exec(_) if self.purpose != Purpose::Connect => {
                    needs_exec = true;
                    continue;
                }
                Test::Exec(command) => self
                    .succeeds(command, &tokens)
                    .map_err(|message| origin.error(format!("Match exec: {message}")))?,
            };
            if holds == *is_negated {
                return Ok(false);
            }
        }
        if needs_exec {
            self.warnings.insert(format!(
                "{origin}: Match exec runs only when connecting, so this block is left out here"
            ));
        }
        Ok(!needs_exec)
    }

    fn succeeds(&mut self, command: &str, tokens: &Tokens) -> Result<bool, String> {
        let command = tokens.expand_command(command)?;
        if let Some(&outcome) = self.outcomes.get(&command) {
            return Ok(outcome);
        }
        let environment = self.environment.without(self.secret_variables);
        let outcome = exec::succeeds(&command, &environment, exec::TIME_LIMIT)?;
        self.outcomes.insert(command, outcome);
        Ok(outcome)
    }

    /// The host as it stands so far.
    fn tokens<'q>(&self, query: &Query<'q>, values: &Values) -> Result<Tokens<'q>, Error>
    where
        'a: 'q,
    {
        fn first<T: Clone>(set: &Option<Located<T>>, fallback: &Option<Located<T>>) -> Option<T> {
            set.as_ref().or(fallback.as_ref()).map(|it| it.value.clone())
        }
        let (set, fallback) = (&values.endpoint, &query.fallback);
        let jump = values.get("ProxyJump").and_then(|line| line.words[0].rsplit(',').next());
        Ok(Tokens {
            environment: self.environment,
            name: query.name,
            address: first(&set.address, &fallback.address)
                .unwrap_or_else(|| query.name.to_ascii_lowercase()),
            user: first(&set.user, &fallback.user)
                .unwrap_or_else(|| local::user(self.environment).into()),
            port: first(&set.port, &fallback.port).unwrap_or(22),
            alias: values.alias()?,
            jump: jump.filter(|&hop| hop != "none").unwrap_or_default().into(),
        })
    }

    /// Whether CanonicalizeHostname asks for a second pass. Searching domains is not supported,
    /// and the bare name could be another machine, so a name that ssh would search is refused.
    fn canonicalises(&mut self, address: &str, values: &Values) -> Result<bool, Error> {
        let Some(line) = values.get("CanonicalizeHostname") else { return Ok(false) };
        let is_always = line.word()?.eq_ignore_ascii_case("always");
        if !is_always && !line.flag()? {
            return Ok(false);
        }
        let is_set = |line: Option<&Line>| line.is_some_and(|line| !line.is_none());
        let dots = values.get("CanonicalizeMaxDots").map_or(Ok(1), |line| line.count())?;
        if is_set(values.get("CanonicalDomains"))
            && (is_always || !is_set(values.proxy()))
            && !names::is_ip(address)
            && !address.ends_with('.')
            && address.matches('.').count() <= dots as usize
        {
            self.refuse(line.error("searching CanonicalDomains is not supported; give short names their full HostName or address"))?;
        }
        Ok(true)
    }

    /// A host that cannot be dialled can still be listed.
    fn refuse(&mut self, error: Error) -> Result<(), Error> {
        if self.purpose == Purpose::Connect {
            return Err(error);
        }
        self.warnings.insert(error.to_string());
        Ok(())
    }
}

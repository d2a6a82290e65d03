//! Finds the names that HOSTS arguments stand for.

use std::collections::HashSet;

use crate::inventory::Inventory;
use crate::pattern::{self, Subject, Target};
use crate::range::{self, HOST_LIMIT};
use crate::{Error, fold_names, names, nearest, wildcard_match};

/// Each glob is compared with every name.
const GLOB_LIMIT: usize = 1000;
/// So is each name that might be a typo.
const GUESS_LIMIT: usize = 5;

pub(crate) struct Matcher<'a> {
    inventory: &'a Inventory<'a>,
    warnings: Vec<String>,
    globs: usize,
    /// Arguments that are both hosts and local files.
    files: Vec<&'a str>,
}

impl<'a> Matcher<'a> {
    pub(crate) fn new(inventory: &'a Inventory) -> Self {
        Self { inventory, warnings: Vec::new(), globs: 0, files: Vec::new() }
    }

    pub(crate) fn into_warnings(mut self) -> Vec<String> {
        if !self.files.is_empty() {
            self.warnings.push(format!(
                "{} also names local files; if the shell expanded a pattern, hosts may be \
                 missing, so put it in quotes, as in 'web*'",
                fold_names(self.files)
            ));
        }
        self.warnings
    }

    pub(crate) fn include(&mut self, arguments: &'a [String]) -> Result<Vec<Target>, Error> {
        if arguments.is_empty() {
            return Ok(self.known_names().map(Target::named).collect());
        }
        let targets = self.collect(arguments, None)?;
        let strangers = targets.iter().map(|target| target.name.as_str());
        let strangers = strangers.filter(|name| !self.is_known(name) && !names::is_ip(name));
        let guesses = Vec::from_iter(strangers.take(GUESS_LIMIT).filter_map(|name| {
            let near = nearest(name, self.known_names())?;
            Some(format!(
                "{name} is not in the inventory, so it is taken as an address; did you mean {near}?"
            ))
        }));
        self.warnings.extend(guesses);
        Ok(targets)
    }

    /// An item that matches neither the inventory nor `selected` is an error: a typo here would
    /// leave in the very host that was to be spared.
    pub(crate) fn exclude(
        &mut self,
        arguments: &'a [String],
        selected: &[Target],
    ) -> Result<Vec<Target>, Error> {
        let names = selected.iter().map(|target| target.name.as_str());
        let strangers = names.filter(|name| !self.is_known(name)).collect();
        self.collect(arguments, Some(&strangers))
    }

    /// With `strangers`, no other name outside the inventory counts as a match.
    fn collect(
        &mut self,
        arguments: &'a [String],
        strangers: Option<&HashSet<&str>>,
    ) -> Result<Vec<Target>, Error> {
        let (mut targets, mut seen) = (Vec::new(), HashSet::new());
        let mut room = HOST_LIMIT;
        for argument in arguments {
            self.check_local_file(argument)?;
            for item in range::split_list(argument) {
                let spelt = range::expand(item, room).map_err(Error::Pattern)?;
                room -= spelt.len();
                let (mut missed, mut is_matched) = (None, false);
                for text in spelt {
                    let (subject, overrides) = pattern::parse(&text).map_err(Error::Pattern)?;
                    for name in self.names_of(&subject, strangers)? {
                        let target = Target { name, overrides: overrides.clone() };
                        targets.extend(seen.insert(target.clone()).then_some(target));
                        is_matched = true;
                    }
                    if targets.len() > HOST_LIMIT {
                        return Err(Error::Pattern(format!(
                            "that makes over {HOST_LIMIT} hosts; select fewer"
                        )));
                    }
                    missed.get_or_insert(subject);
                }
                if let Some(subject) = missed.filter(|_| !is_matched) {
                    return Err(self.no_match(item, &subject, strangers.is_some()));
                }
            }
        }
        Ok(targets)
    }

    fn names_of(
        &mut self,
        subject: &Subject,
        strangers: Option<&HashSet<&str>>,
    ) -> Result<Vec<String>, Error> {
        Ok(match subject {
            Subject::Name(name) => {
                let counts = self.is_known(name) || strangers.is_none_or(|it| it.contains(&**name));
                Vec::from_iter(counts.then(|| name.clone()))
            }
            Subject::Label(label) => {
                self.inventory.labels().get(label).cloned().unwrap_or_default()
            }
            Subject::Glob(glob) => {
                self.globs += 1;
                if self.globs > GLOB_LIMIT {
                    return Err(Error::Pattern(format!(
                        "that makes over {GLOB_LIMIT} globs; use fewer, or a tag"
                    )));
                }
                let all = self.known_names().chain(strangers.into_iter().flatten().copied());
                all.filter(|name| wildcard_match(glob, name)).map(Into::into).collect()
            }
        })
    }

    /// The shell turns an unquoted `web*` into `web.log`, which must not be dialled.
    fn check_local_file(&mut self, argument: &'a str) -> Result<(), Error> {
        let path = self.inventory.environment.folder().join(argument);
        if argument.is_empty() || path.symlink_metadata().is_err() {
            return Ok(());
        }
        match pattern::parse(argument) {
            Ok((Subject::Name(name), _)) if self.is_known(&name) => {}
            Ok((Subject::Label(label), _)) if self.inventory.labels().contains_key(&label) => {}
            Ok((Subject::Glob(_), _)) => {}
            _ if argument.starts_with("/dev/") => {
                return Err(Error::Pattern(format!(
                    "{argument:?} is a device; for a serial port, write serial://{argument}"
                )));
            }
            _ => {
                return Err(Error::Pattern(format!(
                    "{argument:?} is a local file and not a host of the inventory; if the shell \
                     expanded a pattern, put it in quotes, as in 'web*', and to dial this very \
                     name, write ssh:// before it"
                )));
            }
        }
        self.files.push(argument);
        Ok(())
    }

    fn no_match(&self, item: &str, subject: &Subject, is_exclusion: bool) -> Error {
        let labels = || self.inventory.labels().keys().map(String::as_str);
        let near = match subject {
            Subject::Label(label) => nearest(label, labels()).map(|near| format!("@{near}")),
            Subject::Name(text) | Subject::Glob(text) => self.near_names(text),
        };
        let advice = match near {
            Some(near) => format!("did you mean {near}?"),
            None if self.inventory.names().is_empty() => {
                "the inventory is empty, so add hosts to the config or to ~/.ssh/config".into()
            }
            None => "`sessmux hosts` lists the inventory".into(),
        };
        let what = if is_exclusion { "the exclusion " } else { "" };
        Error::NoMatch(format!("no host matches {what}{item:?}; {advice}"))
    }

    /// Compares the fixed text of a glob with as much of each name, so `wbe*` finds `web01`.
    fn near_names(&self, text: &str) -> Option<String> {
        let Some(stem) =
            text.split(['*', '?']).max_by_key(|part| part.len()).filter(|&it| it != text)
        else {
            return nearest(text, self.known_names()).map(Into::into);
        };
        let length = stem.chars().count();
        let starts = |length| {
            self.known_names().map(move |name| {
                name.char_indices().nth(length).map_or(name, |(end, _)| &name[..end])
            })
        };
        let near = nearest(stem, starts(length).chain(starts(length.saturating_sub(1))))?;
        let names = self.known_names().filter(|name| name.starts_with(near));
        Some(fold_names(names.take(20)))
    }

    fn is_known(&self, name: &str) -> bool {
        self.inventory.definition(name).is_some()
    }

    fn known_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.inventory.names().iter().map(String::as_str)
    }
}

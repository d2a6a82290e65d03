//! OpenSSH's client config, read as `ssh` reads it.
//!
//! The files are parsed once into a flat list of sections, which is then evaluated for each host.

mod condition;
mod evaluate;
mod exec;
mod keywords;
mod line;
mod options;
mod reader;
mod session;
mod tokens;
mod values;

use std::collections::HashMap;

use self::condition::Condition;
pub(crate) use self::evaluate::{Evaluator, Query};
use self::line::Line;
pub(crate) use self::options::Route;
pub(crate) use self::tokens::Tokens;
pub(crate) use self::values::{Endpoint, Values};
use crate::{Environment, Error, Origin};

/// The user's file and then the system's, with all that they include.
#[derive(Default)]
pub(crate) struct SshConfig {
    sections: Vec<Section>,
    /// The sections that can only apply to certain names, so that a host need not try them all.
    by_name: HashMap<String, Vec<usize>>,
    /// The other sections.
    general: Vec<usize>,
    /// The concrete `Host` names of the user's files.
    definitions: HashMap<String, Origin>,
    /// Some `Match` mentions `final`.
    wants_final_pass: bool,
    warnings: Vec<String>,
}

/// Lines that apply together.
struct Section {
    /// The section that holds the `Include` which led here, or that this one continues after it.
    parent: Option<usize>,
    condition: Condition,
    lines: Vec<Line>,
}

impl SshConfig {
    pub(crate) fn read(environment: &Environment) -> Result<Self, Error> {
        reader::read(environment)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(String::as_str)
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Origin> {
        self.definitions.get(name)
    }

    fn push(&mut self, parent: Option<usize>, condition: Condition) -> usize {
        let index = self.sections.len();
        self.sections.push(Section { parent, condition, lines: Vec::new() });
        let names = self.conditions(index).find_map(Condition::only_names).map(<[_]>::to_vec);
        match names {
            Some(names) => {
                names.into_iter().for_each(|it| self.by_name.entry(it).or_default().push(index))
            }
            None => self.general.push(index),
        }
        index
    }

    /// The condition of a section and those of its ancestors, all of which must hold.
    fn conditions(&self, index: usize) -> impl Iterator<Item = &Condition> {
        let chain = std::iter::successors(Some(index), |&index| self.sections[index].parent);
        chain.map(|index| &self.sections[index].condition)
    }

    /// The sections that might apply to `name`, in order.
    fn candidates(&self, name: &str) -> Vec<usize> {
        let mut all = self.general.clone();
        all.extend(self.by_name.get(name).into_iter().flatten());
        all.sort();
        all.dedup();
        all
    }
}

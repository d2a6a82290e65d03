//! A request for hosts, and its answer.

use crate::Host;

/// Which hosts are wanted: HOSTS arguments, less the excluded ones.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(crate) patterns: Vec<String>,
    pub(crate) excluded: Vec<String>,
    pub(crate) purpose: Purpose,
    /// Resolve the jump hosts, even if not for connecting.
    pub(crate) has_routes: bool,
}

impl Selection {
    /// The hosts that `patterns` stand for; with none, the whole inventory.
    pub fn new(patterns: &[String]) -> Self {
        Self {
            patterns: patterns.into(),
            excluded: Vec::new(),
            purpose: Purpose::default(),
            has_routes: false,
        }
    }

    /// Leaves out the hosts that `patterns` stand for.
    #[must_use]
    pub fn exclude(mut self, patterns: &[String]) -> Self {
        self.excluded.extend_from_slice(patterns);
        self
    }

    /// Says what the hosts are for.
    #[must_use]
    pub fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }
}

/// What hosts are selected for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// To show them. No command runs, so a `Match exec` block is left out.
    #[default]
    List,
    /// To name them. As `List`, but quicker, since nothing past the route is settled.
    Name,
    /// To dial them. `Match exec` runs.
    Connect,
}

/// The hosts of a [`Selection`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected {
    /// In natural order, without repeats.
    pub hosts: Vec<Host>,
    /// What the user should hear about the arguments and ssh_config.
    pub warnings: Vec<String>,
}

//! How much of each thing a soak has done.

use std::collections::BTreeMap;
use std::fmt;

use indicatif::HumanCount;
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Tally(Mutex<BTreeMap<&'static str, u64>>);

impl Tally {
    pub(crate) fn add(&self, what: &'static str, count: usize) {
        *self.0.lock().entry(what).or_default() += count as u64;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = self.0.lock().clone().into_iter();
        counts.try_for_each(|(what, it)| writeln!(f, "{:>13}  {what}", HumanCount(it).to_string()))
    }
}

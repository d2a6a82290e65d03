//! known_hosts files in memory, so that many hosts do not each read and search all of them.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use super::line::{Hashed, Line, Names};

/// The lines of one file.
#[derive(Default)]
pub(in crate::ssh) struct Index {
    /// The state of the file that they were read from.
    pub(super) stamp: Option<Stamp>,
    lines: Vec<Box<str>>,
    by_name: HashMap<String, Vec<usize>>,
    patterns: Vec<usize>,
    /// Each has a salt of its own, so each must be tried for each name.
    hashed: Vec<(Hashed, usize)>,
}

/// Changes when the file does.
#[derive(PartialEq)]
pub(super) struct Stamp([u64; 3], [i64; 4]);

impl Stamp {
    pub(super) fn of(file: &Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self([file.dev(), file.ino(), file.len()], times)
    }
}

impl Index {
    pub(super) fn of(text: &str) -> Self {
        let mut index = Self::default();
        for text in text.lines() {
            let at = index.lines.len();
            index.lines.push(text.into());
            match Line::parse(text).and_then(|line| line.kind_of_names()) {
                Some(Names::Plain(names)) => names.split(',').for_each(|name| index.file(name, at)),
                Some(Names::Patterns) => index.patterns.push(at),
                Some(Names::Hashed(hashed)) => index.hashed.push((hashed, at)),
                None => {}
            }
        }
        index
    }

    /// Adds a last line that is known to be about `name` alone, even if it is hashed.
    pub(super) fn push(&mut self, name: &str, text: &str) {
        self.file(name, self.lines.len());
        self.lines.push(text.into());
    }

    fn file(&mut self, name: &str, at: usize) {
        self.by_name.entry(name.to_ascii_lowercase()).or_default().push(at);
    }

    /// The lines that may be about one of `names`, in order and with their numbers.
    pub(super) fn candidates(
        &self,
        names: &[&str],
    ) -> impl Iterator<Item = (usize, &str)> + use<'_> {
        let mut found = self.patterns.clone();
        for name in names {
            found.extend(self.by_name.get(*name).into_iter().flatten());
            found.extend(self.hashed.iter().filter(|(it, _)| it.is_of(name)).map(|(_, at)| at));
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|at| (at + 1, &*self.lines[at]))
    }
}

//! The tags that the files define, and the hosts that each comes to.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::lines::{Fault, expand, lines};
use crate::Error;
use crate::import::harvest::{Harvest, Note};
use crate::import::source::{self, fault, fault_at};
use crate::range::HOST_LIMIT;

/// How many members there may be in all, with those of a nested tag counted for each tag above it.
const MEMBER_LIMIT: usize = 1_000_000;
const TOO_MANY: &str = "it comes to over 100,000 hosts or 1,000,000 members of clusters";

#[derive(Default)]
pub(super) struct Clusters {
    /// In the order of the files.
    tags: Vec<String>,
    members: HashMap<String, Vec<String>>,
    count: usize,
}

impl Clusters {
    /// A line is a tag and its members. It replaces what an earlier file says of that tag.
    pub(super) fn read_clusters(
        &mut self,
        path: &Path,
        harvest: &mut Harvest,
    ) -> Result<(), Error> {
        self.define(path, lines(&source::text(path)?), harvest)
    }

    pub(super) fn define(
        &mut self,
        path: &Path,
        lines: Vec<(usize, String)>,
        harvest: &mut Harvest,
    ) -> Result<(), Error> {
        let mut seen = HashSet::new();
        for (number, line) in &lines {
            let mut words = line.split_whitespace();
            let tag = words.next().unwrap_or_default();
            if words.clone().next().is_none() {
                harvest
                    .notes
                    .push(Note::Lost(format!("the cluster {tag:?}, which has no members")));
                continue;
            }
            let members = self.spell_out(words, path, *number, harvest)?;
            if seen.insert(tag) {
                self.members_of(tag).clear();
            }
            self.members_of(tag).extend(members);
        }
        Ok(())
    }

    /// A line is a host and its tags.
    pub(super) fn read_tags(&mut self, path: &Path, harvest: &mut Harvest) -> Result<(), Error> {
        for (number, line) in lines(&source::text(path)?) {
            let mut words = line.split_whitespace();
            let hosts = self.spell_out(words.next().into_iter(), path, number, harvest)?;
            let mut tags = self.spell_out(words, path, number, harvest)?;
            tags.extend(tags.is_empty().then(String::new));
            self.count += hosts.len() * tags.len();
            if self.count > MEMBER_LIMIT {
                return Err(fault_at(path, number, TOO_MANY));
            }
            tags.iter().for_each(|tag| self.members_of(tag).extend(hosts.iter().cloned()));
        }
        Ok(())
    }

    fn members_of(&mut self, tag: &str) -> &mut Vec<String> {
        self.members.entry(tag.into()).or_insert_with(|| {
            self.tags.push(tag.into());
            Vec::new()
        })
    }

    fn spell_out<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
        path: &Path,
        line: usize,
        harvest: &mut Harvest,
    ) -> Result<Vec<String>, Error> {
        let mut all = Vec::new();
        for word in words {
            match expand(word, HOST_LIMIT.min(MEMBER_LIMIT.saturating_sub(self.count))) {
                Ok(words) => {
                    // One too long for a name counts for more, which bounds the memory too.
                    self.count += words.iter().map(|it| 1 + it.len() / 256).sum::<usize>();
                    all.extend(words);
                }
                Err(Fault::TooMany) => return Err(fault_at(path, line, TOO_MANY)),
                Err(Fault::Bad(why)) => {
                    let file = path.file_name().unwrap_or_default().display();
                    harvest.refuse(format!("a name in line {line} of {file}"), why);
                }
            }
        }
        Ok(all)
    }

    /// Each host as `[user@]host[:port]`, with every tag that opens it.
    pub(super) fn hosts(&self, path: &Path) -> Result<Vec<(String, Vec<String>)>, Error> {
        let (mut hosts, mut places) = (Vec::<(String, Vec<String>)>::new(), HashMap::new());
        let mut steps = 0;
        for tag in &self.tags {
            let mut seen = HashSet::from([(None, &**tag)]);
            let mut open = vec![(None, &**tag)];
            while let Some((outer_user, parent)) = open.pop() {
                for member in &self.members[parent] {
                    steps += 1;
                    if steps > MEMBER_LIMIT || hosts.len() > HOST_LIMIT {
                        return Err(fault(path, TOO_MANY));
                    }
                    let (user, name) = split_user(member);
                    // The user before a tag replaces those of its members.
                    let user = outer_user.or(user);
                    if name != parent && self.members.contains_key(name) {
                        open.extend(seen.insert((user, name)).then_some((user, name)));
                        continue;
                    }
                    let at = *places.entry((user, name)).or_insert_with(|| {
                        let login = user.map(|it| format!("{it}@")).unwrap_or_default();
                        hosts.push((login + name, Vec::new()));
                        hosts.len() - 1
                    });
                    hosts[at].1.push(tag.clone());
                }
            }
        }
        Ok(hosts)
    }
}

fn split_user(member: &str) -> (Option<&str>, &str) {
    match member.rsplit_once('@') {
        Some((user, name)) => (Some(user).filter(|it| !it.is_empty()), name),
        None => (None, member),
    }
}

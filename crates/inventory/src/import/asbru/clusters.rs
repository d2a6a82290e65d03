//! Auto-clusters, as tags of the connections that match now.

use regex::Regex;

use super::perl::{self, Subject};
use super::record::Record;
use crate::import::harvest::{Entry, Note};

const LIMIT: usize = 1000;
/// The key of each pattern, and that of the connection's text which it must match.
const CONDITIONS: [(&str, &str); 4] =
    [("name", "name"), ("host", "ip"), ("title", "title"), ("desc", "description")];

pub(super) struct AutoClusters<'a>(Vec<(&'a str, Vec<(&'static str, Regex)>)>);

impl<'a> AutoClusters<'a> {
    pub(super) fn read(defaults: Record<'a>, notes: &mut Vec<Note>) -> Self {
        let mut clusters = Vec::new();
        for (index, (name, cluster)) in defaults.child("auto cluster").children().enumerate() {
            if index == LIMIT {
                notes.push(Note::Lost("auto-clusters beyond the limit of 1,000".into()));
                break;
            }
            let given = CONDITIONS.into_iter().filter(|(key, _)| !cluster.text(key).is_empty());
            let conditions = given.map(|(key, subject)| {
                let pattern = perl::pattern(cluster.text(key), Subject::Text)?;
                Ok((subject, Regex::new(&pattern).map_err(|_| "a pattern is too large")?))
            });
            match conditions.collect::<Result<_, String>>() {
                Ok(conditions) => clusters.push((name, conditions)),
                Err(why) => notes.push(Note::Lost(format!("the auto-cluster {name:?}, as {why}"))),
            }
        }
        if !clusters.is_empty() {
            notes.push(Note::Changed(
                "auto-clusters became tags of the hosts that match now".into(),
            ));
        }
        Self(clusters)
    }

    pub(super) fn tag(&self, entry: &mut Entry, record: Record) {
        let is_met = |(key, pattern): &(&str, Regex)| pattern.is_match(record.text(key));
        let members = self.0.iter().filter(|(_, conditions)| conditions.iter().all(is_met));
        entry.tags.extend(members.map(|(name, _)| String::from(*name)));
    }
}

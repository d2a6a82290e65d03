//! The hosts and workspaces that an argument could name. What cannot be read offers nothing.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clap_complete::engine::{CompletionCandidate, PathCompleter, ValueCompleter};
use sessmux_core::Caller;

use crate::client::{self, Pane};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Host,
    Hosts,
    /// A file here, or the start of one on a host.
    Place,
    Target,
    Workspace,
    Saved,
}

impl Kind {
    pub(super) fn candidates(self, typed: &OsStr, caller: &Caller) -> Vec<CompletionCandidate> {
        let text = typed.to_string_lossy();
        let names = match self {
            Self::Host | Self::Hosts => hosts(&text, self == Self::Hosts, caller),
            Self::Place => hosts(&text, true, caller).into_iter().map(|it| it + ":").collect(),
            Self::Target | Self::Workspace => running(self == Self::Target, caller),
            Self::Saved => caller.shelf().list().into_iter().flatten().map(|it| it.0).collect(),
        };
        let names = names.into_iter().filter(|name| name.starts_with(&*text));
        let mut candidates = Vec::from_iter(names.map(CompletionCandidate::new));
        if matches!(self, Self::Place | Self::Saved) {
            candidates.extend(PathCompleter::any().complete(typed));
        }
        candidates
    }
}

/// Each comes after the earlier items of the list and the user, if those are typed.
fn hosts(typed: &str, has_labels: bool, caller: &Caller) -> Vec<String> {
    let Ok(catalog) = caller.load_catalog() else { return Vec::new() };
    let (earlier, item) = typed.split_at(typed.rfind(',').map_or(0, |comma| comma + 1));
    if item.starts_with('@') && has_labels {
        let labels = catalog.entries().iter().flat_map(|entry| {
            let parents =
                entry.group.iter().flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..at]));
            entry.tags.iter().chain(&entry.group).map(String::as_str).chain(parents)
        });
        return BTreeSet::from_iter(labels).iter().map(|it| format!("{earlier}@{it}")).collect();
    }
    let user = &item[..item.rfind('@').map_or(0, |at| at + 1)];
    catalog.entries().iter().map(|entry| format!("{earlier}{user}{}", entry.name)).collect()
}

fn running(has_panes: bool, caller: &Caller) -> Vec<String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok();
    let panes = runtime.and_then(|it| it.block_on(client::panes(caller)).ok()).unwrap_or_default();
    let names = panes.into_iter().flat_map(|Pane { id, workspace, host }| {
        host.into_iter().chain([id]).filter(|_| has_panes).chain([workspace])
    });
    BTreeSet::from_iter(names).into_iter().collect()
}

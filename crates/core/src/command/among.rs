//! Picking panes of a tab by HOSTS.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use sessmux_inventory::{spell_out, wildcard_match};

use crate::mux::Registry;
use crate::phrase::names_of;
use crate::{Error, PaneId, Session};

/// Each glob is compared with every pane.
const MOST_GLOBS: usize = 1000;

type Index = HashMap<String, Vec<PaneId>>;

/// The panes in the tab of `pane` that `hosts` stand for. An item that matches none is an error:
/// a typo would leave in the very host that was to be spared.
pub(super) fn pick(
    registry: &Registry,
    pane: PaneId,
    hosts: &[String],
) -> Result<BTreeSet<PaneId>, Error> {
    let panes = registry.tab_of(pane).layout.panes();
    let sessions = Vec::from_iter(panes.iter().map(|id| &*registry.panes[id].session));
    let named = index(&sessions, |it| vec![it.label().into(), it.id().to_string()]);
    let labelled = LazyCell::new(|| index(&sessions, labels));
    let (mut picked, mut globs) = (BTreeSet::new(), 0);
    for (item, names) in spell_out(hosts)? {
        let mut found = Vec::new();
        for name in names {
            if let Some(label) = name.strip_prefix('@') {
                found.extend(labelled.get(label).into_iter().flatten());
            } else if name.contains(['*', '?']) {
                globs += 1;
                if globs > MOST_GLOBS {
                    return Err(Error::Usage(format!(
                        "that makes over {MOST_GLOBS} globs; use fewer"
                    )));
                }
                let fitting = sessions.iter().filter(|it| wildcard_match(&name, it.label()));
                found.extend(fitting.map(|it| it.id()));
            } else {
                found.extend(named.get(&name).into_iter().flatten());
            }
        }
        if found.is_empty() {
            let all = names_of(sessions);
            return Err(Error::Usage(format!(
                "no pane of this tab matches {item:?}; it has {all}"
            )));
        }
        picked.extend(found);
    }
    Ok(picked)
}

fn index(sessions: &[&Session], keys: impl Fn(&Session) -> Vec<String>) -> Index {
    let mut index = Index::new();
    for session in sessions {
        keys(session).into_iter().for_each(|key| index.entry(key).or_default().push(session.id()));
    }
    index
}

/// Its host's tags, its group, and the groups above that.
fn labels(session: &Session) -> Vec<String> {
    let origin = session.origin();
    let Some(host) = origin.source.host() else { return Vec::new() };
    let groups = host.group.iter().flat_map(|group| {
        group.match_indices('/').map(|(end, _)| group[..end].to_owned()).chain([group.clone()])
    });
    groups.chain(host.tags.iter().cloned()).collect()
}

/// The question before these panes close, unless all of them have ended.
pub(super) fn ask_if_live(
    what: &str,
    registry: &Registry,
    panes: impl IntoIterator<Item = PaneId>,
) -> Option<String> {
    let sessions = panes.into_iter().map(|pane| &*registry.panes[&pane].session);
    let live = Vec::from_iter(sessions.filter(|session| session.state() != crate::State::Ended));
    match live[..] {
        [] => None,
        [one] => Some(format!("{what}, and hang up {}?", one.label())),
        _ => Some(format!("{what}, and hang up {} sessions?", live.len())),
    }
}

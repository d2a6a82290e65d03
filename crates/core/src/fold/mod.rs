//! Grouping the panes of a tab whose screens are the same.

mod digest;
mod excerpt;
mod follower;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use regex::Regex;
use sessmux_inventory::fold_names;
use tokio::sync::Notify;

use digest::{Digest, Tally};
pub use excerpt::{Difference, Excerpt};
pub(crate) use follower::Follower;

use crate::{PaneId, Session, State, Watch};

/// Panes that show the same since their last command.
pub struct Group {
    name: String,
    panes: Vec<PaneId>,
    /// That of the first pane.
    digest: Arc<Digest>,
    /// What each of its lines is compared by.
    keys: Vec<u64>,
    excerpt: OnceLock<Vec<Excerpt>>,
}

/// The largest group first.
pub(crate) type Groups = Arc<[Group]>;

impl Group {
    /// Its hosts, as a range such as `web[001-197]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its panes, in the order of the tab.
    pub fn panes(&self) -> &[PaneId] {
        &self.panes
    }

    /// The state of all its sessions.
    pub fn state(&self) -> State {
        self.digest.state
    }

    /// What automation is doing in all of them.
    pub fn activity(&self) -> Option<&str> {
        self.digest.activity.as_deref()
    }
}

/// The digests of a tab's screens. Each is made again only when its screen has changed.
#[derive(Default)]
pub(crate) struct Folder {
    screens: BTreeMap<PaneId, Screen>,
    order: Vec<PaneId>,
    tally: Tally,
    masks: Vec<Regex>,
    /// Told when a screen changes.
    wake: Arc<Notify>,
}

struct Screen {
    session: Arc<Session>,
    watch: Arc<Watch>,
    digest: Option<Arc<Digest>>,
    is_stale: bool,
}

impl Folder {
    /// Takes on the tab's panes and masks as they are now.
    pub(crate) fn adopt(&mut self, sessions: &[Arc<Session>], masks: &[String]) {
        if !self.masks.iter().map(Regex::as_str).eq(masks) {
            self.masks = masks.iter().filter_map(|mask| Regex::new(mask).ok()).collect();
            self.screens.values_mut().for_each(|screen| screen.is_stale = true);
        }
        if self.order.iter().copied().eq(sessions.iter().map(|session| session.id())) {
            return;
        }
        let mut old = std::mem::take(&mut self.screens);
        for session in sessions {
            let new = || Screen {
                session: session.clone(),
                watch: session.watch(&self.wake),
                digest: None,
                is_stale: true,
            };
            self.screens.insert(session.id(), old.remove(&session.id()).unwrap_or_else(new));
        }
        old.into_values()
            .filter_map(|screen| screen.digest)
            .for_each(|digest| self.tally.remove(&digest));
        self.order = sessions.iter().map(|session| session.id()).collect();
    }

    /// Whether any screen has changed since the last call.
    fn note_changes(&mut self) -> bool {
        let changed = self.screens.values_mut().filter(|screen| screen.watch.take_change());
        changed.map(|screen| screen.is_stale = true).count() > 0
    }

    pub(crate) async fn groups(&mut self) -> Groups {
        self.note_changes();
        for (count, screen) in
            self.screens.values_mut().filter(|screen| screen.is_stale).enumerate()
        {
            let digest = Arc::new(Digest::of(&screen.session, &self.masks));
            self.tally.add(&digest);
            screen.digest.replace(digest).inspect(|old| self.tally.remove(old));
            screen.is_stale = false;
            // Echoes go on meanwhile.
            if count % 16 == 15 {
                tokio::task::yield_now().await;
            }
        }
        let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<&Screen>>::new());
        for screen in self.order.iter().map(|pane| &self.screens[pane]) {
            let key = screen.digest.as_ref().map(|digest| digest.key(&self.tally));
            let place = *places.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(screen);
        }
        let group = |screens: Vec<&Screen>| {
            let digest = screens[0].digest.clone()?;
            Some(Group {
                name: fold_names(screens.iter().map(|screen| screen.session.label())),
                panes: screens.iter().map(|screen| screen.session.id()).collect(),
                keys: digest.lines.iter().map(|line| self.tally.key(line)).collect(),
                digest,
                excerpt: OnceLock::new(),
            })
        };
        let mut groups: Vec<_> = groups.into_iter().filter_map(group).collect();
        // Hosts that are down are no majority to measure the others by.
        groups.sort_by_key(|group| {
            (group.state() != State::Live, std::cmp::Reverse(group.panes.len()))
        });
        groups.into()
    }
}

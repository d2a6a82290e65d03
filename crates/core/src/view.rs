//! What a client shows, apart from the screens of the panes.

use std::sync::Arc;

use sessmux_inventory::{Look, Tint};

use crate::Logging;
use crate::mux::{Registry, Tab, has_room_beside};
use crate::session::Audience;
use crate::{Area, Asked, Divergence, Group, Mark, PaneId, Progress, Session, State, WorkspaceId};

/// A snapshot of a workspace.
#[non_exhaustive]
pub struct View {
    /// The workspace's name.
    pub workspace: String,
    /// Its tabs, in order.
    pub tabs: Vec<TabView>,
    /// The index of the tab that shows.
    pub current: usize,
    /// The room that the panes fill. Another client may have set it.
    pub area: Area,
    /// The panes that show. One has the focus.
    pub tiles: Vec<Tile>,
    /// How many panes of the tab do not show.
    pub hidden: usize,
    /// Whether they are hidden by choice, and not for lack of room.
    pub zoomed: bool,
    /// Set while the tab's broadcast is on.
    pub broadcast: Option<Broadcast>,
    /// Set while the tab is folded. The one tile is then the focused pane.
    pub fold: Option<Fold>,
    /// Set while the guard holds keys.
    pub held: Option<Divergence>,
    /// Whether the broadcast is narrowed to a group.
    pub is_narrowed: bool,
    /// Set while a rollout runs in the tab.
    pub rollout: Option<Progress>,
}

/// The panes of a tab, grouped by what they show.
#[non_exhaustive]
pub struct Fold {
    /// The majority first.
    pub groups: Arc<[Group]>,
    /// Each group's part in the broadcast.
    pub shares: Vec<Share>,
    /// The colours of each group's hosts, each once.
    pub tints: Vec<Vec<Tint>>,
    /// The index of the group that holds the focused pane.
    pub focused: usize,
    /// Whether the panes are half as wide as the room, so that two fit side by side.
    pub has_room_beside: bool,
}

/// What a group has to do with its tab's broadcast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// How many of its panes are in the broadcast.
    pub members: usize,
    /// How many would get the next key.
    pub receivers: usize,
    /// How many have missed input.
    pub missed: usize,
    /// Its first pane that is in the broadcast, if any is.
    pub first: Option<PaneId>,
}

/// A tab, as the status line names it.
#[non_exhaustive]
pub struct TabView {
    /// Its name.
    pub name: String,
    /// False while it goes by its focused pane.
    pub is_named: bool,
    /// Whether its broadcast is on.
    pub broadcast: bool,
    /// How many panes it has.
    pub panes: usize,
    /// The one with the focus.
    pub focus: PaneId,
    /// What has happened in it unseen.
    pub mark: Option<Mark>,
    /// The colour of its focused pane.
    pub tint: Option<Tint>,
}

/// A workspace, as a list of them shows it.
#[non_exhaustive]
pub struct WorkspaceView {
    /// Its name.
    pub name: String,
    /// Its tabs, in order.
    pub tabs: Vec<TabView>,
}

/// A pane that shows.
#[non_exhaustive]
pub struct Tile {
    /// Its session.
    pub session: Arc<Session>,
    /// The state of that session.
    pub state: State,
    /// The box around it, unless it shows alone.
    pub border: Option<Area>,
    /// Where its screen goes.
    pub content: Area,
    /// Whether it has the focus.
    pub focused: bool,
    /// Its part in the broadcast.
    pub part: Part,
    /// What automation is doing in it, or else what is wrong with its log.
    pub activity: Option<String>,
    /// The question that its keys answer.
    pub asked: Option<Asked>,
    /// Whether its keys are being recorded.
    pub is_recording: bool,
    /// Its log.
    pub log: Option<Logging>,
    /// The colour and the highlights of its host.
    pub look: Look,
}

/// What a pane has to do with its tab's broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The broadcast is off.
    Off,
    /// It gets the next key that is broadcast.
    Receives,
    /// It is a member, but would not get that key.
    Waits,
    /// It was taken out.
    Out,
}

/// Who gets the next key that is broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Broadcast {
    /// False while the focused pane is out, and so keeps its keys.
    pub active: bool,
    /// How many members get it.
    pub receivers: usize,
    /// How many panes the tab has.
    pub panes: usize,
    /// How many live members have missed input.
    pub missed: usize,
}

impl Registry {
    pub(crate) fn view(&self, id: WorkspaceId) -> Option<View> {
        let workspace = self.workspaces.get(&id)?;
        let tab = workspace.tab();
        let focus = &self.panes[&tab.focus];
        let audience = focus.session.audience();
        let is_pasting = tab.broadcast && self.members(tab.focus).iter().any(|it| it.is_pasting());
        let part = |pane: PaneId| match &self.panes[&pane] {
            _ if !tab.broadcast => Part::Off,
            pane if !pane.member => Part::Out,
            _ if tab.sits_out(pane) || is_pasting && audience == Audience::Program => Part::Waits,
            pane if pane.session.admits(&audience).is_err() => Part::Waits,
            _ => Part::Receives,
        };
        let placements = tab.place(workspace.area);
        let tiles = placements.iter().filter(|placement| placement.shows).map(|placement| {
            let session = self.panes[&placement.pane].session.clone();
            let log = session.logging();
            let trouble = || Some(format!("log: {}", log.as_ref()?.trouble.as_ref()?));
            Tile {
                state: session.state(),
                activity: session.activity().or_else(trouble),
                asked: session.asked(),
                is_recording: session.is_recording(),
                log,
                look: session.look(),
                session,
                border: placement.border,
                content: placement.content,
                focused: placement.pane == tab.focus,
                part: part(placement.pane),
            }
        });
        let tiles: Vec<_> = tiles.collect();
        let share = |panes: &mut dyn Iterator<Item = PaneId>| {
            let mut share = Share::default();
            for (id, pane) in
                panes.filter_map(|id| Some((id, self.panes.get(&id).filter(|it| it.member)?)))
            {
                share.members += 1;
                share.first.get_or_insert(id);
                share.receivers += usize::from(part(id) == Part::Receives);
                share.missed +=
                    usize::from(pane.session.has_missed() && pane.session.state() == State::Live);
            }
            share
        };
        let broadcast = tab.broadcast.then(|| {
            let Share { receivers, missed, .. } =
                share(&mut placements.iter().map(|placed| placed.pane));
            Broadcast { active: focus.member, receivers, panes: placements.len(), missed }
        });
        let fold = tab
            .shown_groups()
            .filter(|_| !tab.zoomed && tab.is_folded(workspace.area))
            .and_then(|groups| {
                Some(Fold {
                    shares: groups
                        .iter()
                        .map(|group| share(&mut group.panes().iter().copied()))
                        .collect(),
                    tints: groups.iter().map(|group| self.tints(group.panes())).collect(),
                    focused: groups.iter().position(|group| group.panes().contains(&tab.focus))?,
                    has_room_beside: has_room_beside(workspace.area),
                    groups,
                })
            });
        Some(View {
            workspace: workspace.name.clone(),
            tabs: workspace.tabs.iter().map(|tab| self.tab_view(tab)).collect(),
            current: workspace.current,
            area: workspace.area,
            hidden: if fold.is_some() { 0 } else { placements.len() - tiles.len() },
            fold,
            held: tab.held.as_ref().map(|survey| survey.describe(tab.focus)),
            is_narrowed: tab.wide.is_some(),
            rollout: tab.stage.as_ref().map(|stage| stage.progress),
            zoomed: tab.zoomed,
            tiles,
            broadcast,
        })
    }

    pub(crate) fn outline(&self) -> Vec<WorkspaceView> {
        let views = self.workspaces.values().map(|workspace| WorkspaceView {
            name: workspace.name.clone(),
            tabs: workspace.tabs.iter().map(|tab| self.tab_view(tab)).collect(),
        });
        views.collect()
    }

    fn tints(&self, panes: &[PaneId]) -> Vec<Tint> {
        let mut tints = Vec::<Tint>::new();
        for tint in panes.iter().filter_map(|id| self.panes.get(id)?.session.look().tint) {
            match tints.iter_mut().find(|known| known.color == tint.color) {
                // Groups of one colour go by what their names share, as prod/eu and prod/us do.
                Some(known) if known.label != tint.label => {
                    let top = |tint: &Tint| Some(tint.label.as_ref()?.split('/').next()?.into());
                    known.label = top(known).filter(|own| Some(own) == top(&tint).as_ref());
                }
                Some(_) => {}
                None => tints.push(tint),
            }
        }
        tints
    }

    fn tab_view(&self, tab: &Tab) -> TabView {
        TabView {
            name: tab.name.clone().unwrap_or_else(|| self.panes[&tab.focus].session.label().into()),
            is_named: tab.name.is_some(),
            broadcast: tab.broadcast,
            panes: tab.layout.panes().len(),
            focus: tab.focus,
            mark: tab.mark,
            tint: self.panes[&tab.focus].session.look().tint,
        }
    }
}

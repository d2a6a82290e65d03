//! Opening the tabs of a draft.

use sessmux_inventory::TabPlan;
use sessmux_secrets::Environment;

use super::Draft;
use super::draft::{Leaf, Part, Shape};
use crate::id::TabId;
use crate::layout::{Axis, Layout, Preset};
use crate::mux::{Opener, Registry, Tab};
use crate::session::{Source, start_in};
use crate::{Area, Mux, PaneId, WorkspaceId};

/// Adds the tabs to a workspace, and gives the index of the one that is to be current. The caller
/// has checked that there is room.
pub(crate) fn build(
    mux: &Mux,
    registry: &mut Registry,
    workspace: WorkspaceId,
    draft: Draft,
    environment: &Environment,
) -> usize {
    let first = registry.workspaces[&workspace].tabs.len();
    let current = draft.tabs.iter().position(|(plan, _)| plan.root.focus).unwrap_or(0);
    for (plan, root) in draft.tabs {
        let tab = TabId(registry.new_id());
        let (focus, started) = (None, Vec::new());
        Builder { mux, registry, environment, workspace, tab, focus, started }.tab(plan, root);
    }
    first + current
}

struct Builder<'a> {
    mux: &'a Mux,
    registry: &'a mut Registry,
    environment: &'a Environment,
    workspace: WorkspaceId,
    tab: TabId,
    focus: Option<PaneId>,
    started: Vec<PaneId>,
}

impl Builder<'_> {
    fn tab(mut self, plan: TabPlan, mut root: Part) {
        self.share_questions(&mut root, plan.cluster);
        let preset = match &root.shape {
            Shape::Split(preset, parts) if parts.iter().all(is_plain) => Some(*preset),
            _ => None,
        };
        let layout = self.layout(root, self.registry.workspaces[&self.workspace].area);
        let focus = self.focus.unwrap_or(self.started[0]);
        self.registry.workspace_mut(self.workspace).tabs.push(Tab::new(self.tab, focus));
        self.registry.change_tab(focus, |tab, _| {
            (tab.layout, tab.preset, tab.name, tab.masks) = (layout, preset, plan.name, plan.masks);
            (tab.is_cluster, tab.broadcast) =
                (plan.cluster, plan.broadcast.unwrap_or(plan.cluster));
            (tab.wants_fold, tab.wants_guard) = (plan.fold, plan.guard);
            tab.zoomed = plan.zoom && self.started.len() > 1;
        });
        self.started.iter().for_each(|pane| self.mux.start(self.registry, *pane));
    }

    /// A typed password is shared within a cluster. Other hosts may have nothing in common.
    fn share_questions(&self, root: &mut Part, is_cluster: bool) {
        let mut leaves = root.leaves_mut();
        let size = if is_cluster { leaves.len() } else { 1 };
        for group in leaves.chunks_mut(size) {
            let hosts = group.iter().filter_map(|leaf| leaf.source.host());
            let together = self.mux.0.connector.together(hosts);
            for leaf in group {
                if let Source::Host(_, connector) = &mut leaf.source {
                    *connector = together.clone();
                }
            }
        }
    }

    fn layout(&mut self, part: Part, area: Area) -> Layout {
        let (preset, parts) = match part.shape {
            Shape::Pane(leaf) => return Layout::Pane(self.pane(leaf)),
            Shape::Split(preset, parts) => (preset, parts),
        };
        let given = Vec::from_iter(parts.iter().filter_map(|part| part.size));
        if given.is_empty() {
            return preset.arrange_parts(parts, area, |part, area| self.layout(part, area));
        }
        let axis = if preset == Preset::Rows { Axis::Down } else { Axis::Across };
        let rest = (100.0 - given.iter().sum::<f64>()) / (parts.len() - given.len()) as f64;
        let shares = Vec::from_iter(parts.iter().map(|part| part.size.unwrap_or(rest)));
        let places = shares.iter().map(|share| (*share, Layout::Pane(PaneId(0))));
        let tiles = Layout::of_shares(axis, places).tiles(area);
        let layouts = parts.into_iter().zip(tiles).map(|(part, (_, area))| self.layout(part, area));
        Layout::of_shares(axis, shares.into_iter().zip(layouts))
    }

    fn pane(&mut self, leaf: Leaf) -> PaneId {
        let mut environment = self.environment.clone();
        if leaf.folder != environment.folder() {
            start_in(leaf.folder, &mut environment);
        }
        let opener = Opener { mux: self.mux, config: leaf.config, environment: &environment };
        let pane = opener.add(self.registry, self.workspace, self.tab, leaf.source, leaf.member);
        self.focus = self.focus.or(leaf.focus.then_some(pane));
        self.started.push(pane);
        pane
    }
}

fn is_plain(part: &Part) -> bool {
    part.size.is_none() && matches!(part.shape, Shape::Pane(_))
}

//! From a live workspace to a plan.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use sessmux_inventory::{Arrangement, Plan, Protocol, Run, Slot, TabPlan};

use super::PRESETS;
use crate::layout::{Axis, Layout, Preset};
use crate::mux::{Registry, Tab};
use crate::session::{Origin, Source};
use crate::{PaneId, Session, WorkspaceId};

/// What is copied under the registry's lock. All the rest is found out after that.
pub(crate) struct Sketch {
    pub(crate) name: String,
    tabs: Vec<TabSketch>,
}

struct TabSketch {
    plan: TabPlan,
    layout: Layout,
    preset: Option<Preset>,
    focus: PaneId,
    is_current: bool,
    /// Each with whether it is a member of the broadcast.
    panes: HashMap<PaneId, (Arc<Session>, bool)>,
}

/// Whether a pane is part of saved and kept layouts.
#[derive(Clone, Copy)]
pub(crate) enum Saving {
    Always,
    /// It only stands in for others, unless somebody uses it after all.
    OnceUsed,
    /// What it runs will be gone.
    Never,
}

impl Registry {
    pub(crate) fn set_saving(&mut self, pane: PaneId, saving: Saving) {
        self.panes.entry(pane).and_modify(|pane| pane.saving = saving);
    }

    fn is_saved(&self, pane: PaneId) -> bool {
        let pane = &self.panes[&pane];
        match pane.saving {
            Saving::Always => true,
            Saving::OnceUsed => pane.session.has_taken_input(),
            Saving::Never => false,
        }
    }
}

impl Sketch {
    /// Gives nothing if the workspace has no pane to save.
    pub(crate) fn of(registry: &Registry, id: WorkspaceId) -> Option<Self> {
        let workspace = &registry.workspaces[&id];
        let all = workspace.tabs.iter().enumerate();
        let (indices, mut tabs): (Vec<_>, Vec<_>) =
            all.filter_map(|(index, tab)| Some((index, TabSketch::of(registry, tab)?))).unzip();
        let place = |index| indices.iter().position(|own| *own == index);
        // The first tab shows unless another does.
        if let Some(current @ 1..) =
            place(workspace.current).or_else(|| place(workspace.previous()?))
        {
            tabs[current].is_current = true;
        }
        (!tabs.is_empty()).then(|| Self { name: workspace.name.clone(), tabs })
    }
}

impl TabSketch {
    /// The tab as it would be, once the panes that are not saved had closed.
    fn of(registry: &Registry, tab: &Tab) -> Option<Self> {
        let (mut layout, mut focus, mut panes) = (tab.layout.clone(), tab.focus, HashMap::new());
        for id in tab.layout.panes() {
            if registry.is_saved(id) {
                panes.insert(id, (registry.panes[&id].session.clone(), registry.panes[&id].member));
            } else {
                let heir = layout.remove(id)?;
                focus = if focus == id { heir } else { focus };
            }
        }
        let mut plan = TabPlan::default();
        (plan.name, plan.masks) = (tab.name.clone(), tab.masks.clone());
        (plan.cluster, plan.broadcast) = (tab.is_cluster, Some(tab.broadcast));
        (plan.fold, plan.guard) = (tab.wants_fold, tab.wants_guard);
        plan.zoom = tab.zoomed && focus == tab.focus;
        Some(Self { plan, layout, preset: tab.preset, focus, is_current: false, panes })
    }
}

/// Turns sketches into plans. It blocks, since it asks the system where each shell is.
#[derive(Default)]
pub(crate) struct Scribe {
    /// Name even the usual config, so that no variable of a later login can stand in another.
    pub(crate) pins_config: bool,
    pub(crate) warnings: Vec<String>,
    /// The config of the first host, and whether it is the usual one.
    config: Option<(PathBuf, bool)>,
}

impl Scribe {
    pub(crate) fn plan(&mut self, sketch: &Sketch) -> Plan {
        let mut plan = Plan::default();
        plan.tabs = sketch.tabs.iter().map(|tab| self.tab(tab)).collect();
        let config = self.config.take().filter(|(_, is_usual)| self.pins_config || !is_usual);
        plan.config = config.map(|(path, _)| path);
        plan
    }

    fn tab(&mut self, tab: &TabSketch) -> TabPlan {
        let mut plan = tab.plan.clone();
        let panes = tab.layout.panes();
        // The first pane has the focus unless another does.
        let focus = Some(tab.focus).filter(|focus| *focus != panes[0]);
        plan.root = match tab.preset.filter(|it| panes.len() > 1 && tab.layout.is_as(*it)) {
            Some(preset) => self.flat(tab, &panes, preset, focus),
            None => self.slot(tab, &tab.layout, focus, 1),
        };
        plan.root.focus = tab.is_current;
        plan
    }

    fn flat(
        &mut self,
        tab: &TabSketch,
        panes: &[PaneId],
        preset: Preset,
        focus: Option<PaneId>,
    ) -> Slot {
        let mut slot = Slot::default();
        slot.layout = PRESETS.iter().find(|(own, _)| *own == preset).map(|(_, layout)| *layout);
        slot.panes = panes.iter().map(|pane| self.pane(tab, *pane, focus)).collect();
        slot
    }

    fn slot(
        &mut self,
        tab: &TabSketch,
        layout: &Layout,
        focus: Option<PaneId>,
        depth: usize,
    ) -> Slot {
        let mut slot = Slot::default();
        slot.layout = Some(match layout {
            Layout::Pane(pane) => return self.pane(tab, *pane, focus),
            _ if depth == Plan::DEEPEST => {
                return self.flat(tab, &layout.panes(), Preset::Tiled, focus);
            }
            Layout::Split(Axis::Across, _) => Arrangement::Columns,
            Layout::Split(Axis::Down, _) => Arrangement::Rows,
        });
        let parts = layout.shares();
        let total: f64 = parts.iter().map(|(share, _)| share).sum();
        let is_even = parts.iter().all(|(share, _)| *share == parts[0].0);
        for (share, layout) in parts {
            let mut part = self.slot(tab, layout, focus, depth + 1);
            part.size = (!is_even).then(|| (10_000.0 * share / total).round().max(1.0) / 100.0);
            slot.panes.push(part);
        }
        slot
    }

    fn pane(&mut self, tab: &TabSketch, pane: PaneId, focus: Option<PaneId>) -> Slot {
        let (session, is_member) = &tab.panes[&pane];
        let (origin, mut slot) = (session.origin(), Slot::default());
        (slot.focus, slot.is_out) = (focus == Some(pane), !is_member);
        match &origin.source {
            Source::Shell => slot.folder = self.folder(session, session.folder()),
            Source::Command(words) => {
                slot.folder = self.folder(session, Some(origin.environment.folder().into()));
                slot.command = Some(match &words[..] {
                    [sh, c, line] if sh == "sh" && c == "-c" && !line.trim().is_empty() => {
                        Run::Line(line.clone())
                    }
                    _ => Run::Words(words.clone()),
                });
            }
            Source::Practice(host, _) => slot.practice = Some(host.name.clone()),
            Source::Host(host, _) => {
                (slot.host, slot.config) = (Some(host.saved_name()), self.config(&origin));
                slot.command = host.own_command().map(|line| Run::Line(line.into()));
                if host.protocol == Protocol::Local {
                    slot.folder = self.folder(session, session.folder());
                }
            }
        }
        if slot.command.take_if(|run| origin.config.sees_secret_in(run)).is_some() {
            // Keys that were meant for the command are not for a shell.
            slot.is_out |= tab.plan.cluster || tab.plan.broadcast == Some(true);
            slot.remark = Some("Its command is left out, since it seemed to hold a secret.".into());
            self.warnings.push(format!(
                "the command of pane {pane} seems to hold a secret, so a shell is saved in its \
                 place; if it holds none, add it to the file"
            ));
        }
        slot
    }

    fn folder(&mut self, session: &Session, now: Option<PathBuf>) -> Option<PathBuf> {
        let folder = now.unwrap_or_else(|| session.origin().environment.folder().into());
        if folder.to_str().is_none() {
            self.warnings.push(format!(
                "the folder of pane {} has a name that is not UTF-8; mend it in the file",
                session.id()
            ));
        }
        Some(folder)
    }

    /// The same name may be another machine in another config.
    fn config(&mut self, origin: &Origin) -> Option<PathBuf> {
        let (path, is_usual) = origin.config.main_path()?;
        let (first, _) = self.config.get_or_insert_with(|| (path.into(), is_usual));
        (first != path).then(|| path.into())
    }
}

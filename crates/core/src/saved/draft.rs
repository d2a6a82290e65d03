//! Checking every part of a plan, before anything opens. All of it blocks.

use std::collections::{BTreeMap, VecDeque};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sessmux_inventory::{Config, Found, Host, Plan, Protocol, Purpose, Run, Slot, TabPlan};
use sessmux_transport::Connector;

use super::PRESETS;
use super::describe::visible;
use crate::layout::Preset;
use crate::session::Source;
use crate::{Caller, Error};

/// A workspace that is ready to open.
pub(crate) struct Draft {
    pub(crate) name: String,
    pub(super) tabs: Vec<(TabPlan, Part)>,
}

pub(super) struct Part {
    /// In percent of its split.
    pub(super) size: Option<f64>,
    pub(super) shape: Shape,
}

pub(super) enum Shape {
    Pane(Leaf),
    Split(Preset, Vec<Part>),
}

pub(super) struct Leaf {
    pub(super) source: Source,
    pub(super) config: Arc<Config>,
    pub(super) folder: PathBuf,
    pub(super) focus: bool,
    pub(super) member: bool,
}

/// What happens to a part that can no longer be as it was saved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// It is an error.
    Whole,
    /// A host is left out, and a command gives way to a shell. Nobody wrote a restored layout, so
    /// nobody is asked to mend it.
    Salvage,
    /// It is noted, so that `save` can tell of all that `open` would refuse.
    Review,
}

pub(crate) struct Drafter<'a> {
    caller: &'a Caller,
    connector: Connector,
    strictness: Strictness,
    pub(crate) purpose: Purpose,
    /// Otherwise shells open in their place.
    pub(crate) runs_commands: bool,
    pub(crate) warnings: Vec<String>,
    /// Whether something was salvaged.
    pub(crate) is_partial: bool,
    /// By its path, each config with the hosts of its slots, in the order of the plan.
    configs: BTreeMap<Option<PathBuf>, (Arc<Config>, VecDeque<Found>)>,
    objections: Vec<String>,
    practice: Option<Connector>,
    panes: usize,
    /// Whether the tab that is being drafted is one for broadcasting.
    broadcasts: bool,
}

impl<'a> Drafter<'a> {
    pub(crate) fn new(caller: &'a Caller, connector: Connector, strictness: Strictness) -> Self {
        Self {
            caller,
            connector,
            strictness,
            purpose: Purpose::Connect,
            runs_commands: true,
            warnings: Vec::new(),
            is_partial: false,
            configs: BTreeMap::new(),
            objections: Vec::new(),
            practice: None,
            panes: 0,
            broadcasts: false,
        }
    }

    /// Warnings of what keeps a file that was just saved from opening. It runs and dials nothing.
    pub(crate) fn objections(caller: &'a Caller, connector: Connector, file: &Path) -> Vec<String> {
        let mut drafter = Self::new(caller, connector, Strictness::Review);
        drafter.purpose = Purpose::List;
        let plan = Plan::read(file, caller.environment()).map_err(Error::from);
        let error = plan.and_then(|plan| drafter.draft(plan)).err();
        let all = drafter.objections.into_iter().chain(error.map(|error| error.to_string()));
        all.map(|why| format!("as things are, `open` refuses the file: {why}")).collect()
    }

    /// Gives nothing if nothing could be salvaged.
    pub(crate) fn draft(&mut self, plan: Plan) -> Result<Option<Draft>, Error> {
        self.find_hosts(&plan)?;
        self.panes = 0;
        let mut tabs = Vec::new();
        for mut tab in plan.tabs {
            let mut root = std::mem::take(&mut tab.root);
            // At the root, it is the tab that has the focus.
            tab.root.focus = std::mem::take(&mut root.focus);
            self.broadcasts = tab.cluster || tab.broadcast == Some(true);
            let parts = self.parts(&root)?;
            tabs.extend(Part::of(Preset::Tiled, None, parts).map(|root| (tab, root)));
        }
        Ok((!tabs.is_empty()).then(|| Draft { name: plan.name.unwrap_or_default(), tabs }))
    }

    fn find_hosts(&mut self, plan: &Plan) -> Result<(), Error> {
        let mut by_config = BTreeMap::<_, Vec<_>>::new();
        for slot in plan.tabs.iter().flat_map(|tab| tab.root.all()) {
            by_config.entry(&slot.config).or_default().push(slot);
        }
        for (path, mut slots) in by_config {
            let config = match (self.configs.remove(path), path) {
                (Some((config, _)), _) => config,
                (None, None) => self.caller.load_config()?.into(),
                (None, Some(path)) => Config::load_saved(path, self.caller.environment())?.into(),
            };
            slots.retain(|slot| slot.has_hosts());
            let (found, warnings) = match slots.is_empty() {
                true => Default::default(),
                false => config.find_saved(&slots, self.purpose)?,
            };
            self.warnings.extend(warnings);
            self.configs.insert(path.clone(), (config, found.into()));
        }
        Ok(())
    }

    /// Hosts with no layout or size of their own take their places among their neighbours.
    fn parts(&mut self, slot: &Slot) -> Result<Vec<Part>, Error> {
        let mut parts = Vec::new();
        for pane in &slot.panes {
            parts.extend(self.parts(pane)?);
        }
        if slot.panes.is_empty() {
            for source in self.sources(slot)? {
                parts.push(Part { size: None, shape: Shape::Pane(self.leaf(slot, source)?) });
            }
        }
        if let Some(first) = parts.first_mut().filter(|_| slot.focus) {
            first.leaves_mut()[0].focus = true;
        }
        if slot.panes.is_empty() && slot.layout.is_none() && slot.size.is_none() {
            return Ok(parts);
        }
        let preset = PRESETS.iter().find(|(_, layout)| Some(*layout) == slot.layout);
        Ok(Vec::from_iter(Part::of(preset.map_or(Preset::Tiled, |it| it.0), slot.size, parts)))
    }

    fn sources(&mut self, slot: &Slot) -> Result<Vec<Source>, Error> {
        let command = slot.command.as_ref().filter(|_| self.runs_commands);
        if let Some(name) = &slot.practice {
            let connector = self.practice.get_or_insert_with(Connector::practice).clone();
            return Ok(vec![Source::Practice(Host::new(name).into(), connector)]);
        }
        if !slot.has_hosts() {
            return Ok(vec![command.map_or(Source::Shell, |run| self.program(slot, run))]);
        }
        let (_, found) = self.configs.get_mut(&slot.config).expect("it was loaded");
        let found = found.pop_front().expect("each slot was looked up");
        if let Some((fault, advice)) = found.lost {
            let advice = match self.strictness {
                Strictness::Review => "mend the inventory, or take it out of the file",
                _ => &advice,
            };
            self.fault(slot, &fault, advice, "it is left out")?;
        }
        let source = |mut host: Host| {
            command.inspect(|run| host.set_command(&run.line()));
            Source::Host(host.into(), self.connector.clone())
        };
        Ok(found.hosts.into_iter().map(source).collect())
    }

    /// A line that needs no shell runs without one, so that its pane is named for its program.
    fn program(&self, slot: &Slot, run: &Run) -> Source {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " _./:,@+-".contains(c);
        Source::Command(match run {
            Run::Words(words) => words.clone(),
            Run::Line(line) => {
                let words = Vec::from_iter(line.split_whitespace().map(String::from));
                match line.chars().all(is_plain) && self.can_run(&words[0], self.folder(slot)) {
                    true => words,
                    false => vec!["sh".into(), "-c".into(), line.clone()],
                }
            }
        })
    }

    fn leaf(&mut self, slot: &Slot, mut source: Source) -> Result<Leaf, Error> {
        self.panes += 1;
        if self.panes > Plan::MOST_PANES && self.strictness != Strictness::Salvage {
            let most = Plan::MOST_PANES;
            return Err(slot.error(format!("that makes over {most} panes; open fewer")).into());
        }
        let mut folder = self.folder(slot).to_owned();
        let is_remote = source.host().is_some_and(|it| it.protocol != Protocol::Local);
        if is_remote {
            folder = self.caller.environment().folder().into();
        } else if !folder.is_dir() {
            let fault = format!("there is no folder {}", folder.display());
            self.fault(slot, &fault, "make it, or name another", "a shell opens in your home")?;
            folder = self.caller.environment().home().unwrap_or(Path::new("/")).into();
            source = if source.host().is_some() { source } else { Source::Shell };
        }
        if let Source::Command(words) = &source
            && !self.can_run(&words[0], &folder)
        {
            let fault = format!("there is no program {:?}", words[0]);
            self.fault(slot, &fault, "check its name and PATH", "a shell opens in its place")?;
            source = Source::Shell;
        }
        // Keys that were meant for a command are not for the shell that stands in for it.
        let stands_in =
            slot.command.is_some() && (!self.runs_commands || matches!(source, Source::Shell));
        let config = self.configs[&slot.config].0.clone();
        let is_out = slot.is_out || stands_in && self.broadcasts;
        Ok(Leaf { source, config, folder, focus: false, member: !is_out })
    }

    fn folder<'s>(&'s self, slot: &'s Slot) -> &'s Path {
        slot.folder.as_deref().unwrap_or(self.caller.environment().folder())
    }

    fn can_run(&self, program: &str, folder: &Path) -> bool {
        let is_program = |path: PathBuf| {
            path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
        };
        if program.contains('/') {
            return is_program(folder.join(program));
        }
        let paths = self.caller.environment().get_os("PATH").unwrap_or("/bin:/usr/bin".as_ref());
        std::env::split_paths(paths).any(|path| is_program(folder.join(path).join(program)))
    }

    fn fault(&mut self, slot: &Slot, fault: &str, advice: &str, cure: &str) -> Result<(), Error> {
        let fault = visible(fault);
        let error = || slot.error(format!("{fault}; {advice}"));
        let (notes, note) = match self.strictness {
            Strictness::Whole => return Err(error().into()),
            Strictness::Review => (&mut self.objections, error().to_string()),
            Strictness::Salvage => (&mut self.warnings, format!("{fault}, so {cure}")),
        };
        if !notes.contains(&note) {
            notes.push(note);
        }
        self.is_partial = true;
        Ok(())
    }
}

impl Part {
    fn of(preset: Preset, size: Option<f64>, mut parts: Vec<Self>) -> Option<Self> {
        let shape = if parts.len() > 1 { Shape::Split(preset, parts) } else { parts.pop()?.shape };
        Some(Self { size, shape })
    }

    pub(super) fn leaves(&self) -> Vec<&Leaf> {
        match &self.shape {
            Shape::Pane(leaf) => vec![leaf],
            Shape::Split(_, parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub(super) fn leaves_mut(&mut self) -> Vec<&mut Leaf> {
        match &mut self.shape {
            Shape::Pane(leaf) => vec![leaf],
            Shape::Split(_, parts) => parts.iter_mut().flat_map(Self::leaves_mut).collect(),
        }
    }
}

impl Draft {
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> {
        self.tabs.iter().flat_map(|(_, root)| root.leaves()).map(|leaf| leaf.source.clone())
    }
}

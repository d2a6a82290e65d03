//! Reading the file of a workspace.

use std::path::{Path, PathBuf};

use super::{Arrangement, Plan, Run, Slot, TabPlan, VERSION};
use crate::config::node::{Document, Key, Node};
use crate::config::steps::check_pattern;
use crate::error::suggest;
use crate::{Environment, Error, file, names};

/// Keys that hold tables, or that others depend on, are read apart.
const SKIP: fn(&mut TabPlan, Node) -> Result<(), Error> = |_, _| Ok(());

const OF_WORKSPACE: &[Key<TabPlan>] =
    &[("version", SKIP), ("name", SKIP), ("folder", SKIP), ("config", SKIP), ("tabs", SKIP)];

/// A tab takes them all, and a pane those after the first `TABS_ONLY`.
const KEYS: &[Key<TabPlan>] = &[
    ("name", |it, node| name(node).map(|name| it.name = Some(name))),
    ("cluster", |it, node| node.boolean().map(|is_on| it.cluster = is_on)),
    ("broadcast", |it, node| node.boolean().map(|is_on| it.broadcast = Some(is_on))),
    ("zoom", |it, node| node.boolean().map(|is_on| it.zoom = is_on)),
    ("fold", |it, node| node.boolean().map(|is_on| it.fold = Some(is_on))),
    ("guard", |it, node| node.boolean().map(|is_on| it.guard = Some(is_on))),
    ("masks", |it, node| {
        node.strings(|mask| check_pattern("masks", mask)).map(|masks| it.masks = masks)
    }),
    ("size", |it, node| size(node).map(|size| it.root.size = Some(size))),
    ("focus", |it, node| node.boolean().map(|is_on| it.root.focus = is_on)),
    ("member", |it, node| node.boolean().map(|is_in| it.root.is_out = !is_in)),
    ("host", |it, node| node.string().map(|host| it.root.host = Some(host.into()))),
    ("hosts", |it, node| filled(node).map(|hosts| it.root.hosts = hosts)),
    ("exclude", |it, node| node.strings(|_| Ok(())).map(|hosts| it.root.exclude = hosts)),
    ("practice", |it, node| {
        names::check_host(node.string()?).map_err(|why| node.error(why))?;
        node.string().map(|host| it.root.practice = Some(host.into()))
    }),
    ("command", |it, node| command(node).map(|run| it.root.command = Some(run))),
    ("layout", |it, node| layout(node).map(|layout| it.root.layout = Some(layout))),
    ("folder", SKIP),
    ("config", SKIP),
    ("panes", SKIP),
];
const TABS_ONLY: usize = 7;

impl Plan {
    /// Reads the file of one workspace. This blocks.
    pub fn read(path: &Path, environment: &Environment) -> Result<Self, Error> {
        Self::parse(&Document::read(path)?, path, environment)
    }

    /// Reads what [`text_of_all`](Self::text_of_all) wrote. This blocks.
    pub fn read_all(path: &Path, environment: &Environment) -> Result<Vec<Self>, Error> {
        let (reader, mut plans) = (Reader::new(path, environment), Vec::new());
        Document::read(path)?.visit(|root| {
            check_version(root)?;
            let tables = entry(root, "workspaces")?.map_or(Ok(Vec::new()), Node::tables)?;
            plans = tables.into_iter().map(|it| reader.workspace(it)).collect::<Result<_, _>>()?;
            Ok(())
        })?;
        Ok(plans)
    }

    pub(super) fn parse(
        document: &Document,
        path: &Path,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let mut plan = Self::default();
        document.visit(|root| {
            check_version(root)?;
            Reader::new(path, environment).workspace(root).map(|read| plan = read)
        })?;
        Ok(plan)
    }
}

struct Reader<'a> {
    /// The folder of the file.
    base: &'a Path,
    environment: &'a Environment,
}

impl<'a> Reader<'a> {
    fn new(path: &'a Path, environment: &'a Environment) -> Self {
        Self { base: path.parent().unwrap_or(Path::new("/")), environment }
    }

    fn workspace(&self, node: Node) -> Result<Plan, Error> {
        node.read_keys(&mut TabPlan::default(), OF_WORKSPACE)?;
        let mut top = Slot::default();
        self.paths(node, &mut top)?;
        let tables = entry(node, "tabs")?.map_or(Ok(Vec::new()), Node::tables)?;
        let tabs = tables.into_iter().map(|table| self.table(table, &top, 0));
        let tabs = tabs.collect::<Result<Vec<_>, _>>()?;
        if tabs.is_empty() {
            return Err(node.error("the workspace has no tab; add one, under [[tabs]]"));
        }
        only_one_focus(tabs.iter().map(|tab| &tab.root), "tab")?;
        for tab in &tabs {
            only_one_focus(tab.root.all().into_iter().skip(1), "pane of this tab")?;
        }
        Ok(Plan { name: entry(node, "name")?.map(name).transpose()?, config: top.config, tabs })
    }

    /// Reads a tab, or at some depth a pane into the root of one.
    fn table(&self, node: Node, parent: &Slot, depth: usize) -> Result<TabPlan, Error> {
        if depth > Plan::DEEPEST {
            let deepest = Plan::DEEPEST;
            return Err(node.error(format!("splits nest over {deepest} deep; use more tabs")));
        }
        let (folder, config) = (parent.folder.clone(), parent.config.clone());
        let origin = Some(node.origin());
        let root = Slot { folder, config, origin, is_out: parent.is_out, ..Slot::default() };
        let mut tab = TabPlan { root, ..TabPlan::default() };
        let is_of_tab = |it: &Node| KEYS[..TABS_ONLY].iter().any(|(key, _)| *key == it.key);
        if let Some(stray) = node.entries()?.into_iter().find(|it| depth > 0 && is_of_tab(it)) {
            let key = stray.key;
            return Err(stray.error(format!("{key:?} is a key of a tab; move it under [[tabs]]")));
        }
        node.read_keys(&mut tab, &KEYS[if depth == 0 { 0 } else { TABS_ONLY }..])?;
        self.paths(node, &mut tab.root)?;
        if let Some(panes) = entry(node, "panes")? {
            let read = |table| Ok(self.table(table, &tab.root, depth + 1)?.root);
            tab.root.panes = panes.tables()?.into_iter().map(read).collect::<Result<_, Error>>()?;
            if tab.root.panes.is_empty() {
                return Err(panes.error("\"panes\" is empty; add one, such as {} for a shell"));
            }
        }
        check_keys(node, depth)?;
        check_sizes(&tab.root)?;
        Ok(tab)
    }

    fn paths(&self, node: Node, slot: &mut Slot) -> Result<(), Error> {
        if let Some(folder) = entry(node, "folder")? {
            slot.folder = Some(self.path(folder, slot.folder.as_deref().unwrap_or(self.base))?);
            slot.has_own_folder = true;
        }
        if let Some(config) = entry(node, "config")? {
            slot.config = Some(self.path(config, self.base)?);
        }
        Ok(())
    }

    fn path(&self, node: Node, base: &Path) -> Result<PathBuf, Error> {
        let path = file::locate(node.string()?, base, self.environment, |rest| Ok(rest.into()));
        Ok(path.map_err(|why| node.error(why))?.components().collect())
    }
}

fn entry<'a>(table: Node<'a>, key: &str) -> Result<Option<Node<'a>>, Error> {
    Ok(table.entries()?.into_iter().find(|entry| entry.key == key))
}

/// Before any other key, since a later version may have keys that this one would call typos.
fn check_version(root: Node) -> Result<(), Error> {
    let Some(node) = entry(root, "version")? else {
        return Err(
            root.error(format!("the file has no version; begin it with version = {VERSION}"))
        );
    };
    match node.integer(1..=i64::MAX)? {
        VERSION => Ok(()),
        later => Err(node.error(format!(
            "the file is of version {later}, and this sessmux reads up to {VERSION}; upgrade it"
        ))),
    }
}

/// Refuses keys that cannot be meant together.
fn check_keys(table: Node, depth: usize) -> Result<(), Error> {
    let entries = table.entries()?;
    let has = |keys: &[&str]| entries.iter().any(|entry| keys.contains(&entry.key));
    let mut kinds =
        entries.iter().filter(|it| ["host", "hosts", "practice", "panes"].contains(&it.key));
    if let (Some(first), Some(second)) = (kinds.next(), kinds.next()) {
        return Err(second.error(format!(
            "{:?} and {:?} cannot go together; give each a pane of its own",
            first.key, second.key
        )));
    }
    entries.iter().try_for_each(|entry| {
        let fault = match entry.key {
            "command" if has(&["panes"]) => "is for one pane; move it into one of the panes",
            "command" if has(&["practice"]) => "cannot go with \"practice\"; remove one",
            "exclude" if !has(&["hosts"]) => "needs \"hosts\" beside it; add that, or remove it",
            "layout" if !has(&["hosts", "panes"]) => "needs \"panes\" or \"hosts\" to lay out",
            "size" if depth == 0 => "is for a pane, since a tab fills the terminal; remove it",
            _ => return Ok(()),
        };
        Err(entry.error(format!("{:?} {fault}", entry.key)))
    })
}

fn check_sizes(split: &Slot) -> Result<(), Error> {
    let Some(sized) = split.panes.iter().rfind(|pane| pane.size.is_some()) else { return Ok(()) };
    if !matches!(split.layout, Some(Arrangement::Columns | Arrangement::Rows)) {
        return Err(sized.error(
            "a size needs layout = \"columns\" or \"rows\" beside the \"panes\" that it is in",
        ));
    }
    let total: f64 = split.panes.iter().filter_map(|pane| pane.size).sum();
    if total >= 100.0 && split.panes.iter().any(|pane| pane.size.is_none()) {
        return Err(sized.error(format!(
            "the sizes make {total} percent, which leaves nothing for the panes without one"
        )));
    }
    Ok(())
}

fn only_one_focus<'a>(slots: impl Iterator<Item = &'a Slot>, what: &str) -> Result<(), Error> {
    match slots.filter(|slot| slot.focus).nth(1) {
        Some(second) => Err(second.error(format!("another {what} has the focus; keep one"))),
        None => Ok(()),
    }
}

/// A cluster is named for its hosts, so there is no limit to the length.
fn name(node: Node) -> Result<String, Error> {
    let name = node.string()?;
    if name.is_empty() || name.contains(char::is_control) {
        return Err(node.error("a name cannot be empty, or hold control characters"));
    }
    Ok(name.into())
}

fn size(node: Node) -> Result<f64, Error> {
    let size = node.number().filter(|size| (0.01..=100.0).contains(size));
    size.ok_or_else(|| node.error("\"size\" must be a number from 0.01 to 100, in percent"))
}

fn filled(node: Node) -> Result<Vec<String>, Error> {
    let words = node.strings(|word| match word.contains('\0') {
        true => Err(format!("{:?} cannot hold a NUL; remove it", node.key)),
        false => Ok(()),
    })?;
    if words.first().is_none_or(|first| first.trim().is_empty()) {
        return Err(node.error(format!("{:?} is empty; fill it in, or remove it", node.key)));
    }
    Ok(words)
}

fn command(node: Node) -> Result<Run, Error> {
    let words = filled(node)?;
    Ok(node.string().map_or(Run::Words(words), |line| Run::Line(line.into())))
}

fn layout(node: Node) -> Result<Arrangement, Error> {
    let (text, all) = (node.string()?, Arrangement::ALL);
    all.into_iter().find(|it| it.name() == text).ok_or_else(|| {
        node.error(format!(
            "unknown layout {text:?}; {}",
            suggest(text, all.map(Arrangement::name))
        ))
    })
}

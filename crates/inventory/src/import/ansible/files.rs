//! Which files make up an inventory, and which form each has.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::data::Data;
use super::model::{Layer, Model};
use super::{ini, settings, tree};
use crate::import::harvest::Note;
use crate::import::source::{self, fault, fault_at};
use crate::import::yaml;
use crate::{Error, file};

/// In the order in which Ansible tries them.
const YAML_ENDS: [&str; 4] = ["", ".yml", ".yaml", ".json"];
const VARS_FOLDERS: [&str; 2] = ["group_vars", "host_vars"];
const IGNORED_ENDS: [&str; 11] =
    [".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry"];
const FOLDER_LIMIT: usize = 8;
const VAULT_HEADER: &str = "$ANSIBLE_VAULT";

pub(in crate::import) struct Layout {
    pub(super) inventory: PathBuf,
    /// The inventory's own folder, and then the project's if that is another.
    folders: Vec<PathBuf>,
    settings: Option<PathBuf>,
}

impl Layout {
    /// The project is the folder with ansible.cfg, up to two above that of the inventory.
    pub(in crate::import) fn of(inventory: &Path) -> Self {
        let own = inventory.parent().filter(|_| !inventory.is_dir()).unwrap_or(inventory);
        let project = own.ancestors().take(3).find(|it| it.join("ansible.cfg").is_file());
        let folders = [own].into_iter().chain(project.filter(|&it| it != own));
        Self {
            inventory: inventory.into(),
            folders: folders.map(Into::into).collect(),
            settings: project.map(|it| it.join("ansible.cfg")),
        }
    }

    /// All that [`load`](Self::load) might read.
    pub(in crate::import) fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = self.inventories()?;
        for folder in self.folders.iter().flat_map(|it| VARS_FOLDERS.map(|name| it.join(name))) {
            if file::find(&folder)?.is_some() {
                walk(&folder, 0, &|_| true, &mut files)?;
            }
        }
        files.extend(self.settings.clone());
        Ok(files)
    }

    fn inventories(&self) -> Result<Vec<PathBuf>, Error> {
        let is_wanted = |name: &str| {
            !VARS_FOLDERS.contains(&name)
                && name != "vars_plugins"
                && !IGNORED_ENDS.iter().any(|end| name.ends_with(end))
        };
        let mut files = Vec::new();
        walk(&self.inventory, 0, &is_wanted, &mut files).map(|()| files)
    }

    pub(super) fn load(&self) -> Result<Model, Error> {
        let mut model = Model::new();
        for path in self.inventories()? {
            let text = source::text(&path)?.replace("\r\n", "\n").replace('\r', "\n");
            match (
                form(&path, &text, &mut model.harvest.notes)?,
                path.strip_prefix(&self.inventory),
            ) {
                (Form::Other(why), Ok(name)) if path != self.inventory => {
                    model.harvest.notes.push(Note::Lost(format!("{}: {why}", name.display())));
                }
                (form, _) => add(&mut model, &path, &text, form)?,
            }
        }
        for (rank, folder) in self.folders.iter().enumerate() {
            let [of_groups, of_hosts] = VARS_FOLDERS.map(|name| VarsFolder::list(folder, name));
            let (of_groups, of_hosts) = (of_groups?, of_hosts?);
            for group in &mut model.groups {
                of_groups.fill(
                    &group.name,
                    &mut group.layers[1 + rank],
                    &mut model.harvest.notes,
                )?;
            }
            for host in &mut model.hosts {
                of_hosts.fill(&host.name, &mut host.layers[1 + rank], &mut model.harvest.notes)?;
            }
        }
        for (name, folder) in
            [("inventory_dir", self.folders.first()), ("playbook_dir", self.folders.last())]
        {
            folder.inspect(|it| model.base.set(name, Data::Raw(it.display().to_string())));
        }
        let above = self.folders[0].ancestors().take(3).map(PathBuf::from);
        model.folders = self.folders.last().cloned().into_iter().chain(above).collect();
        if let Some(path) = &self.settings {
            settings::fill(&mut model.base, &source::text(path)?);
        }
        Ok(model)
    }
}

/// Adds `path` if it is a file, or else the files below it, in the order of their names.
fn walk(
    path: &Path,
    depth: usize,
    is_wanted: &dyn Fn(&str) -> bool,
    files: &mut Vec<PathBuf>,
) -> Result<(), Error> {
    if !path.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    if depth > FOLDER_LIMIT {
        return Err(fault(
            path,
            format!("folders are nested beyond the limit of {FOLDER_LIMIT}; is a link a loop?"),
        ));
    }
    names_in(path)?
        .iter()
        .filter(|it| is_wanted(it))
        .try_for_each(|name| walk(&path.join(name), depth + 1, is_wanted, files))
}

/// Without hidden files and backups.
fn names_in(folder: &Path) -> Result<BTreeSet<String>, Error> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let names = fs::read_dir(folder).and_then(|all| all.map(|it| it.map(name)).collect());
    let mut names: BTreeSet<String> =
        names.map_err(|cause| Error::Read { path: folder.into(), cause })?;
    names.retain(|name| !name.starts_with('.') && !name.ends_with('~'));
    Ok(names)
}

struct VarsFolder {
    kind: &'static str,
    path: PathBuf,
    names: BTreeSet<String>,
}

impl VarsFolder {
    fn list(folder: &Path, kind: &'static str) -> Result<Self, Error> {
        let path = folder.join(kind);
        let names = file::find(&path)?.filter(|it| it.is_dir()).map(|_| names_in(&path));
        Ok(Self { kind, names: names.transpose()?.unwrap_or_default(), path })
    }

    fn fill(&self, owner: &str, layer: &mut Layer, notes: &mut Vec<Note>) -> Result<(), Error> {
        let mut names = YAML_ENDS.iter().map(|end| format!("{owner}{end}"));
        let Some(name) = names.find(|name| self.names.contains(name)) else { return Ok(()) };
        let mut files = Vec::new();
        walk(&self.path.join(name), 0, &|name| YAML_ENDS.contains(&end(name)), &mut files)?;
        for path in files {
            let text = source::text(&path)?;
            let name = format!(
                "{}/{}",
                self.kind,
                path.strip_prefix(&self.path).unwrap_or(&path).display()
            );
            match text.starts_with(VAULT_HEADER) {
                true => layer.encrypted.push(name),
                false => tree::fill(
                    layer,
                    data(&path, &text, notes)?,
                    &format!("the variables in {name}"),
                ),
            }
        }
        Ok(())
    }
}

fn end(name: &str) -> &str {
    name.rfind('.').map_or("", |at| &name[at..])
}

enum Form {
    Ini,
    Tree(Vec<(String, Data)>),
    /// No inventory that can be read here, and why.
    Other(&'static str),
}

pub(super) fn add_text(model: &mut Model, path: &Path, text: &str) -> Result<(), Error> {
    let form = form(path, text, &mut model.harvest.notes)?;
    add(model, path, text, form)
}

fn add(model: &mut Model, path: &Path, text: &str, form: Form) -> Result<(), Error> {
    match form {
        Form::Ini => ini::add(model, path, text),
        Form::Tree(groups) => tree::add(model, groups).map_err(|why| fault(path, why)),
        Form::Other(why) => Err(fault(path, why)),
    }
}

fn form(path: &Path, text: &str, notes: &mut Vec<Note>) -> Result<Form, Error> {
    const NOT_RUN: &str = "it is a script or a plugin, which only Ansible runs; use the output of `ansible-inventory --list`";
    if text.starts_with(VAULT_HEADER) {
        return Ok(Form::Other("it is encrypted; use the output of `ansible-inventory --list`"));
    }
    if text.starts_with("#!") {
        return Ok(Form::Other(NOT_RUN));
    }
    let mut lines = text.lines().map(|it| it.split('#').next().unwrap_or_default().trim());
    let first = lines.find(|it| !it.is_empty()).unwrap_or_default();
    let word = first.split_whitespace().next().unwrap_or_default();
    let is_tree = word.starts_with(['{', '-', '%']) || word.ends_with(':') && !word.ends_with("::");
    if !is_tree && !YAML_ENDS[1..].contains(&end(&path.to_string_lossy())) {
        return Ok(Form::Ini);
    }
    Ok(match data(path, text, notes)? {
        data if matches!(data.get("plugin"), Some(Data::Text(_))) => Form::Other(NOT_RUN),
        Data::Map(groups) => Form::Tree(groups),
        Data::Null => Form::Tree(Vec::new()),
        _ => Form::Other("it is no map of groups, so no inventory"),
    })
}

/// As Ansible does, this tries JSON first.
fn data(path: &Path, text: &str, notes: &mut Vec<Note>) -> Result<Data, Error> {
    match serde_json::from_str(text) {
        Ok(data) => Ok(data),
        Err(cause) if cause.is_eof() && text.trim_start().starts_with('{') => {
            Err(fault_at(path, cause.line(), "the JSON ends too soon; save it again"))
        }
        Err(_) => {
            let yaml::Document { root, replaced } = yaml::parse(path, text)?;
            let note = |line| {
                format!("{}:{line}, which a later key of that name replaces", path.display())
            };
            notes.extend(replaced.into_iter().map(note).map(Note::Lost));
            Ok(Data::of_yaml(&root))
        }
    }
}

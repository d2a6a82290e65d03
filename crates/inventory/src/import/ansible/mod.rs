//! Ansible inventories: INI, YAML, a folder of them, and the JSON of `ansible-inventory --list`.

mod connection;
mod data;
mod files;
mod groups;
mod ini;
mod jinja;
mod model;
mod pattern;
mod settings;
mod ssh_config;
mod tree;
mod vars;

use std::path::Path;

pub(super) use self::files::Layout;
use self::groups::Member;
use self::jinja::Scope;
use self::model::Model;
pub(super) use self::ssh_config::follow_ssh_config;
use super::harvest::{Entry, Harvest, Note};
use super::source::{Source, fault};
use crate::Error;

/// On the `vars` of all hosts together, since a config file holds 16 MiB.
const VARS_LIMIT: usize = 4 << 20;

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let mut harvest = read_files(&Layout::of(&source.path))?;
    follow_ssh_config(&mut harvest, "", source.environment)?;
    Ok(harvest)
}

pub(super) fn read_files(layout: &Layout) -> Result<Harvest, Error> {
    harvest(layout.load()?, &layout.inventory)
}

/// What a command has printed. `label` stands for it in errors.
pub(super) fn read_output(label: &Path, text: &str) -> Result<Harvest, Error> {
    let mut model = Model::new();
    files::add_text(&mut model, label, text)?;
    harvest(model, label)
}

fn harvest(model: Model, path: &Path) -> Result<Harvest, Error> {
    let members = groups::members(&model, path)?;
    let (mut entries, mut size) = (Vec::new(), 0);
    for member in &members {
        let scope = Scope { model: &model, members: &members, member };
        let mut entry = entry(member);
        connection::apply(&mut entry, &scope);
        if size <= VARS_LIMIT {
            size += vars::apply(&mut entry, &scope);
        }
        model.spend(0).map_err(|message| fault(path, message))?;
        entries.push(entry);
    }
    let Model { mut harvest, .. } = model;
    if size > VARS_LIMIT {
        entries.iter_mut().for_each(|entry| _ = entry.settings.remove("vars"));
        let note = "all plain variables, which are over the limit of 4 MiB; set `vars` in groups";
        harvest.notes.push(Note::Lost(note.into()));
    }
    harvest.entries.append(&mut entries);
    Ok(harvest)
}

fn entry(member: &Member) -> Entry {
    let mut entry = Entry::new(Vec::new(), member.name);
    entry.group = member.group.iter().map(|&name| name.into()).collect();
    entry.tags = member.tags.iter().map(|&name| name.into()).collect();
    for layer in &member.layers {
        layer.fault.iter().for_each(|why| entry.refuse(why));
        for file in &layer.encrypted {
            entry.lost(format!(
                "{file} is encrypted; to have it, import `ansible-inventory --list`"
            ));
        }
    }
    entry
}

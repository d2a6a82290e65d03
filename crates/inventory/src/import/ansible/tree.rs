//! The YAML form, and the JSON of `ansible-inventory --list` and of inventory scripts.

use super::data::Data;
use super::model::{Layer, Model};
use super::pattern::{self, Fault};
use crate::import::harvest::Note;

pub(super) fn add(model: &mut Model, groups: Vec<(String, Data)>) -> Result<(), String> {
    let mut meta = None;
    for (name, data) in groups {
        match &*name {
            "_meta" => meta = Some(data),
            _ => _ = add_group(model, &name, data)?,
        }
    }
    let Some(Data::Map(meta)) = meta else { return Ok(()) };
    for (_, hosts) in meta.into_iter().filter(|(key, _)| key == "hostvars") {
        let Data::Map(hosts) = hosts else { return Err("`hostvars` is no map; mend it".into()) };
        for (name, vars) in hosts {
            if let Some(host) = model.find_host(&name) {
                fill(&mut model.hosts[host].layers[0], vars, "its variables");
            }
        }
    }
    Ok(())
}

fn add_group(model: &mut Model, name: &str, data: Data) -> Result<usize, String> {
    let group = model.define_group(name);
    let sections = match data {
        Data::Map(sections) => sections,
        Data::List(_) => vec![("hosts".into(), data)],
        Data::Null => Vec::new(),
        _ => {
            model.harvest.notes.push(Note::Lost(format!("{name:?}, which is no group")));
            Vec::new()
        }
    };
    for (key, data) in sections {
        match &*key {
            "vars" => {
                fill(&mut model.groups[group].layers[0], data, &format!("the `vars` of {name}"))
            }
            "children" => {
                for (child, data) in named(data, name)? {
                    let child = add_group(model, &child, data)?;
                    model.groups[child].parents.insert(group);
                }
            }
            "hosts" => add_hosts(model, group, name, data)?,
            // Ansible skips it too, but one wrong indent may have put a route here.
            _ if key.starts_with("ansible_") => {
                let why = format!("its group {name} has {key} outside `vars`; move it there");
                model.groups[group].layers[0].fault.get_or_insert(why);
            }
            _ => model.harvest.notes.push(Note::Lost(format!(
                "{key:?} in the group {name}, which takes only hosts, vars and children"
            ))),
        }
    }
    Ok(group)
}

fn add_hosts(model: &mut Model, group: usize, name: &str, hosts: Data) -> Result<(), String> {
    // JSON lists names, which are no patterns.
    let is_spelt = matches!(hosts, Data::List(_));
    // A variable that is indented too little stands beside its host, which would go without it.
    let is_stray = |(key, value): &(String, Data)| {
        key.starts_with("ansible_") && !matches!(value, Data::Map(_) | Data::Null)
    };
    let mut hosts = named(hosts, name)?.into_iter().peekable();
    while let Some((text, vars)) = hosts.next() {
        let mut layer = Layer::default();
        while let Some((key, _)) = hosts.next_if(is_stray) {
            layer.fault.get_or_insert(format!("{key} stands beside it; indent that further"));
        }
        fill(&mut layer, vars, "its variables");
        match if is_spelt { Ok((vec![text], None)) } else { pattern::expand(&text) } {
            Ok(hosts) => model.add_hosts(hosts, group, &layer)?,
            Err(Fault::Malformed(why)) => model.harvest.refuse(format!("a host of {name}"), why),
            Err(fault) => return Err(format!("in the group {name}, {}", fault.message())),
        }
    }
    Ok(())
}

/// The hosts or children of `group`, each with its value.
fn named(data: Data, group: &str) -> Result<Vec<(String, Data)>, String> {
    let name = |data| match data {
        Data::Text(name) | Data::Raw(name) if !name.contains(char::is_whitespace) => {
            Ok((name, Data::Null))
        }
        Data::Number(name) => Ok((name.to_string(), Data::Null)),
        _ => Err(format!("the group {group} has members that are no names; write each as `NAME:`")),
    };
    match data {
        Data::Null => Ok(Vec::new()),
        Data::Map(pairs) => Ok(pairs),
        Data::List(names) => names.into_iter().map(name).collect(),
        single => Ok(vec![name(single)?]),
    }
}

/// `what` names the variables in a refusal.
pub(super) fn fill(layer: &mut Layer, vars: Data, what: &str) {
    match vars {
        Data::Null => {}
        Data::Map(vars) => vars.into_iter().for_each(|(name, value)| layer.set(&name, value)),
        _ => {
            _ = layer.fault.get_or_insert(format!("{what} are no map; write each as `KEY: VALUE`"))
        }
    }
}

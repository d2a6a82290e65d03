//! The groups of each host, and the order in which their variables apply.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use super::data::Data;
use super::model::{ALL, Group, Host, Layer, Model, UNGROUPED};
use crate::Error;
use crate::import::source::fault;

const NESTING_LIMIT: usize = 64;

/// A host with all that it inherits.
pub(super) struct Member<'a> {
    pub(super) name: &'a str,
    /// Its deepest group, after that one's parents.
    pub(super) group: Vec<&'a str>,
    pub(super) tags: Vec<&'a str>,
    /// The last wins.
    pub(super) layers: Vec<&'a Layer>,
}

impl<'a> Member<'a> {
    pub(super) fn get(&self, name: &str) -> Option<&'a Data> {
        self.layers.iter().rev().find_map(|layer| layer.vars.get(name)).map(|it| &**it)
    }
}

/// In the order of the model's hosts.
pub(super) fn members<'a>(model: &'a Model, path: &Path) -> Result<Vec<Member<'a>>, Error> {
    for Group { name, mention, .. } in model.groups.iter().filter(|group| !group.is_defined) {
        if let Some(origin) = mention {
            return Err(
                origin.error(format!("there is no group {name:?}; add [{name}], or mend the name"))
            );
        }
    }
    let mut depths = vec![None; model.groups.len()];
    for group in 0..model.groups.len() {
        depth(model, group, &mut depths, &mut Vec::new()).map_err(|why| fault(path, why))?;
    }
    let depths = Vec::from_iter(depths.into_iter().flatten());
    let members = model.hosts.iter().map(|host| member(model, host, &depths));
    members.collect::<Result<_, _>>().map_err(|why| fault(path, why))
}

/// The longest way up to `all`.
fn depth(
    model: &Model,
    group: usize,
    known: &mut [Option<usize>],
    trail: &mut Vec<usize>,
) -> Result<usize, String> {
    if let Some(depth) = known[group] {
        return Ok(depth);
    }
    let Group { name, parents, .. } = &model.groups[group];
    if trail.contains(&group) || group == ALL && !parents.is_empty() {
        return Err(format!("the group {name:?} is among its own children; remove it there"));
    }
    let too_deep =
        || format!("groups are nested beyond the limit of {NESTING_LIMIT}; flatten them");
    if trail.len() > NESTING_LIMIT {
        return Err(too_deep());
    }
    trail.push(group);
    let mut own = usize::from(group != ALL);
    for &parent in parents {
        own = own.max(1 + depth(model, parent, known, trail)?);
    }
    trail.pop();
    known[group] = Some(own);
    if own > NESTING_LIMIT { Err(too_deep()) } else { Ok(own) }
}

fn member<'a>(model: &'a Model, host: &'a Host, depths: &[usize]) -> Result<Member<'a>, String> {
    let is_named = |group: &usize| ![ALL, UNGROUPED].contains(group);
    let (mut found, mut queue) = (BTreeSet::new(), Vec::from_iter(host.groups.iter().copied()));
    while let Some(group) = queue.pop() {
        model.spend(1)?;
        if is_named(&group) && found.insert(group) {
            queue.extend(&model.groups[group].parents);
        }
    }
    let name = |group: usize| model.groups[group].name.as_str();
    let deepest = |groups: &BTreeSet<usize>| {
        groups.iter().copied().filter(is_named).min_by_key(|&it| (Reverse(depths[it]), name(it)))
    };
    let lineage = std::iter::successors(deepest(&found), |&it| deepest(&model.groups[it].parents));
    let mut group = Vec::from_iter(lineage.map(name));
    group.reverse();
    let mut tags = Vec::from_iter(found.iter().copied().map(name));
    tags.sort_unstable();

    let mut ranked = if found.is_empty() { vec![UNGROUPED] } else { Vec::from_iter(found) };
    ranked.sort_by_cached_key(|&it| (depths[it], priority(&model.groups[it]), name(it)));
    let of_groups = |kind: usize| ranked.iter().map(move |&it| &model.groups[it].layers[kind]);
    let [all, all_files @ ..] = &model.groups[ALL].layers;
    // Any file of group_vars beats any group of the inventory, even that of `all`.
    let layers = [&model.base, all].into_iter().chain(of_groups(0)).chain(all_files);
    let layers = layers.chain(of_groups(1)).chain(of_groups(2)).chain(&host.layers);
    let is_used =
        |it: &&Layer| !it.vars.is_empty() || it.fault.is_some() || !it.encrypted.is_empty();
    Ok(Member { name: &host.name, group, tags, layers: layers.filter(is_used).collect() })
}

/// It counts only in the inventory itself.
fn priority(group: &Group) -> i64 {
    match group.layers[0].vars.get("ansible_group_priority").map(|it| &**it) {
        Some(Data::Number(priority)) => *priority,
        Some(Data::Text(text)) => text.parse().unwrap_or(1),
        _ => 1,
    }
}

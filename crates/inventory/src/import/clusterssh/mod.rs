//! ClusterSSH's folder, or one file of clusters or tags. Each cluster becomes a tag.

mod clusters;
mod lines;
mod members;
mod settings;

use std::path::{Path, PathBuf};

use self::clusters::Clusters;
use self::settings::Settings;
use super::harvest::{Harvest, Note};
use super::source::{Source, fault};
use crate::Error;

const CONFIGS: [&str; 3] = ["config", "csshrc", ".csshrc"];

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let path = &*source.path;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A tag in one of these may be defined in the other, and the config may hold the route.
    let folder = match path.is_dir() {
        true => Some(path),
        false => path.parent().filter(|_| ["clusters", "tags", "config"].contains(&&*name)),
    };
    let inside = |name: &str| folder.map(|it| it.join(name)).filter(|it| it.is_file());
    let is_config = CONFIGS.contains(&&*name) && path.is_file();
    let config = if is_config { Some(path.into()) } else { CONFIGS.into_iter().find_map(inside) };
    let settings = config.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
    let mut harvest = Harvest { notes: settings.notes().collect(), ..Harvest::default() };

    let mut clusters = Clusters::default();
    clusters.define(config.as_deref().unwrap_or(path), settings.clusters(), &mut harvest)?;
    let alone = Some(path.to_owned()).filter(|_| folder.is_none() && !is_config);
    let is_tags = name.split(|c: char| !c.is_alphabetic()).any(|it| it == "tags" || it == "tag");
    let (own_clusters, own_tags) = if is_tags { (None, alone) } else { (alone, None) };
    let extra = named_files(source, &settings, "extra_cluster_file", &mut harvest);
    for file in inside("clusters").into_iter().chain(own_clusters).chain(extra) {
        clusters.read_clusters(&file, &mut harvest)?;
    }
    let extra = named_files(source, &settings, "extra_tag_file", &mut harvest);
    for file in inside("tags").into_iter().chain(own_tags).chain(extra) {
        clusters.read_tags(&file, &mut harvest)?;
    }
    members::gather(clusters.hosts(path)?, &settings, source.environment, &mut harvest)?;
    if harvest.entries.is_empty() && harvest.notes.is_empty() {
        return Err(fault(
            path,
            "it has no clusters; name ~/.clusterssh, or a clusters or tags file",
        ));
    }
    let menu = named_files(source, &settings, "send_menu_xml_file", &mut Harvest::default()).pop();
    if let Some(Err(error)) =
        menu.or(inside("send_menu")).map(|it| settings.read_menu(&it, &mut harvest))
    {
        harvest.notes.push(Note::Lost(format!("the Send menu: {error}")));
    }
    Ok(harvest)
}

fn named_files(
    source: &Source,
    settings: &Settings,
    key: &str,
    harvest: &mut Harvest,
) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for name in settings.get(key).split(',').map(str::trim).filter(|it| !it.is_empty()) {
        let below_home = name.strip_prefix("~/").or(name.strip_prefix("$HOME/"));
        let file = match below_home.zip(source.environment.home()) {
            Some((rest, home)) => home.join(rest),
            None => source.environment.folder().join(Path::new(name)),
        };
        if !file.is_file() {
            harvest.notes.push(Note::Lost(format!("the {key} {name}, which is not there")));
        } else if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

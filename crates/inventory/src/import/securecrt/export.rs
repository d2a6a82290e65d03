//! The file of Tools > Export Settings.

use std::collections::HashMap;

use roxmltree::Node;

use super::fields::Fields;
use super::{Reader, Shared};
use crate::Error;
use crate::import::harvest::Harvest;
use crate::import::source::{Source, fault};
use crate::import::xml;

pub(super) fn read(source: &Source, text: &str) -> Result<Harvest, Error> {
    let document = xml::parse(&source.path, text)?;
    let root = document.root_element();
    if root.tag_name().name() != "VanDyke" {
        let message = "this is not a SecureCRT export; make one with Tools > Export Settings";
        return Err(fault(&source.path, message));
    }
    let part =
        |wanted: &'static str| xml::children(root, "key").filter(move |key| name(*key) == wanted);
    let fields = |wanted| part(wanted).next().map(Fields::of_xml).unwrap_or_default();
    let named = |wanted| {
        let keys = part(wanted).flat_map(|part| xml::children(part, "key"));
        HashMap::from_iter(keys.map(|key| (name(key).to_lowercase(), Fields::of_xml(key))))
    };
    let shared = Shared {
        global: fields("Global"),
        ssh2: fields("SSH2"),
        credentials: named("Credentials"),
        firewalls: named("Firewalls"),
    };
    let mut reader = Reader::new(source, shared);
    part("Sessions").for_each(|sessions| walk(sessions, &mut Vec::new(), &mut reader));
    reader.finish(source)
}

fn name<'a>(key: Node<'a, '_>) -> &'a str {
    key.attribute("name").unwrap_or_default()
}

fn walk(folder: Node, group: &mut Vec<String>, reader: &mut Reader) {
    for key in xml::children(folder, "key") {
        let fields = Fields::of_xml(key);
        if fields.is_on("Is Session") || fields.has("Protocol Name") || fields.has("Hostname") {
            reader.add(group, name(key), &fields);
        }
        group.push(name(key).into());
        walk(key, group, reader);
        group.pop();
    }
}

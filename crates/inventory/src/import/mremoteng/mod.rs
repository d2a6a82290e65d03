//! mRemoteNG's confCons.xml, and its exports in the same format.

mod cipher;
mod connection;
mod desktop;
mod keyring;
mod node;
mod options;

use std::collections::HashMap;

use roxmltree::Node;

use self::cipher::Scheme;
use self::keyring::Keyring;
use self::node::Connection;
use super::harvest::{Harvest, Hop};
use super::source::{self, Source, fault};
use super::xml;
use crate::Error;

const NOT_ITS_FILE: &str =
    "this is not a file of mRemoteNG; name confCons.xml, or for its CSV use `import csv`";

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let path = if source.path.is_dir() { &source.path.join("confCons.xml") } else { &source.path };
    let mut keyring = Keyring::new(source, path);
    let text = source::text(path)?;
    // Before version 2.6 of the format, an encrypted file has no XML around it.
    let opened = match text.trim_start().starts_with('<') {
        true => None,
        false if cipher::decode(&text).is_none() => return Err(fault(path, NOT_ITS_FILE)),
        false => Some(keyring.open_file(&text)?),
    };
    let document = xml::parse(path, opened.as_ref().map_or(&text, |it| it.expose()))?;
    let root = document.root_element();
    if root.tag_name().name() != "Connections" {
        return Err(fault(path, NOT_ITS_FILE));
    }
    keyring.scheme = Scheme::of(root).map_err(|message| fault(path, message))?;
    if !node::is_true(root.attribute("FullFileEncryption")) {
        return harvest(root, root, &mut keyring);
    }
    let nodes = keyring.open_file(root.text().unwrap_or_default())?;
    let nodes = format!("<Connections>{}</Connections>", nodes.expose());
    harvest(root, xml::parse(path, &nodes)?.root_element(), &mut keyring)
}

/// `head` has the attributes of the file, and `body` its nodes.
fn harvest(head: Node, body: Node, keyring: &mut Keyring) -> Result<Harvest, Error> {
    let connections = Connection::all(body);
    let passwords =
        connections.iter().flat_map(|it| [it.text("Password"), it.text("VNCProxyPassword")]);
    keyring.prepare(head.attribute("Protected").unwrap_or_default(), passwords)?;
    let mut entries = Vec::from_iter(connections.iter().map(|it| connection::convert(it, keyring)));

    // As in mRemoteNG, a tunnel is the first SSH connection of that name.
    let mut tunnels = HashMap::new();
    for (connection, entry) in connections.iter().zip(&entries).filter(|(it, _)| it.is_ssh()) {
        tunnels.entry(connection.text("Name")).or_insert_with(|| entry.id.clone());
    }
    for (connection, entry) in connections.iter().zip(&mut entries) {
        let name = connection.text("SSHTunnelConnectionName");
        match tunnels.get(name) {
            _ if name.is_empty() => {}
            // A gateway often inherits itself from its folder.
            Some(id) if *id == entry.id => {}
            Some(id) => entry.jump.insert(0, Hop::Entry(id.clone())),
            None => {
                entry.refuse(format!("its SSH tunnel {name:?} is no SSH connection of this file"))
            }
        }
    }
    Ok(Harvest { entries, ..Harvest::default() })
}

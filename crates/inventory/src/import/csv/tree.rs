//! mRemoteNG's CSV, whose folders are rows, and whose other columns are mostly its defaults.

use std::collections::HashMap;

use super::cells::{Cells, is_among, part};
use super::columns::{Columns, Meaning, simple};
use super::sheet::Sheet;
use crate::import::harvest::Entry;

const DEPTH_LIMIT: usize = 64;
/// Some versions leave out the separator between these two headers.
const JOINED: &str = "RedirectDiskDrivesCustomRedirectPorts";
const ONLY_IN_XML: [&str; 5] =
    ["OpeningCommand", "PreExtApp", "PostExtApp", "UserField", "LoadBalanceInfo"];
pub(super) const NOTE: &str =
    "mRemoteNG's settings for displays; `sessmux import mremoteng` takes more from its XML";

pub(super) struct Tree {
    columns: HashMap<String, usize>,
    /// The name and the parent of each folder, by its id.
    folders: HashMap<String, (String, String)>,
}

impl Tree {
    /// If the sheet is mRemoteNG's, with what its columns mean.
    pub(super) fn of(sheet: &mut Sheet) -> Option<(Self, Columns)> {
        let headers = &mut sheet.header.cells;
        let has = |name: &&str| headers.iter().any(|it| simple(it) == *name);
        if !["name", "id", "parent", "nodetype"].iter().all(has) {
            return None;
        }
        if let Some(at) = headers.iter().position(|it| it == JOINED) {
            headers.insert(at, String::new());
        }
        let places = headers.iter().enumerate().map(|(at, it)| (simple(it), at));
        let mut tree = Self { columns: places.collect(), folders: HashMap::new() };
        let mut columns = Columns::new(headers);
        // Its `IPAddress` is only a second address.
        columns.addresses.sort_by_key(|at| tree.columns.get("hostname") != Some(at));
        for meaning in &mut columns.meanings {
            if !matches!(meaning, Meaning::Key(key) if !["options", "color"].contains(key)) {
                *meaning = Meaning::Ignored;
            }
        }
        for row in &sheet.rows {
            let cells = Cells { columns: &columns, row };
            if tree.is_folder(&cells) {
                let folder = (cells.name().into(), tree.cell(&cells, "Parent").into());
                tree.folders.insert(tree.cell(&cells, "Id").into(), folder);
            }
        }
        Some((tree, columns))
    }

    fn cell<'a>(&self, cells: &Cells<'a>, header: &str) -> &'a str {
        self.columns.get(&header.to_ascii_lowercase()).map_or("", |&at| cells.at(at))
    }

    pub(super) fn is_folder(&self, cells: &Cells) -> bool {
        is_among("Container Root", self.cell(cells, "NodeType"))
    }

    pub(super) fn complete(&self, cells: &Cells, entry: &mut Entry) {
        let cell = |header| self.cell(cells, header);
        let first = self.folders.get(cell("Parent"));
        let lineage = std::iter::successors(first, |(_, parent)| self.folders.get(parent));
        entry.group = lineage.take(DEPTH_LIMIT + 1).map(|(name, _)| name.clone()).collect();
        entry.group.reverse();
        if entry.group.len() > DEPTH_LIMIT {
            entry.group.clear();
            entry.lost("its folders, which nest over 64 deep or in a circle");
        }
        let is_set = |header, usual| !cell(header).is_empty() && !is_among(usual, cell(header));
        match entry.settings.text("protocol").unwrap_or("ssh") {
            "rdp" if is_set("RDGatewayUsageMethod", "Never") && is_set("RDGatewayHostname", "") => {
                entry.refuse("it is behind a Remote Desktop gateway");
            }
            "rdp" if is_set("Domain", "") => {
                part(entry, "desktop", "domain", cell("Domain").into())
            }
            "vnc" if is_set("VNCProxyType", "ProxyNone") => {
                entry.refuse("it is behind a VNC proxy")
            }
            "vnc" if is_set("VNCViewOnly", "False") => {
                part(entry, "desktop", "view_only", true.into())
            }
            "rdp" | "vnc" => {}
            _ if ["-proxycmd", "-load"].iter().any(|it| cell("SSHOptions").contains(it)) => {
                entry.refuse("its SSHOptions may hold its route");
            }
            _ => {
                if !["", "Default Settings"].contains(&cell("PuttySession")) {
                    entry.lost(
                        "the settings of its PuTTY session; if that has a proxy, set `proxy`",
                    );
                }
                if is_set("SSHOptions", "") {
                    entry.lost("its SSHOptions");
                }
            }
        }
        for header in ONLY_IN_XML.into_iter().filter(|it| is_set(it, "")) {
            entry.lost(format!("its {header}"));
        }
    }
}

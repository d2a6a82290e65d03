//! A table of hosts, as a spreadsheet or another manager saves it.

mod cells;
mod columns;
mod place;
mod sheet;
mod tree;

use std::collections::{HashMap, HashSet};

use self::cells::{Cells, is_among};
use self::columns::{Columns, Meaning};
use self::sheet::Sheet;
use self::tree::Tree;
use super::harvest::{Entry, Harvest, Hop, Note, TWO_ROUTES};
use super::source::{self, Source};
use crate::Error;
use crate::pattern::{Target, parse_hop};

const TAG_SEPARATORS: [char; 4] = [',', ';', '|', '\n'];

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let path = &source.path;
    if is_among("xlsx xls ods numbers", &path.extension().unwrap_or_default().to_string_lossy()) {
        return Err(source::fault(path, "this is a workbook; save its sheet as \"CSV UTF-8\""));
    }
    let mut sheet = Sheet::read(path, &source::text(path)?)?;
    let mut harvest = Harvest::default();
    let (tree, columns) = match Tree::of(&mut sheet) {
        Some((tree, columns)) => {
            harvest.notes.push(Note::Lost(tree::NOTE.into()));
            (Some(tree), columns)
        }
        None => {
            sheet.check_widths();
            let columns = Columns::new(&sheet.header.cells);
            if let Some(header) = columns.repeated() {
                let message = format!("two columns are called {header:?}; rename one");
                return Err(source::fault(path, message));
            }
            (None, columns)
        }
    };
    let rows = sheet.rows.iter().map(|row| Cells { columns: &columns, row });
    let is_folder = |cells: &Cells| tree.as_ref().is_some_and(|tree| tree.is_folder(cells));
    let rows = rows.filter(|cells| !is_comment(cells) && !is_folder(cells));
    // As two hosts, one machine would get all that is broadcast twice.
    let mut seen = HashSet::new();
    let (rows, repeats): (Vec<_>, Vec<_>) = rows.partition(|cells| seen.insert(&cells.row.cells));
    if !repeats.is_empty() {
        let numbers = Vec::from_iter(repeats.iter().map(|cells| cells.row.number.to_string()));
        harvest
            .notes
            .push(Note::Lost(format!("rows that repeat an earlier one: {}", numbers.join(", "))));
    }
    // Where no cell has a separator, blanks are one.
    let has_separators = rows.iter().any(|cells| cells.key("tags").contains(TAG_SEPARATORS));
    for cells in &rows {
        let mut entry = cells.entry();
        let tags =
            cells.key("tags").split(|c| TAG_SEPARATORS.contains(&c) || c == ' ' && !has_separators);
        entry.tags = tags.map(|it| it.trim().into()).collect();
        tree.iter().for_each(|tree| tree.complete(cells, &mut entry));
        harvest.entries.push(entry);
    }
    link(&mut harvest.entries, &rows);
    if tree.is_none() {
        harvest.notes.extend(choices(&columns, &rows));
    }
    Ok(harvest)
}

/// A first column of another kind may hold `#1`, or a password that starts so.
fn is_comment(cells: &Cells) -> bool {
    let is_alone = cells.row.cells.iter().skip(1).all(|it| it.trim().is_empty());
    let is_marked = cells.at(0).starts_with('#') && !cells.at(0).ends_with(['!', '?']);
    is_marked && cells.at(0) != "#N/A" && (is_alone || cells.columns.meanings[0] == Meaning::Place)
}

/// Gives the entries their ids, and then their jump hosts.
fn link(entries: &mut [Entry], rows: &[Cells]) {
    let mut named = HashMap::<String, Vec<usize>>::new();
    for (at, (entry, cells)) in entries.iter().zip(rows).enumerate() {
        let name = if entry.name.is_empty() { cells.name() } else { &entry.name };
        named.entry(name.to_lowercase()).or_default().push(at);
    }
    for places in named.values() {
        for &at in places {
            // A host whose name is its own stays the same one in another group.
            let Entry { id, name, group, settings, .. } = &mut entries[at];
            *id = match (places.len(), settings.text("address")) {
                _ if name.is_empty() => format!("row {}", rows[at].row.number),
                (1, _) => name.clone(),
                (_, address) => {
                    format!("{}/{name} {}", group.join("/"), address.unwrap_or_default())
                }
            };
        }
    }
    for (at, cells) in rows.iter().enumerate() {
        let route = cells.key("jump");
        let is_one = named.contains_key(&route.to_lowercase());
        if route.is_empty() || !is_one && is_among("none no false direct", route) {
            continue;
        }
        if !is_one && is_among("yes true", route) {
            entries[at].refuse("it needs a jump host, but does not say which; name it");
        }
        if !entries[at].jump.is_empty() {
            entries[at].refuse(TWO_ROUTES);
        }
        for hop in route.split(|c| !is_one && ",;>".contains(c)) {
            let hop = hop.trim_end_matches('-').trim();
            match named.get(&hop.to_lowercase()).map(Vec::as_slice) {
                Some(&[row]) if row == at => entries[at].refuse("it is its own jump host"),
                Some(&[row]) => {
                    let id = entries[row].id.clone();
                    entries[at].jump.push(Hop::Entry(id));
                }
                Some(_) => {
                    entries[at].refuse("several rows have the name of its jump host; rename one")
                }
                None => {
                    let is_row = |it: Target| named.contains_key(&it.name.to_lowercase());
                    if !parse_hop(hop).is_ok_and(is_row) {
                        entries[at].changed("its jump host is no row, so that name is dialled");
                    }
                    entries[at].jump.push(Hop::Named(hop.into()));
                }
            }
        }
    }
}

/// What was made of the columns, where that could be a surprise.
fn choices(columns: &Columns, rows: &[Cells]) -> Vec<Note> {
    let is_filled = |&at: &usize| rows.iter().any(|cells| !cells.at(at).is_empty());
    let quoted = |at: usize| format!("{:?}", columns.headers[at]);
    let addresses = Vec::from_iter(columns.addresses.iter().copied().filter(is_filled).map(quoted));
    let vars = (0..columns.meanings.len()).filter(|&at| columns.meanings[at] == Meaning::Var);
    let vars = Vec::from_iter(vars.filter(is_filled).map(quoted));
    let notes = [
        (addresses.len() > 1)
            .then(|| format!("the address is from {}", addresses.join(", or else "))),
        columns
            .addresses
            .is_empty()
            .then(|| "no column is called `address`, so the names are dialled".into()),
        (!vars.is_empty()).then(|| format!("these columns became `vars`: {}", vars.join(", "))),
    ];
    notes.into_iter().flatten().map(Note::Changed).collect()
}

//! The file in `conf.d` that an import writes, with the user's comments and additions.

use toml_edit::{DocumentMut, Item};

use crate::Error;
use crate::config::Sources;
use crate::file::SIZE_LIMIT;
use crate::import::ledger::{Ledger, Written, checksum};
use crate::import::report::visible;
use crate::import::table::Table;

#[derive(Clone)]
pub(super) struct File {
    /// What it held before, with changes made in place.
    document: DocumentMut,
    /// The new tables, with vaults first.
    added: String,
    heading: String,
    is_changed: bool,
}

/// What has become of a table that an earlier import wrote.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    AsWritten,
    Edited,
    Gone,
}

impl Standing {
    /// Why it is not written again.
    pub(super) fn objection(self) -> Option<&'static str> {
        match self {
            Self::AsWritten => None,
            Self::Edited => Some("you have edited it; --force replaces it"),
            Self::Gone => Some("you have removed or renamed it; --force brings it back"),
        }
    }
}

impl File {
    pub(super) fn of(sources: &Sources, ledger: &Ledger) -> Result<Self, Error> {
        let old = sources.texts.iter().find(|(path, _)| *path == ledger.file);
        let text = old.map(|(_, text)| String::from_utf8_lossy(text).replace("\r\n", "\n"));
        let heading = match text {
            Some(_) => String::new(),
            None => format!(
                "# From `sessmux import {} {}`.\n# Edit it freely: importing again leaves alone what you have changed.\n",
                ledger.kind,
                visible(&ledger.source)
            ),
        };
        let document = parse(&text.unwrap_or_default())?;
        Ok(Self { document, added: String::new(), heading, is_changed: false })
    }

    pub(super) fn standing(&self, section: &str, written: &Written) -> Standing {
        match self.document.get(section).and_then(|it| it.get(&written.name)) {
            Some(Item::Table(table)) if checksum(table) == written.checksum => Standing::AsWritten,
            Some(_) => Standing::Edited,
            None => Standing::Gone,
        }
    }

    /// Adds or replaces a table, and gives its checksum. One that is replaced keeps its comment.
    pub(super) fn put(
        &mut self,
        section: &str,
        name: &str,
        table: &Table,
        comment: &str,
    ) -> Result<String, Error> {
        let text = table.toml(section, name);
        let mut new =
            std::mem::take(&mut parse(&text)?[section][name]).into_table().unwrap_or_default();
        let sum = checksum(&new);
        let tables = self.document.get_mut(section).and_then(Item::as_table_like_mut);
        match tables.and_then(|tables| tables.get_mut(name)) {
            Some(Item::Table(old)) if checksum(old) == sum => return Ok(sum),
            Some(item) => {
                if let Item::Table(old) = item {
                    new.set_position(old.position());
                    *new.decor_mut() = old.decor().clone();
                }
                *item = Item::Table(new);
            }
            None => {
                let lines = comment.lines().map(str::trim).filter(|line| !line.is_empty());
                let comment = String::from_iter(lines.map(|line| format!("# {}\n", visible(line))));
                let at = if section == "vaults" { 0 } else { self.added.len() };
                self.added.insert_str(at, &format!("\n{comment}{text}"));
            }
        }
        self.is_changed = true;
        Ok(sum)
    }

    pub(super) fn is_changed(&self) -> bool {
        self.is_changed
    }

    pub(super) fn text(&self) -> Result<String, Error> {
        let text = format!("{}{}{}", self.heading, self.document, self.added);
        if text.len() as u64 > SIZE_LIMIT {
            return Err(Error::Import(format!(
                "the hosts would take over {} MiB, the limit of a config file; import them in parts",
                SIZE_LIMIT >> 20
            )));
        }
        Ok(text)
    }
}

fn parse(text: &str) -> Result<DocumentMut, Error> {
    let fault =
        |it: toml_edit::TomlError| format!("cannot write the hosts as TOML: {}", it.message());
    text.parse().map_err(fault).map_err(Error::Import)
}

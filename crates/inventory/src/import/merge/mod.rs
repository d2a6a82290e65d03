//! From a harvest to the new text of its file, around whatever the user has changed there.

mod file;
pub(super) mod slot;

use std::collections::BTreeSet;

use self::file::{File, Standing};
use self::slot::{Fate, Slot};
use super::harvest::{Harvest, Note};
use super::ledger::{Ledger, Written};
use super::passwords::{Owner, Passwords};
use super::report::{ImportReport, counted};
use super::table::Table;
use super::vet::Vet;
use super::{PreparedImport, commands, source};
use crate::config::{Sources, lineage};
use crate::inventory::Inventory;
use crate::pattern::Target;
use crate::range::HOST_LIMIT;
use crate::resolve::Resolver;
use crate::route::Router;
use crate::{Config, Error, Purpose};

pub(super) struct Merge<'a> {
    before: &'a Sources,
    config: &'a Config,
    ledger: Ledger,
    passwords: Passwords,
    force: bool,
    vet: Vet,
}

/// One try at the result.
struct Draft {
    file: File,
    ledger: Ledger,
    passwords: Passwords,
    report: ImportReport,
}

impl<'a> Merge<'a> {
    pub(super) fn new(
        before: &'a Sources,
        config: &'a Config,
        ledger: Ledger,
        passwords: Passwords,
        force: bool,
    ) -> Self {
        let vet = Vet::new(&ledger.file, &config.environment);
        Self { before, config, ledger, passwords, force, vet }
    }

    pub(super) fn run(mut self, mut harvest: Harvest) -> Result<PreparedImport, Error> {
        let fault = |message| Err(source::fault(self.ledger.source.as_ref(), message));
        match harvest.entries.len() {
            0 => {
                return fault(format!(
                    "it has no hosts for `import {}`; check the path and the kind",
                    self.ledger.kind
                ));
            }
            count if count > HOST_LIMIT => {
                return fault(format!("it has over {HOST_LIMIT} hosts, which is the limit"));
            }
            _ => {}
        }
        self.adopt_vault(&mut harvest);
        let inventory = Inventory::read(self.config)?;
        let file = File::of(self.before, &self.ledger)?;
        let entries = std::mem::take(&mut harvest.entries);
        let mut slots =
            slot::assign(entries, &self.vet, &inventory, &file, &self.ledger, self.force);
        // Only the whole config shows some faults of routes, and each takes its hosts out.
        loop {
            slot::settle_routes(&mut slots);
            let draft = self.draft(file.clone(), &slots, &harvest)?;
            let (text, mut after) = (draft.file.text()?, self.before.clone());
            if draft.file.is_changed() {
                after.put(&self.ledger.file, &text);
            }
            if self.review(&after.parse()?, &inventory, &mut slots)? {
                let Draft { ledger, passwords, report, .. } = draft;
                let (before, vault) = (self.before.clone(), passwords.into_vault());
                let earlier = self.ledger;
                return Ok(PreparedImport { before, after, text, earlier, ledger, vault, report });
            }
        }
    }

    fn adopt_vault(&mut self, harvest: &mut Harvest) {
        let Some(table) = harvest.vault.take() else { return };
        match self.vet.table("vaults", "own", &table).map(|it| it.vault_files().remove("own")) {
            Ok(Some(file)) => self.passwords.adopt(table, &file),
            _ => harvest.notes.push(Note::Lost(
                "its KeePass database has no usable path, so those passwords are asked for".into(),
            )),
        }
    }

    fn draft(&self, file: File, slots: &[Slot], harvest: &Harvest) -> Result<Draft, Error> {
        let report = ImportReport { file: self.ledger.file.clone(), ..ImportReport::default() };
        let (ledger, passwords) = (self.ledger.clone(), self.passwords.clone());
        let mut draft = Draft { file, ledger, passwords, report };
        harvest.notes.iter().for_each(|note| draft.report.note("", note));
        self.draft_macros(&mut draft, &harvest.macros)?;
        slots.iter().try_for_each(|slot| draft.add_host(slot))?;
        let ids = BTreeSet::from_iter(slots.iter().map(|slot| &slot.entry.id));
        for (_, written) in self.ledger.hosts.iter().filter(|(id, _)| !ids.contains(id)) {
            if draft.file.standing("hosts", written) != Standing::Gone {
                draft
                    .report
                    .kept
                    .add(&written.name, "no longer in the source; `host remove` drops it");
            }
        }
        self.note_groups(&mut draft.report, slots);
        draft.finish_passwords()?;
        Ok(draft)
    }

    fn draft_macros(&self, draft: &mut Draft, macros: &[(String, Table)]) -> Result<(), Error> {
        let mut seen = BTreeSet::new();
        let mut count = 0;
        for (name, table) in macros {
            let (subject, earlier) = (format!("macro {name}"), self.ledger.macros.get(name));
            let standing = earlier.map(|it| draft.file.standing("macros", it));
            let is_foreign = matches!(standing, None | Some(Standing::Gone));
            if let Err((_, message)) = self.vet.table("macros", name, table) {
                draft.report.lost.add(&subject, &message);
            } else if !seen.insert(name) || is_foreign && self.config.macros.contains_key(name) {
                draft.report.lost.add(&subject, "another macro has that name");
            } else if let Some(why) = standing.and_then(Standing::objection).filter(|_| !self.force)
            {
                draft.report.kept.add(&subject, why);
            } else {
                let owner = Owner { group: &["macros".into()], name, earlier };
                let written = draft.put("macros", &subject, table.clone(), "", &owner)?;
                draft.ledger.macros.insert(name.clone(), written);
                count += 1;
            }
        }
        draft.report.totals.extend((count > 0).then(|| counted(count, "macro")));
        Ok(())
    }

    /// A group of the same name in the config may hold a route or a password.
    fn note_groups(&self, report: &mut ImportReport, slots: &[Slot]) {
        for slot in slots.iter().filter(|slot| slot.is_written()) {
            let group = slot.group.join("/");
            let is_set = |group: &&str| self.config.tables.of_group(group).next().is_some();
            if let Some(group) = lineage(&group).filter(is_set).last() {
                report
                    .changed
                    .add(&slot.name, &format!("also gets the settings of your group {group}"));
            }
        }
    }

    /// Refuses the hosts whose routes fail in the new config. Gives whether there are none.
    fn review(&self, config: &Config, old: &Inventory, slots: &mut [Slot]) -> Result<bool, Error> {
        if let (Ok(_), Err(fault)) = (self.config.check_vaults(), config.check_vaults()) {
            return Err(Error::Import(format!("one more vault would break the config: {fault}")));
        }
        let inventory = Inventory::new(config, old.ssh_config.clone(), Vec::new());
        let (mut resolver, mut router) =
            (Resolver::new(&inventory, Purpose::List), Router::default());
        let mut is_sound = true;
        for slot in slots.iter_mut().filter(|slot| slot.is_written()) {
            let target = Target::named(&slot.name);
            let host = resolver.resolve(&target);
            if let Err(fault) =
                host.and_then(|mut it| router.route(&mut resolver, &target, &mut it))
            {
                slot.entry.refuse(fault.without_place().to_string());
                is_sound = false;
            }
        }
        Ok(is_sound)
    }
}

impl Draft {
    fn add_host(&mut self, slot: &Slot) -> Result<(), Error> {
        let Slot { entry, name, .. } = slot;
        match (&slot.fate, &entry.refusal) {
            (Fate::Kept { why, .. }, _) => self.report.kept.add(name, why),
            (Fate::Written, Some(why)) => {
                self.report.refused.add(&slot.subject(), why);
                let earlier = self.ledger.hosts.get(&entry.id);
                if earlier.is_some_and(|it| self.file.standing("hosts", it) != Standing::Gone) {
                    self.report
                        .kept
                        .add(name, "not imported this time, so its old address and route stay");
                }
            }
            (Fate::Written, None) => {
                entry.notes.iter().for_each(|note| self.report.note(name, note));
                let earlier = self.ledger.hosts.get(&entry.id).cloned();
                let owner = Owner { group: &slot.group, name, earlier: earlier.as_ref() };
                let standing = earlier.as_ref().map(|it| self.file.standing("hosts", it));
                let written = self.put("hosts", name, slot.table(), &entry.description, &owner)?;
                let fate = match (earlier, standing) {
                    (Some(it), Some(Standing::AsWritten)) if it.checksum == written.checksum => {
                        "unchanged"
                    }
                    (_, None | Some(Standing::Gone)) => "new",
                    _ => "updated",
                };
                self.report.hosts.add(name, fate);
                self.ledger.hosts.insert(entry.id.clone(), written);
            }
        }
        Ok(())
    }

    fn put(
        &mut self,
        section: &str,
        subject: &str,
        mut table: Table,
        comment: &str,
        owner: &Owner,
    ) -> Result<Written, Error> {
        for (key, command) in commands::of(&table) {
            self.report.commands.add(subject, &format!("{key}: {command}"));
        }
        let passwords = self.passwords.settle(&mut table, owner);
        let checksum = self.file.put(section, owner.name, &table, comment)?;
        Ok(Written { name: owner.name.into(), checksum, passwords })
    }

    fn finish_passwords(&mut self) -> Result<(), Error> {
        for (name, table) in self.passwords.vaults() {
            self.file.put("vaults", &name, &table, "")?;
        }
        self.report.totals.extend(self.passwords.totals());
        if self.passwords.asked > 0 {
            let mut text =
                format!("{} became {{ ask = true }}", counted(self.passwords.asked, "password"));
            if !self.passwords.has_new_vault() {
                text += "; import again with --secrets NEW.kdbx to keep them";
            }
            self.report.changed.add("", &text);
        }
        Ok(())
    }
}

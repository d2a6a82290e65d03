//! What must hold of an edited config before it is written.

use std::collections::BTreeSet;

use super::Catalog;
use crate::{Error, Purpose, pattern};

impl Catalog {
    /// Fails unless the `touched` hosts resolve, and all others lead where they did `before`.
    /// Gives the warnings that are new.
    pub(super) fn review(
        &self,
        before: &Self,
        touched: &BTreeSet<String>,
    ) -> Result<Vec<String>, Error> {
        let (kept, gone): (Vec<_>, Vec<_>) =
            touched.iter().cloned().partition(|name| self.definition(name).is_some());
        self.route(&kept, Purpose::List).map_err(Error::without_place)?;
        if !gone.is_empty() {
            self.check_jumps(&gone)?;
        }
        // A range that shrinks may come to rank above one that it overlaps.
        let mut others = before.entries().iter().filter(|entry| !touched.contains(&entry.name));
        let mut now = self.entries().iter().filter(|entry| !touched.contains(&entry.name));
        if let Some(entry) = others.find(|&entry| now.next() != Some(entry)) {
            return Err(Error::Edit(format!(
                "that would change {} too; make this edit in the file",
                entry.name
            )));
        }
        let text = |warning: &String| warning.split_once(": ").map(|(_, text)| text.to_owned());
        let old: Vec<_> = before.config.warnings().iter().filter_map(text).collect();
        Ok(self.config.warnings().iter().filter_map(text).filter(|it| !old.contains(it)).collect())
    }

    /// A jump host that has left the inventory would be dialled by its bare name.
    fn check_jumps(&self, gone: &[String]) -> Result<(), Error> {
        let inventory = self.inventory();
        for name in inventory.names() {
            let Some(jump) = inventory.layers(name).nearest(|it| &it.jump) else { continue };
            let mut hops =
                jump.value.iter().flat_map(|hop| hop.split('|')).flat_map(pattern::parse_hop);
            if let Some(hop) = hops.find(|hop| gone.binary_search(&hop.name).is_ok()) {
                return Err(Error::Edit(format!(
                    "{name} jumps through {}; give it another route first",
                    hop.name
                )));
            }
        }
        Ok(())
    }
}

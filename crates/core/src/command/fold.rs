use serde::{Deserialize, Serialize};

use super::Context;
use super::broadcast::Switch;
use super::options::Target;
use crate::Error;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Fold {
    #[command(flatten)]
    target: Target,
    /// Also ignore what this pattern matches, in this tab; may be repeated, and '' forgets them
    #[arg(long = "mask", value_name = "PATTERN")]
    masks: Vec<String>,
    /// [default: the opposite of now, or on with --mask]
    switch: Option<Switch>,
}

impl Fold {
    pub(super) fn run(self, context: &Context) -> Result<(), Error> {
        for mask in &self.masks {
            regex::Regex::new(mask)
                .map_err(|error| Error::Usage(format!("the mask is not valid: {error}")))?;
        }
        let mut registry = context.mux.lock();
        let pane = self.target.pane(context, &registry)?;
        registry.change_tab(pane, |tab, area| {
            let toggled = tab.zoomed || !tab.is_folded(area) || !self.masks.is_empty();
            let is_on = self.switch.map_or(toggled, |switch| switch == Switch::On);
            if is_on && tab.layout.panes().len() == 1 {
                return Err(Error::Failed(
                    "this tab has one pane, so there is nothing to fold".into(),
                ));
            }
            let was_folded = tab.is_folded(area);
            (tab.zoomed, tab.wants_fold) =
                (false, if is_on == was_folded { tab.wants_fold } else { Some(is_on) });
            for mask in self.masks {
                if mask.is_empty() { tab.masks.clear() } else { tab.masks.push(mask) }
            }
            Ok(())
        })
    }
}

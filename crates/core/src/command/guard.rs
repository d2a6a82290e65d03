use serde::{Deserialize, Serialize};

use super::Context;
use super::options::Target;
use crate::Error;
use crate::guard::Choice;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Guard {
    #[command(flatten)]
    target: Target,
    order: Order,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
enum Order {
    /// Send the held keys to the panes that are in the state of the focused one
    Like,
    /// Send the held keys to every receiver
    All,
    /// Drop the held keys
    Cancel,
    /// Drop the held keys, and go to a pane that is asking to log in
    Login,
    /// Guard this tab
    On,
    /// Hold no keys in this tab
    Off,
}

impl Guard {
    pub(super) fn run(self, context: &mut Context) -> Result<(), Error> {
        let pane = self.target.session(context)?.id();
        let to = context
            .mux
            .broadcasting_of(pane)
            .ok_or_else(|| Error::Failed("the tab has closed".into()))?;
        let choice = match self.order {
            Order::Like => Choice::Like,
            Order::All => Choice::All,
            Order::Login => Choice::Login,
            Order::Cancel | Order::On | Order::Off => Choice::Cancel,
        };
        let answered = context.mux.answer_guard(&to, choice);
        match self.order {
            Order::On | Order::Off => {
                let mut registry = context.mux.lock();
                registry
                    .tab_mut(to.workspace, to.tab)
                    .into_iter()
                    .for_each(|tab| tab.wants_guard = Some(self.order == Order::On));
                registry.changes.note();
                registry.redraw(to.workspace);
            }
            // Its key also just leaves the prefix.
            Order::Cancel if context.is_key() => context.reply.warnings.extend(answered),
            _ => context.reply.warnings.extend(Some(answered?).filter(|text| !text.is_empty())),
        }
        Ok(())
    }
}

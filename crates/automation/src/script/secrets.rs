//! The secrets that a script names, each fetched once for all hosts.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use sessmux_secrets::{Secret, SecretSource};
use tokio::sync::OnceCell;

use crate::Context;

/// What a Lua secret stands for.
#[derive(Clone, PartialEq)]
pub(super) struct Wanted {
    pub(super) source: SecretSource,
    /// What to ask. Without one, it is the line that the session shows.
    pub(super) question: Option<String>,
    /// For a question with no words of its own: where the script has it.
    pub(super) place: Option<String>,
}

/// A failure is kept too, or each host would ask or run the command again.
type Fetched = Arc<OnceCell<Result<Secret, String>>>;

#[derive(Default)]
pub(super) struct Secrets {
    fetched: Mutex<Vec<(Wanted, Fetched)>>,
    /// Those that `secret{ env = }` has named.
    pub(super) variables: Mutex<BTreeSet<String>>,
}

impl Secrets {
    pub(super) async fn fetch(
        &self,
        wanted: &Wanted,
        shown: &str,
        context: &Context,
    ) -> Result<Secret, String> {
        let shown = if shown.is_empty() { "Secret:" } else { shown };
        let fetch = || context.secret(&wanted.source, wanted.question.as_deref().unwrap_or(shown));
        match wanted.source {
            // A vault is unlocked once anyway, and a one-time code must be fresh.
            SecretSource::Keepass(_) => fetch().await,
            _ => self.slot(wanted).get_or_init(fetch).await.clone(),
        }
    }

    fn slot(&self, wanted: &Wanted) -> Fetched {
        let mut fetched = self.fetched.lock();
        let index = fetched.iter().position(|(known, _)| known == wanted).unwrap_or_else(|| {
            fetched.push((wanted.clone(), Fetched::default()));
            fetched.len() - 1
        });
        fetched[index].1.clone()
    }
}

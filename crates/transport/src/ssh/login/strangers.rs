//! One question for the unknown host keys that turn up together.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sessmux_inventory::{fold_names, natural_order};
use tokio::time::timeout;

use crate::joint::Joint;
use crate::ssh::count::{Count, Counted};
use crate::{Dialogue, Error, Question, QuestionKind, printable};

/// How long the first unknown key waits for the handshakes that are under way.
const GATHERING: Duration = Duration::from_millis(1500);
/// The most hosts in one question.
const LISTED: usize = 1000;
/// How many answers may be neither yes nor no.
const TRIES: usize = 3;
const UNSIGNED: &str = "Your authority did not sign it.";

#[derive(Default)]
pub(in crate::ssh) struct Strangers {
    /// Logins that have not yet seen their host's key.
    expected: Count,
    gathering: Mutex<Weak<Group>>,
}

/// A host with an unknown key.
pub(super) struct Stranger {
    pub(super) name: String,
    /// Its name in known_hosts.
    pub(super) address: String,
    pub(super) algorithm: String,
    pub(super) fingerprint: String,
    /// An authority is on record for the host.
    pub(super) unsigned: bool,
}

struct Group {
    /// Taken when the question is put, so that nobody joins unlisted.
    list: Arc<Mutex<Option<Vec<Stranger>>>>,
    consent: Joint<bool>,
}

impl Strangers {
    /// Announces a handshake, which a question waits for until this is dropped.
    pub(in crate::ssh) fn expect(&self) -> Counted {
        self.expected.enter()
    }

    /// Whether the user trusts the key.
    pub(super) async fn consent(
        &self,
        stranger: Stranger,
        expected: Counted,
        dialogue: &Dialogue,
    ) -> Result<bool, Error> {
        let group = self.join(stranger, dialogue);
        drop(expected);
        group.consent.wait(dialogue).await
    }

    fn join(&self, stranger: Stranger, dialogue: &Dialogue) -> Arc<Group> {
        let mut gathering = self.gathering.lock();
        if let Some(group) = gathering.upgrade()
            && let Some(list) = group.list.clone().lock().as_mut().filter(|l| l.len() < LISTED)
        {
            list.push(stranger);
            return group;
        }
        let list = Arc::new(Mutex::new(Some(vec![stranger])));
        let (gathered, expected) = (list.clone(), self.expected.clone());
        let consent = Joint::start(dialogue, |dialogue| async move {
            let _ = timeout(GATHERING, expected.below(1)).await;
            let list = gathered.lock().take().unwrap_or_default();
            ask(&list, &dialogue).await
        });
        let group = Arc::new(Group { list, consent });
        *gathering = Arc::downgrade(&group);
        group
    }
}

async fn ask(list: &[Stranger], dialogue: &Dialogue) -> Result<bool, Error> {
    let mut question = match list {
        [stranger] => about_one(stranger),
        _ => about_many(list),
    };
    for _ in 0..TRIES {
        let answer = dialogue.ask(question.clone()).await?;
        let answer = answer.expose().trim();
        if answer.eq_ignore_ascii_case("yes") || list.iter().all(|s| s.fingerprint == answer) {
            return Ok(true);
        }
        if answer.eq_ignore_ascii_case("no") || answer.starts_with("SHA256:") {
            break;
        }
        // The list comes again for a waiter who has not been shown it yet.
        if list.len() == 1 {
            question.preamble = "Type yes or no.".into();
        }
    }
    Ok(false)
}

fn about_one(Stranger { name, address, algorithm, fingerprint, unsigned }: &Stranger) -> Question {
    let address = if address == name { String::new() } else { format!("Address: {address}\n") };
    let warning = if *unsigned { UNSIGNED } else { "" };
    let preamble = format!(
        "Unknown host key for {name}.\n{address}Key: {algorithm}\n{fingerprint}\n{warning}"
    );
    Question::new(QuestionKind::HostKey, &preamble, "Trust this key? (yes/no) ", true)
}

fn about_many(list: &[Stranger]) -> Question {
    let mut by_key = BTreeMap::<_, Vec<&str>>::new();
    for Stranger { name, algorithm, fingerprint, unsigned, .. } in list {
        by_key.entry((algorithm, fingerprint, unsigned)).or_default().push(name);
    }
    let mut lines = Vec::new();
    for ((algorithm, fingerprint, unsigned), mut names) in by_key {
        names.sort_by(|a, b| natural_order(a, b));
        // Name by name, because the limit on one text must not cut the list short.
        let names: Vec<_> = names.into_iter().map(printable::line).collect();
        let names = fold_names(names.iter().map(String::as_str));
        let warning = if *unsigned { format!("  {UNSIGNED}") } else { String::new() };
        lines.push(format!("{names}  {} {fingerprint}{warning}", printable::line(algorithm)));
    }
    lines.sort_by(|a, b| natural_order(a, b));
    let count = list.len();
    let prompt = format!("Trust all {count} hosts? (yes/no) ");
    let preamble = format!("Unknown host keys for {count} hosts:\n{}", lines.join("\n"));
    Question { preamble, ..Question::new(QuestionKind::HostKey, "", &prompt, true) }
}

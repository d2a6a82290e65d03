//! What keys do in the list of members.

use std::collections::BTreeSet;

use sessmux_core::{Attachment, Input, Member, State};
use sessmux_inventory::fold_names;
use sessmux_vt::Key;

use super::{Entry, Members};
use crate::editor::Editor;
use crate::line::{self, Edit};
use crate::panel::Request;

fn words(command: &str) -> Vec<String> {
    command.split_whitespace().map(Into::into).collect()
}

impl Members {
    pub(crate) fn handle(&mut self, input: &Input, attachment: &Attachment) -> Request {
        // Otherwise keys act on the rows that the user has seen.
        if self.refreshed.is_none() {
            self.refresh(attachment);
        }
        match (self.entry.take(), input) {
            (Some(entry), _) => self.edit(entry, input),
            (None, Input::Key(key)) => self.press(*key),
            (None, _) => Request::Say("That went to no host; q closes the list".into()),
        }
    }

    fn press(&mut self, key: Key) -> Request {
        let page = self.height as isize;
        let shown = BTreeSet::from_iter(self.shown().map(|member| member.session.id()));
        match key.to_string().as_str() {
            "Down" | "j" | "C-n" => self.step(1),
            "Up" | "k" | "C-p" => self.step(-1),
            "PageDown" | "C-v" => self.step(page),
            "PageUp" | "M-v" => self.step(-page),
            "Home" | "g" => self.step(isize::MIN),
            "End" | "G" => self.step(isize::MAX),
            "Space" => {
                self.marked =
                    &self.marked ^ &self.current().iter().map(|it| it.session.id()).collect();
                self.step(1);
            }
            "a" if shown.is_subset(&self.marked) => self.marked.clear(),
            "a" => self.marked.extend(shown),
            "v" => self.marked = &self.marked ^ &shown,
            "/" => self.entry = Some(Entry::Filter(line::holding(&self.filter))),
            "+" => self.entry = Some(Entry::Add(Editor::default())),
            "i" => return self.act("member in", None),
            "o" => return self.act("member out", None),
            "O" => return self.act("member only", None),
            "r" if self.chosen().all(|it| it.state == State::Ended) => {
                return self.act("reconnect", None);
            }
            "r" => return self.act("reconnect --force", Some("Hang up and reconnect")),
            "x" => return self.act("remove", Some("Remove")),
            "R" if self.roster.members.iter().any(|it| it.state == State::Ended) => {
                return Request::Run(words("reconnect --failed"));
            }
            "R" => return Request::Say("No pane has ended".into()),
            "Enter" => return self.zoom(),
            "Escape" if !self.filter.is_empty() => self.set_filter(String::new()),
            "Escape" | "q" | "C-c" => return Request::Close,
            other => return Request::Say(format!("{other} does nothing in the list; q closes it")),
        }
        Request::Nothing
    }

    fn step(&mut self, rows: isize) {
        self.cursor =
            self.cursor.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    fn set_filter(&mut self, filter: String) {
        if self.filter != filter {
            // A new filter starts at its first row; without one, the cursor stays on its host.
            self.cursor = if filter.is_empty() { self.cursor } else { 0 };
            self.rows.retain(|_| filter.is_empty());
            self.filter = filter;
            self.outdate();
        }
    }

    /// The marked ones, or else the one under the cursor.
    fn chosen(&self) -> impl Iterator<Item = &Member> {
        let marked = self.roster.members.iter().filter(|it| self.marked.contains(&it.session.id()));
        marked.chain(self.current().filter(|_| self.marked.is_empty()))
    }

    fn act(&mut self, command: &str, question: Option<&str>) -> Request {
        let panes = Vec::from_iter(self.chosen().map(|member| member.session.id().to_string()));
        let (count, command) = (panes.len(), [words(command), panes].concat());
        match question {
            _ if count == 0 => {}
            None => return self.run(command),
            Some(verb) => {
                let names = fold_names(self.chosen().map(|member| member.session.label()));
                let count = if count == 1 { String::new() } else { format!(" {count} hosts:") };
                let question = format!("{verb}{count} {names}?");
                self.entry = Some(Entry::Confirm { question, command, answer: Editor::default() });
            }
        }
        Request::Nothing
    }

    fn run(&mut self, command: Vec<String>) -> Request {
        self.marked.clear();
        Request::Run(command)
    }

    fn zoom(&self) -> Request {
        match self.rows.get(self.cursor) {
            None => Request::Nothing,
            Some(&index) if self.roster.zoomed && index == self.roster.focus => Request::Close,
            Some(&index) => Request::Finish(words(&format!(
                "zoom -t {}",
                self.roster.members[index].session.id()
            ))),
        }
    }

    fn edit(&mut self, mut entry: Entry, input: &Input) -> Request {
        let (Entry::Filter(text) | Entry::Add(text) | Entry::Confirm { answer: text, .. }) =
            &mut entry;
        let edit = line::ask(text, input);
        if let Entry::Filter(filter) = &entry {
            self.set_filter(filter.text().into());
        }
        match (edit, entry) {
            (Edit::Editing, entry) => self.entry = Some(entry),
            (Edit::Refused(why), entry) => {
                self.entry = Some(entry);
                return Request::Say(why.into());
            }
            (Edit::Cancelled, Entry::Filter(_)) => self.set_filter(String::new()),
            (Edit::Entered, Entry::Add(hosts)) if !hosts.text().trim().is_empty() => {
                // The newcomers are in no group yet, and are to show.
                self.group = None;
                return Request::Run(words(&format!("add -- {}", hosts.text())));
            }
            (Edit::Entered, Entry::Confirm { command, answer, .. })
                if ["y", "yes"].contains(&answer.text().trim().to_lowercase().as_str()) =>
            {
                return self.run(command);
            }
            _ => {}
        }
        Request::Nothing
    }
}

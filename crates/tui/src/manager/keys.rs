//! What keys and the mouse do in the manager.

use sessmux_core::{Input, Opening};
use sessmux_inventory::fold_names;
use sessmux_vt::Mouse;

use super::form::Form;
use super::list::{List, Row};
use super::{Ask, Dialog, Manager, Unseen};
use crate::line;
use crate::mouse::Gesture;
use crate::popup::Outcome;
use crate::typing::key_name;

/// Opening or waking more hosts than this is asked about.
const MOST_UNASKED: usize = 20;
const WHEEL_ROWS: isize = 3;

impl Manager {
    pub(super) fn press(&mut self, input: &Input) -> Outcome {
        let key = key_name(input);
        let is_escape = matches!(&*key, "Escape" | "C-c" | "C-g");
        if self.list.is_some() {
            self.message = None;
        }
        match self.dialog.take() {
            Some(Dialog::Form(form)) => self.press_in_form(form, input, is_escape),
            Some(Dialog::Question { .. }) if is_escape => Outcome::Stay,
            Some(Dialog::Question { ask, names, answer, .. }) if key == "Enter" => {
                match (ask, &*answer.text().trim().to_lowercase()) {
                    (Ask::Move, _) => self.move_to(names, answer.text().trim().into()),
                    (Ask::Delete, "y" | "yes") => self.delete(names),
                    (Ask::Open(how), "y" | "yes") => self.open(names, how),
                    (Ask::Wake, "y" | "yes") => self.wake(names),
                    _ => self.say("Nothing was done"),
                }
            }
            Some(Dialog::Question { ask, names, text, mut answer }) => {
                let edited = line::edit(&mut answer, input);
                self.dialog = Some(Dialog::Question { ask, names, text, answer });
                edited.map_or_else(|why| self.complain(why), |_| Outcome::Stay)
            }
            None if is_escape => Outcome::Close,
            None if key == "C-r" => self.reload(),
            None => self.press_in_list(input, &key).unwrap_or(Outcome::Stay),
        }
    }

    fn press_in_form(&mut self, mut form: Form, input: &Input, is_escape: bool) -> Outcome {
        let was_warned = std::mem::take(&mut form.is_leaving);
        let outcome = match &*key_name(input) {
            _ if is_escape && (was_warned || !form.is_changed()) => return self.reload(),
            _ if is_escape => {
                form.is_leaving = true;
                self.complain("Esc again drops your changes; Enter saves them")
            }
            "Enter" | "C-s" => self.save(&form),
            _ => form.press(input).map_or_else(|why| self.complain(why), |()| Outcome::Stay),
        };
        self.dialog = Some(Dialog::Form(form));
        outcome
    }

    fn press_in_list(&mut self, input: &Input, key: &str) -> Option<Outcome> {
        let (list, is_tree) = (self.list.as_mut()?, self.search.text().is_empty());
        let page = self.viewport.page();
        match key {
            "Up" | "C-p" => list.step(-1),
            "Down" | "C-n" => list.step(1),
            "PageUp" => list.step(-page),
            "PageDown" => list.step(page),
            "Home" if is_tree => list.step(isize::MIN),
            "End" if is_tree => list.step(isize::MAX),
            "Left" if is_tree => fold(list),
            "Right" if is_tree => match list.row()?.clone() {
                Row::Heading { heading, is_open: false, .. } => list.set_open(heading, true),
                _ => list.step(1),
            },
            "Enter" if list.marks.is_empty() && toggle(list) => {}
            "Enter" => return self.ask(Ask::Open(Opening::Tabs)),
            "C-v" => return self.ask(Ask::Open(Opening::Splits)),
            "C-x" => return self.ask(Ask::Open(Opening::Cluster)),
            "C-l" => return self.ask(Ask::Open(Opening::Window)),
            "C-z" => return self.ask(Ask::Wake),
            "C-t" => return self.ask(Ask::Move),
            "C-d" => return self.ask(Ask::Delete),
            "Tab" | "S-Tab" | "C-a" => self.mark(key)?,
            "C-f" => return self.sure_choice().and_then(|names| self.star(names)),
            "C-o" => self.dialog = Some(Dialog::Form(Form::for_new(list))),
            "C-e" | "C-y" | "C-s" => match list.row()? {
                Row::Address(_) => self.dialog = Some(Dialog::Form(Form::for_new(list))),
                Row::Host(_) if key == "C-s" => {
                    return Some(self.say("That host is saved already"));
                }
                row @ Row::Host(_) => {
                    let name = list.name(row)?.into();
                    return self.open_form(name, key == "C-y");
                }
                Row::Heading { .. } => return Some(self.say("Choose a host first")),
            },
            _ => match line::edit(&mut self.search, input) {
                Ok(true) => {
                    list.set_search(self.search.text());
                    self.unseen.set(Unseen::Search);
                }
                Ok(false) => {}
                Err(why) => return Some(self.complain(why)),
            },
        }
        None
    }

    /// `is_foreseeable` says whether the search alone settles what a key will do.
    fn check_seen(&mut self, is_foreseeable: bool) -> Option<()> {
        match self.unseen.get() {
            Unseen::Nothing => Some(()),
            Unseen::Search if is_foreseeable => Some(()),
            _ => {
                self.unseen.set(Unseen::Everything);
                self.complain("That key came before this list was shown; look, and press it again");
                None
            }
        }
    }

    fn sure_choice(&mut self) -> Option<Vec<String>> {
        let list = self.list.as_ref()?;
        let names = Some(list.chosen()).filter(|names| !names.is_empty())?;
        self.check_seen(!list.marks.is_empty() || list.is_foreseeable())?;
        Some(names)
    }

    fn mark(&mut self, key: &str) -> Option<()> {
        let list = self.list.as_ref()?;
        let (names, is_foreseeable, step) = match key {
            "C-a" => (list.fitting(), list.search.is_precise(), 0),
            _ => (list.under_cursor(), list.is_foreseeable(), if key == "Tab" { 1 } else { -1 }),
        };
        self.check_seen(is_foreseeable)?;
        let list = self.list.as_mut()?;
        let is_on = !names.iter().all(|name| list.marks.contains(name));
        list.mark(names, is_on);
        list.step(step);
        Some(())
    }

    fn ask(&mut self, ask: Ask) -> Option<Outcome> {
        let names = self.sure_choice()?;
        let catalog = &self.list.as_ref()?.catalog;
        let stranger = names.iter().find(|name| catalog.position(name).is_none());
        let first =
            catalog.position(&names[0]).and_then(|at| catalog.entries()[at].group.as_deref());
        let folded = fold_names(names.iter().map(String::as_str));
        let hosts =
            if names.len() == 1 { folded } else { format!("{} hosts: {folded}", names.len()) };
        let (text, answer) = match (ask, stranger) {
            (Ask::Open(how), _) if names.len() <= MOST_UNASKED => {
                return Some(self.open(names, how));
            }
            (Ask::Open(_), _) => (format!("Connect to {hosts}"), ""),
            (Ask::Wake, _) if names.len() <= MOST_UNASKED => return Some(self.wake(names)),
            (Ask::Wake, _) => (format!("Wake {hosts}"), ""),
            (_, Some(name)) => return Some(self.complain(format!("{name} is not a saved host"))),
            (Ask::Delete, _) => (format!("Delete {hosts}"), ""),
            (Ask::Move, _) => (format!("Move {hosts}"), first.unwrap_or_default()),
        };
        self.dialog = Some(Dialog::Question { ask, names, text, answer: line::holding(answer) });
        None
    }

    /// A click chooses a row, and one on the chosen row opens it.
    pub(super) fn point(&mut self, mouse: Mouse) -> Outcome {
        let is_seen = self.unseen.get() == Unseen::Nothing;
        let index = self.viewport.row_at(mouse);
        match (&mut self.dialog, &mut self.list, Gesture::of(mouse), index) {
            (Some(Dialog::Form(form)), _, Gesture::Press, Some(index)) => form.focus_on(index),
            (Some(Dialog::Form(form)), _, Gesture::Wheel(step), _) => form.step(step),
            (None, Some(list), Gesture::Wheel(step), _) => list.step(step * WHEEL_ROWS),
            (None, Some(list), Gesture::Press, Some(index))
                if is_seen && index < list.rows.len() =>
            {
                let was_chosen = std::mem::replace(&mut list.cursor, index) == index;
                self.message = None;
                if toggle(list) {
                    self.unseen.set(Unseen::Everything);
                } else if was_chosen && list.marks.is_empty() {
                    return self.ask(Ask::Open(Opening::Tabs)).unwrap_or(Outcome::Stay);
                } else if was_chosen {
                    self.mark("Tab");
                    self.list.iter_mut().for_each(|list| list.cursor = index);
                }
            }
            _ => {}
        }
        Outcome::Stay
    }
}

/// Folds or unfolds the heading under the cursor, if there is one.
fn toggle(list: &mut List) -> bool {
    let Some(Row::Heading { heading, is_open, .. }) = list.row().cloned() else { return false };
    list.set_open(heading, !is_open);
    true
}

/// Folds an open heading, and otherwise goes up to the one above.
fn fold(list: &mut List) {
    match list.rows.get(list.cursor).cloned() {
        Some((_, Row::Heading { heading, is_open: true, .. })) => list.set_open(heading, false),
        Some((depth, _)) => {
            let parent = list.rows[..list.cursor].iter().rposition(|(own, _)| *own < depth);
            list.cursor = parent.unwrap_or(list.cursor);
        }
        None => {}
    }
}

//! What the manager does off the client's task: reading, writing and opening. Keys wait for it.

use std::sync::{Arc, Mutex};

use sessmux_core::{Opening, Reply, unblock};
use sessmux_inventory::{Bookmarks, Catalog, Edited};

use super::form::{Form, Purpose};
use super::list::List;
use super::{Dialog, Manager, Unseen, detail};
use crate::line;
use crate::popup::Outcome;

/// What is left to do once the work has ended.
pub(super) type Sequel = Arc<Mutex<Option<Box<dyn FnOnce(&mut Manager) -> Outcome + Send>>>>;
type Fallible<T> = Result<T, sessmux_inventory::Error>;

impl Manager {
    fn work<T: Send + 'static>(
        &self,
        job: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Outcome + Send + 'static,
    ) -> Outcome {
        let sequel = self.sequel.clone();
        Outcome::Work(Box::pin(async move {
            let result = job.await;
            if let Ok(mut sequel) = sequel.lock() {
                *sequel = Some(Box::new(|manager| then(manager, result)));
            }
            Ok(Reply::default())
        }))
    }

    pub(super) fn resume(&mut self) -> Outcome {
        let sequel = self.sequel.lock().ok().and_then(|mut sequel| sequel.take());
        sequel.map_or(Outcome::Stay, |sequel| sequel(self))
    }

    fn catalog(&self) -> Option<Arc<Catalog>> {
        self.list.as_ref().map(|list| list.catalog.clone())
    }

    pub(super) fn reload(&mut self) -> Outcome {
        let picker = self.picker.clone();
        let load =
            move || Ok(picker.caller().load_catalog().map(|it| (Bookmarks::read(&it), it))?);
        self.work(unblock(load), |manager, loaded| match loaded {
            Ok((bookmarks, catalog)) => {
                if manager.list.is_none() {
                    manager.message = None;
                }
                manager.show(catalog.into(), bookmarks);
                Outcome::Stay
            }
            Err(error) => {
                manager.list = None;
                manager.complain(error)
            }
        })
    }

    fn show(&mut self, catalog: Arc<Catalog>, bookmarks: Bookmarks) {
        let mut list = List::new(catalog, bookmarks, self.search.text());
        self.list.take().into_iter().for_each(|old| list.inherit(old));
        self.list = Some(list);
        self.detail.take();
        self.unseen.set(Unseen::Everything);
    }

    pub(super) fn open(&mut self, names: Vec<String>, how: Opening) -> Outcome {
        let (Some(catalog), picker) = (self.catalog(), self.picker.clone()) else {
            return Outcome::Stay;
        };
        self.work(async move { picker.open(catalog, names, how).await }, |manager, opened| {
            let Err(error) = opened else { return Outcome::Close };
            manager.complain(error);
            manager.reload()
        })
    }

    pub(super) fn wake(&mut self, names: Vec<String>) -> Outcome {
        let (Some(catalog), picker) = (self.catalog(), self.picker.clone()) else {
            return Outcome::Stay;
        };
        self.work(async move { picker.wake(catalog, names).await }, |manager, sent| match sent {
            Ok((woken, None)) => manager.say(format!("Sent the wake packet to {woken}")),
            Ok((woken, Some(trouble))) => {
                manager.complain(format!("Sent the wake packet to {woken}. {trouble}"))
            }
            Err(error) => {
                manager.complain(error);
                manager.reload()
            }
        })
    }

    pub(super) fn star(&mut self, names: Vec<String>) -> Option<Outcome> {
        let (catalog, favourites) = (self.catalog()?, &self.list.as_ref()?.bookmarks.favourites);
        if let Some(name) = names.iter().find(|name| catalog.position(name).is_none()) {
            return Some(self.complain(format!("{name} is not a saved host; C-s saves it")));
        }
        let is_on = !names.iter().all(|name| favourites.contains(name));
        let write = move || {
            Bookmarks::set_favourites(&catalog, &names, is_on)?;
            Ok((Bookmarks::read(&catalog), catalog))
        };
        Some(self.work(unblock(write), |manager, written| match written {
            Ok((bookmarks, catalog)) => {
                manager.show(catalog, bookmarks);
                Outcome::Stay
            }
            Err(error) => manager.complain(error),
        }))
    }

    pub(super) fn open_form(&mut self, name: String, is_copy: bool) -> Option<Outcome> {
        let catalog = self.catalog()?;
        let read = move || Ok(Form::for_host(&catalog, name, is_copy)?);
        Some(self.work(unblock(read), |manager, form| match form {
            Ok(form) => {
                manager.dialog = Some(Dialog::Form(form));
                Outcome::Stay
            }
            Err(error) => manager.complain(error),
        }))
    }

    pub(super) fn save(&mut self, form: &Form) -> Outcome {
        let (name, mut values, purpose) = (form.name(), form.changes(), form.purpose.clone());
        self.edit(format!("Saved {name}"), Some(name.clone()), move |catalog| match purpose {
            Purpose::Add => catalog.add(&name, None, &values),
            Purpose::Copy(like) => catalog.add(&name, Some(&like), &values),
            Purpose::Edit(old) => {
                values.push(("name".into(), name));
                catalog.set(&[old], &values)
            }
        })
    }

    pub(super) fn move_to(&mut self, names: Vec<String>, group: String) -> Outcome {
        let done = format!("Moved {}", counted(&names));
        let first = names.first().cloned();
        self.edit(done, first, move |catalog| catalog.set(&names, &[("group".into(), group)]))
    }

    pub(super) fn delete(&mut self, names: Vec<String>) -> Outcome {
        let done = format!("Deleted {}", counted(&names));
        self.edit(done, None, move |catalog| catalog.remove(&names))
    }

    /// Shows `host` afterwards. After a fault a form stays, with all that was typed.
    fn edit(
        &mut self,
        done: String,
        host: Option<String>,
        change: impl FnOnce(&Catalog) -> Fallible<Edited> + Send + 'static,
    ) -> Outcome {
        let Some(catalog) = self.catalog() else { return Outcome::Stay };
        let write =
            move || Ok(change(&catalog).map(|edited| (Bookmarks::read(&edited.catalog), edited))?);
        self.work(unblock(write), move |manager, written| {
            let (bookmarks, Edited { catalog, files, warnings, .. }) = match written {
                Ok(written) => written,
                Err(error) => {
                    manager.complain(error);
                    return if manager.dialog.is_some() { Outcome::Stay } else { manager.reload() };
                }
            };
            let was_form = manager.dialog.take().is_some();
            manager.show(catalog.into(), bookmarks);
            manager.after_edit(host, was_form);
            let home = manager.picker.caller().environment().home();
            let files = Vec::from_iter(files.iter().map(|file| detail::path(file, home)));
            match (files.is_empty(), warnings.is_empty()) {
                (true, _) => manager.say("Nothing has changed"),
                (_, true) => manager.say(format!("{done} in {}", files.join(", "))),
                _ => manager.complain(format!("{done}. Note: {}", warnings.join("; "))),
            }
        })
    }

    fn after_edit(&mut self, host: Option<String>, keeps_marks: bool) {
        let Some(list) = &mut self.list else { return };
        if !keeps_marks {
            list.mark(list.marks.iter().cloned().collect(), false);
        }
        let is_shown = match &host {
            Some(name) => list.reveal(name),
            // What is left of a search for a deleted host would only offer to dial its name.
            None => list.search.text().is_empty(),
        };
        if !is_shown {
            self.search = line::holding("");
            list.set_search("");
            host.inspect(|name| _ = list.reveal(name));
        }
    }
}

fn counted(names: &[String]) -> String {
    match names {
        [name] => name.clone(),
        _ => format!("{} hosts", names.len()),
    }
}

//! PuTTY's saved sessions.

mod route;
mod session;
mod store;

use self::route::{DEFAULTS, Routes};
use self::store::Session;
use super::harvest::{Harvest, Note};
use super::source::Source;
use crate::Error;

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let mut harvest = Harvest::default();
    let sessions = store::read(&source.path, &mut harvest)?;
    let routes = Routes::new(&sessions, store::names_beside(&source.path));
    for session in &sessions {
        if !is_template(session) {
            let mut entry = session::entry(session);
            routes.apply(session, &mut entry, 0);
            harvest.entries.push(entry);
        } else if session.name != DEFAULTS {
            let note = format!("the session {:?}, which names no host", session.name);
            harvest.notes.push(Note::Lost(note));
        }
    }
    harvest.notes.push(Note::Lost("fonts, colours, bells and window settings".into()));
    Ok(harvest)
}

/// It only holds settings to start from. Each session has its own copy of them.
fn is_template(session: &Session) -> bool {
    let is_serial = session.text("Protocol") == "serial" && session.name != DEFAULTS;
    session.fault.is_none() && session.text("HostName").is_empty() && !is_serial
}

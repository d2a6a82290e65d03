//! The folder that a session's program works in.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use sessmux_inventory::Protocol;
use sessmux_secrets::Environment;

use super::Session;

impl Session {
    /// Its current folder on this machine: the one that it reported with OSC 7, or else that of
    /// its foreground job. A session with a remote host has none. This blocks.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let control = self.control.lock();
        if control.origin.source.host().is_some_and(|host| host.protocol != Protocol::Local) {
            return None;
        }
        let process = control.process.clone();
        drop(control);
        let reported = self.screen.lock().terminal.folder().cloned();
        let machine = rustix::system::uname();
        reported
            .filter(|folder| is_machine(&folder.host, &machine.nodename().to_string_lossy()))
            .map(|folder| PathBuf::from(OsString::from_vec(folder.path)))
            // A folder that cannot be entered would keep a program from starting.
            .filter(|folder| folder.join(".").metadata().is_ok())
            .or_else(|| process?.folder())
    }
}

/// Has a program start in `folder`. From `PWD` a shell learns the way there, with its links.
pub(crate) fn start_in(folder: PathBuf, environment: &mut Environment) {
    environment.set("PWD", &folder);
    environment.set_folder(folder);
}

/// An `ssh` in a local pane passes on what the shell at its far end reports.
fn is_machine(host: &str, machine: &str) -> bool {
    let is_short_for = |short: &str, long: &str| {
        long.split_once('.').is_some_and(|(first, _)| first.eq_ignore_ascii_case(short))
    };
    ["", "localhost", machine].iter().any(|name| name.eq_ignore_ascii_case(host))
        || is_short_for(host, machine)
        || is_short_for(machine, host)
}

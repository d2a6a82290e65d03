//! Session logs, highlighting and the colours of hosts.

mod consoles;
mod files;
mod formats;
mod highlighting;
mod secrets;
mod tints;

use sessmux_harness::wait_until;

use crate::user::User;

/// A user whose hosts are local shells that start with `script`, with more for their table.
fn devices(names: &str, script: &str, more: &str) -> User {
    let mut user = User::new();
    let file = user.home.write("device", format!("{script}\n"));
    user.set("ENV", file.to_str().unwrap());
    user.config(&format!("[hosts.\"{names}\"]\nprotocol = 'local'\n{more}\n"));
    user
}

fn wait_in_file(user: &User, file: &str, text: &str) -> String {
    wait_until(&format!("{text:?} in {file}"), || user.home.read(file).contains(text));
    user.home.read(file)
}

/// The lines of a text log, less our own marks.
fn body(log: &str) -> Vec<&str> {
    log.lines().filter(|line| !line.starts_with("[sessmux: the log of")).collect()
}

fn files_in(user: &User, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(user.home.path().join(folder)).into_iter().flatten();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn cast(user: &User, file: &str) -> asciicast_rs::Asciicast<asciicast_rs::V2> {
    asciicast_rs::Asciicast::<asciicast_rs::V2>::from_path(user.home.path().join(file)).unwrap()
}

fn played(user: &User, file: &str) -> String {
    cast(user, file).events.iter().filter_map(|event| event.as_output()).collect()
}

/// The column and row at which `text` starts on a screen, every character before it being narrow.
fn place(screen: &str, text: &str) -> (u16, u16) {
    let mut rows = (0..).zip(screen.lines());
    let found =
        rows.find_map(|(row, line)| Some((line[..line.find(text)?].chars().count() as u16, row)));
    found.unwrap_or_else(|| panic!("{text:?} is not in:\n{screen}"))
}

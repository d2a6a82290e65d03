//! What docs/security.md and docs/limits.md promise.

mod audit;
mod hostile;
mod limits;
mod mock;
mod secrets;
mod strangers;

use crate::user::User;

const CONFIG: &str = ".config/sessmux/config.toml";

fn add(user: &User, lines: &str) {
    user.append(CONFIG, &format!("{lines}\n"));
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn holds(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(bytes, part.as_ref()).is_some()
}

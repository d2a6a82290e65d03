//! Notes and names that people type freely, and where they also jot down passwords.

use std::sync::LazyLock;

use regex::Regex;

use super::harvest::Entry;
use crate::suspicion::looks_secret;

/// A shorter password is part of another text by chance.
pub(super) const SHORTEST_SECRET: usize = 6;

/// The plain words for a password count before any other word, and the vaguer ones before `:` or `=`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let plain = "password|passphrase|passwd|pwd?|passwort|kennwort|contraseña|senha|пароль";
    let vague = "pass|secret|token|pin|psk|enable|community|密码|密碼|パスワード";
    Regex::new(&format!(r"(?i)\b({plain})\b\W+\w|\b({vague})\s*[:=：]\s*\S")).expect("it is valid")
});

/// A guess. `password` is the host's own, and may be empty.
pub(super) fn holds_password(text: &str, password: &str) -> bool {
    password.len() >= SHORTEST_SECRET && text.contains(password)
        || text.contains("PRIVATE KEY")
        || LABEL.is_match(text)
        || looks_secret(text)
}

/// Sets the description. It is all or nothing, as a password may stand on the line after its label.
pub(super) fn describe(entry: &mut Entry, text: &str, password: &str) {
    match holds_password(text, password) {
        true => entry.lost("its description, which seems to hold a password"),
        false => entry.description = text.into(),
    }
}

/// Refuses `root:secret`, but not the `admin:port07` that picks a line of a console server.
pub(super) fn check_user(entry: &mut Entry, user: &str) {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(port|serial|line|ttys?|ttyusb)?[0-9]{1,5}$").expect("it is valid")
    });
    if user.split_once(':').is_some_and(|(_, rest)| !LINE.is_match(rest)) {
        entry.refuse("its user name seems to hold a password; remove that");
    }
}

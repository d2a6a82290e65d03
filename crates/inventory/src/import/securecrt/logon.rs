//! Logon actions, and the commands that run around them.

use std::sync::LazyLock;

use regex::Regex;
use sessmux_secrets::Secret;

use super::cipher::Sealed;
use super::fields::Fields;
use super::keyring::Keyring;
use crate::import::carry;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;

/// People wait for the end of a prompt, as in `assword:`, and often leave "Hide" unticked.
static SECRET_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)pass|assw|sword|(word|ord|wd)\W*$|phrase|code|ecret|token|\b(pin|otp|key)\b|密码|密碼|口令|パスワード|암호|пароль|kennw|contrase|senha")
        .expect("the pattern is valid")
});

const UNKNOWN: &str = "one is of an unknown form; write them as `login` steps";

/// `stored` is the session's password, which no step may give away.
pub(super) fn steps(entry: &mut Entry, fields: &Fields, stored: &str, keyring: &mut Keyring) {
    let is_ssh = entry.settings.get("protocol").is_none();
    let command = fields.text("Shell Command");
    if is_ssh && fields.is_on("Use Shell Command") && !command.is_empty() {
        carry::type_at_prompt(entry, command, holds(command, stored, keyring));
        entry.changed("the remote command is typed at the first prompt, as a `login` step");
    }
    if fields.is_on("Use Script File") {
        entry.lost("the logon script file; rewrite it in Lua, as a macro");
    }
    if !fields.is_on("Use Login Script") {
        return;
    }
    let versions = ["Login Script V4", "Login Script V3", "Login Script V2", "Login Script"];
    let Some(rows) = versions.map(|key| fields.list(key)).into_iter().find(|it| !it.is_empty())
    else {
        return;
    };
    let password = keyring.open(stored).ok().filter(|it| !it.expose().is_empty());
    let steps = rows.into_iter().map(|row| {
        let row = if row.contains('\x1f') {
            Secret::new(row.into())
        } else {
            keyring.open(row.trim())?
        };
        action(row.expose(), password.as_ref(), entry.settings.get("password").is_some())
            .ok_or(UNKNOWN.to_owned())
    });
    // All or none: with one left out, the next would answer the wrong question.
    match steps.collect::<Result<Vec<_>, String>>() {
        Ok(steps) => {
            if !is_ssh && fields.is_on("Send Initial Carriage Return") {
                entry.settings.push("login", Table::default().with("send", "\r"));
            }
            steps.into_iter().flatten().for_each(|step| entry.settings.push("login", step));
        }
        Err(why) => entry.lost(format!("the list of logon actions: {why}")),
    }
}

/// A row is whether to hide the text, what to wait for, and the text. Enter follows that.
fn action(row: &str, password: Option<&Secret>, host_has_password: bool) -> Option<Vec<Table>> {
    let columns = Vec::from_iter(row.split('\x1f'));
    let [hide @ ("0" | "1"), expect, send, ref rest @ ..] = columns[..] else { return None };
    if rest.iter().any(|column| !column.is_empty()) {
        return None;
    }
    let mut step = Table::default();
    if !expect.is_empty() {
        // Patterns see a line's end as `\n` alone.
        let text =
            unescape(expect).map_or(expect.into(), |parts| parts.concat().replace("\r\n", "\n"));
        step.set("expect", regex::escape(&text));
    }
    let password = password.map(Secret::expose);
    if host_has_password && password == Some(send) {
        return Some(vec![step.with("password", true)]);
    }
    let mut parts = unescape(send)?;
    let last = parts.pop()?;
    let is_secret = hide == "1"
        || SECRET_PROMPT.is_match(expect)
        || looks_secret(send)
        || password.is_some_and(|password| send.contains(password) || last.contains(password));
    let mut steps = Vec::new();
    for part in parts {
        if !part.is_empty() {
            step.set("send", Value::literal(Some(&part).filter(|_| !is_secret)?));
        }
        steps.extend(Some(std::mem::take(&mut step)).filter(|step| !step.0.is_empty()));
        steps.push(Table::default().with("sleep", "1s"));
    }
    steps.push(match is_secret && !last.is_empty() {
        true => step.with("secret", Value::password(last)),
        false => step.with("send", Value::literal(&format!("{last}\r"))),
    });
    Some(steps)
}

/// The texts between the pauses, `\p`. It fails on any escape whose meaning is not a character.
pub(super) fn unescape(text: &str) -> Option<Vec<String>> {
    let (mut parts, mut part, mut rest) = (Vec::new(), String::new(), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        part += plain;
        let (code, after) = escaped.split_at_checked(1)?;
        rest = after;
        match code {
            "p" => parts.push(std::mem::take(&mut part)),
            "r" => part.push('\r'),
            "n" => part.push('\n'),
            "t" => part.push('\t'),
            "b" => part.push('\x08'),
            "e" => part.push('\x1b'),
            "\\" => part.push('\\'),
            _ => {
                let (octal, after) = escaped.split_at_checked(3)?;
                part.push(u8::from_str_radix(octal, 8).ok().filter(u8::is_ascii)?.into());
                rest = after;
            }
        }
    }
    parts.push(part + rest);
    Some(parts)
}

/// The pre-connect command, which SecureCRT encrypts even when it is empty.
pub(super) fn before(entry: &mut Entry, fields: &Fields, password: &str, keyring: &mut Keyring) {
    let stored =
        fields.newest(&["Local Shell Command Pre-connect V2", "Local Shell Command Pre-connect"]);
    let command = match Sealed::parse(stored) {
        None if !stored.starts_with('0') => Secret::new(stored.into()),
        sealed => match keyring.open(stored) {
            Ok(command) => command,
            Err(_) if sealed.is_some_and(|it| it.may_be_empty()) => return,
            Err(why) => return entry.lost(format!("the pre-connect command: {why}")),
        },
    };
    let lower = command.expose().to_lowercase();
    let is_for_windows =
        ["\\", "%", ".exe", ".bat", ".cmd", ".ps1"].iter().any(|it| lower.contains(it));
    if is_for_windows || !lower.is_empty() && holds(command.expose(), password, keyring) {
        entry.lost(
            "the pre-connect command is for Windows or holds a password; write it as `before`",
        );
    } else {
        entry.settings.set_literal("before", command.expose());
    }
}

fn holds(command: &str, stored_password: &str, keyring: &mut Keyring) -> bool {
    keyring
        .open(stored_password)
        .is_ok_and(|it| !it.expose().is_empty() && command.contains(it.expose()))
}

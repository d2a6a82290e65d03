//! A connection's texts as our templates, commands and secrets, with no password left in them.
//!
//! Each error is a clause that follows the name of what is lost.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Shared;
use super::masks::{Piece, pieces};
use super::record::Record;
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;
use crate::template::escape;

const HOLDS_SECRET: &str = "it holds a password or hidden text";
/// A shorter password counts only as a whole word.
const DISTINCT: usize = 4;

pub(super) struct Scope<'a> {
    pub(super) shared: &'a Shared<'a>,
    /// Empty for the global macros.
    pub(super) record: Record<'a>,
    pub(super) name: String,
    /// The keys that templates may use, with their values if those are fixed.
    pub(super) fields: Vec<(&'static str, Option<String>)>,
    /// The host's `password`.
    pub(super) password: Option<Value>,
    pub(super) secrets: BTreeSet<String>,
    /// What the templates have used.
    pub(super) vars: RefCell<BTreeMap<String, String>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(shared: &'a Shared<'a>, record: Record<'a>, name: &str) -> Self {
        let (fields, secrets, vars) = Default::default();
        Self { shared, record, name: name.into(), fields, password: None, secrets, vars }
    }

    /// Where the user and the password or passphrase are.
    pub(super) fn login_keys(&self) -> (&'static str, &'static str) {
        match self.record.text("auth type") {
            "publickey" => ("passphrase user", "passphrase"),
            _ => ("user", "pass"),
        }
    }

    /// Its own terminal options, or the global ones.
    pub(super) fn terminal(&self) -> Record<'a> {
        let own = self.record.child("terminal options");
        if own.flag("use personal settings") { own } else { self.shared.defaults }
    }

    pub(super) fn learn_secret(&mut self, stored: &str) {
        if let Ok(Some(Value::Password(Some(secret)))) = self.stored_secret(stored) {
            let text = secret.expose().trim();
            self.secrets.extend((!text.is_empty()).then(|| text.into()));
        }
    }

    pub(super) fn holds_secret(&self, text: &str) -> bool {
        self.shared.passwords.are_in(text)
            || self.secrets.iter().any(|secret| match secret.len() {
                DISTINCT.. => text.contains(secret),
                _ => text
                    .split([' ', '\t', '\r', '\n', '=', ':', '\'', '"'])
                    .any(|word| word == secret),
            })
    }

    /// Its value now, whatever it holds: a user's name may also be the password.
    pub(super) fn fixed(&self, text: &str) -> Result<String, String> {
        pieces(self, text)?
            .iter()
            .map(|piece| known(piece).ok_or_else(|| obstacle(piece)))
            .collect()
    }

    /// For an address or a user.
    pub(super) fn template(&self, text: &str) -> Result<String, String> {
        self.join(&pieces(self, text)?, false)
    }

    /// A line for the shell.
    pub(super) fn command(&self, text: &str) -> Result<String, String> {
        let pieces = pieces(self, text)?;
        if self.is_secret(&pieces) {
            return Err(HOLDS_SECRET.into());
        }
        self.join(&pieces, true)
    }

    /// `None` if it is empty.
    pub(super) fn stored_secret(&self, stored: &str) -> Result<Option<Value>, String> {
        match self.shared.cipher.reveal(stored) {
            Some(text) if text.is_empty() => Ok(None),
            Some(text) => self.secret(&pieces(self, &text)?).map(Some),
            None => Err("it cannot be decoded".into()),
        }
    }

    /// The action of a step that types `text`.
    pub(super) fn typing(&self, text: &str, enter: bool, is_hidden: bool) -> Result<Table, String> {
        let text = text.replace("\r\n", "\r").replace('\n', "\r") + if enter { "\r" } else { "" };
        let line = text.strip_suffix('\r');
        let mut pieces = pieces(self, line.unwrap_or(&text))?;
        let is_output = matches!(pieces[..], [Piece::Output(_)]) && text.starts_with("<CMD:");
        if pieces.is_empty() || !(is_hidden || is_output || self.is_secret(&pieces)) {
            pieces.extend(line.map(|_| Piece::Text("\r".into())));
            return Ok(Table::default().with("send", self.join(&pieces, false)?));
        }
        if line.is_none() {
            return Err(format!("{HOLDS_SECRET}, which can only be sent with Enter"));
        }
        let secret = (!matches!(pieces[..], [Piece::Password])).then(|| self.secret(&pieces));
        Ok(match secret.transpose()?.filter(|it| Some(it) != self.password.as_ref()) {
            Some(secret) => Table::default().with("secret", secret),
            None => Table::default().with("password", true),
        })
    }

    fn is_secret(&self, pieces: &[Piece]) -> bool {
        let mut written = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) | Piece::Variable(_, text) | Piece::Output(text) => {
                    written += text
                }
                // Like a shell's variable, it only says where a value is.
                Piece::Field(name, _) => {
                    written += &format!("${}", name.strip_prefix("ask.").unwrap_or(""))
                }
                Piece::Hidden(_) | Piece::Secret(_) | Piece::Password => return true,
            }
        }
        self.holds_secret(&written) || looks_secret(&written)
    }

    fn secret(&self, pieces: &[Piece]) -> Result<Value, String> {
        let source = |key, text: String| Ok(Table::default().with(key, text).into());
        match pieces {
            [Piece::Secret(Value::Password(None))] => Err("it cannot be decoded".into()),
            [Piece::Secret(value)] => Ok(value.clone()),
            [Piece::Output(command)] => source("command", self.inner_command(command)?),
            [Piece::Field(name, _)] if name.starts_with("ask.") => Ok(Value::ask()),
            [Piece::Field(name, _)] if name.starts_with("env.") => source("env", name[4..].into()),
            _ => {
                let text = |piece: &Piece| match piece {
                    Piece::Hidden(text) => Some(text.clone()),
                    _ => known(piece),
                };
                let text = Option::<String>::from_iter(pieces.iter().map(text));
                text.map(Value::password).ok_or_else(|| "it joins a secret to other values".into())
            }
        }
    }

    fn inner_command(&self, command: &str) -> Result<String, String> {
        let pieces = pieces(self, command)?;
        if pieces.iter().any(|piece| matches!(piece, Piece::Output(_))) {
            return Err("it has one <CMD:> or date inside another".into());
        }
        if self.is_secret(&pieces) { Err(HOLDS_SECRET.into()) } else { self.join(&pieces, true) }
    }

    fn join(&self, pieces: &[Piece], is_command: bool) -> Result<String, String> {
        let (mut template, mut pending) = (String::new(), String::new());
        for piece in pieces {
            // Our fields are quoted in a command, and are none after these characters.
            let can_be_field = !pending.ends_with(['$', '{']);
            let is_one_word =
                |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_-./:@".contains(c));
            let field = match piece {
                Piece::Field(name, _) if can_be_field => format!("{{{name}}}"),
                Piece::Variable(name, value)
                    if can_be_field && (!is_command || is_one_word(value)) =>
                {
                    self.vars.borrow_mut().insert(name.clone(), value.clone());
                    format!("{{var.{name}}}")
                }
                Piece::Output(command)
                    if is_command && !template.contains('\'') && !pending.contains('\'') =>
                {
                    format!("$({})", self.inner_command(command)?)
                }
                _ => {
                    pending += &known(piece).ok_or_else(|| obstacle(piece))?;
                    continue;
                }
            };
            template += &(escape(&std::mem::take(&mut pending)) + &field);
        }
        Ok(template + &escape(&pending))
    }
}

fn known(piece: &Piece) -> Option<String> {
    match piece {
        Piece::Text(text) | Piece::Variable(_, text) | Piece::Field(_, Some(text)) => {
            Some(text.clone())
        }
        _ => None,
    }
}

fn obstacle(piece: &Piece) -> String {
    match piece {
        Piece::Output(_) => "<CMD:> and parts of the date do not work there".into(),
        Piece::Field(..) => "<ASK:>, <ENV:> and the date do not work there".into(),
        _ => HOLDS_SECRET.into(),
    }
}

//! Ásbrú's `<MASKS>`, taken apart into pieces. Nothing is run.

use std::sync::LazyLock;

use regex::Regex;

use super::record::Record;
use super::scope::Scope;
use crate::import::table::Value;
use crate::suspicion::looks_secret;

const NESTING_LIMIT: usize = 10;
const COUNT_LIMIT: usize = 1000;
/// On what all the masks of a file insert.
pub(super) const SIZE_LIMIT: usize = 64 << 20;

static MASK: LazyLock<Regex> = LazyLock::new(|| {
    let masks = [
        "<DATE_Y>-<DATE_M>-<DATE_D>|<TIME_H>-<TIME_M>-<TIME_S>",
        "<<(?:ASK_PASS|(?:proxy|jump)_(?:host|port|user|pass))>>",
        "<(?:UUID|NAME|TITLE|IP|PORT|USER|PASS|SOCKS5_PORT|TIMESTAMP|DATE_[YMD]|TIME_[HMS])>",
        "<(?:GV|V|ENV|ASK|CMD|TEE|PIPE|CTRL_[A-Za-z]+|KPX_[a-z]+):(?:<[^<>\n]*>|[^>\n])+>",
        r"<(?:username|password|url|title)\|[^>\n]+>|<KPXRE_GET_.*?==>",
    ];
    Regex::new(&masks.join("|")).expect("the pattern is fixed")
});

#[derive(Clone)]
pub(super) enum Piece {
    Text(String),
    /// Text that must not be written.
    Hidden(String),
    /// A field of our templates, with its value if that is known now.
    Field(String, Option<String>),
    Variable(String, String),
    /// The output of a local command.
    Output(String),
    /// A secret that is not in the source as text.
    Secret(Value),
    /// The password of whichever host a global macro is played on.
    Password,
}

pub(super) fn has_mask(text: &str) -> bool {
    text.contains('<') && MASK.is_match(text)
}

/// The error is a clause that names the mask but none of the text, which may be secret.
pub(super) fn pieces(scope: &Scope, text: &str) -> Result<Vec<Piece>, String> {
    let mut expansion = Expansion { scope, pieces: Vec::new(), count: 0, depth: 0 };
    expansion.text(text, false).map(|()| expansion.pieces)
}

struct Expansion<'a> {
    scope: &'a Scope<'a>,
    pieces: Vec<Piece>,
    count: usize,
    depth: usize,
}

impl Expansion<'_> {
    fn text(&mut self, text: &str, is_hidden: bool) -> Result<(), String> {
        let mut passed = 0;
        for mask in text.contains('<').then(|| MASK.find_iter(text)).into_iter().flatten() {
            self.literal(&text[passed..mask.start()], is_hidden);
            self.count += 1;
            if self.count > COUNT_LIMIT {
                return Err("it passes the limit of 1,000 masks".into());
            }
            self.spend(mask.len())?;
            self.mask(mask.as_str())?;
            passed = mask.end();
        }
        self.literal(&text[passed..], is_hidden);
        Ok(())
    }

    fn literal(&mut self, text: &str, is_hidden: bool) {
        match (self.pieces.last_mut(), is_hidden) {
            _ if text.is_empty() => {}
            (Some(Piece::Text(last)), false) | (Some(Piece::Hidden(last)), true) => *last += text,
            (_, false) => self.pieces.push(Piece::Text(text.into())),
            (_, true) => self.pieces.push(Piece::Hidden(text.into())),
        }
    }

    fn spend(&self, bytes: usize) -> Result<(), String> {
        let left = &self.scope.shared.mask_bytes_left;
        let rest = left.get().checked_sub(bytes);
        left.set(rest.unwrap_or(0));
        rest.map(drop).ok_or_else(|| "the file's masks pass the limit of 64 MiB".into())
    }

    /// What a mask gives is searched for masks again.
    fn insert(&mut self, text: &str, is_hidden: bool) -> Result<(), String> {
        if self.depth == NESTING_LIMIT {
            return Err(format!("its masks loop, or pass the limit of {NESTING_LIMIT} levels"));
        }
        self.spend(text.len())?;
        self.depth += 1;
        self.text(text, is_hidden)?;
        self.depth -= 1;
        Ok(())
    }

    fn stored(&mut self, stored: &str) -> Result<(), String> {
        self.spend(stored.len())?;
        match self.scope.shared.cipher.reveal(stored) {
            Some(text) => self.insert(&text, true),
            None => self.push(Piece::Secret(Value::Password(None))),
        }
    }

    #[allow(clippy::unnecessary_wraps, reason = "it ends the reading of a mask")]
    fn push(&mut self, piece: Piece) -> Result<(), String> {
        self.pieces.push(piece);
        Ok(())
    }

    fn field(&mut self, name: &str) -> Result<(), String> {
        self.push(Piece::Field(name.into(), None))
    }

    fn mask(&mut self, mask: &str) -> Result<(), String> {
        let inner = &mask[1..mask.len() - 1];
        let (kind, argument) = inner.split_once([':', '|']).unwrap_or((inner, ""));
        let (scope, record) = (self.scope, self.scope.record);
        match (kind, record.is_map()) {
            ("DATE_Y>-<DATE_M>-<DATE_D", _) => self.field("date"),
            ("TIME_H>-<TIME_M>-<TIME_S", _) => self.field("time"),
            ("<ASK_PASS>", _) => self.push(Piece::Secret(Value::ask())),
            ("NAME" | "TITLE", false) => self.field("name"),
            ("NAME", true) => self.insert(&scope.name, false),
            ("TITLE", true) => self.insert(record.get("title").unwrap_or(&scope.name), false),
            ("IP", _) => self.setting("address", "ip"),
            ("PORT", _) => self.setting("port", "port"),
            ("USER", _) => self.setting("user", scope.login_keys().0),
            ("PASS", false) => self.push(Piece::Password),
            ("PASS", true) => self.stored(record.text(scope.login_keys().1)),
            ("V", false) if argument.parse::<usize>().is_ok() => {
                self.field(&format!("var.v{argument}"))
            }
            ("V", _) => {
                let variable = argument.parse().ok().and_then(|n| record.list("variables").nth(n));
                let variable = variable.ok_or("it names a variable that is not set")?;
                self.variable(&format!("v{argument}"), variable, "txt", "hide")
            }
            ("GV", _) => {
                let unset = || format!("the global variable {argument:?} is not in the source");
                let (variable, is_used) = scope.shared.globals.get(argument).ok_or_else(unset)?;
                is_used.set(true);
                self.variable(argument, *variable, "value", "hidden")
            }
            ("ENV", _) if !argument.contains(['{', '}', '<']) => {
                self.field(&format!("env.{argument}"))
            }
            ("ASK", _) if !has_mask(argument) => self.field(&format!("ask.{}", label(argument))),
            ("CMD", _) => self.push(Piece::Output(argument.into())),
            ("password", _) if scope.shared.keepass.is_used() => {
                self.push(Piece::Secret(Value::Keepass(argument.into())))
            }
            ("username" | "password" | "url" | "title", _) => {
                let value = scope.shared.keepass.field(argument, kind, &scope.shared.cipher);
                let value = value.map_err(|why| format!("it comes from KeePass: {why}"))?;
                self.spend(value.len()).map(|()| self.literal(&value, false))
            }
            (_, true) if kind.starts_with('<') => self.route(kind),
            _ if kind.starts_with("KPX") => {
                Err("it searches KeePass, where one entry must be named".into())
            }
            _ => match date_format(kind) {
                Some(format) => self.push(Piece::Output(format!("date +%{format}"))),
                None => Err(format!("<{kind}> has no equivalent")),
            },
        }
    }

    /// A field if the host has that key, so that it follows a later edit.
    fn setting(&mut self, ours: &str, theirs: &str) -> Result<(), String> {
        match self.scope.fields.iter().find(|(key, _)| *key == ours) {
            Some((_, value)) => self.push(Piece::Field(ours.into(), value.clone())),
            None if self.scope.record.is_map() => {
                self.insert(self.scope.record.text(theirs), false)
            }
            None => self.field(ours),
        }
    }

    fn variable(
        &mut self,
        name: &str,
        variable: Record,
        key: &str,
        hidden: &str,
    ) -> Result<(), String> {
        let value = variable.text_or_self(key);
        if variable.flag(hidden) {
            return self.stored(value);
        }
        // People call a variable `db_password`, and forget to hide it.
        if looks_secret(&format!("{name}=x")) {
            return self.insert(value, true);
        }
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let is_taken =
            key == "value" && name.strip_prefix('v').is_some_and(|n| n.parse::<usize>().is_ok());
        if !is_plain || is_taken || has_mask(value) || !self.scope.record.is_map() {
            return self.insert(value, false);
        }
        self.spend(value.len())?;
        self.push(Piece::Variable(name.into(), value.into()))
    }

    /// `kind` is such as `<jump_host>`. Either prefix means the route that is in use.
    fn route(&mut self, kind: &str) -> Result<(), String> {
        let part = kind.trim_end_matches('>').rsplit('_').next().unwrap_or_default();
        let Ok(Some((prefix, record))) = super::route::chosen(self.scope) else { return Ok(()) };
        let key = format!("{prefix} {}", if part == "host" { "ip" } else { part });
        self.insert(record.text(&key), part == "pass")
    }
}

/// The choices of `<ASK:label|a|b>` become a hint.
fn label(argument: &str) -> String {
    let label = match argument.split_once('|') {
        Some((label, choices)) => format!("{label} ({})", choices.replace('|', ", ")),
        None if argument.parse::<u32>().is_ok() => format!("Value {argument}"),
        None => argument.into(),
    };
    label.replace('{', "(").replace('}', ")")
}

fn date_format(mask: &str) -> Option<char> {
    let masks = ["DATE_Y", "DATE_M", "DATE_D", "TIME_H", "TIME_M", "TIME_S", "TIMESTAMP"];
    masks.into_iter().zip("YmdHMSs".chars()).find(|(own, _)| *own == mask).map(|(_, it)| it)
}

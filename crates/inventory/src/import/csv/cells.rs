//! From the cells of one row to an entry.

use super::columns::{self, Columns, Meaning};
use super::place::Place;
use super::sheet::Row;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::import::{prose, ssh_options};
use crate::names;
use crate::pattern::percent_decode;

/// What people and programs write for "nothing".
const BLANKS: [&str; 7] = ["-", "--", "—", "–", "n/a", "null", "nan"];
const FLAGS: &str = "forward_agent reconnect wake legacy compression shared_hooks wait_for_prompt \
                     implicit_cr auto_login local_echo dtr rts";
const YES: &str = "true yes y on 1 x wahr vrai ja";
const NO: &str = "false no n off 0 falsch faux nein";
const SECRETS: [&str; 3] = ["password", "passphrase", "proxy_password"];
/// What stands in the place of an address that nobody knows.
const PLACEHOLDERS: &str = "tbd tba tbc todo dhcp dynamic unknown none";

pub(super) struct Cells<'a> {
    pub(super) columns: &'a Columns,
    pub(super) row: &'a Row,
}

impl<'a> Cells<'a> {
    fn raw(&self, at: usize) -> &'a str {
        self.row.cells.get(at).map_or("", String::as_str)
    }

    pub(super) fn at(&self, at: usize) -> &'a str {
        let (raw, text) = (self.raw(at), self.raw(at).trim());
        // `="007"` keeps Excel from making a number, and a blank before a quote hides it from csv.
        let quoted =
            text.strip_prefix("=\"").or(text.strip_prefix('"').filter(|_| raw.starts_with(' ')));
        let text = quoted.and_then(|it| it.strip_suffix('"')).unwrap_or(text);
        if BLANKS.iter().any(|it| it.eq_ignore_ascii_case(text)) { "" } else { text }
    }

    pub(super) fn key(&self, key: &'static str) -> &'a str {
        self.columns.of(key).map_or("", |at| self.at(at))
    }

    fn first(&self, columns: &[usize]) -> Option<usize> {
        columns.iter().copied().find(|&at| !self.at(at).is_empty())
    }

    pub(super) fn name(&self) -> &'a str {
        self.first(&self.columns.names).map_or("", |at| self.at(at))
    }

    /// All but its jump hosts, its tags and its id.
    pub(super) fn entry(&self) -> Entry {
        let group = self.key("group").split(['/', '\\', '>']).map(str::trim);
        let mut group = Vec::from_iter(group.filter(|it| !it.is_empty()).map(String::from));
        if self.columns.has_only_urls && group.first().is_some_and(|it| it == "Root") {
            group.remove(0);
        }
        let place = Some(format!("row {}", self.row.number));
        let (name, address) =
            (self.first(&self.columns.names), self.first(&self.columns.addresses));
        if let Some(fault) = self.row.fault {
            // Only the first cell is sure not to be a password that has slipped.
            let name = if name == Some(0) && self.row.cells.len() > 1 { self.name() } else { "" };
            return Entry { place, refusal: Some(fault.into()), ..Entry::new(group, name) };
        }
        let mut entry = Entry { place, ..Entry::new(group, self.name()) };
        if let Err(why) = self.locate(&mut entry, address) {
            entry.refuse(why);
            // A name that is its address may hold a password.
            if entry.name.contains('@') {
                entry.name.clear();
            }
        }
        for (at, meaning) in self.columns.meanings.iter().enumerate() {
            match meaning {
                Meaning::Key(key) if SECRETS.contains(key) => self.secret(&mut entry, key, at),
                _ if self.at(at).is_empty() || [name, address].contains(&Some(at)) => {}
                _ => self.carry(&mut entry, meaning, at),
            }
        }
        entry
    }

    fn locate(&self, entry: &mut Entry, address: Option<usize>) -> Result<(), String> {
        if self.columns.has_only_urls && entry.group.iter().any(|it| it == "Recycle Bin") {
            return Err("it is in the recycle bin".into());
        }
        if address.is_none() && self.columns.has_only_urls {
            return Err("it has no URL".into());
        }
        let is_name = address.is_none() || address == self.first(&self.columns.names);
        let address = address.map(|at| self.at(at));
        if !is_name && address.is_some_and(|it| is_among(PLACEHOLDERS, it)) {
            return Err("its address is only a placeholder; fill it in".into());
        }
        let (protocol, port, user) = (self.key("protocol"), self.key("port"), self.key("user"));
        Place { protocol, address: address.unwrap_or(self.name()), port, user }.settle(entry)?;
        let is_dialled = !matches!(entry.settings.text("protocol"), Some("local" | "command"));
        if address.is_none() && !self.columns.addresses.is_empty() && is_dialled {
            entry.changed("it has no address, so its name is dialled");
        }
        let is_ip =
            |&at: &usize| self.columns.meanings[at] == Meaning::Var && names::is_ip(self.at(at));
        if is_name
            && is_dialled
            && !names::is_ip(&entry.name)
            && let Some(at) = (0..self.columns.meanings.len()).find(is_ip)
        {
            let header = &self.columns.headers[at];
            entry.changed(format!(
                "its name is dialled; to dial {header:?}, call that column `address`"
            ));
        }
        Ok(())
    }

    fn secret(&self, entry: &mut Entry, key: &str, at: usize) {
        let text = if self.columns.is_padded { self.raw(at).trim() } else { self.raw(at) };
        if !self.at(at).is_empty() {
            entry.settings.set(key, Value::password(text));
            if text.trim() != text {
                entry.changed(format!("its {key} starts or ends with a blank, which was kept"));
            }
        }
    }

    fn carry(&self, entry: &mut Entry, meaning: &Meaning, at: usize) {
        let (header, text) = (&self.columns.headers[at], self.at(at));
        match meaning {
            Meaning::Ignored => {}
            Meaning::Key("protocol" | "port" | "user" | "group" | "tags" | "jump") => {}
            Meaning::Key("options") => ssh_options::apply(entry, text),
            Meaning::Key("proxy_command") => ssh_options::proxy_command(entry, text),
            Meaning::Key("proxy") => proxy(entry, text),
            Meaning::Key("identity") if text.contains("PRIVATE KEY") || !text.contains(['/', '\\']) => {
                entry.lost(format!("the column {header:?} holds no path; set `identity`"));
            }
            Meaning::Key("identity") => items(text).for_each(|it| ssh_options::identity(entry, it)),
            Meaning::Route if is_among(NO, text) || text.eq_ignore_ascii_case("none") => {}
            Meaning::Route => entry.refuse(format!(
                "the column {header:?} may be part of its route; rename it, or put it in `jump` or `proxy`"
            )),
            Meaning::Unnamed => entry.lost(format!("column {}, which has no header", at + 1)),
            Meaning::Secret => entry.lost(format!("the column {header:?}, which may be a secret")),
            Meaning::Key("description") if self.columns.has_only_urls => {
                entry.lost("its notes, which in a password manager may be secret");
            }
            Meaning::Key("command") if entry.settings.text("protocol") == Some("command") => {
                entry.settings.set("command", Value::literal(text));
            }
            _ if self.holds_secret(text) => {
                entry.lost(format!("its cell in {header:?}, which seems to hold a password"));
            }
            Meaning::Key("description") => entry.description = text.into(),
            Meaning::Key("forward") => items(text).for_each(|it| {
                entry.settings.push("forward", Value::literal(it.trim_start_matches('-')));
            }),
            // In most sheets these two are a customer and a command for the host.
            Meaning::Key("client") if !is_among("native openssh", text) => var(entry, header, text),
            Meaning::Key("command") | Meaning::Var | Meaning::Place => var(entry, header, text),
            Meaning::Key(key) => entry.settings.set(key, typed(key, text)),
            Meaning::Part("vars", key) => part(entry, "vars", key, text.into()),
            Meaning::Part(table, key) => part(entry, table, key, typed(key, text)),
        }
    }

    fn holds_secret(&self, text: &str) -> bool {
        let is_label =
            |before: &str| before.split_whitespace().next_back().is_some_and(columns::is_secret);
        let mut secrets = SECRETS.iter().map(|key| self.key(key));
        text.rsplit([':', '=']).skip(1).any(is_label)
            || secrets.any(|it| it == text || prose::holds_password(text, it))
    }
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '\n']).map(str::trim).filter(|it| !it.is_empty())
}

pub(super) fn is_among(words: &str, text: &str) -> bool {
    words.split(' ').any(|it| it.eq_ignore_ascii_case(text))
}

fn typed(key: &str, text: &str) -> Value {
    let is_flag = is_among(FLAGS, key) || is_among("true false yes no", text);
    match text.parse::<i64>() {
        _ if is_flag && is_among(YES, text) => true.into(),
        _ if is_flag && is_among(NO, text) => false.into(),
        _ if key.ends_with("prompt") || key == "stop_on" => text.into(),
        _ if is_among("parity flow_control enter backspace client", key) => {
            text.to_lowercase().into()
        }
        Ok(number) if key != "mac" => number.into(),
        _ => Value::literal(text),
    }
}

fn var(entry: &mut Entry, header: &str, text: &str) {
    part(entry, "vars", &columns::variable(header), text.into());
}

/// Sets one key of the table `name`.
pub(super) fn part(entry: &mut Entry, name: &str, key: &str, value: Value) {
    let table = match entry.settings.remove(name) {
        Some(Value::Table(table)) => table,
        Some(file @ Value::Text(_)) if name == "log" => Table::default().with("file", file),
        _ => Table::default(),
    };
    entry.settings.set(name, table.with(key, value));
}

/// A password in the URL is set apart.
fn proxy(entry: &mut Entry, url: &str) {
    if is_among(NO, url) || url.eq_ignore_ascii_case("none") {
        return;
    }
    let login = url.split_once("://").and_then(|(scheme, rest)| {
        let (login, place) = rest.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        Some((format!("{scheme}://{user}@{place}"), password))
    });
    match login {
        Some((url, password)) => {
            let password = percent_decode(password).unwrap_or_else(|_| password.into());
            entry.settings.set("proxy", url);
            entry.settings.set("proxy_password", Value::password(password));
        }
        None => entry.settings.set("proxy", url),
    }
}

//! The keys for a host's terminal, its serial line and its login questions.

use encoding_rs::{Encoding, UTF_8};

use super::Setting;
use super::node::{Key, Node};
use super::settings::set;
use super::{Settings, steps};
use crate::console::choice;
use crate::{Error, Located, SerialOptions};

/// A value of `None` undoes what a group has set.
#[derive(Clone, Default)]
pub(crate) struct ConsoleSettings {
    pub(crate) term: Setting<String>,
    pub(crate) encoding: Setting<Option<&'static str>>,
    pub(crate) backspace: Setting<Option<&'static [u8]>>,
    pub(crate) enter: Setting<Option<&'static [u8]>>,
    pub(crate) local_echo: Setting<Option<bool>>,
    pub(crate) implicit_cr: Setting<bool>,
    /// One for each key, with only that set.
    pub(crate) serial: Vec<Located<SerialOptions>>,
    pub(crate) auto_login: Setting<bool>,
    pub(crate) user_prompt: Setting<String>,
    pub(crate) password_prompt: Setting<String>,
}

type Bytes = Option<&'static [u8]>;

const BACKSPACES: [(&str, Bytes); 3] =
    [("del", None), ("ctrl-h", Some(b"\x08")), ("vt220", Some(b"\x1b[3~"))];
const ENTERS: [(&str, Bytes); 4] =
    [("auto", None), ("cr", Some(b"\r")), ("lf", Some(b"\n")), ("crlf", Some(b"\r\n"))];
const ECHOES: [(&str, Option<bool>); 3] =
    [("true", Some(true)), ("false", Some(false)), ("auto", None)];
/// RFC 1091 allows no more.
const TERM_LIMIT: usize = 40;

pub(super) const KEYS: &[Key<Settings>] = &[
    ("term", |it, node| set(&mut it.console.term, node, term(node)?)),
    ("encoding", |it, node| set(&mut it.console.encoding, node, encoding(node)?)),
    ("backspace", |it, node| set(&mut it.console.backspace, node, key(node, &BACKSPACES)?)),
    ("enter", |it, node| set(&mut it.console.enter, node, key(node, &ENTERS)?)),
    ("local_echo", |it, node| set(&mut it.console.local_echo, node, one_of(node, &ECHOES)?)),
    ("implicit_cr", |it, node| set(&mut it.console.implicit_cr, node, node.boolean()?)),
    ("baud", serial),
    ("data_bits", serial),
    ("parity", serial),
    ("stop_bits", serial),
    ("flow_control", serial),
    ("dtr", serial),
    ("rts", serial),
    ("auto_login", |it, node| set(&mut it.console.auto_login, node, node.boolean()?)),
    ("user_prompt", |it, node| set(&mut it.console.user_prompt, node, steps::pattern(node)?)),
    ("password_prompt", |it, node| {
        set(&mut it.console.password_prompt, node, steps::pattern(node)?)
    }),
];

impl ConsoleSettings {
    /// Nothing is typed for a name outside the inventory unless the command line says so.
    pub(crate) fn for_strangers(&self) -> Self {
        Self { auto_login: self.auto_login.clone().filter(|it| !it.value), ..self.clone() }
    }
}

fn one_of<T: Copy>(node: Node, choices: &[(&str, T)]) -> Result<T, Error> {
    choice(node.key, &node.scalar()?, choices).map_err(|message| node.error(message))
}

/// By name, or as the bytes themselves.
fn key(node: Node, choices: &[(&str, Bytes)]) -> Result<Bytes, Error> {
    let text = node.string()?.as_bytes();
    match choices.iter().find(|(_, bytes)| *bytes == Some(text)) {
        Some((_, bytes)) => Ok(*bytes),
        None => one_of(node, choices),
    }
}

fn serial(settings: &mut Settings, node: Node) -> Result<(), Error> {
    let mut options = SerialOptions::default();
    let text = node.number().map_or_else(|| node.scalar(), |number| Ok(number.to_string()))?;
    options.read(node.key, &text).map_err(|message| node.error(message))?;
    settings.console.serial.push(node.origin().holds(options));
    Ok(())
}

fn term(node: Node) -> Result<String, Error> {
    let name = node.string()?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-+._".contains(c);
    if !(1..=TERM_LIMIT).contains(&name.len()) || !name.chars().all(is_allowed) {
        return Err(node.error(format!(
            "\"term\" must be a terminal type of up to {TERM_LIMIT} characters, such as \"vt100\""
        )));
    }
    Ok(name.into())
}

fn encoding(node: Node) -> Result<Option<&'static str>, Error> {
    let label = node.string()?.to_ascii_lowercase();
    // The web's labels lack some that iconv and Windows use.
    let bare = label.replace(['-', '_'], "");
    let other = match bare.as_str() {
        "cp932" => "shift_jis",
        "cp936" | "euccn" => "gbk",
        "cp949" | "euckr" => "euc-kr",
        "cp950" => "big5",
        "eucjp" => "euc-jp",
        "cp874" => "windows-874",
        "latin9" => "iso-8859-15",
        bare => bare,
    };
    match [&*label, other].iter().find_map(|it| Encoding::for_label(it.as_bytes())) {
        Some(found) if found.is_ascii_compatible() => Ok((found != UTF_8).then(|| found.name())),
        Some(_) => Err(node.error(format!(
            "the encoding {label:?} cannot carry a terminal's control codes; name another"
        ))),
        None => Err(node.error(format!(
            "there is no encoding {label:?}; try utf-8, latin1, gbk, big5, shift_jis, euc-kr, \
             koi8-r or windows-1251"
        ))),
    }
}

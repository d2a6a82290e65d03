//! What the far end's terminal expects, and how a serial line is framed.

use std::fmt;
use std::str::FromStr;

use crate::ValueError;

/// How the bytes of a host differ from those of a modern terminal. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerminalOptions {
    /// The terminal type that the host is told.
    pub term: Option<String>,
    /// The standard name of its encoding, unless that is UTF-8.
    pub encoding: Option<&'static str>,
    /// What Backspace sends, unless that is DEL.
    pub backspace: Option<&'static [u8]>,
    /// What Enter sends, unless that is left to the protocol.
    pub enter: Option<&'static [u8]>,
    /// Whether typed text is shown here. Without a value, a telnet server decides.
    pub local_echo: Option<bool>,
    /// The pattern of its own password prompt, at which typed text is not shown here.
    pub password_prompt: Option<String>,
    /// Its lines end with a line feed alone.
    pub implicit_cr: bool,
}

/// How the login questions of a host are answered, where the protocol has no login of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AutoLogin {
    /// The user, if one was set.
    pub user: Option<String>,
    /// The pattern of the question for the user, if it is an unusual one.
    pub user_prompt: Option<String>,
    /// The same for the password.
    pub password_prompt: Option<String>,
}

/// Settings of a serial line. One that is `None` is left as it is, or as is usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SerialOptions {
    /// Bits a second.
    pub baud: Option<u32>,
    /// From 5 to 8.
    pub data_bits: Option<u8>,
    /// The parity bit.
    pub parity: Option<Parity>,
    /// 1 or 2.
    pub stop_bits: Option<u8>,
    /// How each end holds the other back.
    pub flow_control: Option<FlowControl>,
    /// The Data Terminal Ready signal.
    pub dtr: Option<bool>,
    /// The Request To Send signal.
    pub rts: Option<bool>,
}

/// The parity bit of a serial line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parity {
    /// There is none.
    None,
    /// It makes the count of ones even.
    Even,
    /// It makes the count of ones odd.
    Odd,
    /// Always one.
    Mark,
    /// Always zero.
    Space,
}

/// How the ends of a serial line hold each other back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlowControl {
    /// They do not.
    None,
    /// With XON and XOFF.
    Software,
    /// With RTS and CTS.
    Hardware,
}

const PARITIES: [(&str, Parity); 5] = [
    ("none", Parity::None),
    ("even", Parity::Even),
    ("odd", Parity::Odd),
    ("mark", Parity::Mark),
    ("space", Parity::Space),
];
const FLOWS: [(&str, FlowControl); 3] = [
    ("none", FlowControl::None),
    ("software", FlowControl::Software),
    ("hardware", FlowControl::Hardware),
];
const LEVELS: [(&str, bool); 4] = [("on", true), ("off", false), ("true", true), ("false", false)];

impl SerialOptions {
    const KEYS: [&str; 7] =
        ["baud", "data_bits", "parity", "stop_bits", "flow_control", "dtr", "rts"];

    /// Sets the field that has the config key `key`, or says what is wrong.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), ValueError> {
        self.read(key, text).map_err(ValueError)
    }

    pub(crate) fn read(&mut self, key: &str, text: &str) -> Result<(), String> {
        match key {
            "baud" => self.baud = Some(number(key, text, 50, 100_000_000)?),
            "data_bits" => self.data_bits = Some(number(key, text, 5, 8)?),
            "parity" => self.parity = Some(choice(key, text, &PARITIES)?),
            "stop_bits" => self.stop_bits = Some(number(key, text, 1, 2)?),
            "flow_control" => self.flow_control = Some(choice(key, text, &FLOWS)?),
            "dtr" => self.dtr = Some(choice(key, text, &LEVELS)?),
            "rts" => self.rts = Some(choice(key, text, &LEVELS)?),
            _ => {
                let advice = crate::error::suggest(key, Self::KEYS);
                return Err(format!("a serial port has no setting {key:?}; {advice}"));
            }
        }
        Ok(())
    }

    /// The fields that are set, each with its key, as [`set`](Self::set) takes them.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let texts = [
            self.baud.map(|it| it.to_string()),
            self.data_bits.map(|it| it.to_string()),
            name(self.parity, &PARITIES),
            self.stop_bits.map(|it| it.to_string()),
            name(self.flow_control, &FLOWS),
            name(self.dtr, &LEVELS),
            name(self.rts, &LEVELS),
        ];
        Self::KEYS.into_iter().zip(texts).filter_map(|(key, text)| Some((key, text?)))
    }

    /// With what is unset taken from `other`.
    #[must_use]
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            baud: self.baud.or(other.baud),
            data_bits: self.data_bits.or(other.data_bits),
            parity: self.parity.or(other.parity),
            stop_bits: self.stop_bits.or(other.stop_bits),
            flow_control: self.flow_control.or(other.flow_control),
            dtr: self.dtr.or(other.dtr),
            rts: self.rts.or(other.rts),
        }
    }

    /// 9600 baud, 8N1 and no flow control, as nearly every console has.
    pub(crate) fn usual() -> Self {
        Self {
            baud: Some(9600),
            data_bits: Some(8),
            parity: Some(Parity::None),
            stop_bits: Some(1),
            flow_control: Some(FlowControl::None),
            ..Self::default()
        }
    }
}

/// As in `baud=9600 parity=none`.
impl fmt::Display for SerialOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.entries().map(|(key, text)| format!("{key}={text}"));
        f.write_str(&Vec::from_iter(entries).join(" "))
    }
}

fn number<T>(key: &str, text: &str, least: T, most: T) -> Result<T, String>
where
    T: FromStr + PartialOrd + fmt::Display,
{
    let number = text.parse().ok().filter(|number| least <= *number && *number <= most);
    number.ok_or_else(|| format!("{key:?} must be a whole number from {least} to {most}"))
}

pub(crate) fn choice<T: Copy>(key: &str, text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found.map(|(_, value)| *value).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| *name));
        format!("{key:?} must be one of {}", names.join(", "))
    })
}

fn name<T: PartialEq>(value: Option<T>, choices: &[(&str, T)]) -> Option<String> {
    choices.iter().find(|(_, it)| Some(it) == value.as_ref()).map(|(name, _)| (*name).into())
}

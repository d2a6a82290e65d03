//! The `highlight` and `color` of a host or group.

use std::sync::Arc;

use super::look;
use super::node::{Key, Node};
use super::steps::pattern;
use crate::error::suggest;
use crate::{Error, Highlight, Shade};

/// Each is tried on every row that is drawn.
const MOST_RULES: usize = 256;
const LONGEST_PATTERN: usize = 16 << 10;

const KEYS: &[Key<Highlight>] = &[
    ("match", |it, node| pattern(node).map(|pattern| it.pattern = pattern)),
    ("color", |it, node| look::color(node).map(|color| it.color = Some(color))),
    ("background", |it, node| look::color(node).map(|color| it.background = Some(color))),
    ("bold", |it, node| node.boolean().map(|is_on| it.bold = is_on)),
    ("underline", |it, node| node.boolean().map(|is_on| it.underline = is_on)),
    ("reverse", |it, node| node.boolean().map(|is_on| it.reverse = is_on)),
    ("over_color", |it, node| node.boolean().map(|is_on| it.over_color = is_on)),
    ("full_screen", |it, node| node.boolean().map(|is_on| it.full_screen = is_on)),
];

const RED: u8 = 1;
const GREEN: u8 = 2;
const YELLOW: u8 = 3;
const MAGENTA: u8 = 5;
const CYAN: u8 = 6;

/// Patterns with their colour, and whether they are bold. A later one wins.
const NETWORK: &[(&str, u8, bool)] = &[
    (
        r"\b(?:(?:[A-Za-z]+-?)?(?:Ethernet|GigE|Gig|GE)|Eth?|Fa|Gi|Te|Twe?|Fo|Hu|Po|Lo|Tu|Se|Vl|(?i:port-channel|vlan(?:if)?|loopback|tunnel|serial|mgmt|management)|Bundle-Ether|Eth-Trunk|(?:[gxf]e|et)-|ae|eth|ether|bond|swp)\d+(?:[/.:]\d+)*\b",
        MAGENTA,
        false,
    ),
    (
        r"\b(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:/\d\d?)?\b",
        CYAN,
        false,
    ),
    (
        r"(?i)\b(?:(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b|[\da-f]{4}(?::[\da-f]{1,4})*::(?:[\da-f]{1,4}(?::[\da-f]{1,4})*\b)?)(?:/\d{1,3})?",
        CYAN,
        false,
    ),
    (r"(?i)\b(?:(?:[\da-f]{2}[:-]){5}[\da-f]{2}|(?:[\da-f]{4}[.-]){2}[\da-f]{4})\b", CYAN, false),
    (
        r"(?i)\b(?:up|connected|established|full|forwarding|permit|enabled|active|ok)\b",
        GREEN,
        false,
    ),
    (
        r"(?i)\b(?:down|err-?disabled?|fail(?:ed|ure)?|deny|denied|unreachable|timed out|blocking|critical|error|[1-9]\d* (?:(?:input|output) errors|CRC|collisions|runts|giants|overrun))\b",
        RED,
        true,
    ),
    (
        r"(?i)\b(?:admin(?:istratively)? down|(?:no )?shutdown|not ?connect(?:ed)?|disabled|inactive|half(?:-duplex)?|idle|learning|listening|standby|warning)\b|%[A-Z][\w-]*-4-\w+",
        YELLOW,
        false,
    ),
    (r"\bno shutdown\b", GREEN, false),
    (
        r"%[A-Z][\w-]*-[0-3]-\w+|^% ?(?:Invalid|Incomplete|Ambiguous|Unknown|Unrecognized|Bad|Error).*|^(?:syntax error|unknown command).*",
        RED,
        true,
    ),
];

pub(super) fn read(node: Node) -> Result<Vec<Arc<Highlight>>, Error> {
    let mut rules = Vec::new();
    for item in node.tables().unwrap_or_else(|_| vec![node]) {
        if item.is_table() {
            rules.push(rule(item)?);
            continue;
        }
        match item
            .string()
            .map_err(|_| item.wrong_type("\"network\", or { match = …, color = … }"))?
        {
            "network" => rules.extend(NETWORK.iter().map(ready_rule)),
            name => {
                return Err(item.error(format!(
                    "there is no set of highlights called {name:?}; {} (a rule of your own is \
                     written {{ match = '…', color = \"red\" }})",
                    suggest(name, ["network"])
                )));
            }
        }
    }
    if rules.len() > MOST_RULES {
        return Err(node.error(format!(
            "that is more than {MOST_RULES} rules; join those of one colour with |"
        )));
    }
    Ok(rules.into_iter().map(Arc::new).collect())
}

fn ready_rule(&(pattern, color, bold): &(&str, u8, bool)) -> Highlight {
    // ASCII classes keep the search quick on rows with other text.
    let pattern = format!("(?-u){}", pattern.replace(".*", "(?u:.*)"));
    Highlight { pattern, color: Some(Shade::Indexed(color)), bold, ..Highlight::default() }
}

fn rule(node: Node) -> Result<Highlight, Error> {
    let mut it = Highlight::default();
    node.read_keys(&mut it, KEYS)?;
    if it.pattern.is_empty() || it.pattern.len() > LONGEST_PATTERN {
        return Err(node.error(format!(
            "a highlight needs `match`, with a pattern of at most {} KiB",
            LONGEST_PATTERN >> 10
        )));
    }
    if it.color.or(it.background).is_none() && !(it.bold || it.underline || it.reverse) {
        return Err(node.error(
            "this highlight changes nothing; give it color, background, bold, underline or reverse",
        ));
    }
    Ok(it)
}

/// `"none"` undoes an inherited colour.
pub(super) fn color(node: Node) -> Result<Option<Shade>, Error> {
    match node.string() {
        Ok("none") => Ok(None),
        _ => look::color(node).map(Some),
    }
}

//! Pacing, idle strings, encodings and logs.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use super::fields::Fields;
use super::logon::unescape;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::template;

/// In milliseconds. Every session has it, and here it would make each paste a paced one.
const USUAL_LINE_DELAY: u32 = 5;

pub(super) fn convert(entry: &mut Entry, fields: &Fields, global: &Fields) {
    pacing(entry, fields);
    keys(entry, fields);
    encoding(entry, fields.text("Output Transformer Name"));
    if fields.is_on("Start Log Upon Connect") {
        log(entry, fields);
    }
    let has_no_link = matches!(entry.settings.text("protocol"), Some("serial" | "local"));
    if fields.is_on_under("Auto Reconnect", global) && !has_no_link {
        entry.settings.set("reconnect", true);
    }
    let keywords = fields.text("Keyword Set");
    if !["", "<None>"].contains(&keywords) {
        entry.lost(format!("the keyword set {keywords:?}; write it as `highlight`"));
    }
}

fn pacing(entry: &mut Entry, fields: &Fields) {
    let delays = [
        ("line_delay", "Line Send Delay", USUAL_LINE_DELAY),
        ("char_delay", "Character Send Delay", 0),
    ];
    for (key, own, usual) in delays {
        if let Some(delay) = fields.number(own).filter(|delay| *delay > usual) {
            entry.settings.set(key, format!("{delay}ms"));
        }
    }
    if fields.is_on("Wait For Prompt") {
        entry.settings.set("wait_for_prompt", true);
        let prompt = fields.text("Wait For Prompt Text");
        if !prompt.is_empty() {
            entry.settings.set("prompt", regex::escape(prompt) + " *$");
        }
        if fields.number("Wait For Prompt Timeout").is_some_and(|timeout| timeout > 0) {
            entry.changed(
                "a paste stops when no prompt comes within `prompt_timeout`, and does not go on",
            );
        }
    }
    let idle = fields.exact("Idle String");
    if fields.is_on("Idle Check") && !idle.is_empty() {
        let every = format!("{}s", fields.number("Idle Timeout").unwrap_or(300));
        match unescape(idle) {
            Some(parts) => entry.settings.set(
                "keepalive",
                Table::default().with("every", every).with("send", parts.concat()),
            ),
            None => entry.lost("the idle string has an unknown escape; write it as `keepalive`"),
        }
    }
}

fn keys(entry: &mut Entry, fields: &Fields) {
    if fields.is_on("Local Echo") {
        entry.settings.set("local_echo", true);
    }
    if fields.is_on("Newline Mode") {
        entry.settings.set("enter", "crlf");
        entry.settings.set("implicit_cr", true);
    }
    let term = fields.text("Terminal Type");
    if fields.is_on("Use Terminal Type") && !term.is_empty() {
        entry.settings.set("term", term);
    }
    let emulation = fields.text("Emulation");
    let lower = emulation.to_ascii_lowercase();
    if !lower.is_empty() && !["xterm", "vt", "linux", "ansi"].iter().any(|it| lower.starts_with(it))
    {
        entry.lost(format!("the emulation {emulation}; a pane is an xterm"));
    }
    if !fields.list("Keymap v5").is_empty() || !fields.list("Keymap v4").is_empty() {
        entry.lost("mapped keys; write them as macros, and bind those in `[keys]`");
    }
}

/// A name may be a description, with the label in brackets.
fn encoding(entry: &mut Entry, name: &str) {
    if name.is_empty() || name.eq_ignore_ascii_case("Default") {
        return;
    }
    match name.split(['(', ')', ' ']).find_map(|word| Encoding::for_label(word.as_bytes())) {
        Some(encoding) if encoding == UTF_8 => {}
        Some(encoding) => entry.settings.set("encoding", encoding.name().to_ascii_lowercase()),
        None => entry.lost(format!("the encoding {name:?}; set `encoding`")),
    }
}

fn log(entry: &mut Entry, fields: &Fields) {
    let path = fields.newest(&["Log Filename V2", "Log Filename"]);
    let file = log_template(path);
    if file.is_none() && !path.is_empty() {
        entry.changed(
            "the log goes to sessmux's own folder, as its name does not work here; see `log`",
        );
    }
    let (key, first) = file.map_or(("auto", true.into()), |file| ("file", Value::from(file)));
    let mut table = Table::default().with(key, first.clone());
    if fields.is_on("Raw Log") {
        table.set("format", "raw");
    } else if fields.is_on("Log Timestamp Each Line")
        || fields.text("Custom Log Message Each Line").contains("%h")
    {
        table.set("timestamps", true);
    }
    entry.settings.set("log", if table.0.len() == 1 { first } else { table.into() });
}

fn log_template(path: &str) -> Option<String> {
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("%[YyMD]([-_.]?%[YyMD]){2}").expect("it is valid"));
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("%h[-_.:]?%m([-_.:]?%s)?").expect("it is valid"));
    let text = template::escape(path);
    let text = DATE.replace_all(&text, "{date}");
    let text = TIME.replace_all(&text, "{time}");
    let text = text.replace("%S", "{name}").replace("%H", "{address}").replace("%P", "{port}");
    ((text.starts_with('/') || text.starts_with("~/")) && !text.contains('%')).then_some(text)
}

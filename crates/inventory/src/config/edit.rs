//! Changing the main config file. All that is not changed stays byte for byte.

use std::io;
use std::path::Path;

use toml_edit::{InlineTable, Key};

use super::node::Document;
use super::{Config, SECTIONS, macros};
use crate::replacement::{Care, Replacement};
use crate::{Action, Error, Step, file};

impl Config {
    /// Adds a macro of [recorded](Step::recorded) steps to the main file, and gives that file's
    /// path. This blocks.
    pub fn add_macro(&self, name: &str, steps: &[Step]) -> Result<&Path, Error> {
        let fault = |message: &str| Error::Pattern(message.into());
        macros::check_name(name).map_err(fault)?;
        if self.macros.contains_key(name) {
            return Err(fault(&format!(
                "there is already a macro named {name:?}; choose another name"
            )));
        }
        let path = self
            .main_file
            .as_deref()
            .ok_or_else(|| fault("HOME is not set, so there is no config file; set it"))?;
        let steps: String = steps.iter().map(|step| format!("  {},\n", written(step))).collect();
        append(path, &format!("[macros.{}]\nsteps = [\n{steps}]\n", Key::new(name)))?;
        Ok(path)
    }
}

fn written(step: &Step) -> InlineTable {
    let mut table = InlineTable::new();
    table.extend(step.expect.as_deref().map(|pattern| ("expect", pattern)));
    table.extend(step.timeout.map(|time| ("timeout", format!("{}s", time.as_secs()))));
    match &step.action {
        Some(Action::Send(text)) => table.insert("send", text.into()),
        _ => table.insert("secret", InlineTable::from_iter([("ask", true)]).into()),
    };
    table
}

fn append(path: &Path, table: &str) -> Result<(), Error> {
    let unwritable = |cause: io::Error| Error::Write { path: path.into(), cause };
    path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable)?;
    let _turn = path.parent().and_then(file::lock);
    let mut text = match std::fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|cause| Error::Read { path: path.into(), cause })?,
    };
    let gap = if text.is_empty() {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    text += &format!("{gap}{table}").replace('\n', line_end);
    let document = Document::parse(path, text.trim_start_matches('\u{feff}').into())?;
    document.visit(|root| root.read_keys(&mut Config::default(), SECTIONS))?;
    Replacement::prepare(path, &text, Care::Durable)
        .and_then(Replacement::commit)
        .map_err(unwritable)
}

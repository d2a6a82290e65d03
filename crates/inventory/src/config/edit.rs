//! Changing the main config file. All that is not changed stays byte for byte.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Key};

use super::node::Document;
use super::{Config, SECTIONS, macros};
use crate::{Action, Error, Step};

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
    replace(path, &text).map_err(unwritable)
}

/// Atomically, through a link, and with the old file's permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let (file, path) = prepare(path, text)?;
    Ok(file.persist(&path).map(drop)?)
}

/// The file that is to replace `path`, and the name to give it.
pub(super) fn prepare(path: &Path, text: &str) -> io::Result<(tempfile::NamedTempFile, PathBuf)> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(Path::new("/"));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok((file, path))
}

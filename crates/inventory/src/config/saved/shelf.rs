//! The folder of saved workspaces, and saving without destroying what a person wrote.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};

use super::Plan;
use crate::config::files;
use crate::config::node::Document;
use crate::replacement::{Care, Replacement};
use crate::{Environment, Error, file, natural_order, nearest};

/// Where a client's workspaces are saved: in `workspaces/`, beside its config. All of it blocks.
#[derive(Debug)]
pub struct Shelf {
    folder: Option<PathBuf>,
    environment: Environment,
}

impl Shelf {
    /// `config` names a config file other than the usual one.
    pub fn new(config: Option<&Path>, environment: &Environment) -> Self {
        let folder = files::main(config, environment).map(|it| it.with_file_name("workspaces"));
        Self { folder, environment: environment.clone() }
    }

    /// The name and file of each saved workspace, in natural order.
    pub fn list(&self) -> Result<Vec<(String, PathBuf)>, Error> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        if file::find(folder)?.is_none() {
            return Ok(Vec::new());
        }
        let failed = |cause| Error::Read { path: folder.clone(), cause };
        let mut all = Vec::new();
        for entry in fs::read_dir(folder).map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".toml"));
            // Editors keep their locks and swap files under hidden names.
            all.extend(name.filter(|it| !it.starts_with('.')).map(|it| (it.into(), path.clone())));
        }
        all.sort_by(|a: &(String, _), b| natural_order(&a.0, &b.0));
        Ok(all)
    }

    /// Reads the workspace of a name or a file. Unless it says otherwise, it is named for that.
    pub fn open(&self, name: &str) -> Result<Plan, Error> {
        let path = self.path(name)?;
        if !is_file(name) {
            let metadata = file::find(&path)?.ok_or_else(|| self.unknown(name))?;
            let config = path.parent().and_then(Path::parent).and_then(|it| it.metadata().ok());
            file::check_trust(&path, &metadata, config.map(|folder| folder.uid()))?;
        }
        let mut plan = Plan::read(&path, &self.environment)?;
        plan.name = plan.name.or_else(|| Some(path.file_stem()?.to_string_lossy().into()));
        Ok(plan)
    }

    /// Writes a workspace, and gives its path. A file that a person has touched is replaced only
    /// by `force`, and is then kept under the second path.
    pub fn save(
        &self,
        name: &str,
        plan: &Plan,
        force: bool,
    ) -> Result<(PathBuf, Option<PathBuf>), Error> {
        let path = self.path(name)?;
        let body = plan.text(self.environment.home());
        Plan::parse(&Document::parse(&path, body.clone().into())?, &path, &self.environment)?;
        let old = file::read_if_present(&path)?;
        let is_edited = old.as_deref().is_some_and(|old| !is_untouched(old));
        let unwritable = |cause| Error::Write { path: path.clone(), cause };
        if is_edited && !force {
            return Err(Error::Pattern(format!(
                "{} was written or changed by hand, so it is left as it is; save under another \
                 name, or add --force to replace it and keep a copy",
                path.display()
            )));
        }
        if let Some(folder) = self.folder.as_ref().filter(|_| !is_file(name)) {
            file::make_private_folder(folder).map_err(unwritable)?;
        }
        let text = heading(&body) + &body;
        let copy = write(&path, &text, old.is_some(), is_edited).map_err(unwritable)?;
        Ok((path, copy))
    }

    fn path(&self, name: &str) -> Result<PathBuf, Error> {
        if is_file(name) {
            let folder = self.environment.folder();
            let path = file::locate(name, folder, &self.environment, |rest| Ok(rest.into()));
            return Ok(path.map_err(Error::Pattern)?.components().collect());
        }
        if name.trim().is_empty() || name.starts_with(['.', '%', '-']) {
            let rule = "the name of a saved workspace cannot be empty, or start with ., % or -";
            return Err(Error::Pattern(rule.into()));
        }
        let no_home = || Error::Pattern("HOME is not set; set it, or name a .toml file".into());
        Ok(self.folder.as_ref().ok_or_else(no_home)?.join(format!("{name}.toml")))
    }

    fn unknown(&self, name: &str) -> Error {
        let all = self.list().unwrap_or_default();
        let advice = match nearest(name, all.iter().map(|(name, _)| name.as_str())) {
            Some(near) => format!("did you mean {near}?"),
            None => "`sessmux saved` lists them, and a file's name has a / or ends in .toml".into(),
        };
        Error::NoMatch(format!("no saved workspace is named {name:?}; {advice}"))
    }
}

fn is_file(name: &str) -> bool {
    name.contains('/') || name.ends_with(".toml")
}

fn heading(body: &str) -> String {
    let digest = Sha1::digest(body);
    let sum = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
    format!("# From `sessmux save`, which will not replace it once it is edited. ({sum:08x})\n")
}

fn is_untouched(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(first, body)| heading(body).trim_end() == first)
}

fn write(path: &Path, text: &str, exists: bool, keeps_copy: bool) -> io::Result<Option<PathBuf>> {
    let file = Replacement::prepare(path, text, Care::Durable)?;
    if !exists {
        return file.commit_new().map(|()| None);
    }
    let path = &file.path;
    let mut copies = (1_u32..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let copy = copies.find(|copy| copy.symlink_metadata().is_err()).filter(|_| keeps_copy);
    copy.as_ref().map(|copy| fs::copy(path, copy)).transpose()?;
    file.commit()?;
    Ok(copy)
}

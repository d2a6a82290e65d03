//! The folder beside the socket where servers keep their layouts. All of it blocks.
//!
//! The running server writes only `live.toml`. One that it finds at its start is a killed
//! server's, and gets a name of its own until the user has restored or discarded it.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use sessmux_inventory::{Plan, natural_order};
use sessmux_secrets::Environment;

use crate::Error;

const LIVE: &str = "live.toml";
const LEFT: &str = "left-";

#[derive(Clone)]
pub(crate) struct Store(PathBuf);

impl Store {
    pub(crate) fn beside(socket: &Path) -> Self {
        Self(socket.with_added_extension("layouts"))
    }

    /// Whether the folder is there. A layout holds commands, so nobody else may have access.
    fn exists(&self) -> io::Result<bool> {
        match fs::symlink_metadata(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Ok(it) if it.is_dir() && it.uid() == uid() && it.mode() & 0o077 == 0 => Ok(true),
            Ok(_) => Err(io::Error::other("it must be a folder of yours, with mode 700")),
            Err(error) => Err(error),
        }
    }

    pub(super) fn explain(&self, cause: &io::Error) -> Error {
        Error::Failed(format!("cannot use the layouts in {}: {cause}", self.0.display()))
    }

    pub(crate) fn has_live(&self) -> bool {
        self.0.join(LIVE).exists()
    }

    /// Sets the last server's layout aside.
    pub(super) fn inherit(&self) -> io::Result<()> {
        if !self.exists()? || !self.has_live() {
            return Ok(());
        }
        let number = |name: &String| name.strip_prefix(LEFT)?.strip_suffix(".toml")?.parse().ok();
        let last: u64 = self.names()?.iter().filter_map(number).max().unwrap_or(0);
        fs::rename(self.0.join(LIVE), self.0.join(format!("{LEFT}{}.toml", last + 1)))
    }

    /// Replaces the running server's layout, or removes it.
    pub(super) fn write(&self, text: Option<&str>) -> io::Result<()> {
        let exists = self.exists()?;
        let Some(text) = text else { return if exists { self.remove(LIVE) } else { Ok(()) } };
        if !exists {
            DirBuilder::new().mode(0o700).create(&self.0)?;
        }
        // One fixed name, so that servers killed while writing leave no heap of files.
        let fresh = self.0.join("live.new");
        let mut file =
            OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&fresh)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(fresh, self.0.join(LIVE))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        match fs::remove_file(self.0.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let entries = self.exists()?.then(|| fs::read_dir(&self.0)).transpose()?;
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut names = Vec::from_iter(names.filter_map(|name| name.into_string().ok()));
        names.retain(|name| name.starts_with(LEFT) && name.ends_with(".toml"));
        names.sort_by(|a, b| natural_order(b, a));
        Ok(names)
    }

    /// The files that killed servers have left, the newest first.
    pub(crate) fn left(&self) -> Result<Vec<String>, Error> {
        self.names().map_err(|cause| self.explain(&cause))
    }

    /// The workspaces of these files, the one used last first. A workspace that a script makes
    /// at each boot comes once.
    pub(crate) fn read(
        &self,
        files: &[String],
        environment: &Environment,
    ) -> Result<Vec<Plan>, Error> {
        let mut plans = Vec::new();
        for file in files {
            let mut more = Plan::read_all(&self.0.join(file), environment)?;
            more.retain(|plan| !plans.contains(plan));
            plans.extend(more);
        }
        Ok(plans)
    }

    pub(crate) fn discard(&self, files: &[String]) -> Result<(), Error> {
        files.iter().try_for_each(|file| self.remove(file)).map_err(|cause| self.explain(&cause))
    }
}

fn uid() -> u32 {
    rustix::process::geteuid().as_raw()
}

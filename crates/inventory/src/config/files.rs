//! Which files make up the config.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::{Environment, Error, file};

fn variable<'a>(name: &str, environment: &'a Environment) -> Option<&'a Path> {
    environment.get_os(name).filter(|it| !it.is_empty()).map(Path::new)
}

/// The main file, whether or not it exists.
pub(super) fn main(named: Option<&Path>, environment: &Environment) -> Option<PathBuf> {
    let default = || {
        let xdg = variable("XDG_CONFIG_HOME", environment)
            .filter(|path| path.is_absolute())
            .map(PathBuf::from);
        Some(xdg.or_else(|| Some(environment.home()?.join(".config")))?.join("sessmux/config.toml"))
    };
    let named = named.or_else(|| variable("SESSMUX_CONFIG", environment));
    Some(environment.folder().join(named.map(PathBuf::from).or_else(default)?))
}

/// The files to read, in order. A named file is listed even if it is missing, so that it fails.
pub(super) fn list(named: Option<&Path>, environment: &Environment) -> Result<Vec<PathBuf>, Error> {
    let Some(main) = main(named, environment) else { return Ok(Vec::new()) };
    let named = named.or_else(|| variable("SESSMUX_CONFIG", environment));
    let owner = file::find(&main)?.map(|metadata| metadata.uid());
    let extras = drop_ins(&main.with_file_name("conf.d"), owner)?;
    // A dangling link is a config that has gone astray, not the lack of one.
    let is_wanted = named.is_some() || owner.is_some() || main.is_symlink();
    Ok(is_wanted.then_some(main).into_iter().chain(extras).collect())
}

fn drop_ins(folder: &Path, owner: Option<u32>) -> Result<Vec<PathBuf>, Error> {
    if !file::find(folder)?.is_some_and(|metadata| metadata.is_dir()) {
        return Ok(Vec::new());
    }
    let failed = |cause| Error::Read { path: folder.into(), cause };
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let name = entry.map_err(failed)?.file_name();
        // Editors keep their locks and swap files under hidden names.
        if name.as_bytes().ends_with(b".toml") && !name.as_bytes().starts_with(b".") {
            let path = folder.join(name);
            // Nobody named this file, and beside a config in /tmp anyone could have put it there.
            if let Some(metadata) = file::find(&path)? {
                file::check_trust(&path, &metadata, owner)?;
            }
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

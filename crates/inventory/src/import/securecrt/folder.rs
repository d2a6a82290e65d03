//! The Config folder: a file for each session under Sessions, and what they share beside that.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::fields::{BAD_LINE, Fields};
use super::{Reader, Shared};
use crate::Error;
use crate::import::harvest::{Entry, Harvest};
use crate::import::source::{self, Source};
use crate::import::xml::NESTING_LIMIT;

/// Reads a folder, or the one session that `source` is.
pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let inner = ["Config/Sessions", "Sessions"].map(|inner| source.path.join(inner));
    let start = inner.iter().find(|it| it.is_dir()).unwrap_or(&source.path);
    // Jump sessions are named by their path from here.
    let root = start.ancestors().find(|it| it.ends_with("Sessions"));
    let config = root.and_then(Path::parent);
    let file = |name| config.and_then(|it| source::text(&it.join(name)).ok()).unwrap_or_default();
    let files = |name| config.map(|it| texts(&it.join(name))).unwrap_or_default();
    let (global, ssh2) = (file("Global.ini"), file("SSH2.ini"));
    let (credentials, firewalls) = (files("Credentials"), files("Firewalls"));
    let shared = Shared {
        global: Fields::of_ini(&global).unwrap_or_default(),
        ssh2: Fields::of_ini(&ssh2).unwrap_or_default(),
        credentials: parsed(&credentials),
        firewalls: parsed(&firewalls),
    };

    let mut reader = Reader::new(source, shared);
    let folder = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    let above = root.and_then(|root| folder.strip_prefix(root).ok()).into_iter().flatten();
    let mut group = above.map(|part| part.to_string_lossy().into_owned()).collect();
    match start.is_dir() {
        true => walk(start, &mut group, &mut HashSet::new(), &mut reader)
            .map_err(|cause| Error::Read { path: start.clone(), cause })?,
        false => add(start, &group, &mut reader),
    }
    reader.finish(source)
}

/// `seen` keeps a link from leading into a folder twice.
fn walk(
    folder: &Path,
    group: &mut Vec<String>,
    seen: &mut HashSet<PathBuf>,
    reader: &mut Reader,
) -> io::Result<()> {
    if group.len() > NESTING_LIMIT {
        return Err(io::Error::other(format!("it is nested past the limit of {NESTING_LIMIT}")));
    } else if !seen.insert(folder.canonicalize()?) {
        return Ok(());
    }
    for path in listing(folder)? {
        if path.is_dir() {
            group.push(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
            if let Err(cause) = walk(&path, group, seen, reader) {
                reader.harvest.refuse(format!("folder {}", group.join("/")), cause.to_string());
            }
            group.pop();
        } else if is_settings(&path) {
            add(&path, group, reader);
        }
    }
    Ok(())
}

fn add(path: &Path, group: &[String], reader: &mut Reader) {
    let name = stem(path);
    let refusal = match source::text(path).as_deref().map(Fields::of_ini) {
        Ok(Ok(fields)) => return reader.add(group, &name, &fields),
        Ok(Err(line)) => format!("line {line}: {BAD_LINE}"),
        Err(error) => error.to_string(),
    };
    reader
        .harvest
        .entries
        .push(Entry { refusal: Some(refusal), ..Entry::new(group.into(), &name) });
}

fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Not the order of a folder, nor what macOS leaves beside a file that it copies.
fn is_settings(path: &Path) -> bool {
    let name = stem(path);
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ini"))
        && name != "__FolderData__"
        && !name.starts_with("._")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// One that cannot be read is reported by the sessions that miss it.
fn texts(folder: &Path) -> Vec<(String, String)> {
    let paths = listing(folder).unwrap_or_default().into_iter().filter(|path| is_settings(path));
    paths.filter_map(|path| Some((stem(&path).to_lowercase(), source::text(&path).ok()?))).collect()
}

fn parsed(texts: &[(String, String)]) -> HashMap<String, Fields<'_>> {
    texts
        .iter()
        .filter_map(|(name, text)| Some((name.clone(), Fields::of_ini(text).ok()?)))
        .collect()
}

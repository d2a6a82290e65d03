//! Finding an entry by its path or title.

use super::VaultError;
use super::entry::Entry;
use super::error::list;

/// Paths are compared whole and never split, because titles and groups may hold slashes.
pub(super) fn entry<'a>(
    entries: &'a [Entry],
    root: &str,
    name: &str,
) -> Result<&'a Entry, VaultError> {
    let path = format!("/{}", name.strip_prefix('/').unwrap_or(name));
    let exists = |path: &str| entries.iter().any(|entry| entry.path == path);
    let below_root = path[1..].strip_prefix(root).filter(|rest| rest.starts_with('/'));
    let path = below_root.filter(|_| !exists(&path)).unwrap_or(&path);
    // A leading slash picks the entry at the top over those of the same title below it.
    let by_title = !(name.starts_with('/') && exists(path));
    let matches = |it: &&Entry| it.path == path || by_title && it.get("Title") == Some(name);
    match Vec::from_iter(entries.iter().filter(matches))[..] {
        [only] => Ok(only),
        [] => {
            let advice = match nearest(entries, name, path) {
                Some(near) => format!("did you mean {:?}?", near.path),
                None => "write its title, or its path as in \"Group/Title\"".into(),
            };
            Err(VaultError::NoEntry { name: name.into(), advice })
        }
        ref found => Err(VaultError::Ambiguous {
            name: name.into(),
            candidates: list(found.iter().map(|entry| entry.path.as_str())),
            advice: match found.iter().all(|entry| entry.path == found[0].path) {
                true => "rename one of them",
                false => "write one of these paths",
            },
        }),
    }
}

/// The entry with a path or title most like this one, even if it is in another group.
fn nearest<'a>(entries: &'a [Entry], name: &str, path: &str) -> Option<&'a Entry> {
    let title = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let path = path.to_lowercase();
    let allowed = title.chars().count().div_ceil(3).min(4);
    let distance = |wanted: &str, own: &str| {
        let own = own.to_lowercase();
        let is_near = wanted.chars().count().abs_diff(own.chars().count()) <= allowed;
        if is_near { strsim::osa_distance(wanted, &own) } else { usize::MAX }
    };
    let scored = entries.iter().map(|entry| {
        let of_path = distance(&path, &entry.path);
        let of_title = distance(&title, entry.get("Title").unwrap_or_default());
        ((of_path.min(of_title), of_path), entry)
    });
    let (score, best) = scored.min_by_key(|(score, _)| *score)?;
    (score.0 <= allowed).then_some(best)
}

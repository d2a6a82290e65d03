//! Deleting old logs. It blocks.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sessmux_inventory::LogPlan;

use super::file::PRIVATE;

/// Deletes only what looks like our own work in every way: one of the plan's names, a plain file,
/// the user's, and private. A log that is being written stays.
pub(super) fn prune(plan: &LogPlan, current: &Path) {
    if plan.keep.is_none() && plan.keep_for.is_none() {
        return;
    }
    let dated = |path: PathBuf| {
        let found = path.symlink_metadata().ok()?;
        let is_own = found.uid() == rustix::process::geteuid().as_raw();
        (found.is_file() && is_own && found.mode() & 0o777 == PRIVATE && path != current)
            .then_some(Reverse((found.modified().ok()?, path)))
    };
    let mut newest_first = Vec::from_iter(plan.name.existing().into_iter().filter_map(dated));
    newest_first.sort();
    for (newer, Reverse((changed, path))) in (1..).zip(newest_first) {
        let is_old =
            plan.keep_for.is_some_and(|most| changed.elapsed().is_ok_and(|age| age > most));
        if (is_old || plan.keep.is_some_and(|most| newer >= most))
            && let Ok(file) = File::options().append(true).open(&path)
            && file.try_lock().is_ok()
            && fs::remove_file(&path).is_ok()
        {
            // Only an empty folder can be removed.
            _ = path
                .ancestors()
                .skip(1)
                .take(plan.name.timed_folders())
                .try_for_each(fs::remove_dir);
        }
    }
}

//! Copies one file, so that its name shows either the old contents or all of the new.

use std::io;
use std::path::{Path, PathBuf};

use futures_util::TryFutureExt;

use super::names::{shown, temporary_beside};
use super::open_file::OpenFile;
use super::pump::{Fault, Pump};
use super::tree::{Item, Transfer};
use super::{Event, Kind};
use crate::Error;
use crate::ssh::sftp::Attributes;

const LINK_LIMIT: usize = 40;
/// To chown, this means "as it is".
const SAME_USER: u32 = u32::MAX;

impl Transfer<'_> {
    pub(super) async fn copy_file(&self, item: &Item, source: Attributes) -> Result<(), Error> {
        let (from, to, path) = (self.from, self.to, &*item.to);
        let _turns = (from.readers.acquire().await, to.writers.acquire().await);
        if self.copier.is_stopped() {
            return Ok(());
        }
        let (input, old) = tokio::join!(from.open(&item.from), self.look_at_target(item));
        let (input, (old, is_link)) = (input.map_err(from.cannot("read", &item.from))?, old?);
        match old.map(Kind::of) {
            Some(Kind::Folder) => Err(to.error(path, "a folder is in the way of this file")),
            Some(kind) if kind == Kind::Special || self.is_descriptor(path) => {
                let output = to.open_device(path).await.map_err(to.cannot("write", path))?;
                self.pump(item, source, &input, &output).await?;
                output.close().await.map_err(to.cannot("write", path))
            }
            _ if is_link => {
                self.replace(item, source, &input, &self.follow(path).await?, old).await
            }
            _ => self.replace(item, source, &input, path, old).await,
        }?;
        self.copier.tell(Event::Finished);
        Ok(())
    }

    /// These may lead to a plain file that the shell has opened, which must stay the same file.
    fn is_descriptor(&self, path: &Path) -> bool {
        let names = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
        self.to.host.is_none() && names.iter().any(|name| path.starts_with(name))
    }

    /// Where a link leads, even if nothing is there yet.
    async fn follow(&self, link: &Path) -> Result<PathBuf, Error> {
        let mut path = link.to_owned();
        for _ in 0..LINK_LIMIT {
            let next = self.to.read_link(&path).await.map_err(self.to.cannot("follow", link))?;
            path.pop();
            path.push(next);
            if self.to.find(&path, false).await?.map(Kind::of) != Some(Kind::Link) {
                return Ok(path);
            }
        }
        Err(self.to.error(link, "its links form a loop"))
    }

    async fn replace(
        &self,
        item: &Item,
        source: Attributes,
        input: &OpenFile,
        path: &Path,
        old: Option<Attributes>,
    ) -> Result<(), Error> {
        let (to, temporary) = (self.to, temporary_beside(path));
        let mode = match old.and_then(|old| old.mode) {
            // Until it has the old file's group, only its owner may open it.
            Some(mode) => mode & 0o600,
            None => source.mode.unwrap_or(0o666) & 0o777,
        };
        let output = to.create(&temporary, mode).await;
        let output = output.map_err(to.cannot("create a file in its folder", path))?;
        let outcome = async {
            self.pump(item, source, input, &output).await?;
            let labelled = self.label(&output, source, old).await;
            labelled.map_err(to.cannot("set its mode and times", path))?;
            output.close().await.map_err(to.cannot("write", path))?;
            self.put_in_place(&temporary, path, old.is_some()).await
        };
        let Err(error) = outcome.await else { return Ok(()) };
        match to.remove(&temporary).await {
            Err(failure) if failure.kind() != io::ErrorKind::NotFound => Err(Error::new(
                error.kind(),
                format!("{error} ({} may be left)", shown(&temporary)),
            )),
            _ => Err(error),
        }
    }

    async fn pump(
        &self,
        item: &Item,
        source: Attributes,
        from: &OpenFile,
        to: &OpenFile,
    ) -> Result<(), Error> {
        let size = source.size.unwrap_or(0);
        let pump = Pump { from, to, size, chunk: self.chunk, room: &self.room };
        let moved = pump.run(|bytes| self.copier.tell(Event::Copied(bytes)));
        let moved = moved.map_err(|fault| match fault {
            Fault::Read(error) => self.from.cannot("read", &item.from)(error),
            Fault::Write(error) => self.to.cannot("write", &item.to)(error),
        });
        self.copier.unless_stopped(moved).await
    }

    /// Gives the new file its owner, mode and times.
    async fn label(
        &self,
        file: &OpenFile,
        source: Attributes,
        old: Option<Attributes>,
    ) -> io::Result<()> {
        let Attributes { owner, mut mode, .. } = old.unwrap_or_default();
        let own = |owner| file.change(Attributes { owner, ..Attributes::default() });
        if own(owner).await.is_err() {
            let _ = own(owner.map(|(_, group)| (SAME_USER, group))).await;
            // It must not come to run as somebody else.
            mode = mode.map(|mode| mode & 0o777);
        }
        if self.copier.options.preserve {
            return file.change(preserved(source)).await;
        }
        let mode = mode.map(|mode| mode & 0o7777);
        match file.change(Attributes { mode, ..Attributes::default() }).await {
            // Some disks and servers have no modes, and nobody asked for them.
            Err(_) if !self.to.is_lost() => Ok(()),
            outcome => outcome,
        }
    }

    async fn put_in_place(&self, new: &Path, path: &Path, is_taken: bool) -> Result<(), Error> {
        let (to, failed) = (self.to, self.to.cannot("put it in place", path));
        let renamed = to.rename(new, path).await;
        if renamed.is_ok() || !is_taken || to.sftp.as_ref().is_none_or(|sftp| sftp.replaces) {
            return renamed.map_err(failed);
        }
        // A plain SFTP rename replaces nothing. The old file is kept until the new one is there.
        let aside = temporary_beside(path).with_extension("old");
        to.rename(path, &aside).await.map_err(&failed)?;
        match to.rename(new, path).await {
            Ok(()) => to.remove(&aside).await.map_err(to.cannot("remove the old file", &aside)),
            Err(error) if to.rename(&aside, path).await.is_ok() => Err(failed(error)),
            Err(error) => {
                Err(to.error(path, format!("{error}; the old file is now {}", shown(&aside))))
            }
        }
    }
}

/// What `-p` carries over. Set-user-ID and the like are left behind, as the owner is.
pub(super) fn preserved(source: Attributes) -> Attributes {
    let mode = source.mode.map(|mode| mode & 0o777);
    Attributes { mode, times: source.times, ..Attributes::default() }
}

//! A local program, apart from its terminal.

use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::child::Exit;
use crate::Ending;

/// The program behind a local [`Link`](crate::Link). Dropping it does nothing.
#[derive(Clone, Debug)]
pub struct Process {
    pub(super) id: Option<u32>,
    pub(super) exit: Exit,
}

impl Process {
    /// The working folder of the job that has its terminal, or else its own. Only Linux tells. This
    /// blocks.
    pub fn folder(&self) -> Option<PathBuf> {
        let own = self.id.filter(|_| self.exit.borrow().is_none())?;
        let status = std::fs::read(format!("/proc/{own}/stat")).ok()?;
        // The fields are counted from the end of the name, which may hold anything.
        let fields = str::from_utf8(status.rsplit(|&byte| byte == b')').next()?).ok()?;
        let job = fields.split_whitespace().nth(5).and_then(|group| group.parse().ok());
        let folder = |id: u32| std::fs::read_link(format!("/proc/{id}/cwd")).ok();
        job.into_iter().chain([own]).filter_map(folder).find(|folder| folder.is_dir())
    }

    pub(crate) async fn exited(&mut self) {
        _ = self.exit.wait_for(Option::is_some).await;
    }

    /// Waits until it is reaped. If that takes over `grace`, its process group is killed.
    pub async fn end(&mut self, grace: Duration) -> Ending {
        if tokio::time::timeout(grace, self.exit.wait_for(Option::is_some)).await.is_err()
            && let Some(group) = self.id.and_then(|id| Pid::from_raw(id.cast_signed()))
        {
            _ = kill_process_group(group, Signal::KILL);
        }
        // One that has become another user's cannot be killed.
        _ = tokio::time::timeout(grace, self.exit.wait_for(Option::is_some)).await;
        self.exit.borrow().clone().unwrap_or(Ending::Closed)
    }
}

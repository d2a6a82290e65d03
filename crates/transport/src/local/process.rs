//! A local program, apart from its terminal.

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

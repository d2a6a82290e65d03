//! Counting what is under way, and waiting for less of it.

use tokio::sync::watch;

/// How many of something are under way.
#[derive(Clone, Default)]
pub(super) struct Count(watch::Sender<usize>);

/// One of a [`Count`], until it is dropped.
pub(super) struct Counted(Count);

impl Count {
    pub(super) fn enter(&self) -> Counted {
        self.0.send_modify(|count| *count += 1);
        Counted(self.clone())
    }

    pub(super) fn get(&self) -> usize {
        *self.0.borrow()
    }

    pub(super) async fn below(&self, limit: usize) {
        let _ = self.0.subscribe().wait_for(|count| *count < limit).await;
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}

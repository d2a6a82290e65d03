use crate::Error;

/// Runs work that may take any time, such as reading files or `Match exec`, off the workers.
pub async fn unblock<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| Error::Failed("stopped by a bug in sessmux".into()))?
}

use super::Context;
use crate::Error;

pub(super) async fn run(context: &mut Context<'_>) -> Result<(), Error> {
    let config = context.config().await?;
    for client in context.mux.lock().clients.values_mut() {
        client.reloaded = Some(config.clone());
        client.stale.raise();
    }
    Ok(())
}

use super::Context;
use crate::Error;

pub(super) async fn run(context: &mut Context<'_>) -> Result<(), Error> {
    let config = context.config().await?;
    let mut registry = context.mux.lock();
    registry.panes.values().for_each(|pane| pane.session.take_look(&config));
    for client in registry.clients.values_mut() {
        client.reloaded = Some(config.clone());
        client.stale.raise();
    }
    Ok(())
}

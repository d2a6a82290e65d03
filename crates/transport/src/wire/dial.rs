//! A plain stream to a host's port.

use sessmux_inventory::Host;
use sessmux_secrets::Environment;

use crate::ssh::Stream;
use crate::{Connector, Dialogue, Error};

impl Connector {
    /// Dials the address and port of any host, through its jump hosts and proxy. The stream keeps
    /// those open. An error does not yet name the host.
    pub(crate) async fn dial(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Box<dyn Stream>, Error> {
        let client = self.client().ok_or_else(|| {
            Error::other("the demo uses no network; open it in another workspace")
        })?;
        Box::pin(client.dial(host, &self.seat(host), environment, dialogue)).await
    }
}

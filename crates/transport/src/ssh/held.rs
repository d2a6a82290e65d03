//! Keeping the way to a host ready over many attempts, so that its questions are asked once.

use std::slice;
use std::sync::Arc;

use sessmux_inventory::Host;
use sessmux_secrets::Environment;

use super::{Client, Seat};
use crate::{Dialogue, Error, ErrorKind};

/// While this lives, so does the login to a jump host or a proxy.
pub(crate) type HeldWay = Box<dyn Send + Sync>;

impl Client {
    /// Of the alternatives for its last hop, `host` is left with the one that is held.
    pub(crate) async fn hold_way(
        self: &Arc<Self>,
        host: &mut Host,
        seat: &Seat,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<HeldWay, Error> {
        let mut failure = None::<Error>;
        for hop in host.via.clone() {
            let only = slice::from_ref(&hop);
            let chosen = self.hops.choose(self, only, seat.party(), environment, dialogue);
            let Some((_, login)) = chosen else { continue };
            let error = match login.wait(dialogue).await {
                Ok(_) => {
                    host.via = vec![hop];
                    return Ok(Box::new(login));
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => error.at(format_args!("jump host {}", hop.name)),
            };
            failure = Some(match failure {
                Some(earlier) => earlier.and(error),
                None => error,
            });
        }
        match (failure, &host.proxy) {
            (Some(error), _) => Err(error),
            (None, Some(proxy)) => {
                let is_batch = self.is_batch();
                let access =
                    self.proxies.access(proxy, is_batch, &self.vaults, environment, dialogue);
                Ok(Box::new(access.await?))
            }
            (None, None) => Ok(Box::new(())),
        }
    }
}

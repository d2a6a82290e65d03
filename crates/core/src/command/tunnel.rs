use std::time::Duration;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Endpoint, Forward};

use super::options::Target;
use super::{Command, Context, Verb};
use crate::Error;

/// How long a pane that is still connecting is waited for.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Tunnel {
    /// Connect to this host, and forward until Ctrl-C
    #[arg(conflicts_with_all = ["target", "remove"])]
    host: Option<String>,
    #[command(flatten)]
    target: Target,
    /// Listen here, and connect from the host. A socket's path may stand for either end
    #[arg(short = 'L', value_name = "[ADDRESS:]PORT:HOST:PORT")]
    local: Vec<String>,
    /// Listen on the host, and connect from here. With no HOST:PORT, it is a SOCKS proxy
    #[arg(short = 'R', value_name = "[ADDRESS:]PORT[:HOST:PORT]")]
    remote: Vec<String>,
    /// Listen here as a SOCKS proxy, and connect from the host
    #[arg(short = 'D', value_name = "[ADDRESS:]PORT")]
    dynamic: Vec<String>,
    /// Take these forwards away from the pane
    #[arg(long)]
    remove: bool,
}

impl Command {
    /// The host and forwards of `tunnel HOST`, which is for the caller to run, with no server.
    pub fn foreground_tunnel(&self) -> Result<Option<(&str, Vec<Forward>)>, Error> {
        let Verb::Tunnel(tunnel) = &self.0 else { return Ok(None) };
        let forwards = tunnel.forwards()?;
        Ok(tunnel.host.as_deref().map(|host| (host, forwards)))
    }
}

impl Tunnel {
    fn forwards(&self) -> Result<Vec<Forward>, Error> {
        [('L', &self.local), ('R', &self.remote), ('D', &self.dynamic)]
            .into_iter()
            .flat_map(|(letter, all)| {
                all.iter().map(move |text| format!("{letter} {text}").parse())
            })
            .collect::<Result<_, sessmux_inventory::ValueError>>()
            .map_err(Error::from)
    }

    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let mut forwards = self.forwards()?;
        if self.host.is_some() {
            return Err(Error::Usage("`tunnel HOST` runs in a shell; name a pane with -t".into()));
        }
        if self.remove && forwards.is_empty() {
            return Err(Error::Usage("say with -L, -R or -D which forward to remove".into()));
        }
        let session = {
            let registry = context.mux.lock();
            let pane = self.target.stated(context, &registry)?;
            let pane = pane.ok_or_else(|| Error::Usage("name a host, or a pane with -t".into()))?;
            registry.panes[&pane].session.clone()
        };
        // The pane may have been opened from another folder.
        for forward in &mut forwards {
            let here =
                if forward.is_remote { forward.target.as_mut() } else { Some(&mut forward.listen) };
            if let Some(Endpoint::Socket(path)) = here {
                *path = context.caller.environment.folder().join(&*path).display().to_string();
            }
        }
        if forwards.is_empty() {
            context.reply.output = session.list_forwards();
        } else if self.remove {
            session.remove_forwards(&forwards).await.map_err(Error::Failed)?;
        } else {
            _ = tokio::time::timeout(PATIENCE, session.settled()).await;
            let bound = session.add_forwards(&forwards).await.map_err(Error::Failed)?;
            for (asked, bound) in forwards.iter().zip(bound) {
                if let (Endpoint::Tcp(_, 0), Endpoint::Tcp(_, port)) = (&asked.listen, bound.listen)
                {
                    context.reply.output += &format!("{port}\n");
                }
            }
        }
        Ok(())
    }
}

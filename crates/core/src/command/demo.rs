use serde::{Deserialize, Serialize};
use sessmux_inventory::Host;
use sessmux_transport::Connector;

use super::Context;
use super::connect::{Shape, open};
use super::options::Destination;
use crate::Error;
use crate::session::Source;

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Demo {
    #[command(flatten)]
    destination: Destination,
    /// How many hosts; from about 5 on, they are folded
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=2000))]
    hosts: u16,
}

impl Demo {
    pub(super) async fn run(mut self, context: &mut Context<'_>) -> Result<(), Error> {
        self.destination.aim(context).await?;
        let config = context.config_or_last().await;
        let names =
            (1..).map(|number| if number == 1 { "demo".into() } else { format!("demo{number}") });
        self.destination.name.get_or_insert_with(|| context.mux.lock().free_name(names));
        let connector = Connector::practice();
        let host = |number| {
            Source::Practice(Box::new(Host::new(&format!("web{number}"))), connector.clone())
        };
        open(
            context,
            config,
            &self.destination,
            (1..=self.hosts).map(host).collect(),
            Shape::Cluster,
        )
    }
}

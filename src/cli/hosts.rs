use anyhow::Result;
use serde_json::json;
use sessmux_core::Caller;
use sessmux_inventory::{Host, Protocol, Purpose, Selection};

use crate::report;

#[derive(clap::Args)]
pub(super) struct Hosts {
    /// Names, 'web*', 'web[01-20]', @tag, @group, user@address:port or URLs [default: all]
    hosts: Vec<String>,
    /// Leave these hosts out
    #[arg(short = 'x', long, value_name = "HOSTS")]
    exclude: Vec<String>,
    /// Print a JSON array, with each host's settings
    #[arg(long)]
    json: bool,
    /// Read the live sources again first, whatever the age of their cache
    #[arg(long)]
    refresh: bool,
}

impl Hosts {
    pub(super) fn run(self, caller: &Caller) -> Result<()> {
        let mut config = caller.load_config()?;
        if self.refresh {
            config.refresh()?;
        }
        let purpose = if self.json { Purpose::List } else { Purpose::Name };
        let selection = Selection::new(&self.hosts).exclude(&self.exclude).purpose(purpose);
        let selected = config.select(&selection)?;
        report::warnings(&selected.warnings);
        let hosts = selected.hosts.iter();
        let text = if self.json {
            format!("{}\n", hosts.map(describe).collect::<serde_json::Value>())
        } else {
            hosts.map(|host| format!("{}\n", host.name)).collect()
        };
        // Freeing 10,000 hosts would take a quarter of the time.
        std::mem::forget((config, selected));
        report::result(&text)
    }
}

fn describe(host: &Host) -> serde_json::Value {
    json!({
        "name": host.name,
        "protocol": host.protocol.to_string(),
        "address": host.address,
        "port": (host.protocol != Protocol::Serial).then_some(host.port),
        "user": host.user,
        "jump": host.jump,
        "group": host.group,
        "tags": host.tags,
        "source": host.source,
    })
}

use anyhow::Result;
use serde_json::json;
use sessmux_core::Caller;

use crate::report;

#[derive(clap::Args)]
pub(super) struct Saved {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Saved {
    pub(super) fn run(self, caller: &Caller) -> Result<()> {
        let shelf = caller.shelf();
        let (mut rows, mut lines) = (Vec::new(), String::new());
        for (name, path) in shelf.list()? {
            let plan = shelf.open(&name).map_err(|error| error.to_string());
            let (tabs, error) = (plan.as_ref().ok().map(|plan| plan.tabs.len()), plan.err());
            report::warnings(error.as_slice());
            lines += &(name.replace(char::is_control, "?") + "\n");
            let file = path.to_string_lossy();
            rows.push(json!({ "name": name, "file": file, "tabs": tabs, "error": error }));
        }
        report::result(&if self.json { format!("{}\n", json!(rows)) } else { lines })
    }
}

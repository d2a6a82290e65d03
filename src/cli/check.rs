use anyhow::Result;
use sessmux_core::Caller;

use crate::report;

pub(super) fn run(caller: &Caller) -> Result<()> {
    let config = caller.load_config()?;
    sessmux_tui::check_bindings(&config)?;
    let checked = config.check()?;
    report::warnings(&checked.warnings);
    let files = match config.files() {
        [] => "no config file".into(),
        files => files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(", "),
    };
    let count = checked.hosts.len();
    report::result(&format!(
        "ok: {count} host{}; read {files}\n",
        if count == 1 { "" } else { "s" }
    ))
}

//! Lua scripts.

use std::path::PathBuf;

use sessmux_core::{Line, ScriptJob};

use crate::Context;
use crate::keys::Keys;

/// Runs the script of a macro on the pane that `keys` drives, and gives what it printed.
pub(crate) async fn run_as_macro(_path: PathBuf, _keys: Keys) -> Result<String, String> {
    Err("scripts are not built yet".into())
}

/// Serves `sessmux run -t`, and gives a report in JSON.
pub(crate) async fn run_on_pane(_job: ScriptJob, _line: Line, _context: Context) -> String {
    String::new()
}

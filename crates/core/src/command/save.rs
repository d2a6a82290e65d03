use serde::{Deserialize, Serialize};

use super::Context;
use super::options::{Target, name};
use crate::saved::{Drafter, Scribe, Sketch};
use crate::{Error, unblock};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Save {
    #[command(flatten)]
    target: Target,
    /// Replace a file that was written or changed by hand, and keep a copy of it
    #[arg(long)]
    force: bool,
    /// A name, or a path that has a / or ends in .toml [default: the workspace's name]
    #[arg(value_name = "NAME|FILE")]
    name: Option<String>,
}

impl Save {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let sketch = {
            let registry = context.mux.lock();
            Sketch::of(&registry, self.target.workspace(context, &registry)?)
        };
        let why = "this workspace has only a history editor or the connection manager, which are \
                   not saved; open a pane first";
        let sketch = sketch.ok_or_else(|| Error::Failed(why.into()))?;
        let name = match self.name {
            Some(text) if text.contains('/') => text,
            Some(text) => name(&text).map_err(Error::Usage)?,
            None if sketch.name.contains('/') || sketch.name.ends_with(".toml") => {
                let why =
                    "the workspace's name would be taken for a path; give a name to save it by";
                return Err(Error::Usage(why.into()));
            }
            None => sketch.name.clone(),
        };
        let (caller, connector) = (context.caller.clone(), context.mux.0.connector.clone());
        let ((path, copy), warnings) = unblock(move || {
            let mut scribe = Scribe::default();
            let saved = caller.shelf().save(&name, &scribe.plan(&sketch), self.force);
            let (path, copy) = saved.map_err(|error| Error::Failed(error.to_string()))?;
            scribe.warnings.extend(Drafter::objections(&caller, connector, &path));
            Ok(((path, copy), scribe.warnings))
        })
        .await?;
        context.reply.warnings.extend(warnings);
        let kept = copy.map(|copy| format!("the old file is kept as {}", copy.display()));
        context.reply.warnings.extend(kept);
        context.reply.output = format!("saved {}\n", path.display());
        Ok(())
    }
}

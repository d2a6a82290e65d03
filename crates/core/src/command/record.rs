use serde::{Deserialize, Serialize};
use sessmux_transport::{Question, QuestionKind};

use super::Context;
use super::options::Target;
use crate::{Error, Job};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct Record {
    #[command(flatten)]
    target: Target,
    /// End the recording, and save it as this macro, or as a script if it ends in .lua
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// End the recording, and save nothing
    #[arg(long, conflicts_with = "save")]
    cancel: bool,
}

impl Record {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let (config, automation) = (context.config().await?, context.automation()?);
        let session = self.target.session(context)?;
        if (self.save.is_some() || self.cancel) && !session.is_recording() {
            return Err(Error::Failed(format!(
                "pane {} is not recording; `sessmux record` starts that",
                session.id()
            )));
        }
        let Some(tape) = session.toggle_recording().filter(|_| !self.cancel) else { return Ok(()) };
        if tape.strokes().is_some_and(<[_]>::is_empty) {
            return Err(Error::Failed("nothing was typed, so nothing was saved".into()));
        }
        let pane = session.clone();
        let work = async move {
            let save =
                |name| automation.run(Job::Save { tape: tape.clone(), name }, config.clone());
            if let Some(name) = self.save {
                // A name that is taken must not cost the recording.
                return save(name).await.inspect_err(|_| pane.resume_recording(tape.clone()));
            }
            let (_interview, mut trouble) = (pane.interview(), String::new());
            loop {
                let question = Question::new(
                    QuestionKind::Challenge,
                    &trouble,
                    "Save as macro NAME, or FILE.lua:",
                    true,
                );
                let name =
                    pane.ask_aside(question).await.map(|name| name.expose().trim().to_owned());
                let Some(name) = name.filter(|name| !name.is_empty()) else {
                    return Ok("Nothing was saved".into());
                };
                match save(name).await {
                    Ok(saved) => return Ok(saved),
                    Err(error) => trouble = error.to_string(),
                }
            }
        };
        context.see_through(&session, Box::pin(work)).await
    }
}

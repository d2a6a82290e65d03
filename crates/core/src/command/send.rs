use serde::{Deserialize, Serialize};
use sessmux_vt::Key;

use super::Context;
use super::automate::{Receivers, wait_for_logins};
use crate::{Error, Input, Refusal, Session};

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(group = clap::ArgGroup::new("input").required(true).multiple(true))]
pub(super) struct Send {
    #[command(flatten)]
    receivers: Receivers,
    /// A key, such as C-c, Up or F5; may be repeated
    #[arg(long = "key", value_name = "KEY", group = "input")]
    keys: Vec<String>,
    /// Press Enter at the end
    #[arg(long, group = "input")]
    enter: bool,
    /// Text, sent exactly as it is
    #[arg(group = "input")]
    text: Option<String>,
}

impl Send {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let inputs = self.inputs()?;
        let (target, receivers) = self.receivers.sessions(context, false)?;
        wait_for_logins(context, &receivers).await;
        if !inputs.iter().all(Input::is_interrupt) {
            context.mux.check_agreement(target.id(), &receivers, false)?;
        }
        let audience = target.audience();
        let deliver = |session: &Session| {
            if session.audience() != audience {
                return Err(Refusal::OtherPrompt);
            }
            inputs.iter().try_for_each(|input| session.send(input))
        };
        let missed = receivers.iter().filter_map(|session| {
            let why = deliver(session).err()?;
            let detail =
                session.failure().map(|failure| format!(" ({failure})")).unwrap_or_default();
            Some(format!("{} in pane {} {why}{detail}", session.label(), session.id()))
        });
        match missed.collect::<Vec<_>>() {
            missed if missed.is_empty() => Ok(()),
            missed if !self.receivers.broadcast => {
                Err(Error::Failed(format!("not sent: {}", missed[0])))
            }
            missed => Err(Error::Failed(format!(
                "sent to {} of {} panes:\n  {}",
                receivers.len() - missed.len(),
                receivers.len(),
                missed.join("\n  ")
            ))),
        }
    }

    fn inputs(&self) -> Result<Vec<Input>, Error> {
        let mut inputs = Vec::from_iter(self.text.clone().map(|text| Input::Text(text.into())));
        for key in &self.keys {
            inputs.push(Input::Key(
                key.parse::<Key>().map_err(|error| Error::Usage(error.to_string()))?,
            ));
        }
        inputs.extend(self.enter.then(|| Input::Key(Key::from_byte(b'\r'))));
        Ok(inputs)
    }
}

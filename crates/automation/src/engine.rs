//! What a server's panes are automated by.

use std::sync::Arc;

use sessmux_core::{Automation, Error, Job, Line, Work};
use sessmux_inventory::Config;

use crate::{Context, login, macros, password, recording, rollout, script, triggers};

/// Runs the rules and macros of the config. Give it to [`Mux::automate`](sessmux_core::Mux::automate).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Engine {}

impl Automation for Engine {
    fn connected(&self, line: &Line) -> Option<Work<()>> {
        let rules = line.config().rules(line.host()?);
        if !login::is_wanted(line, &rules) && rules.triggers.is_empty() && rules.keepalive.is_none()
        {
            return None;
        }
        let context = Context::of_pane(line, line.config().clone());
        let keepalive = crate::keepalive::keep_alive(line, &rules);
        let triggers = triggers::watch(line, &rules, &context);
        let login = login::in_pane(line, rules, context);
        Some(Box::pin(async { _ = tokio::join!(triggers, keepalive, login) }))
    }

    fn closing(&self, line: &Line) -> Option<Work<Result<(), String>>> {
        let rules = line.config().rules(line.host()?);
        (!rules.logout.is_empty())
            .then(|| Box::pin(login::out_of_pane(line.clone(), rules)) as Work<_>)
    }

    fn run(&self, job: Job, config: Arc<Config>) -> Work<Result<String, Error>> {
        Box::pin(async move {
            match job {
                Job::Macro { name, answers, is_confirmed, lines, .. } => {
                    macros::play_in_panes(&name, answers, is_confirmed, lines, config).await
                }
                Job::Password { force, lines, .. } => password::send(lines, force, config).await,
                Job::Commands { commands, timeout, line, driver, .. } => {
                    let turn = rollout::take_turn(&commands, timeout, line, driver, config);
                    turn.await.map(|()| String::new()).map_err(Error::Failed)
                }
                Job::Paste(job) => crate::feed::paste(job, config).await,
                Job::Save { tape, name, .. } => recording::save(tape, name, config).await,
                Job::Script(job, line) => {
                    let context = Context::of_pane(&line, config);
                    Ok(script::run_on_pane(job, line, context).await)
                }
                _ => Err(Error::Failed("this server cannot do that".into())),
            }
        })
    }
}

//! Playing a macro in one pane or several.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;
use sessmux_core::{Errand, Error, Line};
use sessmux_inventory::{Action, Config, Macro, nearest};

use crate::expect::Expect;
use crate::keys::Keys;
use crate::steps::Player;
use crate::summary::summary;
use crate::{Context, script};

type Answers = BTreeMap<String, String>;

/// Nothing is typed anywhere unless every pane has the macro, and a value for each of its fields.
pub(crate) async fn play_in_panes(
    name: &str,
    mut answers: Answers,
    is_confirmed: bool,
    lines: Vec<Line>,
    config: Arc<Config>,
) -> Result<String, Error> {
    let found = lines.iter().map(|line| find(name, line, &config)).collect::<Result<Vec<_>, _>>();
    let found = found.map_err(Error::Usage)?;
    let Some(first) = lines.first() else { return Ok(String::new()) };
    let context = Context::of_pane(first, config.clone());
    let interview = first.session().interview();
    let is_open = |label: &String| !answers.contains_key(label);
    if found.iter().any(|it| it.confirm && !is_confirmed || it.questions().iter().any(is_open)) {
        interview.begin();
    }
    for label in found.iter().flat_map(|it| it.questions()) {
        context.fill(&mut answers, label).await.map_err(Error::Failed)?;
    }
    for (line, it) in lines.iter().zip(&found) {
        rehearse(it, line, &config, &answers).map_err(|why| {
            Error::Usage(format!("macro {name}, for {}: {why}", line.session().label()))
        })?;
    }
    if !is_confirmed && found.iter().any(|it| it.confirm) {
        let whom = if lines.len() == 1 {
            first.session().label().into()
        } else {
            format!("{} panes", lines.len())
        };
        let answer = context
            .ask(&format!("Play {name} on {whom}? (yes/no)"), true)
            .await
            .map_err(Error::Failed)?;
        if !["y", "yes"].contains(&answer.expose().trim().to_lowercase().as_str()) {
            return Err(Error::Failed(format!("{name} was not played")));
        }
    }
    drop(interview);
    let plays = lines.iter().zip(&found).map(|(line, it)| async {
        let context = Context::of_pane(line, config.clone());
        (line.session().label().to_owned(), play(name, it, line, context, answers.clone()).await)
    });
    summary(join_all(plays).await)
}

pub(crate) fn find(name: &str, line: &Line, config: &Config) -> Result<Arc<Macro>, String> {
    let macros = config.macros(line.host());
    macros.get(name).cloned().ok_or_else(|| {
        let near = nearest(name, macros.keys().map(String::as_str));
        let advice = near
            .map_or("`sessmux macro` lists them".into(), |near| format!("did you mean {near}?"));
        format!("{} has no macro named {name:?}; {advice}", line.session().label())
    })
}

fn rehearse(it: &Macro, line: &Line, config: &Config, answers: &Answers) -> Result<(), String> {
    let values = config.values(line.host(), answers);
    Ok(it.steps.iter().try_for_each(|step| match &step.action {
        Some(Action::Send(template)) => values.text(template).map(drop),
        Some(Action::Local(template)) => values.command(template).map(drop),
        _ => Ok(()),
    })?)
}

/// Gives what its local commands or its script printed.
pub(crate) async fn play(
    name: &str,
    it: &Macro,
    line: &Line,
    context: Context,
    answers: Answers,
) -> Result<String, String> {
    let title = format!("macro {name}");
    let keys = Keys::new(line.clone(), context, Some(line.drive(Errand::Macro, &title)?));
    if let Some(path) = &it.script {
        let path = keys.context.config.values(line.host(), &answers).path(path)?;
        return script::run_as_macro(path, keys).await;
    }
    let mut expect = Expect::new(keys.clone());
    let mut player = Player::new(&mut expect, &title, answers).pacing_by(keys.rules());
    match keys.unless_stopped(player.play(&it.steps)).await {
        Some(Ok(())) => Ok(keys.context.mask.text(&player.output)),
        Some(Err(stop)) => Err(keys.context.mask.text(&stop.in_full(&expect))),
        None => Err(format!("{title} was stopped by Ctrl-C")),
    }
}

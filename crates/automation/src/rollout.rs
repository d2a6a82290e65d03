//! One host's turn in a rollout: running lines, and telling whether they worked.

use std::sync::Arc;
use std::time::Duration;

use sessmux_core::{Driver, Line};
use sessmux_inventory::Config;

use crate::Context;
use crate::command::{Prompt, is_continuation};
use crate::expect::{Expect, after};
use crate::keys::Keys;
use crate::matcher::Pattern;

/// How long a prompt may take that no command of the user's stands before.
const PROMPT_TIME: Duration = Duration::from_secs(10);
/// Its blank keeps it out of the history of shells that are set up for that.
const PROBE: &str = " echo status=$?";
const KILL_LINE: &str = "\x15";
const INTERRUPT: &str = "\x03";
/// How long a shell gets to show that it has read a line which was typed ahead.
const TYPED_AHEAD_TIME: Duration = Duration::from_millis(300);

/// Stops at the first line that fails. The reason names no host, so that like failures fold.
pub(crate) async fn take_turn(
    commands: &[String],
    timeout: Duration,
    line: Line,
    driver: Arc<Driver>,
    config: Arc<Config>,
) -> Result<(), String> {
    let rules = line.host().map(|host| config.rules(host)).unwrap_or_default();
    let stop_on = rules.stop_on.as_deref().map(Pattern::new).transpose()?;
    let mut prompt = Prompt::new(rules.prompt.as_deref())?.strict();
    let context = Context::of_pane(&line, config);
    let mut expect = Expect::new(Keys { driver: Some(driver), ..Keys::new(line, context, None) });
    expect.keys.say("rollout: running");
    if let Err(miss) = expect.reach_prompt(&mut prompt, after(PROMPT_TIME)).await {
        let why = expect.explain(&miss, "a prompt", PROMPT_TIME);
        let advice = "; if one shows, set the host's `prompt`";
        return Err(why + if expect.keys.line.ending().is_none() { advice } else { "" });
    }
    for (number, command) in (1..).zip(commands).filter(|(_, it)| !it.trim().is_empty()) {
        let mut place = String::new();
        if commands.len() > 1 {
            expect.keys.say(&format!("rollout: running line {number}/{}", commands.len()));
            place = format!("line {number}: ");
        }
        let verdict = async {
            let (before, inputs) = (prompt.known().to_owned(), expect.keys.line.user_inputs());
            let output = run(&mut expect, command, &mut prompt, timeout).await?;
            if is_continuation(prompt.known()) && !is_continuation(&before) {
                expect.keys.send(INTERRUPT)?;
                return Err("it is not a whole command; write a block on one line".into());
            }
            if stop_on.is_none() && expect.keys.line.user_inputs() != inputs {
                check_nothing_ran_after(&mut expect, &output, [&before, prompt.known()]).await?;
            }
            match &stop_on {
                Some(pattern) => check_output(&output, pattern),
                None => check_status(&run(&mut expect, PROBE, &mut prompt, PROMPT_TIME).await?),
            }
        };
        verdict.await.map_err(|why| place + &why)?;
    }
    Ok(())
}

async fn run(
    expect: &mut Expect,
    command: &str,
    prompt: &mut Prompt,
    timeout: Duration,
) -> Result<String, String> {
    // Keys that the last command did not read would become the start of this one.
    if expect.keys.line.session().is_mid_line() {
        expect.keys.send(KILL_LINE)?;
    }
    let output = expect.command(command, prompt, after(timeout)).await;
    output.map_err(|miss| expect.explain(&miss, "the prompt", timeout))
}

/// A line that the command did not read is run by the shell, and sets the status anew.
async fn check_nothing_ran_after(
    expect: &mut Expect,
    output: &str,
    prompts: [&str; 2],
) -> Result<(), String> {
    let due = after(TYPED_AHEAD_TIME);
    while tokio::time::Instant::now() < due && expect.read(due).await.is_ok() {}
    let later = expect.matcher.unread();
    let has_prompt = |text: &str| prompts.iter().any(|prompt| text.contains(prompt));
    match later.contains('\n') || has_prompt(later) || has_prompt(output) {
        true => Err("its status is unknown, since a line that was typed meanwhile ran too".into()),
        false => Ok(()),
    }
}

fn check_output(output: &str, stop_on: &Pattern) -> Result<(), String> {
    let mut texts = output.lines().chain([output]);
    match texts.find(|text| stop_on.regex().is_match(text)) {
        Some(text) if !text.contains('\n') => {
            Err(format!("{:.120}", text.trim().replace(char::is_control, " ")))
        }
        Some(_) => Err(format!("the output matches {stop_on}")),
        None => Ok(()),
    }
}

fn check_status(output: &str) -> Result<(), String> {
    let status = |line: &str| line.trim().strip_prefix("status=")?.parse::<u32>().ok();
    match output.lines().rev().find_map(status) {
        Some(0) => Ok(()),
        Some(status) => Err(format!("exit status {status}")),
        None => {
            Err("`echo $?` gave no number; if this is no shell, set the host's `stop_on`".into())
        }
    }
}

//! The steps that run when a connection starts, and when the user closes it.

use std::time::Duration;

use sessmux_core::{Errand, Line, is_password_prompt};
use sessmux_inventory::Rules;

use crate::Context;
use crate::command::Prompt;
use crate::expect::{Expect, after};
use crate::keys::Keys;
use crate::sign_in::{only_wake, sign_in};
use crate::steps::{Player, Stop};

/// How long a host may take to refuse a secret.
const VERDICT: Duration = Duration::from_secs(15);
/// How long a host gets to hang up by itself after the last logout step.
const GOODBYE: Duration = Duration::from_secs(1);
const ERASING: Duration = Duration::from_millis(300);

/// Signs in and plays the login steps, and gives the lines that they answered up to their last
/// secret. On a miss, the session is left as it is.
pub(crate) async fn log_in(expect: &mut Expect, rules: &Rules) -> Result<Vec<String>, Stop> {
    let prompt = Prompt::new(rules.prompt.as_deref())?;
    let steps_go_first = only_wake(&rules.login);
    if !steps_go_first {
        sign_in(expect, rules).await?;
    }
    let mut player = Player::new(expect, "login", Default::default()).logging_in(prompt);
    player.play(&rules.login).await?;
    let answered = player.lines_before_secret();
    if steps_go_first {
        sign_in(expect, rules).await?;
    }
    Ok(answered)
}

/// Whether [`log_in`] has anything to do.
pub(crate) fn is_wanted(line: &Line, rules: &Rules) -> bool {
    !rules.login.is_empty() || line.host().is_some_and(|host| host.auto_login.is_some())
}

/// Plays the logout steps. A session that ends meanwhile has logged out.
pub(crate) async fn log_out(expect: &mut Expect, rules: &Rules) -> Result<(), Stop> {
    if rules.logout.is_empty() {
        return Ok(());
    }
    let played = Player::new(expect, "logout", Default::default()).play(&rules.logout).await;
    let line = &expect.keys.line;
    if played.is_ok() {
        _ = tokio::time::timeout(GOODBYE, line.ended()).await;
    }
    if line.ending().is_some() { Ok(()) } else { played }
}

/// Takes the pane and subscribes at once, before the first byte.
pub(crate) fn in_pane(
    line: &Line,
    rules: Rules,
    context: Context,
) -> impl Future<Output = ()> + use<> {
    let driver = is_wanted(line, &rules).then(|| line.drive(Errand::Login, "login").ok()).flatten();
    let expect = driver.map(|driver| Expect::new(Keys::new(line.clone(), context, Some(driver))));
    async move {
        let Some(mut expect) = expect else { return };
        let keys = expect.keys.clone();
        let Some(outcome) = keys.unless_stopped(log_in(&mut expect, &rules)).await else { return };
        if let Err(Stop { why, .. }) = &outcome {
            keys.tell_user(why);
        }
        drop(keys);
        expect.keys.driver = None;
        if let Ok(answered) = outcome
            && expect.keys.line.is_in_doubt()
        {
            await_verdict(expect, &rules, &answered).await;
        }
    }
}

/// Until the host has shown that it took the secret, reconnecting must not send it again.
async fn await_verdict(mut expect: Expect, rules: &Rules, answered: &[String]) {
    let Ok(mut prompt) = Prompt::new(rules.prompt.as_deref()) else { return };
    let saw_prompt = expect.reach_prompt(&mut prompt, after(VERDICT)).await.is_ok();
    let last = expect.matcher.last_line().trim_end();
    let asks_again = is_password_prompt(last) || last.ends_with(':');
    let starts_over = answered.iter().any(|line| line == last);
    if !starts_over && (saw_prompt || !asks_again && expect.keys.line.ending().is_none()) {
        expect.keys.line.set_in_doubt(false);
    }
}

pub(crate) async fn out_of_pane(line: Line, rules: Rules) -> Result<(), String> {
    let session = line.session().clone();
    if session.terminal().modes().alternate_screen {
        return Err(format!(
            "{}: a full-screen program is running, so the logout steps were not typed",
            session.label()
        ));
    }
    let driver = line.drive(Errand::Login, "logout")?;
    let context = Context::of_pane(&line, line.config().clone());
    let keys = Keys::new(line, context, Some(driver));
    let mut expect = Expect::new(keys.clone());
    let steps = async {
        // Or `exit` and Enter would finish the line that the user had begun.
        if session.is_mid_line() {
            keys.send("\x15")?;
            tokio::time::sleep(ERASING).await;
            expect = Expect::new(keys.clone());
        }
        log_out(&mut expect, &rules).await
    };
    match keys.unless_stopped(steps).await {
        Some(outcome) => outcome.map_err(|stop| format!("{}: {}", session.label(), stop.why)),
        None => Err(format!("{}: the logout was stopped by a key", session.label())),
    }
}

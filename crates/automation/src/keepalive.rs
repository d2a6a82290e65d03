//! Typing something harmless into a pane that is idle, so that its host does not log it out.

use std::time::Duration;

use sessmux_core::{Line, Lull};
use sessmux_inventory::{Keepalive, Rules};

use crate::command::{Prompt, is_continuation, is_question, line_before_messages, pager_key};

/// The output must rest for this long, or a question may be half printed.
const REST: Duration = Duration::from_millis(200);
/// How soon it looks again when it was due, and could not be sent.
const RETRY: Duration = Duration::from_secs(5);

/// The future ends with the connection, or at once for a host with no keepalive.
pub(crate) fn keep_alive(line: &Line, rules: &Rules) -> impl Future<Output = ()> + use<> {
    let wanted = rules.keepalive.clone().and_then(|keepalive| {
        Some((line.clone(), keepalive, Prompt::new(rules.prompt.as_deref()).ok()?))
    });
    async move {
        let Some((line, keepalive, prompt)) = wanted else { return };
        tokio::select! {
            _ = line.ended() => {}
            () = nudge_when_idle(&line, &keepalive, &prompt) => {}
        }
    }
}

async fn nudge_when_idle(line: &Line, keepalive: &Keepalive, prompt: &Prompt) {
    let rest = REST.min(keepalive.every / 2);
    let idle = keepalive.every - rest;
    loop {
        tokio::time::sleep(idle.saturating_sub(line.idle_time())).await;
        let lull = line.lull().filter(|lull| is_safe(lull, prompt));
        if line.idle_time() < idle {
            continue;
        }
        match lull {
            Some(lull) => {
                tokio::time::sleep(rest).await;
                line.nudge(&lull, keepalive.send.clone().into());
            }
            None => tokio::time::sleep(idle.min(RETRY)).await,
        }
    }
}

fn is_safe(lull: &Lull, prompt: &Prompt) -> bool {
    let at_cursor = lull.text.rsplit('\n').next().unwrap_or_default();
    // The screen's rows have lost the blank that may end a prompt.
    let is_prompt = |line: &str| prompt.fits(line) || prompt.fits(&format!("{line} "));
    let buried = line_before_messages(&lull.text).map(|(_, line)| line);
    let last =
        buried.or(lull.text.lines().rfind(|line| !line.trim().is_empty())).unwrap_or_default();
    let is_named = prompt.is_given() && is_prompt(last);
    let may_ask = last.trim_end().ends_with(['?', ':', '：']) || is_continuation(last);
    if is_question(last) || pager_key(last).is_some() || may_ask && !is_named {
        return false;
    }
    if prompt.fits(at_cursor) {
        return true;
    }
    // With no prompt, a command may be running, and what it does not read could answer its question.
    let has_prompts = lull.starts.iter().any(|start| prompt.fits(start));
    !lull.had_keys && (buried.is_some_and(is_prompt) || lull.is_repeat || !has_prompts)
}

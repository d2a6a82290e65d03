//! Expect rules as login steps. A list comes over whole or not at all, since the rest of one would
//! answer the wrong questions.

use std::sync::LazyLock;

use regex::Regex;

use super::perl::{self, Subject};
use super::record::Record;
use super::scope::Scope;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};

const RULE_LIMIT: usize = 1000;
const USUAL_PROMPT: &str = r"(?:[$#>] ?|[%\]] )$";
/// Parts of the prompts that one version or another has come with.
const STOCK_PROMPTS: [&str; 3] = [r"(?!\g{-1})){3,4}|", r"[#%\$>]|\:\/\s*$", r"(\]\#|\$\s)+"];
const NO_TIMEOUT: i64 = 86_400;

/// Matches a pattern in lower case, which may spell a letter as `[ww]` or `.`.
static ASKS_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"ass[\W_w]*(?:or[dt\[]|wd|phrase|code)|ontrase|kennwort|de passe|senha|арол|密码";
    let labels = r"(?:ass|word|ecret|\bpin|oken)(?:\\s|[ *+?)\\])*:";
    Regex::new(&format!("{words}|{labels}")).expect("the pattern is fixed")
});
/// A line that logs in to a further machine.
static GOES_ON: LazyLock<Regex> = LazyLock::new(|| {
    let line = r"(?m)(?:^|[;&] *)(?:(?:sudo|exec|sshpass) .*)?\b(?:ssh|telnet|rlogin|mosh) +\S";
    Regex::new(line).expect("the pattern is fixed")
});

/// When Ásbrú starts on the rules.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    AtOnce,
    /// It then sends the first rule's text without waiting for that rule's pattern.
    AtPrompt,
    /// They cannot be used, for this reason.
    Never(&'static str),
}

/// Whether it is hidden, or answers a question for a password all the same.
pub(super) fn is_secret(rule: Record) -> bool {
    let pattern = rule.text("expect").to_lowercase();
    let is_answer = !["yes", "no", "y", "n"].contains(&rule.text("send").trim());
    rule.flag("hidden") || is_answer && ASKS_SECRET.is_match(&pattern)
}

pub(super) fn apply(entry: &mut Entry, scope: &Scope, start: Start) {
    let prompt = own_prompt(scope);
    match &prompt {
        Ok(Some(prompt)) => entry.settings.set("prompt", &**prompt),
        Ok(None) => {}
        Err(why) => entry.lost(format!("its command prompt, as {why}; set `prompt`")),
    }
    let rules = scope.record.list("expect").enumerate().filter(|(_, rule)| rule.is_map());
    let (active, inactive): (Vec<_>, Vec<_>) =
        rules.partition(|(_, it)| it.flag_or("active", true));
    if !inactive.is_empty() {
        entry.lost("expect rules that are switched off");
    }
    let prompt = prompt.map(|own| own.unwrap_or(USUAL_PROMPT.into()));
    let list = List { scope, rules: &active, prompt: prompt.ok(), start };
    match list.steps() {
        Ok(steps) if steps.is_empty() => {}
        Ok(steps) => {
            entry.settings.set("login", steps);
            if list.goes_on() {
                entry.changed(
                    "its expect rules log in to a further machine, but `exec`, `cp` and `tunnel` \
                     reach only the first; `jump` serves them all",
                );
            }
        }
        // Without them, its name would lead to a shell on the wrong machine.
        Err(faults) if list.goes_on() => entry.refuse(format!(
            "its expect rules lead on to a further machine, and {}",
            faults.join("; ")
        )),
        Err(faults) => {
            faults.iter().for_each(|why| {
                entry.lost(format!("all its expect rules, as {why}; write `login` steps"))
            });
        }
    }
}

fn own_prompt(scope: &Scope) -> Result<Option<String>, String> {
    let prompt = scope.terminal().text("command prompt");
    let is_stock = prompt.contains(STOCK_PROMPTS[0]) || STOCK_PROMPTS.contains(&prompt);
    if prompt.is_empty() || is_stock {
        return Ok(None);
    }
    perl::pattern(prompt, Subject::Output).map(|it| Some(on_last_line(&it)))
}

/// So that the same words in a banner do not count.
fn on_last_line(pattern: &str) -> String {
    match pattern {
        _ if pattern.contains('|') => format!("(?:{pattern}).*$"),
        _ if pattern.ends_with('$') && !pattern.ends_with(r"\$") => pattern.into(),
        _ => format!("{pattern}.*$"),
    }
}

struct List<'a> {
    scope: &'a Scope<'a>,
    /// The active ones, with their numbers in Ásbrú.
    rules: &'a [(usize, Record<'a>)],
    prompt: Option<String>,
    start: Start,
}

impl List<'_> {
    fn steps(&self) -> Result<Vec<Table>, Vec<String>> {
        match self.start {
            _ if self.rules.is_empty() => return Ok(Vec::new()),
            Start::Never(why) => return Err(vec![why.into()]),
            _ if self.rules.len() > RULE_LIMIT => {
                return Err(vec!["they pass the limit of 1,000".into()]);
            }
            _ => {}
        }
        // A jump back to the first rule does wait for its pattern, so it is then two steps.
        let goes_back = |(_, rule): &(usize, Record)| {
            ["on_match", "on_fail"].iter().any(|key| self.target(*rule, key) == Some(0))
        };
        let is_opening = self.start == Start::AtPrompt;
        let extra = usize::from(is_opening && self.rules.iter().any(goes_back));
        let seconds = |key, default| match self.scope.terminal().number(key) {
            Some(..=0) => NO_TIMEOUT,
            seconds => seconds.unwrap_or(default),
        };
        let (mut steps, mut faults) = (Vec::new(), Vec::new());
        let mut timeout = seconds("timeout command", 60);
        for (place, at) in (0..extra).chain(0..self.rules.len()).enumerate() {
            let (opens, rule) = (is_opening && place == 0, self.rules[at].1);
            timeout = rule.number("time_out").filter(|it| *it >= 0).unwrap_or(timeout);
            let timeout = if opens { seconds("timeout connect", 40) } else { timeout };
            let number = |at: usize| match at < self.rules.len() {
                true => Value::Number((at + extra + 1) as i64),
                false => "stop".into(),
            };
            let mut step = match self.step(rule, opens) {
                Ok(step) => step,
                Err(why) => {
                    faults.push(why);
                    continue;
                }
            };
            match self.target(rule, "on_match").unwrap_or(at + 1) {
                _ if rule.number("on_match") == Some(-2) => step.set("on_match", "stop"),
                next if next + extra == place + 1 => {}
                next => step.set("on_match", number(next)),
            }
            if step.get("expect").is_some() {
                step.set("timeout", timeout.clamp(1, NO_TIMEOUT));
                step.set(
                    "on_timeout",
                    match self.target(rule, "on_fail") {
                        Some(next) if !opens => number(next),
                        None if !opens && rule.number("on_fail") == Some(-2) => "stop".into(),
                        _ => "close".into(),
                    },
                );
            }
            steps.push(step);
        }
        faults.dedup();
        if faults.is_empty() { Ok(steps) } else { Err(faults) }
    }

    fn goes_on(&self) -> bool {
        let sends = self.rules.iter().map(|(_, rule)| rule.text("send"));
        let mut sends = sends.filter_map(|it| self.scope.shared.cipher.reveal(it));
        !matches!(self.start, Start::Never(_)) && sends.any(|it| GOES_ON.is_match(it.trim_start()))
    }

    /// The first active rule from the one that `key` names.
    fn target(&self, rule: Record, key: &str) -> Option<usize> {
        let number = usize::try_from(rule.number(key)?).ok()?;
        Some(self.rules.partition_point(|(own, _)| *own < number))
    }

    fn step(&self, rule: Record, opens: bool) -> Result<Table, String> {
        let action = self.action(rule).map_err(|why| format!("one cannot be sent: {why}"));
        let is_plain = action.as_ref().is_ok_and(|it| it.0.iter().all(|(key, _)| key == "send"));
        let pattern = self.pattern(rule.text("expect"), opens, is_plain)?;
        let mut step = Table::default();
        pattern.into_iter().for_each(|pattern| step.set("expect", pattern));
        step.0.extend(action?.0);
        Ok(if step.0.is_empty() { step.with("sleep", 0_i64) } else { step })
    }

    fn action(&self, rule: Record) -> Result<Table, String> {
        let text = match rule.flag("hidden") {
            true => {
                self.scope.shared.cipher.reveal(rule.text("send")).ok_or("it cannot be decoded")?
            }
            false => rule.text("send").into(),
        };
        let enter = rule.flag_or("return", true);
        if rule.number("on_match") == Some(-2) || text.is_empty() && !enter {
            return Ok(Table::default());
        }
        self.scope.typing(&text, enter, is_secret(rule))
    }

    fn pattern(&self, perl: &str, opens: bool, is_plain: bool) -> Result<Option<String>, String> {
        let prompt = || self.prompt.clone().ok_or("they wait for its command prompt");
        let has_no_words = !perl.replace(r"\s", "").contains(char::is_alphanumeric);
        if perl.contains("<command prompt>") || opens && has_no_words && !perl.contains([':', '?'])
        {
            return Ok(Some(prompt()?));
        }
        if perl.is_empty() {
            return Ok(None);
        }
        let perl =
            self.scope.fixed(perl).map_err(|why| format!("a pattern cannot be used: {why}"))?;
        if self.scope.shared.passwords.are_in(&perl) {
            return Err("a pattern holds a password".into());
        }
        let own = perl::pattern(&perl, Subject::Output)?;
        let needs_text =
            || regex_syntax::parse(&own).is_ok_and(|it| it.properties().minimum_len() != Some(0));
        Ok(Some(match opens {
            false => own,
            true if !needs_text() => prompt()?,
            true if is_plain => format!("{}|{}", on_last_line(&own), prompt()?),
            // A secret goes only to the question that it is meant for.
            true => on_last_line(&own),
        }))
    }
}

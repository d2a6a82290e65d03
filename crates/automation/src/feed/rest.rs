//! Telling when a host is ready for the next line.

use std::time::Duration;

use super::{Feed, REST};
use crate::command::{Prompt, is_question, line_before_messages, pager_key};
use crate::expect::{SETTLE, after};
use crate::matcher::last_line;
use crate::triggers;

const MOST_PROMPTS: usize = 64;

/// What the output has come to rest at.
#[derive(PartialEq)]
pub(super) enum Rest {
    Prompt,
    Question,
    Pager(&'static str),
    Silence,
}

impl Feed<'_> {
    pub(super) async fn await_prompt(&mut self) -> Result<(), String> {
        let timeout = self.pacing.prompt_timeout;
        let rest = self.rest(timeout).await?;
        let place = match self.last.0 {
            0 => "at the start".into(),
            number => format!("after line {number}"),
        };
        match rest {
            Rest::Prompt => {
                self.misses = 0;
                Ok(())
            }
            Rest::Question => {
                Err(format!("{place}, the host asks \"{}\"", self.quote(last_line(&self.heard))))
            }
            _ => Err(format!(
                "{place}, no prompt came in {timeout:?}; if one shows, set the host's `prompt`"
            )),
        }
    }

    /// Reads until the output rests, and turns pages on the way.
    pub(super) async fn rest(&mut self, silence: Duration) -> Result<Rest, String> {
        loop {
            self.catch_up().await?;
            if self.is_taken_over() {
                return Ok(Rest::Silence);
            }
            let (rest, mut patience) = self.judge().unwrap_or((Rest::Silence, silence));
            if rest == Rest::Prompt && self.echo.is_due() {
                // It may be a late or a second prompt for an earlier line.
                patience = patience.max(REST);
            }
            if !patience.is_zero() && self.listen(after(patience)).await? {
                continue;
            }
            let line = last_line(&self.heard).to_owned();
            if let Some(errors) = &mut self.errors {
                let found = errors.check_unfinished(&self.prompt);
                found.map_err(|why| self.quote(&why))?;
            }
            match rest {
                Rest::Pager(key) if self.inputs.is_none() => {
                    if !self.expect.has_handler_for(&line)
                        && !triggers::answer(&self.expect.keys.line, &line)
                    {
                        self.expect.keys.send(key)?;
                    }
                    self.heard.push('\n');
                    continue;
                }
                Rest::Prompt if self.prompt.fits(&line) => {
                    self.prompt.learn(&line);
                    if self.prompts.len() < MOST_PROMPTS && Prompt::is_distinct(&line) {
                        self.prompts.insert(line);
                    }
                }
                _ => {}
            }
            return Ok(rest);
        }
    }

    /// What the output would be resting at, and for how long it has to.
    fn judge(&self) -> Option<(Rest, Duration)> {
        let (line, (number, text)) = (last_line(&self.heard), &self.last);
        let is_answered = *number == 0 || self.heard.contains('\n');
        let is_prompt = |line: &str| {
            self.prompt.patience(line).filter(|_| self.prompt.is_given() || !is_question(line))
        };
        if !is_answered && text.contains(line.trim()) {
            // It is the echo, which may end as a prompt does.
            None
        } else if let Some(key) = pager_key(line).filter(|_| *number > 0) {
            Some((Rest::Pager(key), SETTLE))
        } else if is_answered && self.prompts.contains(line) {
            Some((Rest::Prompt, Duration::ZERO))
        } else if let Some(patience) = is_prompt(line) {
            Some((Rest::Prompt, if is_answered { patience } else { patience.max(SETTLE) }))
        } else if is_question(line) || line.trim_end().ends_with(['?', ':']) && *number > 0 {
            Some((Rest::Question, REST))
        } else {
            let (start, line) = line_before_messages(&self.heard)?;
            let found = is_prompt(line).or_else(|| is_prompt(&format!("{line} ")));
            found.filter(|_| start > 0 || *number == 0).map(|_| (Rest::Prompt, REST / 2))
        }
    }
}

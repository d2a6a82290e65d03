//! The options that override a host's pacing.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sessmux_inventory::{Pacing, Rules};

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "In place of the host's pacing")]
pub(crate) struct Pace {
    /// Pause after each line, as in 50ms
    #[arg(long, value_name = "TIME", value_parser = Pacing::parse_delay)]
    line_delay: Option<Duration>,
    /// Pause after each character
    #[arg(long, value_name = "TIME", value_parser = Pacing::parse_delay)]
    char_delay: Option<Duration>,
    /// Wait for the prompt before each line
    #[arg(long, overrides_with = "no_wait_for_prompt")]
    wait_for_prompt: bool,
    /// Do not wait for it
    #[arg(long)]
    no_wait_for_prompt: bool,
    /// The pattern of the prompt
    #[arg(long, value_name = "PATTERN", value_parser = pattern, allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Stop after so long a silence with no prompt
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    prompt_timeout: Option<Duration>,
    /// Stop when a line of output matches
    #[arg(long, value_name = "PATTERN", value_parser = pattern, allow_hyphen_values = true)]
    stop_on: Option<String>,
    /// Do not stop at errors
    #[arg(long, conflicts_with = "stop_on")]
    no_stop_on: bool,
}

/// Zero might be taken to mean no limit, and would stop every paste after its first line.
fn timeout(text: &str) -> Result<Duration, String> {
    match Pacing::parse_time(text)? {
        Duration::ZERO => Err("no prompt comes in no time; see --no-wait-for-prompt".into()),
        time => Ok(time),
    }
}

fn pattern(source: &str) -> Result<String, String> {
    match regex::Regex::new(source) {
        Ok(_) if source.is_empty() => Err("an empty pattern matches everything".into()),
        Ok(_) => Ok(source.into()),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(format!("{cause}; a backslash makes a special character plain"))
        }
    }
}

impl Pace {
    pub(super) fn apply(&self, rules: &mut Rules) {
        let pacing = &mut rules.pacing;
        pacing.line_delay = self.line_delay.unwrap_or(pacing.line_delay);
        pacing.char_delay = self.char_delay.unwrap_or(pacing.char_delay);
        pacing.prompt_timeout = self.prompt_timeout.unwrap_or(pacing.prompt_timeout);
        pacing.wait_for_prompt =
            self.wait_for_prompt || pacing.wait_for_prompt && !self.no_wait_for_prompt;
        rules.prompt = self.prompt.clone().or(rules.prompt.take());
        rules.stop_on = self.stop_on.clone().or(rules.stop_on.take()).filter(|_| !self.no_stop_on);
    }

    /// These options, and those of `earlier` where these say nothing.
    pub(crate) fn over(&self, earlier: &Self) -> Self {
        let waits = if self.wait_for_prompt || self.no_wait_for_prompt { self } else { earlier };
        let stops = if self.stop_on.is_some() || self.no_stop_on { self } else { earlier };
        Self {
            line_delay: self.line_delay.or(earlier.line_delay),
            char_delay: self.char_delay.or(earlier.char_delay),
            wait_for_prompt: waits.wait_for_prompt,
            no_wait_for_prompt: waits.no_wait_for_prompt,
            prompt: self.prompt.clone().or(earlier.prompt.clone()),
            prompt_timeout: self.prompt_timeout.or(earlier.prompt_timeout),
            stop_on: stops.stop_on.clone(),
            no_stop_on: stops.no_stop_on,
        }
    }
}

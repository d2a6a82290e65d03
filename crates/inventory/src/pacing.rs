//! How fast a host may be typed into, and how it is kept awake.

use std::time::Duration;

use crate::ValueError;
use crate::inventory::Layers;

/// A longer one is a slip, such as milliseconds with no unit.
const LONGEST_DELAY: Duration = Duration::from_secs(10);

/// How text is sent to a host that cannot take it all at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pacing {
    /// The pause after each line.
    pub line_delay: Duration,
    /// The pause after each character.
    pub char_delay: Duration,
    /// Whether each line waits for the prompt.
    pub wait_for_prompt: bool,
    /// How long the host may be silent during that wait.
    pub prompt_timeout: Duration,
}

/// What is typed into a pane that has been idle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Keepalive {
    /// How long it must have had no input.
    pub every: Duration,
    /// The text.
    pub send: String,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            line_delay: Duration::ZERO,
            char_delay: Duration::ZERO,
            wait_for_prompt: false,
            prompt_timeout: Duration::from_secs(30),
        }
    }
}

impl Default for Keepalive {
    fn default() -> Self {
        Self { every: Duration::from_secs(60), send: " \x08".into() }
    }
}

impl Pacing {
    /// Whether either delay is set.
    pub fn has_delay(&self) -> bool {
        !self.line_delay.is_zero() || !self.char_delay.is_zero()
    }

    /// Reads a time as the config does. At most a year, so that it can be added to a clock.
    pub fn parse_time(text: &str) -> Result<Duration, ValueError> {
        let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
        seconds
            .or(humantime::parse_duration(text).ok())
            .filter(|time| *time <= Duration::from_hours(24 * 366))
            .ok_or_else(|| ValueError("it must be seconds, or a time such as 50ms".into()))
    }

    /// Reads a delay as the config does.
    pub fn parse_delay(text: &str) -> Result<Duration, ValueError> {
        check_delay(Self::parse_time(text)?).map_err(|why| ValueError(format!("it {why}")))
    }

    /// Going slowly harms no host, so the delays may come from layers that `trusted` lacks.
    pub(crate) fn of(trusted: &Layers, for_delays: &Layers) -> Self {
        let usual = Self::default();
        let line_delay = for_delays.nearest(|it| &it.line_delay);
        let char_delay = for_delays.nearest(|it| &it.char_delay);
        let timeout = trusted.nearest(|it| &it.prompt_timeout);
        Self {
            line_delay: line_delay.map_or(usual.line_delay, |it| it.value),
            char_delay: char_delay.map_or(usual.char_delay, |it| it.value),
            wait_for_prompt: trusted.nearest(|it| &it.wait_for_prompt).is_some_and(|it| it.value),
            prompt_timeout: timeout.map_or(usual.prompt_timeout, |it| it.value),
        }
    }
}

pub(crate) fn check_delay(delay: Duration) -> Result<Duration, String> {
    match delay <= LONGEST_DELAY {
        true => Ok(delay),
        false => Err(format!(
            "is over {} seconds; for milliseconds, write it as in \"50ms\"",
            LONGEST_DELAY.as_secs()
        )),
    }
}

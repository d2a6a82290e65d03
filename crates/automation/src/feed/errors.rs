//! Finding `stop_on` in the output, and the line that has caused it.

use std::collections::VecDeque;

use crate::command::{Prompt, holds_in_order};
use crate::matcher::Pattern;

/// How many lines a host may be behind, for an error to be laid to the right one.
const MOST_AHEAD: usize = 256;
/// More of one line of output is not looked at.
const LONGEST: usize = 16 << 10;

pub(super) struct Errors {
    pattern: Pattern,
    /// The line of output that has not ended.
    row: String,
    /// How much of it stood there before the last line was sent.
    before: usize,
    /// The lines whose echo has yet to come.
    unechoed: VecDeque<(usize, String)>,
    /// The line that the host is known to be at.
    at: Option<usize>,
    last_sent: usize,
    has_failed: bool,
}

impl Errors {
    pub(super) fn new(pattern: &str, shown: &str) -> Result<Self, String> {
        Ok(Self {
            pattern: Pattern::new(pattern)?,
            row: shown.into(),
            before: shown.len(),
            unechoed: VecDeque::new(),
            at: None,
            last_sent: 0,
            has_failed: false,
        })
    }

    /// `is_in_step` says that the host has finished every earlier line.
    pub(super) fn expect_echo(&mut self, number: usize, text: &str, is_in_step: bool) {
        if is_in_step || self.last_sent == 0 {
            (self.at, self.before) = (is_in_step.then_some(number), self.row.len());
            self.unechoed.clear();
        }
        if self.unechoed.len() == MOST_AHEAD {
            self.unechoed.pop_front();
            self.at = None;
        }
        self.unechoed.extend((!text.is_empty()).then(|| (number, text.into())));
        self.last_sent = number;
    }

    pub(super) fn has_every_echo(&self) -> bool {
        self.unechoed.is_empty()
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(super) fn hear(&mut self, text: &str, prompt: &Prompt) -> Result<(), String> {
        for piece in text.split_inclusive('\n') {
            self.row += &piece[..piece.floor_char_boundary(LONGEST.saturating_sub(self.row.len()))];
            if piece.ends_with('\n') {
                let row = std::mem::take(&mut self.row);
                let new = &row[std::mem::take(&mut self.before)..];
                if !self.take_echo(new.trim_end(), prompt) {
                    self.check(new)?;
                }
            }
        }
        Ok(())
    }

    /// For output that has come to rest with no line break.
    pub(super) fn check_unfinished(&mut self, prompt: &Prompt) -> Result<(), String> {
        let new = self.row[self.before..].to_owned();
        match self.unechoed.iter().any(|(_, text)| is_echo(new.trim_end(), text, prompt)) {
            true => Ok(()),
            false => self.check(&new),
        }
    }

    /// A line that merely holds the pattern, as `description % Invalid` does, is no error.
    fn take_echo(&mut self, row: &str, prompt: &Prompt) -> bool {
        let found = self.unechoed.iter().position(|(_, text)| is_echo(row, text, prompt));
        let Some(index) = found else { return false };
        self.at = self.unechoed.drain(..=index).next_back().map(|(number, _)| number);
        true
    }

    fn check(&mut self, row: &str) -> Result<(), String> {
        let regex = self.pattern.regex();
        if row.trim().is_empty()
            || !regex.is_match(row) && !regex.is_match(row.trim_end_matches('\n'))
        {
            return Ok(());
        }
        self.has_failed = true;
        let row = row.trim();
        Err(match self.at {
            Some(number) => format!("line {number} failed: {row}"),
            None => format!("line {} or an earlier one failed: {row}", self.last_sent),
        })
    }
}

fn is_echo(row: &str, text: &str, prompt: &Prompt) -> bool {
    let is_prompt = |start: &str| [start, start.trim_end()].iter().any(|it| prompt.fits(it));
    row.strip_suffix(text).is_some_and(|start| start.trim().is_empty() || is_prompt(start))
        // A line editor that wraps or scrolls the line sends parts of it again.
        || row.contains(['\r', '\x08']) && row.len() > 40 && text.len() > 20 && holds_in_order(row, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(lines: &[&str], output: &str) -> Result<(), String> {
        let (mut errors, prompt) = (Errors::new("Invalid", "sw1#")?, Prompt::new(None)?);
        (1..).zip(lines).for_each(|(number, line)| errors.expect_echo(number, line, false));
        output.chars().try_for_each(|it| errors.hear(it.encode_utf8(&mut [0; 4]), &prompt))
    }

    #[test]
    fn an_error_is_laid_to_the_line_before_it_however_far_the_host_lags() {
        let lines = ["name Invalid", "exit", "bad", "exit"];
        assert_eq!(verdict(&lines, "name Invalid\nsw1#exit\nsw1#"), Ok(()));
        let late = verdict(&lines, "name Invalid\nsw1#exit\nsw1#bad\nInvalid: bad\nsw1#exit\n");
        assert_eq!(late.unwrap_err(), "line 3 failed: Invalid: bad");
        let unechoed = verdict(&lines, "\nInvalid: bad\n");
        assert_eq!(unechoed.unwrap_err(), "line 4 or an earlier one failed: Invalid: bad");
    }
}

//! Running one command at a prompt, and getting just its output.

mod echo;
mod page;
mod prompt;

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::Instant;

pub(crate) use echo::holds_in_order;
use page::Page;
pub(crate) use prompt::{Prompt, is_continuation, is_question, line_before_messages, pager_key};
use prompt::{QUIT, status_key};

use crate::expect::{Expect, Miss, SETTLE};
use crate::triggers;

/// A read of this size may have been cut by a buffer, anywhere in a line.
const FULL_READ: usize = 1000;
/// How long the output must rest after logged messages, for the line before them to be the prompt.
const AFTER_MESSAGES: Duration = Duration::from_millis(500);

pub(crate) fn check_command(command: &str) -> Result<(), String> {
    match command.contains(['\r', '\n']) {
        true => Err("a command is one line; run each line by itself".into()),
        false => Ok(()),
    }
}

impl Expect {
    /// Waits for the prompt, enters `command`, turns the pages, and waits for the prompt again.
    /// The output has no echo, pager marks or prompt.
    pub(crate) async fn command(
        &mut self,
        command: &str,
        prompt: &mut Prompt,
        due: Instant,
    ) -> Result<String, Miss> {
        check_command(command).map_err(Miss::Fault)?;
        self.reach_prompt(prompt, due).await?;
        self.matcher.consume_all();
        self.keys.send(format!("{command}\r")).map_err(Miss::Fault)?;
        let mut page = Page::default();
        let length = self.read_pages(command, &mut page, prompt, due).await?;
        let echo = echo::lines(command, self.matcher.unread());
        self.matcher.consume_all();
        self.keys.unanswered.store(false, Ordering::Relaxed);
        let mut text = page.into_text(length);
        text.drain(..text.split_inclusive('\n').take(echo).map(str::len).sum::<usize>());
        text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
        Ok(text)
    }

    pub(crate) async fn reach_prompt(
        &mut self,
        prompt: &mut Prompt,
        due: Instant,
    ) -> Result<(), Miss> {
        self.catch_up().await?;
        while Instant::now() < due {
            let line = self.matcher.last_line().to_owned();
            let is_stale = self.keys.unanswered.load(Ordering::Relaxed);
            // Nothing has come since the last command ended with it.
            let is_known = prompt.is_known() && self.matcher.unread().is_empty();
            match prompt.patience(&line).filter(|_| !is_stale) {
                Some(time) if time.is_zero() || is_known || self.is_quiet(time).await? => {
                    prompt.learn(&line);
                    return Ok(());
                }
                Some(_) => {}
                None => match buried(self.matcher.recent(), prompt).filter(|_| !is_stale) {
                    Some((_, line)) if self.is_quiet(AFTER_MESSAGES).await? => {
                        prompt.learn(&line);
                        return Ok(());
                    }
                    Some(_) => {}
                    None => _ = self.read(due).await?,
                },
            }
        }
        Err(Miss::Timeout)
    }

    /// Gives the length of the prompt at the end.
    async fn read_pages(
        &mut self,
        command: &str,
        page: &mut Page,
        prompt: &mut Prompt,
        due: Instant,
    ) -> Result<usize, Miss> {
        let mut last_read = 0;
        while Instant::now() < due {
            let line = page.last_line();
            // A prompt is written in one piece, so one that came otherwise may be a line's start.
            let is_whole = (line.len()..FULL_READ).contains(&last_read);
            let buried = buried(page.done(), prompt).filter(|_| line.is_empty());
            // The echo of `echo $` must not pass for a prompt.
            let is_echo = page.done().is_empty()
                && prompt.patience(&line).is_some()
                && command.contains(line.trim());
            let is_status = page.shows_status() && prompt.patience(&line).is_none();
            let key = pager_key(&line).or(is_status.then(|| status_key(&line)));
            let patience = match key {
                Some(_) if line.trim().len() < 8 || pager_key(&line).is_none() => Some(SETTLE / 2),
                Some(_) => Some(Duration::from_millis(2)),
                None if is_echo && self.keys.unanswered.load(Ordering::Relaxed) => {
                    Some(10 * SETTLE)
                }
                None if page.done().is_empty() => {
                    prompt.patience(&line).map(|time| time.max(3 * SETTLE))
                }
                None if buried.is_some() => Some(AFTER_MESSAGES),
                None if is_whole => prompt.patience(&line),
                None => prompt.patience(&line).map(|time| time.max(SETTLE / 2)),
            };
            if key.is_some() && self.is_answered(&line) {
                page.remove_mark();
                continue;
            }
            let read = match patience {
                Some(Duration::ZERO) => Err(Miss::Timeout),
                Some(time) => self.read(Instant::now() + time).await,
                None => self.read(due).await,
            };
            match (read, key) {
                (Ok(bytes), _) => {
                    last_read = bytes.len();
                    page.feed(&bytes);
                }
                (Err(Miss::Timeout), Some(key)) => {
                    page.remove_mark();
                    if key == QUIT {
                        page.remove_padding();
                    }
                    self.keys.send(key).map_err(Miss::Fault)?;
                }
                (Err(Miss::Timeout | Miss::Eof), None) if patience.is_some() => {
                    let Some((start, line)) = buried else { return Ok(prompt.learn(&line)) };
                    page.truncate(start);
                    prompt.learn(&line);
                    return Ok(0);
                }
                (Err(miss), _) => return Err(miss),
            }
        }
        Err(Miss::Timeout)
    }

    /// Whether a handler or a trigger turns this page, so that a second key would be one too many.
    fn is_answered(&self, line: &str) -> bool {
        self.has_handler_for(line) || triggers::answer(&self.keys.line, line)
    }
}

/// A prompt that logged messages have followed, and where it starts.
fn buried(text: &str, prompt: &Prompt) -> Option<(usize, String)> {
    let (start, line) = line_before_messages(text)?;
    prompt.patience(line).map(|_| (start, line.into()))
}

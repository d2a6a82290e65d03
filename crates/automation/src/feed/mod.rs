//! Sending text line by line, at the pace of the host.

mod echo;
mod errors;
mod paste;
mod rest;
mod step;

use std::collections::BTreeSet;
use std::time::Duration;

use bytes::Bytes;
use sessmux_core::Receipt;
use sessmux_inventory::{Pacing, Rules};
use tokio::time::Instant;

use echo::Echo;
use errors::Errors;
pub(crate) use paste::paste;
use rest::Rest;
pub(crate) use step::{Then, send_step};

use crate::command::Prompt;
use crate::expect::{Expect, Miss, after};
use crate::matcher::{Plain, last_line};

/// Output that rests this long at a question, or with no prompt, has said all that it will.
const REST: Duration = Duration::from_secs(1);
/// After this many lines in a row with no prompt, `stop_on` alone no longer waits for one.
const MOST_MISSES: u8 = 3;
/// Then it waits for the echo, and this long for whatever follows that.
const BREATH: Duration = Duration::from_millis(20);
/// How much output is kept, to find the prompt in.
const KEPT: usize = 8 << 10;
/// How much is kept for the `expect` of a later step.
const KEPT_FOR_STEPS: usize = 1 << 20;

struct Feed<'a> {
    expect: &'a mut Expect,
    pacing: Pacing,
    prompt: Prompt,
    /// Those that have been taken for one, and so need no time to settle.
    prompts: BTreeSet<String>,
    errors: Option<Errors>,
    plain: Plain,
    /// The output since the last line began to be sent.
    heard: String,
    /// The number and the text of that line.
    last: (usize, String),
    echo: Echo,
    /// Set while it is being written.
    receipt: Option<Receipt>,
    /// An error that showed meanwhile.
    pending: Option<String>,
    /// How many lines in a row have had no prompt after them.
    misses: u8,
    /// How many have had no output at all.
    silences: u8,
    /// Set after the last line. Once the user has typed, the output is no answer to it.
    inputs: Option<u64>,
}

impl<'a> Feed<'a> {
    fn new(expect: &'a mut Expect, rules: &Rules) -> Result<Self, String> {
        let prompt = Prompt::new(rules.prompt.as_deref())?;
        let heard = expect.keys.line.session().text_to_cursor();
        let shown = last_line(&heard);
        Ok(Self {
            expect,
            pacing: rules.pacing,
            misses: if prompt.fits(shown) { 0 } else { MOST_MISSES - 1 },
            silences: 0,
            prompt,
            prompts: BTreeSet::new(),
            errors: rules.stop_on.as_deref().map(|it| Errors::new(it, shown)).transpose()?,
            plain: Plain::default(),
            heard,
            last: Default::default(),
            echo: Echo::default(),
            receipt: None,
            pending: None,
            inputs: None,
        })
    }

    /// Sends `bytes`, which stand for the line `text`, and waits until they are written.
    async fn write(&mut self, number: usize, text: &[u8], bytes: Bytes) -> Result<(), String> {
        let text = String::from_utf8_lossy(&text[..text.len().min(KEPT)]).trim().to_owned();
        if let Some(errors) = &mut self.errors {
            errors.expect_echo(number, &text, self.misses == 0);
        }
        self.echo.expect(&text);
        (self.heard, self.last) = (String::new(), (number, text));
        let receipt = self.expect.keys.send_paced(bytes, self.pacing)?;
        self.receipt = Some(receipt);
        // A line that has begun is finished: an error cannot take it back, and half is worse.
        while let Some(receipt) = &mut self.receipt {
            tokio::select! {
                biased;
                is_written = receipt.is_written() => {
                    self.receipt = None;
                    if !is_written {
                        // A write fails a moment before the reader learns why.
                        if !self.expect.keys.is_stopped() {
                            _ = tokio::time::timeout(REST, self.expect.keys.line.ended()).await;
                        }
                        return Err(self.explain(&Miss::Eof));
                    }
                }
                read = self.expect.read(after(Duration::MAX)) => match read {
                    Ok(bytes) => self.pending = self.pending.take().or(self.hear(&bytes).err()),
                    Err(miss) => return Err(self.explain(&miss)),
                },
            }
        }
        Ok(())
    }

    /// Waits until the next line may go.
    async fn await_turn(&mut self) -> Result<(), String> {
        self.late_error()?;
        let mut due = after(self.pacing.line_delay);
        if self.pacing.wait_for_prompt {
            self.await_prompt().await?;
            due = after(self.pacing.line_delay);
        } else if self.errors.is_some() && self.misses < MOST_MISSES {
            // Or an error would come only after more lines had gone.
            let has_prompt = self.rest(REST).await? == Rest::Prompt;
            self.misses = if has_prompt { 0 } else { self.misses + 1 };
        } else if self.errors.is_some() && self.silences < MOST_MISSES {
            // As inside a banner, after which prompts come again.
            let limit = after(REST);
            while !self.heard.contains('\n') && Instant::now() < limit {
                self.listen(limit).await?;
            }
            self.rest(BREATH).await?;
        }
        while Instant::now() < due {
            self.listen(due).await?;
        }
        self.catch_up().await?;
        self.silences = if self.heard.contains('\n') { 0 } else { self.silences.saturating_add(1) };
        let is_in_step = self.errors.as_ref().is_some_and(Errors::has_every_echo);
        if is_in_step && self.heard.contains('\n') && self.prompt.fits(last_line(&self.heard)) {
            self.misses = 0;
        }
        Ok(())
    }

    /// Listens for an error after the last line, which may well ask something or log out.
    async fn finish(&mut self) -> Result<(), String> {
        self.late_error()?;
        let silence = match self.pacing.wait_for_prompt {
            true => self.pacing.prompt_timeout,
            false if self.errors.is_some() => REST,
            false => return Ok(()),
        };
        let line = self.expect.keys.line.clone();
        self.inputs = Some(line.user_inputs());
        // The last line may start something that prints for ever.
        let rest =
            tokio::time::timeout(self.pacing.prompt_timeout.max(REST), self.rest(silence)).await;
        match rest {
            Ok(Err(why)) if self.errors.as_ref().is_some_and(Errors::has_failed) => Err(why),
            _ => Ok(()),
        }
    }

    /// For a program that gives no prompts, and shows what it is sent.
    fn only_delay(&mut self) {
        (self.pacing.wait_for_prompt, self.errors) = (false, None);
    }

    fn late_error(&mut self) -> Result<(), String> {
        self.pending.take().map_or(Ok(()), Err)
    }

    fn is_taken_over(&self) -> bool {
        self.inputs.is_some_and(|inputs| inputs != self.expect.keys.line.user_inputs())
    }

    async fn catch_up(&mut self) -> Result<(), String> {
        for _ in 0..self.expect.backlog() {
            self.listen(Instant::now()).await?;
        }
        Ok(())
    }

    /// Whether output came in time.
    async fn listen(&mut self, due: Instant) -> Result<bool, String> {
        match self.expect.read(due).await {
            Ok(bytes) => self.hear(&bytes).map(|()| true),
            Err(Miss::Timeout) => Ok(false),
            Err(miss) => Err(self.explain(&miss)),
        }
    }

    fn hear(&mut self, bytes: &[u8]) -> Result<(), String> {
        let text = self.plain.convert(bytes);
        self.echo.hear(&text);
        self.heard += &text;
        if self.heard.len() > 2 * KEPT {
            self.heard.drain(..self.heard.floor_char_boundary(self.heard.len() - KEPT));
        }
        let matcher = &mut self.expect.matcher;
        if matcher.unread().len() > KEPT_FOR_STEPS {
            matcher.consume_all();
        }
        let is_ours = !self.is_taken_over();
        let Some(errors) = self.errors.as_mut().filter(|_| is_ours) else { return Ok(()) };
        errors.hear(&text, &self.prompt).map_err(|why| self.quote(&why))
    }

    /// It is cut only when masked, as part of a secret would not be found.
    fn quote(&self, text: &str) -> String {
        let keys = &self.expect.keys;
        let masked = keys.line.session().mask().text(&keys.context.mask.text(text));
        format!("{:.150}", masked.trim().replace(char::is_control, " "))
    }

    fn explain(&self, miss: &Miss) -> String {
        match (miss, self.expect.keys.line.ending()) {
            (Miss::Fault(fault), _) => fault.clone(),
            (_, Some(ending)) => format!("the session ended ({ending})"),
            (_, None) => "stopped".into(),
        }
    }
}

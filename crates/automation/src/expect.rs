//! Waiting for a session's output.

use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use sessmux_core::{Output, OutputError, Subscription, Work};
use sessmux_secrets::Masker;
use tokio::time::Instant;

use crate::command::pager_key;
use crate::keys::Keys;
use crate::matcher::{Match, Matcher, Pattern, Plain, Search, Standing, TEXT_LIMIT};
use crate::triggers;

/// Output that pauses for this long has stopped, and is not just split over two reads.
pub(crate) const SETTLE: Duration = Duration::from_millis(100);
const QUOTED_LINES: usize = 8;
const QUOTED_COLUMNS: usize = 160;

pub(crate) type Handler = Box<dyn Fn(Match) -> Work<Result<(), String>> + Send + Sync>;

/// The receiving half of a conversation.
pub(crate) struct Expect {
    pub(crate) keys: Keys,
    pub(crate) matcher: Matcher,
    output: Subscription,
    plain: Plain,
    pub(crate) handlers: Vec<(Standing, Handler)>,
    traced: Masker,
}

/// Why a wait ended without a match.
#[derive(Debug, PartialEq)]
pub(crate) enum Miss {
    Timeout,
    Eof,
    /// Something other than the session's own doing.
    Fault(String),
}

/// The time that is `timeout` from now, or else never.
pub(crate) fn after(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(Duration::from_secs(u32::MAX.into()))
}

impl Expect {
    /// It sees the output from now on, after the line that the cursor is on.
    pub(crate) fn new(keys: Keys) -> Self {
        let (output, mut matcher) = (keys.line.subscribe(), Matcher::default());
        matcher.push(&keys.line.session().cursor_line());
        let traced = keys.context.mask.stream();
        Self { keys, matcher, output, plain: Plain::default(), handlers: Vec::new(), traced }
    }

    /// Has `handler` called during waits for each match, from the unread text on.
    pub(crate) fn on(&mut self, pattern: Pattern, handler: Handler) -> Result<(), String> {
        let mut standing = Standing::new(pattern)?;
        standing.push(self.matcher.unread());
        self.handlers.push((standing, handler));
        Ok(())
    }

    /// Sees no more output, and so holds none up.
    pub(crate) fn unsubscribe(&mut self) {
        let ended = Output::default();
        ended.close();
        self.output = ended.subscribe();
    }

    pub(crate) fn has_handler_for(&self, text: &str) -> bool {
        self.handlers.iter().any(|(standing, _)| standing.pattern().regex().is_match(text))
    }

    /// Returns as soon as one of the patterns matches.
    pub(crate) async fn expect(
        &mut self,
        patterns: &[Pattern],
        due: Instant,
    ) -> Result<Match, Miss> {
        self.wait(patterns, due, false).await
    }

    /// The same, but a match that leans on the end of the text must last. The `#` of a banner is
    /// no prompt, even if a read ends with it.
    pub(crate) async fn expect_settled(
        &mut self,
        patterns: &[Pattern],
        due: Instant,
    ) -> Result<Match, Miss> {
        self.wait(patterns, due, true).await
    }

    async fn wait(
        &mut self,
        patterns: &[Pattern],
        due: Instant,
        settles: bool,
    ) -> Result<Match, Miss> {
        self.keys
            .trace(|| format!("waiting for {}", self.keys.context.mask.text(&listed(patterns))));
        self.call_handlers().await?;
        let (mut search, mut is_last_look) = (Search::new(patterns), false);
        loop {
            match search.scan(&self.matcher) {
                Some(sighting)
                    if settles
                        && sighting.is_tentative
                        && !is_last_look
                        && !self.is_quiet(SETTLE).await? => {}
                Some(sighting) => {
                    let pattern = &patterns[sighting.index];
                    self.keys.trace(|| self.keys.context.mask.text(&format!("matched {pattern}")));
                    return Ok(self.matcher.take(&search, sighting));
                }
                None if is_last_look => return Err(Miss::Timeout),
                None => _ = self.read(due).await?,
            }
            // Or a flood would keep the wait going.
            is_last_look = Instant::now() >= due;
        }
    }

    /// Whether no output comes for so long. If some does, it is read.
    pub(crate) async fn is_quiet(&mut self, time: Duration) -> Result<bool, Miss> {
        match self.read(after(time)).await {
            Ok(_) => Ok(false),
            Err(Miss::Timeout | Miss::Eof) => Ok(true),
            Err(fault) => Err(fault),
        }
    }

    /// Reads once into the matcher, calls the handlers, and gives the raw bytes.
    pub(crate) async fn read(&mut self, due: Instant) -> Result<Bytes, Miss> {
        if self.matcher.unread().len() > TEXT_LIMIT {
            return Err(Miss::Fault(format!(
                "over {} MiB of output came with no match; wait for something in between",
                TEXT_LIMIT >> 20
            )));
        }
        tokio::task::consume_budget().await;
        let next = match self.output.try_next() {
            Some(next) => next,
            None => {
                tokio::time::timeout_at(due, self.output.next()).await.map_err(|_| Miss::Timeout)?
            }
        };
        let bytes = next.map_err(|end| match end {
            OutputError::Closed => Miss::Eof,
            lost => Miss::Fault(lost.to_string()),
        })?;
        let text = self.plain.convert(&bytes);
        if text.contains('\n') {
            self.keys.unanswered.store(false, Ordering::Relaxed);
        }
        if self.keys.context.debug.is_some()
            && let shown @ [_, ..] = &self.traced.push(text.as_bytes())[..]
        {
            self.keys.trace(|| format!("got {:?}", String::from_utf8_lossy(shown)));
        }
        self.matcher.push(&text);
        self.handlers.iter_mut().for_each(|(standing, _)| standing.push(&text));
        self.call_handlers().await?;
        Ok(bytes)
    }

    /// How many reads are waiting.
    pub(crate) fn backlog(&self) -> usize {
        self.output.backlog()
    }

    /// Reads while text goes out with the host's delays, which must not count against a timeout.
    pub(crate) async fn await_pacing(&mut self) -> Result<(), Miss> {
        while self.keys.line.is_pacing() {
            match self.read(after(SETTLE / 10)).await {
                Err(Miss::Eof) => break,
                Err(Miss::Timeout) => {}
                read => _ = read?,
            }
        }
        Ok(())
    }

    /// Reads what has already come.
    pub(crate) async fn catch_up(&mut self) -> Result<(), Miss> {
        for _ in 0..self.output.backlog() {
            self.is_quiet(Duration::ZERO).await?;
        }
        Ok(())
    }

    pub(crate) async fn call_handlers(&mut self) -> Result<(), Miss> {
        for (standing, handler) in &mut self.handlers {
            while let Some(found) = standing.next() {
                // A second key would be typed at the next prompt.
                let text = found.groups[0].as_deref().unwrap_or_default();
                if pager_key(text).is_none() || !triggers::answer(&self.keys.line, text) {
                    handler(found).await.map_err(Miss::Fault)?;
                }
            }
        }
        Ok(())
    }

    /// Says in one line why waiting for `what` failed.
    pub(crate) fn explain(&self, miss: &Miss, what: &str, timeout: Duration) -> String {
        self.keys.context.mask.text(&match (miss, self.keys.line.ending()) {
            (Miss::Timeout, _) => format!("timed out after {timeout:?} waiting for {what}"),
            (Miss::Eof, Some(ending)) => {
                format!("the session ended ({ending}) while waiting for {what}")
            }
            (Miss::Eof, None) => format!("the session ended while waiting for {what}"),
            (Miss::Fault(fault), _) => fault.clone(),
        })
    }

    /// The last lines, masked and quoted, to follow an explanation.
    pub(crate) fn last_output(&self) -> String {
        let recent = self.keys.context.mask.text(self.matcher.recent());
        let mut lines: Vec<_> = recent.lines().rev().take(QUOTED_LINES).map(quoted).collect();
        lines.push(
            if lines.is_empty() { "; there was no output" } else { "; the last output was:" }
                .into(),
        );
        lines.into_iter().rev().collect()
    }
}

fn quoted(line: &str) -> String {
    let start = line.char_indices().nth_back(QUOTED_COLUMNS).map_or(0, |(start, _)| start);
    let show = |c: char| {
        if c.is_control() && c != '\t' { c.escape_default().to_string() } else { c.into() }
    };
    let text: String = line[start..].chars().map(show).collect();
    format!("\n  | {}{text}", if start > 0 { "…" } else { "" })
}

pub(crate) fn listed(patterns: &[Pattern]) -> String {
    patterns.iter().map(Pattern::to_string).collect::<Vec<_>>().join(" or ")
}

//! One pane's paste.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use sessmux_core::{Error, PasteJob};
use sessmux_inventory::Config;

use super::Feed;
use crate::Context;
use crate::expect::Expect;
use crate::keys::Keys;

/// The pane's border is drawn no more often than this for a paste that flies.
const REDRAW: Duration = Duration::from_millis(200);

pub(crate) async fn paste(job: Box<PasteJob>, config: Arc<Config>) -> Result<String, Error> {
    let keys = Keys::new(job.line.clone(), Context::of_pane(&job.line, config), None);
    let keys = Keys { driver: Some(job.driver.clone()), ..keys };
    let mut expect = Expect::new(keys.clone());
    let mut feed = Feed::new(&mut expect, &job.rules).map_err(Error::Failed)?;
    let outcome = keys.unless_stopped(send(&job, &mut feed)).await;
    // A line may have been on its way out at that moment.
    if let Some(mut receipt) = feed.receipt.take() {
        let is_written = tokio::select! {
            biased;
            is_written = receipt.is_written() => is_written,
            _ = job.line.ended() => false,
        };
        job.sent.fetch_add(is_written.into(), Ordering::Relaxed);
    }
    outcome.unwrap_or_else(|| Err("stopped".into())).map(|()| String::new()).map_err(Error::Failed)
}

async fn send(job: &PasteJob, feed: &mut Feed<'_>) -> Result<(), String> {
    let (skipped, session) = (job.sent.load(Ordering::Relaxed), job.line.session());
    let modes = session.terminal().modes();
    // An editor gives no prompts, and a shell gives none while it holds a paste back.
    let runs = !modes.alternate_screen && (job.runs || feed.pacing.wait_for_prompt);
    let is_bracketed = modes.bracketed_paste && !runs;
    if modes.alternate_screen || is_bracketed {
        feed.only_delay();
    }
    if job.is_blind && feed.pacing.wait_for_prompt {
        job.driver.say("paste: waiting for the prompt");
        feed.await_prompt().await?;
    }
    let mut shown = None::<Instant>;
    for (number, (text, ending)) in (1..).zip(job.text.clone()).skip(skipped) {
        let say = || {
            let percent = (number - 1) * 100 / job.lines;
            job.driver.say(&format!("paste {number}/{} ({percent}%)", job.lines));
        };
        if shown.is_none_or(|at| at.elapsed() >= REDRAW) {
            shown = Some(Instant::now());
            say();
        }
        let mut bytes = [&text[..], if ending.is_empty() { b"" } else { b"\r" }].concat();
        if is_bracketed && session.terminal().modes().bracketed_paste {
            modes.encode_paste(&std::mem::take(&mut bytes), &mut bytes);
        }
        or_tell(feed.write(number, &text, bytes.into()), say).await?;
        job.sent.store(number, Ordering::Relaxed);
        if number < job.lines {
            or_tell(feed.await_turn(), say).await?;
        } else {
            job.driver.let_go();
            return if ending.is_empty() { feed.late_error() } else { feed.finish().await };
        }
    }
    Ok(())
}

/// Where a paste sticks, the pane must name that very line.
async fn or_tell<T>(work: impl Future<Output = T>, tell: impl FnOnce()) -> T {
    let mut work = std::pin::pin!(work);
    if let Ok(done) = tokio::time::timeout(REDRAW, &mut work).await {
        return done;
    }
    tell();
    work.await
}

//! Hearing what the outer terminal answers about itself.

use std::io;
use std::time::Duration;

use sessmux_vt::{Colors, Swatch};
use tokio::time::{Instant, timeout_at};

use crate::client::Client;
use crate::input::{Answer, Token};
use crate::tty::Tty;

/// A terminal that has been silent for this long is not expected to reply any more.
const PATIENCE: Duration = Duration::from_secs(3);
/// The same while the user waits to have their shell back.
const LAST_PATIENCE: Duration = Duration::from_millis(500);

/// The questions that were put to the terminal on attaching.
pub(crate) struct Inquiry {
    /// When they were put, or last had an answer. Nothing, once all have.
    open_since: Option<Instant>,
    colors: Colors,
    /// Whether the background is light, if the terminal has said.
    pub(crate) is_light: Option<bool>,
}

impl Inquiry {
    pub(crate) fn new() -> Self {
        Self { open_since: Some(Instant::now()), colors: Colors::default(), is_light: None }
    }

    pub(crate) fn is_answered(&self) -> bool {
        self.open_since.is_none()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open_since.is_some_and(|since| since.elapsed() < PATIENCE)
    }
}

impl Client {
    pub(crate) fn hear(&mut self, answer: Answer) {
        let inquiry = &mut self.inquiry;
        inquiry.open_since =
            inquiry.open_since.filter(|_| answer != Answer::Last).map(|_| Instant::now());
        match answer {
            Answer::Color(swatch, color) => {
                inquiry.colors.set(swatch, color);
                if swatch == Swatch::Background {
                    inquiry.is_light = Some(crate::draw::is_light(color));
                    self.is_stale = true;
                }
            }
            Answer::KittyKeys => self.display.use_kitty_keys(),
            Answer::Last => {}
        }
        if inquiry.open_since.is_none() {
            self.attachment.set_colors(inquiry.colors.clone());
        }
    }

    /// Reads the replies that are still on their way, or the user's shell would take them for keys.
    pub(crate) async fn outwait_replies(&mut self, tty: &Tty) -> io::Result<()> {
        let mut buffer = [0; 1024];
        let latest = Instant::now() + PATIENCE;
        while let Some(since) = self.inquiry.open_since {
            if let Some(token) = self.tokenizer.next(false) {
                if let Token::Answer(answer) = token {
                    self.hear(answer);
                }
                continue;
            }
            let until = latest.min(since + LAST_PATIENCE);
            let Ok(count) = timeout_at(until, tty.read(&mut buffer)).await else { break };
            self.tokenizer.push(&buffer[..count?]);
        }
        Ok(())
    }
}

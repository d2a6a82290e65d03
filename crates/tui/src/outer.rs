//! What passes between the outer terminal and the panes, other than keys and cells.

use std::io;
use std::time::Duration;

use sessmux_core::Input;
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

    /// The prefix is the prefix with or without Shift, as it is on any other terminal.
    pub(crate) fn as_prefix(&self, input: Input) -> Input {
        match input {
            Input::Key(key) if key.plain() == Some(self.bindings.prefix) => {
                Input::Key(self.bindings.prefix)
            }
            other => other,
        }
    }

    /// Passes on what the focused pane's program has copied, and tells the user whose it is.
    pub(crate) fn relay_copy(&mut self) {
        let Some((session, text)) = self.display.copied.take() else { return };
        let has_focus =
            self.display.places().any(|(own, _, focused)| focused && own.id() == session.id());
        if has_focus && self.ui.pane_clipboard && !self.attachment.is_read_only() {
            // Pasted, they would be keys such as Ctrl-C.
            let is_key = |c: char| c.is_control() && !"\t\r\n".contains(c);
            let text = bytes::Bytes::from(String::from_utf8_lossy(&text).replace(is_key, ""));
            let unit = if text.len() == 1 { "byte" } else { "bytes" };
            self.notify(format!(
                "{} {} copied {} {unit}",
                session.label(),
                session.id(),
                text.len()
            ));
            self.attachment.set_buffer(text.clone());
            self.to_clipboard(text);
        }
    }
}

//! Showing what the user types, for a host that does not.

use regex::Regex;
use sessmux_transport::Console;
use textwrap::core::display_width;

use super::control::Control;
use super::{Input, Session, is_password_prompt};

/// The most typed bytes that wait to be shown, and the most characters that can be erased.
const LIMIT: usize = 64 << 10;
const ESCAPE: char = '\x1b';

/// Only the user's own input comes here, so no stored secret and no reply to a query is shown.
#[derive(Default)]
pub(super) struct Echo {
    typed: Vec<u8>,
    /// The width of each character of the line that has been shown.
    widths: Vec<u8>,
    /// The line began at a password prompt, whatever has been printed since.
    is_hidden: bool,
    /// The host's own `password_prompt`.
    prompt: Option<Regex>,
}

impl Control {
    /// Notes input that has been queued.
    pub(super) fn note_for_echo(&mut self, input: &Input) {
        let options = self.origin.source.host().map(|host| &host.terminal);
        let setting = options.and_then(|it| it.local_echo);
        if setting.unwrap_or_else(|| self.console.as_ref().is_some_and(Console::refuses_echo)) {
            let prompt = || Regex::new(options?.password_prompt.as_ref()?).ok();
            let new = || Echo { prompt: prompt(), ..Echo::default() }.into();
            let typed = &mut self.echo.get_or_insert_with(new).typed;
            let bytes = input.encode(Default::default);
            typed.extend(bytes.iter().take(LIMIT.saturating_sub(typed.len())));
        }
    }

    pub(super) fn has_echo(&self) -> bool {
        self.echo.as_ref().is_some_and(|echo| !echo.typed.is_empty())
    }
}

impl Session {
    pub(super) fn show_echo(&self) {
        let line = self.cursor_line();
        let text = self.control.lock().echo.as_mut().map(|echo| {
            let is_own = echo.prompt.as_ref().is_some_and(|prompt| prompt.is_match(&line));
            echo.take(is_own || is_password_prompt(&line))
        });
        let text = text.unwrap_or_default();
        self.in_log(|log| log.remark(text.as_bytes()));
        self.show(text.as_bytes());
    }

    /// The controls of its line, if that is telnet or serial.
    pub(crate) fn console(&self) -> Option<Console> {
        self.control.lock().console.clone()
    }
}

impl Echo {
    /// What to show for the keys that wait.
    fn take(&mut self, is_secret: bool) -> String {
        let (typed, mut text) = (std::mem::take(&mut self.typed), String::new());
        let typed = String::from_utf8_lossy(&typed).replace("\r\n", "\r");
        let mut keys = typed.chars();
        self.is_hidden |= is_secret;
        while let Some(key) = keys.next() {
            match key {
                '\r' | '\n' | '\x03' => {
                    (self.widths, self.is_hidden) = (Vec::new(), false);
                    text += "\r\n";
                }
                '\x7f' | '\x08' => self.erase(1, &mut text),
                '\x15' => self.erase(LIMIT, &mut text),
                ESCAPE => match keys.next() {
                    Some('[') => _ = keys.find(|it| ('@'..='~').contains(it)),
                    Some('O') => _ = keys.next(),
                    _ => {}
                },
                _ if key.is_control() || self.is_hidden => {}
                _ => {
                    let width = display_width(key.encode_utf8(&mut [0; 4])) as u8;
                    self.widths.extend((self.widths.len() < LIMIT).then_some(width));
                    text.push(key);
                }
            }
        }
        text
    }

    fn erase(&mut self, count: usize, text: &mut String) {
        for width in self.widths.drain(self.widths.len().saturating_sub(count)..) {
            *text += &"\x08 \x08".repeat(width.into());
        }
    }
}

#[test]
fn text_is_shown_and_erased_but_no_key_sequence_or_password() {
    let show =
        |keys: &str, is_secret| Echo { typed: keys.into(), ..Echo::default() }.take(is_secret);
    assert_eq!(show("\x7fa\x1b[1;5A\x1bOPb\x7f\x19\r", false), "ab\x08 \x08\r\n");
    assert_eq!(show("中\x15", false), "中\x08 \x08\x08 \x08");
    assert_eq!(show("hunter2\x7f\rls", true), "\r\nls");
}

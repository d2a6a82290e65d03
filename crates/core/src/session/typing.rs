//! The user's input, on its way into a session.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use sessmux_vt::{Key, KeyEncoding};

use super::control::Control;
use super::lines::is_break;
use super::precedence::PRECEDENCE;
use super::{Audience, Input, Order, Refusal, Session, State};

/// How input reaches the program.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    AtOnce,
    WithDelays,
    /// It is only admitted here, and a paste sends it.
    ByLines,
}

impl Session {
    /// Queues input from the user, encoded for the modes that its program has set.
    pub fn send(&self, input: &Input) -> Result<(), Refusal> {
        self.take(input, None, |control, bytes| control.take_sent(input, bytes))
            .inspect(|()| self.flush())
    }

    /// Like `send`, for keys that a person typed while looking at a pane with that audience. They
    /// may wait for `flush`.
    pub(crate) fn type_for(
        self: &Arc<Self>,
        audience: &Audience,
        input: &Input,
        alone: bool,
    ) -> Result<(), Refusal> {
        if alone {
            PRECEDENCE.note(self.id, input, tokio::time::Instant::now());
        }
        let Input::Paste(paste) = input else {
            return self.queue_for(audience, input, alone, Way::AtOnce);
        };
        if !self.goes_by_lines(audience, paste.text()) {
            return self.queue_for(audience, input, alone, Way::WithDelays);
        }
        self.queue_for(audience, input, alone, Way::ByLines)?;
        self.paste_by_lines(Order::pasted(paste.shared()))
    }

    /// Types composed lines, and Enter after each.
    pub(crate) fn type_lines(self: &Arc<Self>, lines: &[String]) -> Result<(), Refusal> {
        let (text, audience) = (lines.join("\r"), &Audience::Program);
        if self.goes_by_lines(audience, text.as_bytes()) {
            let text = Bytes::from(text + "\r");
            self.queue_for(audience, &Input::Text(text.clone()), false, Way::ByLines)?;
            return self.paste_by_lines(Order::commands(text));
        }
        [Input::Text(text.into()), Input::Key(Key::from_byte(b'\r'))]
            .iter()
            .try_for_each(|input| self.queue_for(audience, input, false, Way::WithDelays))
    }

    /// Beside a script or a macro, a paste gets only the delays.
    fn goes_by_lines(&self, audience: &Audience, text: &[u8]) -> bool {
        let control = self.control.lock();
        control.is_paced
            && self.automation.is_some()
            && control.state == State::Live
            && (*audience == Audience::Steps
                || *audience == Audience::Program && control.wheel.is_none())
            && text.iter().any(is_break)
    }

    fn paste_by_lines(self: &Arc<Self>, order: Order) -> Result<(), Refusal> {
        let line = self.line().ok_or(Refusal::NotConnected)?;
        let driver = line.drive_paste().map_err(|_| Refusal::Pasting)?;
        line.paste(driver, order, 0, line.config());
        Ok(())
    }

    /// Refuses a key, because another pane that would get it is being pasted into.
    pub(crate) fn turn_away(&self, input: &Input) {
        self.control.lock().turn_away(input);
    }

    fn queue_for(
        &self,
        audience: &Audience,
        input: &Input,
        alone: bool,
        way: Way,
    ) -> Result<(), Refusal> {
        self.take(input, Some(audience), |control, bytes| {
            control.typed_alone = alone.then(Instant::now);
            let bytes = if way == Way::ByLines { Bytes::new() } else { bytes };
            let taken = control.take_typed(input, bytes, audience, way == Way::WithDelays);
            control.missed |= !alone
                && *audience == Audience::Program
                && taken.is_err_and(|why| why != Refusal::PassedOver);
            taken
        })
    }

    /// Leaves it out of a line at the user's wish, unless it would have refused the key anyway.
    pub(crate) fn pass_over(&self, input: &Input) -> Refusal {
        let mut control = self.control.lock();
        let why = control.admits(&Audience::Program).err().unwrap_or(Refusal::PassedOver);
        control.is_passed_over = why == Refusal::PassedOver;
        control.missed |= !control.is_passed_over;
        (control.mid_line, control.skips_line) = (!input.ends_line(), !input.ends_line());
        why
    }

    pub(crate) fn flush(&self) {
        self.work.notify_one();
    }

    /// Whether it could not take part of a broadcast, and has taken no whole line since.
    pub fn has_missed(&self) -> bool {
        self.control.lock().missed
    }

    /// Whether a person or automation has ever typed into it.
    pub(crate) fn has_taken_input(&self) -> bool {
        let control = self.control.lock();
        control.user_inputs > 0 || control.is_scripted
    }

    /// For how long keys have gone without any output.
    pub fn silence(&self) -> Option<Duration> {
        self.screen.lock().silent_since.map(|since| since.elapsed())
    }

    /// Whether a line is unfinished, and got a key within this time.
    pub(crate) fn is_being_typed_into(&self, within: Duration) -> bool {
        let control = self.control.lock();
        control.mid_line && control.typed.is_some_and(|typed| typed.elapsed() < within)
    }

    fn take(
        &self,
        input: &Input,
        audience: Option<&Audience>,
        take: impl FnOnce(&mut Control, Bytes) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let bytes = input.encode(|| self.terminal().modes());
        if self.is_recording()
            && input.is_typed()
            && self.state() == State::Live
            && !matches!(self.audience(), Audience::Aside(_))
            && audience.is_none_or(|audience| self.admits(audience).is_ok())
        {
            // A macro is searched for passwords line by line, and may be played to any program.
            let mut modes = self.terminal().modes();
            if input.is_plain_key() {
                modes.keys = KeyEncoding::Legacy;
            }
            self.record(&input.encode(|| modes));
        }
        let enters = input.is_enter() || bytes.iter().any(|byte| b"\r\n".contains(byte));
        let mut control = self.control.lock();
        let (was_marked, inputs) = (control.shows_something(), control.user_inputs);
        take(&mut control, bytes)?;
        // Still under the lock, so that the echo cannot come first.
        self.note_screen(&mut control);
        if control.user_inputs != inputs && control.state != State::Asking {
            let mut screen = self.screen.lock();
            screen.silent_since = screen.silent_since.or(control.typed);
            if enters {
                screen.terminal.mark_line();
            }
        }
        drop(control);
        if was_marked {
            self.announce();
        }
        Ok(())
    }
}

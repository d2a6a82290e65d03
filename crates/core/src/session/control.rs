//! A session's state, and the rules for what input it takes in each.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use sessmux_inventory::Pacing;
use sessmux_transport::Process;
use sessmux_vt::Modes;

use super::aside::Aside;
use super::driver::Wheel;
use super::idle::Draft;
use super::line::Connection;
use super::origin::Origin;
use super::queue::{INPUT_LIMIT, Queue};
use super::{Audience, Errand, Input, Pasting, Refusal, State};

/// Keys typed ahead of a first connection wait this long. Older ones may include the answer to a
/// password prompt that other hosts showed.
const TYPE_AHEAD: Duration = Duration::from_secs(3);
/// Once input has waited this long, Ctrl-C drops it and goes first.
const STALL: Duration = Duration::from_secs(1);

/// After this long, an unfinished line that no other pane shares is not being typed any more.
const PAUSE: Duration = Duration::from_secs(5);

/// More keys than this do not wait for the next question; no answer is so long.
const KEYS_AHEAD: usize = 4096;

pub(super) struct Control {
    pub(super) origin: Origin,
    pub(super) state: State,
    pub(super) audience: Audience,
    pub(super) queue: Queue,
    /// Why the last attempt never went live.
    pub(super) failure: Option<String>,
    /// Why it has ended, whether or not it went live.
    pub(super) reason: Option<String>,
    /// Only the first attempt takes keys ahead of its connection.
    pub(super) takes_type_ahead: bool,
    /// One of its logins has asked a question, so the next one may too.
    has_asked: bool,
    /// The last key that was typed, taken or not, left a line unfinished.
    pub(super) mid_line: bool,
    /// When that key was typed, unless it was broadcast.
    pub(super) typed_alone: Option<Instant>,
    /// Part of the unfinished line was lost, so its rest is refused.
    pub(super) skips_line: bool,
    /// The session's task is to drop input that the program has not read.
    pub(super) discard_unread: bool,
    /// The session's task is to give up connecting.
    pub(super) interrupted: bool,
    pub(super) connection: Option<Arc<Connection>>,
    /// The session's task is to end the connection, once the queue is empty.
    pub(super) hangs_up: bool,
    pub(super) wheel: Option<Wheel>,
    pub(super) remark: Option<String>,
    pub(super) aside: Option<Box<Aside>>,
    /// How many [`Interview`](super::Interview)s are under way.
    pub(super) interviews: usize,
    /// Between two questions of one: whom keys are for, and those that wait for the next.
    pub(super) between: Option<(Audience, Vec<Bytes>)>,
    pub(super) user_inputs: u64,
    /// A script or macro has sent it something.
    pub(super) is_scripted: bool,
    /// When the last of those came.
    pub(super) typed: Option<Instant>,
    /// The line that it skips is one that the user chose to leave it out of.
    pub(super) is_passed_over: bool,
    /// It could not take part of a broadcast.
    pub(super) missed: bool,
    /// It was typed into while live, so a new connection has lost something.
    is_used: bool,
    /// Its connection is newer than commands that were meant for it.
    pub(super) is_fresh: bool,
    pub(super) is_in_doubt: bool,
    pub(super) tried_logout: bool,
    pub(super) process: Option<Process>,
    pub(super) console: Option<sessmux_transport::Console>,
    pub(super) echo: Option<Box<super::echo::Echo>>,
    /// How many clients have their focus on it.
    pub(super) focused_by: usize,
    /// That of its host, for all text but typed keys.
    pub(super) pacing: Pacing,
    /// Its host takes a paste line by line.
    pub(super) is_paced: bool,
    pub(super) draft: Draft,
    pub(super) pasting: Option<Arc<Pasting>>,
    /// When a paste last kept out a key that left a line unfinished.
    turned_away: Option<Instant>,
}

impl Control {
    pub(super) fn new(origin: Origin) -> Self {
        let mut control = Self {
            origin,
            state: State::Connecting,
            audience: Audience::Program,
            queue: Queue::default(),
            failure: None,
            reason: None,
            takes_type_ahead: true,
            has_asked: false,
            mid_line: false,
            typed_alone: None,
            skips_line: false,
            discard_unread: false,
            interrupted: false,
            connection: None,
            hangs_up: false,
            wheel: None,
            remark: None,
            aside: None,
            interviews: 0,
            between: None,
            user_inputs: 0,
            is_scripted: false,
            typed: None,
            is_passed_over: false,
            missed: false,
            is_used: false,
            is_fresh: false,
            is_in_doubt: false,
            tried_logout: false,
            process: None,
            console: None,
            echo: None,
            focused_by: 0,
            pacing: Pacing::default(),
            is_paced: false,
            draft: Draft::new(false),
            pasting: None,
            turned_away: None,
        };
        control.read_rules();
        control
    }

    fn read_rules(&mut self) {
        let rules = self.origin.source.host().map(|host| self.origin.config.rules(host));
        let rules = rules.unwrap_or_default();
        (self.pacing, self.is_paced) = (rules.pacing, rules.is_paced());
        self.draft = Draft::new(self.is_paced || rules.keepalive.is_some());
    }

    pub(super) fn is_pasting(&self) -> bool {
        self.wheel.as_ref().is_some_and(|wheel| wheel.refuses_keys)
            && self.reader() == Audience::Program
    }

    /// Refuses a key for a paste's sake. The rest of its line is refused too, unless after a pause.
    pub(super) fn turn_away(&mut self, input: &Input) {
        if !matches!(input, Input::Paste(_)) {
            self.turned_away = (!input.ends_line()).then(Instant::now);
        }
    }

    /// Ctrl-C ends a paste, and then goes its usual way.
    fn heed_interrupt(&mut self, input: &Input) {
        if input.is_interrupt() && self.is_pasting() {
            (self.wheel, self.turned_away) = (None, None);
        }
    }

    /// Whether a client may be showing something of it that input changes.
    pub(super) fn shows_something(&self) -> bool {
        self.aside.is_some() || self.wheel.is_some() || self.remark.is_some() || self.missed
    }

    pub(super) fn is_on(&self, connection: &Arc<Connection>) -> bool {
        self.connection.as_ref().is_some_and(|own| Arc::ptr_eq(own, connection))
    }

    pub(super) fn disconnect(&mut self) {
        (self.connection, self.aside, self.remark) = (None, None, None);
        (self.hangs_up, self.tried_logout) = (false, false);
        (self.console, self.echo) = (None, None);
        self.wheel.take().into_iter().for_each(Wheel::release);
    }

    pub(super) fn open_aside(&mut self, aside: Aside) {
        (self.aside, self.skips_line) = (Some(aside.into()), false);
        for keys in self.between.take().into_iter().flat_map(|(_, keys)| keys) {
            self.answer(keys);
        }
    }

    /// Gives the keys back if no question wants them.
    fn answer(&mut self, keys: Bytes) -> Option<Bytes> {
        let audience = self.reader();
        match (self.aside.take(), &mut self.between) {
            (Some(aside), _) => {
                self.aside = aside.edit(&keys);
                self.between =
                    (self.aside.is_none() && self.interviews > 0).then_some((audience, Vec::new()));
            }
            (None, Some((_, waiting))) if waiting.len() < KEYS_AHEAD => waiting.push(keys),
            (None, Some(_)) => {}
            (None, None) => return Some(keys),
        }
        None
    }

    pub(super) fn reader(&self) -> Audience {
        match (&self.aside, &self.wheel) {
            (Some(aside), _) => Audience::Aside(aside.question.prompt.clone()),
            _ if let Some((audience, _)) = &self.between => audience.clone(),
            (None, Some(Wheel { errand: Errand::Login, .. })) => Audience::Steps,
            _ => self.audience.clone(),
        }
    }

    /// Changes state, and returns how many bytes that drops: input never outlives its reader.
    pub(super) fn enter(&mut self, state: State, audience: Audience) -> usize {
        let keeps_input =
            self.takes_type_ahead && state == State::Live && self.queue.age() < TYPE_AHEAD;
        self.has_asked |= state == State::Asking;
        let may_ask = match state {
            State::Connecting => self.has_asked,
            State::Ended => self.audience != Audience::Program,
            State::Asking | State::Live => false,
        };
        (self.state, self.audience) = (state, if may_ask { Audience::Login } else { audience });
        (self.takes_type_ahead, self.interrupted) = (false, false);
        if keeps_input {
            return 0;
        }
        self.missed |= self.typed_alone.is_none()
            && self.queue.len() > 0
            && self.typed.is_some()
            && !self.has_asked;
        self.is_fresh = state == State::Live && (self.is_used || self.missed);
        self.mid_line &= self.typed_alone.is_none_or(|typed| typed.elapsed() < PAUSE);
        self.skips_line = self.mid_line;
        if state == State::Live {
            self.read_rules();
        }
        self.queue.clear()
    }

    /// Whether keys meant for `audience` would be taken.
    pub(super) fn admits(&self, audience: &Audience) -> Result<(), Refusal> {
        match self.state {
            State::Ended if self.aside.is_none() => Err(Refusal::NotConnected),
            State::Connecting if !self.takes_type_ahead => Err(Refusal::NotConnected),
            _ if self.reader() != *audience => Err(Refusal::OtherPrompt),
            _ if self.is_pasting() => Err(Refusal::Pasting),
            _ if self.skips_line && self.is_passed_over => Err(Refusal::PassedOver),
            _ if self.skips_line => Err(Refusal::MissedStart),
            _ => Ok(()),
        }
    }

    /// Takes a key that a person typed for `audience`.
    pub(super) fn take_typed(
        &mut self,
        input: &Input,
        bytes: Bytes,
        audience: &Audience,
        is_paced: bool,
    ) -> Result<(), Refusal> {
        self.heed_interrupt(input);
        if self.is_pasting() && *audience == Audience::Program {
            self.turn_away(input);
            return Err(Refusal::Pasting);
        }
        if *audience == Audience::Program {
            self.skips_line |= self.turned_away.take().is_some_and(|at| at.elapsed() < PAUSE);
        }
        if input.is_interrupt() && self.reader() == *audience {
            self.skips_line = false;
            if self.state == State::Connecting && self.origin.source.host().is_some() {
                (self.interrupted, self.mid_line) = (true, false);
                return Ok(());
            }
        }
        let cancels =
            matches!(audience, Audience::Aside(_)) && input.encode(Modes::default) == b"\x1b"[..];
        let taken = self.admits(audience).and_then(|()| self.accept(input, bytes, is_paced));
        self.mid_line = !input.ends_line() && !cancels;
        self.skips_line = self.mid_line && taken.is_err();
        self.is_passed_over &= self.skips_line;
        taken
    }

    /// Takes input from a script, which names its pane and needs no guessing.
    pub(super) fn take_sent(&mut self, input: &Input, bytes: Bytes) -> Result<(), Refusal> {
        self.heed_interrupt(input);
        match self.state {
            _ if input.is_typed() && self.is_pasting() => Err(Refusal::Pasting),
            State::Live | State::Asking => self.accept(input, bytes, true),
            State::Ended if self.aside.is_some() => self.accept(input, bytes, true),
            State::Connecting | State::Ended => Err(Refusal::NotConnected),
        }
    }

    /// The user's input answers an open question, or else takes over from automation.
    fn accept(&mut self, input: &Input, bytes: Bytes, is_paced: bool) -> Result<(), Refusal> {
        if input.is_typed() {
            // A question of ours knows nothing of the modes of the program beside it.
            let is_asked = self.aside.is_some() || self.between.is_some();
            if is_asked && self.answer(input.encode(Modes::default)).is_none() {
                return Ok(());
            }
            (self.user_inputs, self.typed) = (self.user_inputs + 1, Some(Instant::now()));
            if self.state == State::Live {
                (self.is_used, self.is_fresh) = (true, false);
                self.missed &= !input.ends_line();
            }
            (self.remark, self.is_in_doubt, self.tried_logout) = (None, false, false);
            self.wheel.take_if(|wheel| wheel.errand == Errand::Login || input.is_interrupt());
        }
        self.push(input, bytes, is_paced)?;
        if input.is_typed() && self.state == State::Live {
            self.note_for_echo(input);
        }
        Ok(())
    }

    /// Queues what automation sends, with the host's delays.
    pub(super) fn enqueue(&mut self, input: &Input, bytes: Bytes) -> Result<(), Refusal> {
        self.push(input, bytes, true)
    }

    fn push(&mut self, input: &Input, bytes: Bytes, is_paced: bool) -> Result<(), Refusal> {
        let is_interrupt = input.is_interrupt();
        if is_interrupt && (self.queue.is_paced() || self.queue.age() >= STALL) {
            self.cancel_input();
        }
        self.check_room(&bytes)?;
        self.draft.note(input, &bytes);
        // The questions of a login are ours, and read at any speed.
        match is_paced && input.is_typed() && !is_interrupt && self.state != State::Asking {
            true => self.queue.push_paced(bytes, self.pacing, None),
            false => self.queue.push(bytes),
        }
        Ok(())
    }

    pub(super) fn check_room(&self, bytes: &[u8]) -> Result<(), Refusal> {
        if self.queue.len() + bytes.len() > INPUT_LIMIT { Err(Refusal::Full) } else { Ok(()) }
    }

    pub(super) fn cancel_input(&mut self) -> usize {
        self.wheel.take_if(|wheel| wheel.refuses_keys);
        // Lines that went out in their turn count as sent, and so must arrive.
        let is_stuck = !self.queue.is_paced() || self.queue.age() >= STALL;
        let dropped = self.queue.cancel();
        self.discard_unread |= dropped > 0 && is_stuck;
        dropped
    }
}

#[cfg(test)]
mod tests {
    use sessmux_vt::Key;

    use super::*;
    use crate::session::Source;

    fn connecting() -> Control {
        Control::new(Origin {
            source: Source::Shell,
            environment: Default::default(),
            config: Default::default(),
            connector: Default::default(),
        })
    }

    fn type_keys(control: &mut Control, keys: &str, audience: &Audience) {
        for input in keys.bytes().map(|byte| Input::Key(Key::from_byte(byte))) {
            _ = control.take_typed(&input, input.encode(Modes::default), audience, false);
        }
    }

    fn waiting(control: &mut Control) -> Bytes {
        control.queue.peek().unwrap_or_default().0
    }

    #[test]
    fn keys_typed_ahead_reach_the_first_connection_but_never_a_question() {
        for (state, audience, expected) in
            [(State::Live, Audience::Program, "ls\r"), (State::Asking, Audience::Password, "")]
        {
            let mut control = connecting();
            type_keys(&mut control, "ls\r", &Audience::Program);
            control.enter(state, audience);
            assert_eq!(waiting(&mut control), expected);
        }
    }

    #[test]
    fn a_pane_that_comes_back_mid_line_waits_for_the_next_line() {
        let mut control = connecting();
        control.enter(State::Ended, Audience::Program);
        type_keys(&mut control, "echo ", &Audience::Program);
        control.enter(State::Live, Audience::Program);
        type_keys(&mut control, "reboot\rls\r", &Audience::Program);
        assert_eq!(waiting(&mut control), "ls\r");
    }

    #[test]
    fn the_rest_of_a_password_never_reaches_the_shell() {
        let mut control = connecting();
        control.enter(State::Asking, Audience::Password);
        type_keys(&mut control, "hun", &Audience::Password);
        control.enter(State::Live, Audience::Program);
        type_keys(&mut control, "ter2\r", &Audience::Program);
        type_keys(&mut control, "another host's\r", &Audience::Password);
        assert_eq!(waiting(&mut control), "");
    }
}

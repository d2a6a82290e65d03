//! A recording of what the user types, and of what the program answers.

use std::time::Instant;

use zeroize::Zeroizing;

use super::Session;

/// The most that a tape holds. A macro is a few hundred keys.
const LIMIT: usize = 16 << 20;
/// Of the output between two keys, this much of the start is kept, which is where an echo is.
const OUTPUT_KEPT: usize = 4 << 10;

/// What the user typed into a pane, passwords included. It is wiped when dropped.
#[derive(Clone, Default)]
pub struct Tape {
    strokes: Vec<Stroke>,
    size: usize,
}

/// One piece of input on a [`Tape`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Stroke {
    bytes: Zeroizing<Vec<u8>>,
    /// What stood before the cursor at the time.
    pub line: String,
    /// Whether a full-screen program was running.
    pub is_full_screen: bool,
    /// When it was typed.
    pub time: Instant,
    answer: Zeroizing<Vec<u8>>,
    /// When the last output before the next stroke came.
    pub answered: Instant,
}

impl Stroke {
    /// The bytes that the program got.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The start of the output until the next stroke.
    pub fn answer(&self) -> &[u8] {
        &self.answer
    }
}

impl Tape {
    /// Its input in order, unless there was too much to keep.
    pub fn strokes(&self) -> Option<&[Stroke]> {
        (self.size <= LIMIT).then_some(&self.strokes)
    }

    pub(super) fn hear(&mut self, output: &[u8]) {
        if let Some(stroke) = self.strokes.last_mut().filter(|_| self.size <= LIMIT) {
            let kept = &output[..output.len().min(OUTPUT_KEPT - stroke.answer.len())];
            stroke.answer.extend(kept);
            stroke.answered = Instant::now();
            self.size += kept.len();
        }
    }
}

impl Session {
    pub(crate) fn is_recording(&self) -> bool {
        self.tape.lock().is_some()
    }

    /// Starts a recording, or ends the one that runs and gives it.
    pub(crate) fn toggle_recording(&self) -> Option<Tape> {
        let mut tape = self.tape.lock();
        let ended = tape.take();
        *tape = ended.is_none().then(Tape::default);
        drop(tape);
        self.announce();
        ended
    }

    pub(crate) fn resume_recording(&self, tape: Tape) {
        *self.tape.lock() = Some(tape);
        self.announce();
    }

    /// Call it before the program can get the input, so that the echo comes after it.
    pub(super) fn record(&self, bytes: &[u8]) {
        if !self.is_recording() {
            return;
        }
        let (line, time) = (self.cursor_line(), Instant::now());
        let is_full_screen = self.terminal().modes().alternate_screen;
        if let Some(tape) = &mut *self.tape.lock() {
            tape.size += bytes.len() + line.len() + size_of::<Stroke>();
            if tape.size <= LIMIT {
                let (bytes, answer) = (bytes.to_vec().into(), Zeroizing::default());
                tape.strokes.push(Stroke {
                    bytes,
                    line,
                    is_full_screen,
                    time,
                    answer,
                    answered: time,
                });
            }
        }
    }
}

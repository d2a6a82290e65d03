//! What a key does in copy mode.

use sessmux_core::Input;

use super::find::Patterns;
use super::keys::{self, Motion, Op, Seek};
use super::reader::Reader;
use super::selection::Shape;
use super::unblocked;
use crate::typing::character;

const LARGEST_COUNT: usize = 99_999;

/// What is left for the client to do.
pub(super) enum Effect {
    None,
    Say(String),
    Leave,
    Copy { text: String, appends: bool },
    Edit { text: String, line: usize },
}

impl Reader {
    pub(super) fn handle(&mut self, input: &Input, patterns: &mut Patterns) -> Effect {
        let length = self.snapshot.text().len();
        let key = match input {
            _ if self.prompt.is_some() => return self.answer(input, patterns),
            Input::Key(key) => *key,
            Input::Paste(_) => return Effect::Say("Nothing was pasted; q leaves copy mode".into()),
            _ => return Effect::None,
        };
        if let Some(seek) = self.seeking.take() {
            self.last_seek = character(key).map(|wanted| (seek, wanted));
            return self.apply(Op::SeekAgain { reversed: false }, patterns);
        }
        let digit = character(key).and_then(|it| it.to_digit(10)).filter(|_| self.count.is_some());
        match digit.map(|digit| Op::Digit(digit as usize)).or_else(|| keys::op(key, self.is_vi)) {
            Some(op) if self.count.is_some() => unblocked(length, || self.apply(op, patterns)),
            Some(op) => self.apply(op, patterns),
            None => {
                self.count = None;
                let is_text = character(key).is_some();
                Effect::Say(
                    if is_text { "Keys reach no pane; q leaves copy mode" } else { "" }.into(),
                )
            }
        }
    }

    pub(super) fn apply(&mut self, op: Op, patterns: &mut Patterns) -> Effect {
        let typed = self.count.take();
        let count = typed.unwrap_or(1).max(1);
        let rows = |step: isize, rows: usize| step * (count * rows.max(1)).cast_signed();
        match op {
            Op::Digit(digit) => {
                self.count = Some((typed.unwrap_or(0) * 10 + digit).min(LARGEST_COUNT))
            }
            Op::Move(Motion::Partner) => self.step(Motion::Partner),
            Op::Move(motion) => self.repeat(count, |reader| reader.step(motion)),
            Op::Scroll(step) => self.scroll(rows(step, 1)),
            Op::HalfPage(step) => self.turn(rows(step, self.height / 2)),
            Op::Page(step) => self.turn(rows(step, self.height.saturating_sub(2))),
            Op::Centre => self.centre(),
            Op::Prompt { .. }
                if !(0..=self.last_row()).any(|row| self.snapshot.starts_prompt(row)) =>
            {
                return Effect::Say("This shell has marked no prompts with OSC 133".into());
            }
            Op::Prompt { backward } => self.repeat(count, |reader| reader.go_to_prompt(backward)),
            Op::Seek(seek) => (self.seeking, self.count) = (Some(seek), typed),
            Op::SeekAgain { reversed } => {
                if let Some((seek, wanted)) = self.last_seek {
                    let seek = Seek { backward: seek.backward != reversed, ..seek };
                    self.repeat(count, |reader| reader.seek(seek, wanted));
                }
            }
            Op::SetMark => {
                self.mark = Some(self.offset());
                return Effect::Say("Marked; M-x comes back here".into());
            }
            Op::GoToMark => {
                let Some(mark) = self.mark else { return Effect::Say("X sets the mark".into()) };
                self.mark = Some(self.offset());
                self.jump_to(mark);
            }
            Op::AskRow => self.ask_row(),
            Op::Search { backward } => self.ask_pattern(backward),
            Op::SearchAgain { reversed } => return self.search_again(reversed, count, patterns),
            Op::SearchWord { backward } => return self.search_word(backward, patterns),
            Op::Begin => match self.selection {
                Some(selection) if selection.shape == Shape::Block => self.select(Shape::Block),
                _ => self.select(Shape::Characters),
            },
            Op::BeginOrBlock if self.selection.is_none() => self.select(Shape::Characters),
            Op::BeginOrBlock => self.toggle(Shape::Block),
            Op::Toggle(shape) => self.toggle(shape),
            Op::OtherEnd => {
                if let Some(selection) = &mut self.selection {
                    let anchor = std::mem::replace(&mut selection.anchor, self.cursor);
                    self.place(anchor);
                    self.goal = self.cursor.column;
                }
            }
            Op::Clear if self.selection.is_some() => self.selection = None,
            Op::Clear => self.found = None,
            Op::Copy | Op::Append => {
                let text = self.selected_text().or_else(|| self.match_at_cursor());
                return Effect::Copy { text: text.unwrap_or_default(), appends: op == Op::Append };
            }
            Op::CopyRest => {
                let rest = self.offset()..self.snapshot.line(self.offset()).end;
                return Effect::Copy { text: self.snapshot.text()[rest].into(), appends: false };
            }
            Op::Edit => {
                let text = self.snapshot.text();
                let line =
                    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..self.offset()]).count();
                return Effect::Edit { text: text.into(), line };
            }
            Op::Refresh => self.refresh(),
            Op::Leave => return Effect::Leave,
        }
        Effect::None
    }

    fn toggle(&mut self, shape: Shape) {
        match &mut self.selection {
            Some(selection) if selection.shape == shape => selection.shape = Shape::Characters,
            Some(selection) => selection.shape = shape,
            None => self.select(shape),
        }
    }
}

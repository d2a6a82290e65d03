//! What both ends have agreed on. Only a change is acknowledged, as RFC 1143 has it.

use super::parser::{DO, DONT, IAC, WILL, WONT};

pub(super) const BINARY: u8 = 0;
pub(super) const ECHO: u8 = 1;
pub(super) const NO_GO_AHEAD: u8 = 3;
pub(super) const TERMINAL_TYPE: u8 = 24;
pub(super) const WINDOW_SIZE: u8 = 31;

/// How often one option is answered between two inputs. It ends the loop with a server that
/// answers every answer.
pub(super) const ANSWERS: u8 = 16;

/// The end that performs an option.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Ours,
    Theirs,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Standing {
    #[default]
    Unmentioned,
    Asked,
    On,
    Off,
}

pub(super) struct Options {
    standings: [[Standing; 256]; 2],
    answers: [[u8; 256]; 2],
    has_answered: bool,
}

impl Side {
    fn supports(self, option: u8) -> bool {
        match self {
            Self::Ours => [BINARY, NO_GO_AHEAD, TERMINAL_TYPE, WINDOW_SIZE].contains(&option),
            Self::Theirs => [BINARY, NO_GO_AHEAD, ECHO].contains(&option),
        }
    }

    fn says(self, yes: bool, option: u8) -> [u8; 3] {
        let verbs = if self == Self::Ours { [WONT, WILL] } else { [DONT, DO] };
        [IAC, verbs[usize::from(yes)], option]
    }
}

impl Options {
    pub(super) fn new() -> Self {
        let standings = [[Standing::Unmentioned; 256]; 2];
        Self { standings, answers: [[0; 256]; 2], has_answered: false }
    }

    pub(super) fn standing(&self, side: Side, option: u8) -> Standing {
        self.standings[side as usize][usize::from(option)]
    }

    pub(super) fn is_on(&self, side: Side, option: u8) -> bool {
        self.standing(side, option) == Standing::On
    }

    /// Asks for an option, unless either end has mentioned it.
    pub(super) fn ask(&mut self, side: Side, option: u8, out: &mut Vec<u8>) {
        let standing = &mut self.standings[side as usize][usize::from(option)];
        if *standing == Standing::Unmentioned {
            *standing = Standing::Asked;
            out.extend(side.says(true, option));
        }
    }

    pub(super) fn hear(&mut self, verb: u8, option: u8, out: &mut Vec<u8>) {
        let side = if matches!(verb, DO | DONT) { Side::Ours } else { Side::Theirs };
        let wants = matches!(verb, DO | WILL);
        let is_on = wants && side.supports(option);
        let is_due = match self.standing(side, option) {
            Standing::Asked => false,
            Standing::On => !wants,
            Standing::Unmentioned | Standing::Off => wants,
        };
        if is_due && self.may_answer(side, option) {
            out.extend(side.says(is_on, option));
        }
        self.standings[side as usize][usize::from(option)] =
            if is_on { Standing::On } else { Standing::Off };
    }

    /// Counts an answer, if there is room for one.
    pub(super) fn may_answer(&mut self, side: Side, option: u8) -> bool {
        let count = &mut self.answers[side as usize][usize::from(option)];
        (*count, self.has_answered) = (count.saturating_add(1), true);
        *count <= ANSWERS
    }

    /// Input has been sent, so that a new request is no mere answer to an answer.
    pub(super) fn count_anew(&mut self) {
        if std::mem::take(&mut self.has_answered) {
            self.answers = [[0; 256]; 2];
        }
    }
}

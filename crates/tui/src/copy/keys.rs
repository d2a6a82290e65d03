//! The keys of copy mode, after tmux's tables.

use sessmux_vt::Key;

use super::selection::Shape;
use super::words::Until::{self, Punctuation, Space};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motion {
    Left,
    Right,
    Up,
    Down,
    LineStart,
    Indentation,
    LineEnd,
    NextWord(Until),
    WordEnd(Until),
    PreviousWord(Until),
    PreviousParagraph,
    NextParagraph,
    Partner,
    ViewTop,
    ViewMiddle,
    ViewBottom,
    Oldest,
    Newest,
}

/// A move to a character of the line.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seek {
    pub(super) backward: bool,
    pub(super) stops_short: bool,
}

/// Steps are downwards, if positive.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Op {
    Move(Motion),
    Scroll(isize),
    HalfPage(isize),
    Page(isize),
    Centre,
    Prompt {
        backward: bool,
    },
    Seek(Seek),
    SeekAgain {
        reversed: bool,
    },
    SetMark,
    GoToMark,
    AskRow,
    Digit(usize),
    Search {
        backward: bool,
    },
    SearchAgain {
        reversed: bool,
    },
    SearchWord {
        backward: bool,
    },
    Begin,
    /// Begins a selection, or makes a block of the one that there is.
    BeginOrBlock,
    Toggle(Shape),
    OtherEnd,
    Clear,
    Copy,
    Append,
    CopyRest,
    Edit,
    Refresh,
    Leave,
}

pub(super) fn op(key: Key, is_vi: bool) -> Option<Op> {
    let name = key.to_string();
    if is_vi { vi(&name) } else { emacs(&name) }.or_else(|| common(&name))
}

fn common(key: &str) -> Option<Op> {
    let seek = |backward, stops_short| Op::Seek(Seek { backward, stops_short });
    Some(match key {
        "Left" => Op::Move(Motion::Left),
        "Right" => Op::Move(Motion::Right),
        "Up" => Op::Move(Motion::Up),
        "Down" => Op::Move(Motion::Down),
        "Home" => Op::Move(Motion::LineStart),
        "End" => Op::Move(Motion::LineEnd),
        "C-Up" => Op::Scroll(-1),
        "C-Down" => Op::Scroll(1),
        "PageUp" => Op::Page(-1),
        "PageDown" => Op::Page(1),
        "f" => seek(false, false),
        "F" => seek(true, false),
        "t" => seek(false, true),
        "T" => seek(true, true),
        ";" => Op::SeekAgain { reversed: false },
        "," => Op::SeekAgain { reversed: true },
        "[" => Op::Prompt { backward: true },
        "]" => Op::Prompt { backward: false },
        "X" => Op::SetMark,
        "M-x" => Op::GoToMark,
        "/" => Op::Search { backward: false },
        "?" => Op::Search { backward: true },
        "n" => Op::SearchAgain { reversed: false },
        "N" => Op::SearchAgain { reversed: true },
        "Enter" | "KPEnter" | "C-j" => Op::Copy,
        "C-o" => Op::Edit,
        "r" => Op::Refresh,
        "q" | "C-c" => Op::Leave,
        _ => return None,
    })
}

fn vi(key: &str) -> Option<Op> {
    Some(match key {
        "h" | "C-h" | "BSpace" => Op::Move(Motion::Left),
        "l" => Op::Move(Motion::Right),
        "k" => Op::Move(Motion::Up),
        "j" => Op::Move(Motion::Down),
        "0" => Op::Move(Motion::LineStart),
        "^" => Op::Move(Motion::Indentation),
        "$" => Op::Move(Motion::LineEnd),
        "w" => Op::Move(Motion::NextWord(Punctuation)),
        "W" => Op::Move(Motion::NextWord(Space)),
        "e" => Op::Move(Motion::WordEnd(Punctuation)),
        "E" => Op::Move(Motion::WordEnd(Space)),
        "b" => Op::Move(Motion::PreviousWord(Punctuation)),
        "B" => Op::Move(Motion::PreviousWord(Space)),
        "{" => Op::Move(Motion::PreviousParagraph),
        "}" => Op::Move(Motion::NextParagraph),
        "%" => Op::Move(Motion::Partner),
        "H" => Op::Move(Motion::ViewTop),
        "M" => Op::Move(Motion::ViewMiddle),
        "L" => Op::Move(Motion::ViewBottom),
        "g" => Op::Move(Motion::Oldest),
        "G" => Op::Move(Motion::Newest),
        "C-y" | "K" => Op::Scroll(-1),
        "C-e" | "J" => Op::Scroll(1),
        "C-u" => Op::HalfPage(-1),
        "C-d" => Op::HalfPage(1),
        "C-b" => Op::Page(-1),
        "C-f" => Op::Page(1),
        "z" => Op::Centre,
        ":" => Op::AskRow,
        "*" => Op::SearchWord { backward: false },
        "#" => Op::SearchWord { backward: true },
        "Space" => Op::Begin,
        "v" => Op::BeginOrBlock,
        "V" => Op::Toggle(Shape::Lines),
        "C-v" => Op::Toggle(Shape::Block),
        "o" => Op::OtherEnd,
        "Escape" => Op::Clear,
        "y" => Op::Copy,
        "A" => Op::Append,
        "D" => Op::CopyRest,
        _ => Op::Digit(key.parse().ok()?),
    })
}

fn emacs(key: &str) -> Option<Op> {
    Some(match key {
        "C-b" => Op::Move(Motion::Left),
        "C-f" => Op::Move(Motion::Right),
        "C-p" => Op::Move(Motion::Up),
        "C-n" => Op::Move(Motion::Down),
        "C-a" => Op::Move(Motion::LineStart),
        "M-m" => Op::Move(Motion::Indentation),
        "C-e" => Op::Move(Motion::LineEnd),
        "M-f" => Op::Move(Motion::WordEnd(Punctuation)),
        "M-b" => Op::Move(Motion::PreviousWord(Punctuation)),
        "M-{" => Op::Move(Motion::PreviousParagraph),
        "M-}" => Op::Move(Motion::NextParagraph),
        "%" | "C-M-f" | "C-M-b" => Op::Move(Motion::Partner),
        "M-R" => Op::Move(Motion::ViewTop),
        "M-r" => Op::Move(Motion::ViewMiddle),
        "M-<" => Op::Move(Motion::Oldest),
        "M->" => Op::Move(Motion::Newest),
        "M-Up" => Op::HalfPage(-1),
        "M-Down" => Op::HalfPage(1),
        "M-v" => Op::Page(-1),
        "C-v" | "Space" => Op::Page(1),
        "C-l" => Op::Centre,
        "g" => Op::AskRow,
        "C-s" => Op::Search { backward: false },
        "C-r" => Op::Search { backward: true },
        "C-Space" => Op::Begin,
        "V" => Op::Toggle(Shape::Lines),
        "R" => Op::Toggle(Shape::Block),
        "C-x" => Op::OtherEnd,
        "C-g" => Op::Clear,
        "M-w" | "C-w" => Op::Copy,
        "C-k" => Op::CopyRest,
        "Escape" => Op::Leave,
        _ => Op::Digit(key.strip_prefix("M-")?.parse().ok()?),
    })
}

//! Finds where a pattern first matches in growing text, and reads each byte twice at most.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::Cache;
use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use super::Pattern;

pub(super) struct Detector {
    pattern: Pattern,
    /// Until the lazy DFA gives up: on `\b` beside text that is not ASCII, or on too many states.
    fast: Option<(Cache, LazyStateID)>,
    /// After that, the states of the NFA.
    threads: Vec<StateID>,
    at: usize,
    /// The end of a match that no later text can undo.
    found: Option<usize>,
}

struct GaveUp;

impl Detector {
    pub(super) fn new(pattern: &Pattern) -> Self {
        let fast = pattern.borrow_cache().and_then(|mut cache| {
            let state = pattern.dfa()?.start_state(&mut cache, &start::Config::new()).ok()?;
            Some((cache, state))
        });
        let threads = vec![pattern.nfa().start_unanchored()];
        Self { pattern: pattern.clone(), fast, threads, at: 0, found: None }
    }

    pub(super) fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Reads on to `until`. A match that ends right there counts only if the text does too.
    pub(super) fn scan(&mut self, text: &[u8], until: usize) -> Option<usize> {
        if self.found.is_some() {
            return self.found;
        }
        let ends_here = self.scan_fast(text, until).unwrap_or_else(|GaveUp| {
            if self.fast.take().is_some() {
                self.at = 0;
            }
            self.scan_slowly(text, until)
        });
        self.found.or(ends_here.then_some(until))
    }

    fn scan_fast(&mut self, text: &[u8], until: usize) -> Result<bool, GaveUp> {
        let (dfa, (cache, kept)) = self.pattern.dfa().zip(self.fast.as_mut()).ok_or(GaveUp)?;
        let mut state = *kept;
        for (offset, &byte) in text[self.at..until].iter().enumerate() {
            state = dfa.next_state(cache, state, byte).map_err(|_| GaveUp)?;
            if state.is_tagged() {
                if state.is_quit() {
                    return Err(GaveUp);
                }
                // A DFA tells of a match one byte late.
                if state.is_match() {
                    self.found = Some(self.at + offset);
                    return Ok(false);
                }
            }
        }
        (*kept, self.at) = (state, until);
        Ok(until == text.len() && dfa.next_eoi_state(cache, state).map_err(|_| GaveUp)?.is_match())
    }

    fn scan_slowly(&mut self, text: &[u8], until: usize) -> bool {
        let nfa = self.pattern.nfa();
        let mut seen_at = vec![usize::MAX; nfa.states().len()];
        let mut stack = Vec::new();
        while self.at < until {
            stack.append(&mut self.threads);
            if step(nfa, text, self.at, &mut stack, &mut seen_at, &mut self.threads) {
                self.found = Some(self.at);
                return false;
            }
            self.at += 1;
        }
        until == text.len()
            && step(nfa, text, until, &mut self.threads.clone(), &mut seen_at, &mut stack)
    }
}

/// Follows the states of `stack` over the byte at `at` into `next`, unless a match ends there.
fn step(
    nfa: &NFA,
    text: &[u8],
    at: usize,
    stack: &mut Vec<StateID>,
    seen_at: &mut [usize],
    next: &mut Vec<StateID>,
) -> bool {
    while let Some(id) = stack.pop() {
        if std::mem::replace(&mut seen_at[id.as_usize()], at) == at {
            continue;
        }
        match nfa.state(id) {
            State::Match { .. } => return true,
            State::ByteRange { trans } => {
                next.extend(trans.matches(text, at).then_some(trans.next))
            }
            State::Sparse(ranges) => next.extend(ranges.matches(text, at)),
            State::Dense(table) => next.extend(table.matches(text, at)),
            State::Look { look, next } => {
                stack.extend(nfa.look_matcher().matches(*look, text, at).then_some(*next));
            }
            State::Union { alternates } => stack.extend(alternates),
            State::BinaryUnion { alt1, alt2 } => stack.extend([alt1, alt2]),
            State::Capture { next, .. } => stack.push(*next),
            State::Fail => {}
        }
    }
    false
}

impl Drop for Detector {
    fn drop(&mut self) {
        if let Some((cache, _)) = self.fast.take() {
            self.pattern.return_cache(cache);
        }
    }
}

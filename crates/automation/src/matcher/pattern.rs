//! A compiled pattern, shared by all who wait for the same one.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::Regex;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{NFA, WhichCaptures};
use regex_automata::util::look::Look;

/// A script that builds a new pattern for each wait must not fill the memory with them.
const REMEMBERED: usize = 256;
const SPARE_CACHES: usize = 4;

static COMPILED: LazyLock<Mutex<HashMap<String, Pattern>>> = LazyLock::new(Mutex::default);

#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    regex: Regex,
    nfa: NFA,
    /// None for a pattern that is too large for one.
    dfa: Option<DFA>,
    spare_caches: Mutex<Vec<Cache>>,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Result<Self, String> {
        if let Some(pattern) = COMPILED.lock().get(source) {
            return Ok(pattern.clone());
        }
        let pattern = Self::compile(source).map_err(|cause| {
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("the pattern /{}/ is not valid: {cause}", visible(source))
        })?;
        let mut compiled = COMPILED.lock();
        if compiled.len() == REMEMBERED {
            compiled.clear();
        }
        compiled.insert(source.into(), pattern.clone());
        Ok(pattern)
    }

    fn compile(source: &str) -> Result<Self, String> {
        let regex = Regex::new(source).map_err(|error| error.to_string())?;
        let nfa = NFA::compiler()
            .configure(NFA::config().which_captures(WhichCaptures::None))
            .build(source)
            .map_err(|error| error.to_string())?;
        // Clearing a cache would spoil the state that a search is paused in, so it gives up.
        let config = DFA::config().unicode_word_boundary(true).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.clone()).ok();
        Ok(Self(Arc::new(Compiled { regex, nfa, dfa, spare_caches: Mutex::default() })))
    }

    pub(crate) fn regex(&self) -> &Regex {
        &self.0.regex
    }

    pub(super) fn nfa(&self) -> &NFA {
        &self.0.nfa
    }

    pub(super) fn dfa(&self) -> Option<&DFA> {
        self.0.dfa.as_ref()
    }

    /// Whether a match can depend on what follows it.
    pub(super) fn looks_ahead(&self) -> bool {
        !self.0.nfa.look_set_any().remove(Look::Start).remove(Look::StartLF).is_empty()
    }

    pub(super) fn borrow_cache(&self) -> Option<Cache> {
        let spare = self.0.spare_caches.lock().pop();
        spare.or_else(|| Some(self.dfa()?.create_cache()))
    }

    pub(super) fn return_cache(&self, cache: Cache) {
        let mut spare = self.0.spare_caches.lock();
        if spare.len() < SPARE_CACHES {
            spare.push(cache);
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/", visible(self.0.regex.as_str()))
    }
}

fn visible(source: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    source.chars().map(show).collect()
}

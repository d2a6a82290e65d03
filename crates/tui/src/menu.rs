//! A list to choose from, which typing narrows.

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use sessmux_core::Input;
use sessmux_vt::{Key, KeyCode};

use crate::field::{self, Edit};

pub(crate) struct Menu {
    /// Each name, and what it is.
    items: Vec<(String, String)>,
    pub(crate) query: String,
    /// Indices of the items that fit the query, the best first.
    fitting: Vec<usize>,
    pub(crate) selected: usize,
}

impl Menu {
    pub(crate) fn new(items: Vec<(String, String)>) -> Self {
        Self { fitting: (0..items.len()).collect(), items, query: String::new(), selected: 0 }
    }

    pub(crate) fn all(&self) -> &[(String, String)] {
        &self.items
    }

    pub(crate) fn shown(&self) -> impl Iterator<Item = &(String, String)> {
        self.fitting.iter().map(|&index| &self.items[index])
    }

    pub(crate) fn chosen(&self) -> Option<&str> {
        Some(&self.shown().nth(self.selected)?.0)
    }

    pub(crate) fn handle(&mut self, input: &Input) -> Edit {
        let count = self.fitting.len().max(1);
        let is = |code, control| matches!(input, Input::Key(key) if key.code == code || *key == Key::from_byte(control));
        if is(KeyCode::Up, 0x10) {
            self.selected = (self.selected + count - 1) % count;
        } else if is(KeyCode::Down, 0x0e) {
            self.selected = (self.selected + 1) % count;
        } else {
            let before = self.query.clone();
            let edit = field::edit(&mut self.query, input);
            if self.query != before {
                self.filter();
            }
            return edit;
        }
        Edit::Editing
    }

    /// A name that fits comes before any description that does, and the very name first of all.
    fn filter(&mut self) {
        let pattern = Pattern::parse(&self.query, CaseMatching::Smart, Normalization::Smart);
        let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
        let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
        let ranks =
            self.items.iter().map(|(name, about)| (*name == self.query, score(name), score(about)));
        let mut ranks: Vec<_> =
            ranks.enumerate().filter(|(_, (_, name, about))| name.or(*about).is_some()).collect();
        ranks.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
        (self.fitting, self.selected) = (ranks.into_iter().map(|(index, _)| index).collect(), 0);
    }
}

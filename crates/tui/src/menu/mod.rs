//! A list of commands to choose from, which typing narrows.

mod draw;
mod lists;
mod tmux;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sessmux_core::Input;

use crate::chrome::Scene;
use crate::editor::Editor;
use crate::line::{self, Edit};
use crate::mouse::Gesture;
use crate::popup::{Cover, Outcome, Popup};
use crate::typing::key_name;
use crate::viewport::Viewport;

#[derive(Default)]
pub(crate) struct Item {
    pub(crate) name: String,
    pub(crate) about: String,
    /// Its arguments, each with its meaning.
    pub(crate) usage: Vec<(String, String)>,
    /// The chord that does the same.
    pub(crate) keys: String,
    pub(crate) command: Vec<String>,
    /// Choosing it types the command, to be finished.
    pub(crate) needs_more: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Macros,
    Workspaces,
    /// A whole command may be typed too.
    Commands,
}

pub(crate) struct Menu {
    kind: Kind,
    items: Vec<Item>,
    typed: Editor,
    /// What was typed, in our own words if it is a command of tmux.
    query: String,
    /// Indices of the items that fit the query, the best first.
    fitting: Vec<usize>,
    selected: usize,
    viewport: Viewport,
    /// Why what was typed is no command.
    error: Option<String>,
}

impl Menu {
    pub(crate) fn new(kind: Kind, items: Vec<Item>) -> Self {
        Self {
            kind,
            fitting: (0..items.len()).collect(),
            items,
            typed: Editor::default(),
            query: String::new(),
            selected: 0,
            viewport: Viewport::default(),
            error: None,
        }
    }

    pub(crate) fn of_macros(macros: Vec<(String, String)>) -> Self {
        let item = |(name, about): (String, String)| Item {
            command: vec!["macro".into(), "--".into(), name.clone()],
            name,
            about,
            ..Item::default()
        };
        Self::new(Kind::Macros, macros.into_iter().map(item).collect())
    }

    fn shown(&self) -> impl Iterator<Item = &Item> {
        self.fitting.iter().map(|&index| &self.items[index])
    }

    /// The command, if the query is its name and a blank or more. That runs as it stands.
    fn spelt_out(&self) -> Option<&Item> {
        let (name, _) = self.query.trim_start().split_once(' ')?;
        self.items.iter().find(|item| item.name == name).filter(|_| self.kind == Kind::Commands)
    }

    fn step(&mut self, rows: isize) {
        let count = self.fitting.len().max(1).cast_signed();
        self.selected = (self.selected.cast_signed() + rows).rem_euclid(count).cast_unsigned();
        self.error = None;
    }

    fn set_query(&mut self, query: String) {
        self.typed = line::holding(&query);
        self.read_query();
    }

    fn read_query(&mut self) {
        let ours = tmux::translate(self.typed.text()).filter(|_| self.kind == Kind::Commands);
        let query = ours.unwrap_or_else(|| self.typed.text().into());
        if self.query != query {
            (self.query, self.error) = (query, None);
            self.filter();
        }
    }

    /// A name that fits comes before any description that does, and the very name first of all.
    fn filter(&mut self) {
        self.selected = 0;
        if self.spelt_out().is_some() {
            return self.fitting.clear();
        }
        let pattern = Pattern::parse(&self.query, CaseMatching::Smart, Normalization::Smart);
        let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
        let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
        // Scattered letters would fit any sentence.
        let words = self.query.to_lowercase();
        let is_about = |text: &str| words.split_whitespace().all(|word| text.contains(word));
        let rank = |item: &Item| {
            (item.name == self.query, score(&item.name), is_about(&item.about.to_lowercase()))
        };
        let ranks = self.items.iter().map(rank).enumerate();
        let mut ranks: Vec<_> =
            ranks.filter(|(_, (_, name, about))| name.is_some() || *about).collect();
        ranks.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
        self.fitting = ranks.into_iter().map(|(index, _)| index).collect();
    }

    fn choose(&mut self) -> Outcome {
        let item = self.shown().nth(self.selected);
        match item.map(|item| (item.needs_more, item.command.clone())) {
            // Going elsewhere is safe even if the pane that it was opened for has closed.
            Some((_, command)) if self.kind == Kind::Workspaces => {
                return Outcome::Call(Box::new(move |client| client.run_words(&command)));
            }
            Some((false, command)) => return Outcome::Run(command),
            Some(_) => self.complete(),
            None if self.kind == Kind::Commands => match crate::bindings::words(&self.query) {
                Ok(words) => return Outcome::Run(words),
                Err(why) => self.error = Some(why),
            },
            None => {}
        }
        Outcome::Stay
    }

    fn complete(&mut self) {
        let name = self.shown().nth(self.selected).map(|item| format!("{} ", item.name));
        name.into_iter().for_each(|name| self.set_query(name));
    }
}

impl Popup for Menu {
    fn handle(&mut self, input: &Input) -> Outcome {
        let name = key_name(input);
        match (input, name.as_str()) {
            (_, "Up" | "C-p") => self.step(-1),
            (_, "Down" | "C-n") => self.step(1),
            (_, "Tab") if self.kind == Kind::Commands => self.complete(),
            (Input::Mouse(mouse), _) => match Gesture::of(*mouse) {
                Gesture::Wheel(step) => self.step(step),
                Gesture::Press
                    if let Some(index) = self.viewport.row_at(*mouse)
                        && index < self.fitting.len() =>
                {
                    self.selected = index;
                    return self.choose();
                }
                _ => {}
            },
            _ => match line::ask(&mut self.typed, input) {
                Edit::Entered => return self.choose(),
                Edit::Cancelled => return Outcome::Close,
                Edit::Editing | Edit::Refused(_) => self.read_query(),
            },
        }
        Outcome::Stay
    }

    fn draw(&self, scene: &Scene, room: Rect, buffer: &mut Buffer) -> Cover {
        draw::draw(self, scene, room, buffer)
    }
}

//! Keyword highlighting. It changes copies of cells on their way to the canvas, and nothing else.

use std::sync::Arc;

use regex::Regex;
use sessmux_inventory::Highlight;
use sessmux_vt::{Attributes, Cell, Color, Style, Underline};

use super::Palette;
use super::palette::color_of;

/// How many sets of rules a client keeps compiled.
const MOST_SETS: usize = 256;

type Rules = Arc<[Arc<Highlight>]>;

/// The highlights of one host, compiled.
pub(crate) struct Keywords {
    rules: Vec<(Regex, Arc<Highlight>)>,
    is_mono: bool,
}

/// Hosts of one group share their rules, which are compiled when the first of them shows.
#[derive(Default)]
pub(crate) struct KeywordCache(Vec<(Rules, Arc<Keywords>)>);

impl KeywordCache {
    pub(crate) fn get(&mut self, rules: &Rules, palette: &Palette) -> Option<Arc<Keywords>> {
        if rules.is_empty() {
            return None;
        }
        let is_mono = palette.is_mono();
        let known = self.0.iter().find(|(own, it)| own == rules && it.is_mono == is_mono);
        if let Some((_, keywords)) = known {
            return Some(keywords.clone());
        }
        if self.0.len() == MOST_SETS {
            self.0.remove(0);
        }
        let compile = |rule: &Arc<Highlight>| {
            let mut known = self.0.iter().flat_map(|(_, keywords)| &keywords.rules);
            let regex = known.find(|(_, own)| own.pattern == rule.pattern).map(|it| it.0.clone());
            Some((regex.or_else(|| Regex::new(&rule.pattern).ok())?, rule.clone()))
        };
        let keywords =
            Arc::new(Keywords { rules: rules.iter().filter_map(compile).collect(), is_mono });
        self.0.push((rules.clone(), keywords.clone()));
        Some(keywords)
    }
}

impl Keywords {
    /// Whether any rule is for this kind of screen.
    pub(crate) fn apply_to(&self, is_full_screen: bool) -> bool {
        !is_full_screen || self.rules.iter().any(|(_, rule)| rule.full_screen)
    }

    /// Marks the rows of one line, whose cells come one after the other, `width` to a row.
    pub(crate) fn mark(&self, cells: &mut [Cell], width: usize, is_full_screen: bool) {
        let is_blank = |cell: &Cell| cell.character == ' ' && cell.width == 1;
        let used = cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1);
        let (mut text, mut offsets) = (String::with_capacity(used), Vec::with_capacity(used));
        for (index, cell) in cells[..used].iter().enumerate() {
            // A wide character that did not fit leaves a blank, which is no part of the text.
            let is_gap = (index + 1) % width == 0
                && is_blank(cell)
                && cells.get(index + 1).is_some_and(|next| next.width == 2);
            if cell.width == 0 || is_gap {
                offsets.push(offsets.last().copied().unwrap_or(0));
            } else {
                offsets.push(text.len());
                text.push(cell.character);
                text.push_str(cell.marks);
            }
        }
        let mut winners = vec![None; used];
        for (regex, rule) in self.rules.iter().filter(|it| it.1.full_screen || !is_full_screen) {
            for found in regex.find_iter(&text) {
                let [start, end] = [found.start(), found.end()]
                    .map(|at| offsets.partition_point(|&offset| offset < at));
                for index in start..end {
                    if rule.over_color || !has_color(cells[index].style) {
                        winners[index] = Some(rule);
                    }
                }
            }
        }
        for (cell, rule) in cells.iter_mut().zip(winners) {
            rule.inspect(|rule| self.restyle(&mut cell.style, rule));
        }
    }

    fn restyle(&self, style: &mut Style, rule: &Highlight) {
        if !self.is_mono {
            style.foreground = rule.color.map_or(style.foreground, color_of);
            style.background = rule.background.map_or(style.background, color_of);
        }
        if rule.bold || self.is_mono && rule.color.is_some() {
            style.attributes = style.attributes | Attributes::BOLD;
        }
        if rule.reverse || self.is_mono && rule.background.is_some() {
            style.attributes = style.attributes | Attributes::REVERSE;
        }
        if rule.underline {
            style.underline = Underline::Single;
        }
    }
}

fn has_color(style: Style) -> bool {
    (style.foreground, style.background) != (Color::Default, Color::Default)
        || style.attributes.contains(Attributes::REVERSE)
}

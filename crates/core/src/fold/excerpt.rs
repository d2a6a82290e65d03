//! A group's lines, beside those of the majority.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Group;
use crate::State;

/// One line of a group.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// As the group's first pane shows it, or the majority's if it is lacking.
    pub text: String,
    /// How it stands to the majority.
    pub difference: Difference,
    /// Its rows on that pane's screen, counted from the cursor's.
    pub rows: Range<i32>,
}

/// How a line stands to the majority's screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// The majority has it too.
    Same,
    /// The majority has not.
    Own,
    /// Only the majority has it.
    Lacking,
}

impl Group {
    /// Its lines since the last command. `majority` is the first group of the same view.
    pub fn excerpt(&self, majority: &Self) -> &[Excerpt] {
        self.excerpt.get_or_init(|| {
            let lines = |group: &Self, range: Range<usize>, difference| {
                let lines = group.digest.lines[range].iter();
                Vec::from_iter(lines.map(|line| Excerpt {
                    text: line.text.clone(),
                    difference,
                    rows: line.rows.clone(),
                }))
            };
            // An error or a question is no version of the others' output.
            if self.state() != State::Live || majority.state() != State::Live {
                return lines(self, 0..self.keys.len(), Difference::Same);
            }
            let changes =
                capture_diff_slices(Algorithm::Myers, &majority.keys, &self.keys).into_iter();
            let parts = changes.flat_map(|change| match change.as_tag_tuple() {
                (DiffTag::Equal, _, own) => [lines(self, own, Difference::Same), Vec::new()],
                (_, theirs, own) => [
                    lines(majority, theirs, Difference::Lacking),
                    lines(self, own, Difference::Own),
                ],
            });
            parts.flatten().collect()
        })
    }
}

//! What a step of a macro sends to a paced host.

use sessmux_core::Lines;
use sessmux_inventory::{Action, Rules, Step};

use super::Feed;
use crate::expect::Expect;

/// What follows a step, which decides who waits after its last line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Then {
    /// More text, with no wait of its own.
    Text,
    /// A step that expects something, or answers with a secret.
    Answer,
    End,
}

impl Then {
    pub(crate) fn of(next: Option<&Step>) -> Self {
        match next.map(|step| (&step.expect, &step.action)) {
            Some((Some(_), _) | (_, Some(Action::Secret(_) | Action::Password))) => Self::Answer,
            Some((None, Some(Action::Send(_)))) => Self::Text,
            _ => Self::End,
        }
    }
}

/// The user's keys are refused until its last line is out.
pub(crate) async fn send_step(
    expect: &mut Expect,
    rules: &Rules,
    text: String,
    place: &str,
    then: Then,
) -> Result<(), String> {
    let (keys, lines) = (expect.keys.clone(), Lines::new(text.into()));
    let (count, mut feed) = (lines.clone().count(), Feed::new(expect, rules)?);
    if keys.line.session().terminal().modes().alternate_screen {
        feed.only_delay();
    }
    keys.refuse_keys(true);
    let mut ends_line = false;
    for (number, (text, ending)) in (1..).zip(lines) {
        if count > 1 {
            keys.say(&format!("{place}: line {number}/{count}"));
        }
        ends_line = !ending.is_empty();
        feed.write(number, &text, [text.clone(), ending].concat().into()).await?;
        if ends_line && (number < count || then == Then::Text) {
            feed.await_turn().await?;
        }
    }
    keys.refuse_keys(then == Then::Text);
    if ends_line && then == Then::End { feed.finish().await } else { feed.late_error() }
}

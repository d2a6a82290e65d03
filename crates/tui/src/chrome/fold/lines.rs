//! Choosing which of a group's lines to show.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sessmux_core::{Difference, Excerpt};

use crate::chrome::theme;

/// Of a run of lines that only the majority has, no more than this are spelt out.
const MOST_LACKING: usize = 2;

/// A row of a box: the mark in its border, and its text.
pub(super) type Row<'a> = (Option<Span<'static>>, Line<'a>);

pub(super) fn mark(difference: Difference) -> Option<Span<'static>> {
    match difference {
        Difference::Own => Some(Span::styled("+", theme::NOTICE.bold())),
        Difference::Lacking => Some(Span::styled("-", theme::ACTIVITY.bold())),
        _ => None,
    }
}

/// A line that differs is wrapped, since the difference may be at its end.
fn rows_of(line: &Excerpt, width: usize) -> Vec<Row<'_>> {
    let style = match line.difference {
        Difference::Own => theme::ACTIVITY.bold(),
        Difference::Lacking => theme::QUIET.crossed_out(),
        _ => Style::new(),
    };
    let parts = match line.difference {
        Difference::Own => textwrap::wrap(&line.text, width),
        Difference::Lacking if line.text.is_empty() => Vec::new(),
        _ => vec![line.text.as_str().into()],
    };
    parts
        .into_iter()
        .map(|part| (mark(line.difference), Span::styled(part, style).into()))
        .collect()
}

fn gap<'a>(count: usize, what: &str, difference: Difference) -> Row<'a> {
    (mark(difference), Line::styled(format!("⋯ {count} {what}"), theme::QUIET))
}

/// As much as fits in `height` rows. What is the same gives way first, then what is lacking.
pub(super) fn fit(lines: &[Excerpt], width: usize, height: usize) -> Vec<Row<'_>> {
    let row = |line| rows_of(line, width);
    if lines.iter().all(|line| line.difference == Difference::Same) {
        return lines[lines.len().saturating_sub(height)..].iter().flat_map(row).collect();
    }
    let mut rows = Vec::new();
    for brevity in 0..4 {
        let runs: Vec<_> = lines.chunk_by(|one, next| one.difference == next.difference).collect();
        rows.clear();
        for (index, run) in runs.iter().enumerate() {
            let is_replaced =
                runs.get(index + 1).is_some_and(|next| next[0].difference == Difference::Own);
            match run[0].difference {
                Difference::Same if brevity >= 2 => {}
                Difference::Same if brevity == 1 && run.len() > 1 => {
                    rows.push(gap(run.len(), "lines are the same", Difference::Same))
                }
                Difference::Lacking if brevity == 3 && is_replaced => {}
                Difference::Lacking if run.len() > MOST_LACKING => {
                    rows.push(gap(run.len(), "lines of the others", Difference::Lacking))
                }
                _ => rows.extend(run.iter().flat_map(row)),
            }
        }
        if rows.len() <= height {
            return rows;
        }
    }
    let more = rows.len() + 1 - height;
    rows.truncate(height);
    if height > 1 {
        rows[height - 1] = gap(more, "more lines differ", Difference::Own);
    }
    rows
}

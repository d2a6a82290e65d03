//! The list of members, which takes the whole screen but for the status line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use sessmux_core::{Member, State};
use unicode_width::UnicodeWidthStr;

use super::hints::{hints, shorten};
use super::theme;
use crate::members::{Entry, Members, silence};

const MOVING: &[(&str, &str)] = &[
    ("q", "close"),
    ("/", "filter"),
    ("Space", "mark"),
    ("a", "mark all"),
    ("v", "invert"),
    ("Enter", "zoom"),
    ("+", "add"),
];
const ACTING: &[(&str, &str)] = &[
    ("i", "in"),
    ("o", "out"),
    ("O", "only these"),
    ("r", "reconnect"),
    ("x", "remove"),
    ("R", "retry all failed"),
];
const FILTER_HELP: &str =
    " Text, web*, live, ended, asking, in, out, missed, silent; ! before one negates";

/// Returns the place of the cursor.
pub(super) fn draw(list: &Members, room: Rect, buffer: &mut Buffer) -> Option<Position> {
    Clear.render(room, buffer);
    let one = Constraint::Length(1);
    let [title, heads, body, detail, upper, lower] =
        Layout::vertical([one, one, Constraint::Fill(1), one, one, one]).areas(room);
    let width = usize::from(room.width);
    let place = place(list);
    summary(list, width.saturating_sub(place.width())).render(title, buffer);
    place.right_aligned().render(title, buffer);
    let labels = list.roster.members.iter().map(|member| member.session.label().width());
    let names = labels.max().unwrap_or(0).min(width / 3).max(4);
    let text = format!("   {:names$}  STATE       BROADCAST  LAST LINE", "HOST");
    Line::styled(text, theme::STATUS).render(heads, buffer);
    for ((index, member), area) in list.shown().enumerate().skip(list.top).zip(body.rows()) {
        let (mut line, last) =
            (row(list, member, index == list.cursor, names), list.last_line(member));
        // The cause of an error comes last.
        if index == list.cursor && line.width() + last.width() > width {
            Line::raw(shorten(&format!(" {last}"), width)).render(detail, buffer);
        }
        line.push_span(shorten(last, width.saturating_sub(line.width())));
        line.render(area, buffer);
    }
    if list.rows.is_empty() {
        Line::styled("   No host fits", theme::QUIET).render(body, buffer);
    }
    let quiet = |text| Line::styled(text, theme::QUIET);
    let (help, prompt, typed) = match &list.entry {
        None => {
            hints(MOVING, width).render(upper, buffer);
            hints(ACTING, width).render(lower, buffer);
            return None;
        }
        Some(Entry::Filter(filter)) => (quiet(FILTER_HELP), "Filter:", filter),
        Some(Entry::Add(hosts)) => {
            (quiet(" Names, web*, web[01-20], @tag or user@address:port"), "Add hosts:", hosts)
        }
        Some(Entry::Confirm { question, answer, .. }) => {
            let question = shorten(&format!(" {question}"), width);
            (Line::styled(question, theme::NOTICE.bold()), "Type y and Enter to do it:", answer)
        }
    };
    help.render(upper, buffer);
    crate::line::draw_after(
        Span::styled(format!(" {prompt} "), theme::FOCUS.bold()),
        typed,
        lower,
        buffer,
    )
}

/// What is chosen and what shows, then how the hosts are, as far as there is room.
fn summary(list: &Members, width: usize) -> Line<'_> {
    let all = &list.roster.members;
    let title = if list.group.is_some() { " Group " } else { " Members " };
    let mut line = Line::from(Span::styled(title, theme::ACCENT));
    let mut add = |text: String, style: Style| {
        if line.width() + text.width() + 3 <= width {
            line.spans.extend([Span::raw(" "), Span::styled(format!(" {text} "), style)]);
        }
    };
    let unseen = list.marked.len()
        - list.shown().filter(|it| list.marked.contains(&it.session.id())).count();
    match (list.marked.len(), unseen) {
        (0, _) => {}
        (marked, 0) => add(format!("{marked} marked"), theme::CURRENT_TAB),
        (marked, _) => add(format!("{marked} marked, {unseen} of them hidden"), theme::NOTICE),
    }
    if !list.filter.is_empty() {
        add(format!("/{}", shorten(&list.filter, 16)), theme::CURRENT_TAB);
    }
    for state in [State::Live, State::Ended, State::Asking, State::Connecting] {
        if let count @ 1.. = all.iter().filter(|member| member.state == state).count() {
            add(format!("{count} {state}"), theme::state(state));
        }
    }
    if let count @ 1.. = all.iter().filter(|member| !member.is_in).count() {
        add(format!("{count} out"), Style::new());
    }
    line
}

fn place(list: &Members) -> Line<'_> {
    let (shown, all) = (list.rows.len(), list.roster.members.len());
    let of = if shown < all { format!(" of {all}") } else { String::new() };
    Line::styled(format!("{}/{shown}{of} ", shown.min(list.cursor + 1)), theme::QUIET)
}

/// All of it but the last line.
fn row<'a>(list: &Members, member: &Member, is_current: bool, names: usize) -> Line<'a> {
    let session = &member.session;
    let is_marked = list.marked.contains(&session.id());
    let name = shorten(session.label(), names);
    let (state, gap) = (member.state.to_string(), " ".repeat(names - name.width()));
    let mut line = Line::from_iter([
        Span::raw(if is_current { "▸" } else { " " }),
        Span::styled(if is_marked { "* " } else { "  " }, theme::FOCUS.bold()),
        Span::styled(
            format!("{name}{gap}  "),
            if is_marked { theme::FOCUS.bold() } else { Style::new() },
        ),
        Span::styled(state.clone(), theme::state(member.state)),
        Span::raw(" ".repeat(12_usize.saturating_sub(state.len()))),
        if member.is_in {
            Span::raw("in         ")
        } else {
            Span::styled("out        ", theme::QUIET)
        },
    ]);
    let is_live = member.state == State::Live;
    let notes = [
        (is_live && session.has_missed()).then(|| "missed input".into()),
        silence(member)
            .filter(|_| is_live)
            .map(|time| format!("no answer for {} s", time.as_secs())),
        session.activity(),
    ];
    line.extend(
        notes.into_iter().flatten().map(|note| Span::styled(format!("[{note}] "), theme::ACTIVITY)),
    );
    if is_current { line.style(theme::CURRENT_TAB) } else { line }
}

//! The keys that matter most just now, for who hesitates after the prefix.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget};

use super::frame::frame;
use super::{Scene, theme};

const COLUMN: usize = 19;

type Hints = &'static [(&'static str, &'static str)];

const ALWAYS: Hints = &[
    ("pick", "hosts"),
    ("split --right", "split right"),
    ("split --down", "split down"),
    ("tab", "new tab"),
    ("copy-mode", "scroll, copy"),
    ("search", "search"),
    ("paste-buffer", "paste"),
    ("close", "close pane"),
    ("workspaces", "workspaces"),
    ("ask-tab-name", "name the tab"),
    ("macro", "macros"),
    ("detach", "detach"),
];
const WITH_TABS: Hints =
    &[("select-tab next", "next tab"), ("select-tab previous", "previous tab")];
const WITH_PANES: Hints = &[
    ("focus next", "next pane"),
    ("pane-numbers", "pane numbers"),
    ("zoom", "zoom"),
    ("layout", "next layout"),
    ("broadcast", "broadcast"),
    ("move", "pane to a tab"),
];
const IN_BROADCAST: Hints = &[
    ("member", "pane in or out"),
    ("compose", "compose line"),
    ("members", "list members"),
    ("fold", "fold"),
];

/// Returns the area that it covers.
pub(super) fn draw(scene: &Scene, room: Rect, buffer: &mut Buffer) -> Rect {
    let (view, bindings) = (scene.view, scene.bindings);
    let sets = [
        (view.broadcast.is_some(), IN_BROADCAST),
        (view.tabs[view.current].panes > 1, WITH_PANES),
        (view.tabs.len() > 1, WITH_TABS),
        (true, ALWAYS),
    ];
    let wanted = sets.iter().filter(|(applies, _)| *applies).flat_map(|(_, set)| *set);
    let bound = |&(command, meaning): &(&str, &'static str)| {
        Some((bindings.key(command)?.to_string().replace("Space", "␣"), meaning))
    };
    let entries = Vec::from_iter(wanted.filter_map(bound));
    let columns = (usize::from(room.width.saturating_sub(2)) / COLUMN).clamp(1, 6);
    let rows = entries.len().div_ceil(columns).max(1);
    let line = |row| {
        Line::from_iter(entries.iter().skip(row).step_by(rows).flat_map(|(key, meaning)| {
            let key = Span::styled(format!("{key:>3} "), theme::FOCUS.bold());
            let width = COLUMN.saturating_sub(key.width());
            [key, Span::raw(format!("{meaning:width$.width$}"))]
        }))
    };
    let height = (rows as u16 + 2).min(room.height);
    let area = Rect { y: room.bottom() - height, height, ..room };
    let more = [("show-keys", "all keys"), ("palette", "commands"), ("guard cancel", "cancel")];
    let more = Vec::from_iter(more.iter().filter_map(bound));
    let more = Vec::from_iter(more.iter().map(|(key, meaning)| (key.as_str(), *meaning)));
    let block = frame(&format!("{}, then", bindings.prefix), &more, room.width);
    Clear.render(area, buffer);
    Paragraph::new(Vec::from_iter((0..rows).map(line))).block(block).render(area, buffer);
    area
}

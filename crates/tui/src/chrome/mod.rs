//! Everything on the screen that is not a pane's own text.

mod border;
mod cheat_sheet;
mod compose;
mod fold;
pub(crate) mod frame;
mod guard;
mod help;
pub(crate) mod hints;
mod members;
pub(crate) mod numbers;
mod status;
pub(crate) mod theme;
pub(crate) mod tint;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph, Widget};
use sessmux_core::{Area, Asked, View};

use crate::bindings::Bindings;
use crate::compose::Composer;
use crate::members::Members;
use crate::mode::Mode;

pub(crate) struct Scene<'a> {
    pub(crate) view: &'a View,
    pub(crate) mode: &'a Mode,
    pub(crate) members: Option<&'a Members>,
    pub(crate) composer: Option<&'a Composer>,
    pub(crate) notice: Option<&'a str>,
    pub(crate) bindings: &'a Bindings,
    pub(crate) read_only: bool,
    /// Set while keys go to copy mode.
    pub(crate) copy: Option<crate::copy::Status>,
    pub(crate) palette: &'a crate::draw::Palette,
    pub(crate) takes_mouse: bool,
}

impl Scene<'_> {
    /// The question that keys answer now.
    fn asked(&self) -> Option<&Asked> {
        let focus = self.view.tiles.iter().find(|tile| tile.focused)?;
        let has_panel = self.members.is_some() || self.composer.is_some() || self.copy.is_some();
        focus.asked.as_ref().filter(|_| matches!(self.mode, Mode::Pane) && !has_panel)
    }
}

/// Drawn when the view changes, and never for a pane's output.
pub(crate) struct Chrome {
    pub(crate) buffer: Buffer,
    /// The part of the screen that panes may draw on.
    pub(crate) room: Rect,
    /// The part of `buffer` that covers panes.
    pub(crate) overlay: Rect,
    /// In a folded tab, the place of the focused pane.
    pub(crate) live: Option<Rect>,
    /// Where text is being typed, if not into a pane.
    pub(crate) cursor: Option<Position>,
    /// These cover panes too.
    pub(crate) numbers: Vec<Rect>,
    pub(crate) targets: Targets,
}

/// What a click on each place means.
pub(crate) type Targets = Vec<(Rect, Target)>;

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Command(&'static str),
    Tab(usize),
    /// A group of a folded tab, by one of its panes.
    Group(sessmux_core::PaneId),
    /// The border of this pane, and what is inside.
    Tile(sessmux_core::PaneId),
}

impl Chrome {
    pub(crate) fn draw(screen: Rect, scene: &Scene) -> Self {
        let room = Rect { height: (screen.height - 1).max(1), ..screen };
        let mut buffer = Buffer::empty(screen);
        border::draw(scene.view, room, &mut buffer);
        let tiles = scene.view.tiles.iter();
        let mut targets = Targets::from_iter(tiles.filter_map(|tile| {
            Some((rect(tile.border?).intersection(room), Target::Tile(tile.session.id())))
        }));
        let status = Rect { y: room.height, height: screen.height - room.height, ..screen };
        // Panes keep their size above the compose line, and show the rows up to their cursors.
        let sheet = scene.composer.map(|composer| compose::Sheet::new(composer, room));
        let room = Rect { height: sheet.as_ref().map_or(room.height, |it| it.area.y), ..room };
        let used = rect(scene.view.area).intersection(room);
        let fold = scene.view.fold.as_ref().filter(|_| scene.members.is_none());
        let live = fold.map(|fold| fold::draw(fold, scene, used, &mut buffer, &mut targets));
        let in_panel = match scene.members {
            Some(list) => members::draw(list, room, &mut buffer),
            None => sheet.and_then(|sheet| sheet.draw(&mut buffer)),
        };
        let (in_status, notice_fits) = status::draw(scene, status, &mut buffer, &mut targets);
        let mut cursor = in_status.or(in_panel);
        let preamble =
            scene.asked().map(|asked| asked.preamble.as_str()).filter(|text| !text.is_empty());
        let overlay = match (scene.mode, preamble.or(scene.notice)) {
            (Mode::Popup(popup), _) => {
                let cover = popup.draw(scene, room, &mut buffer);
                cursor = cover.cursor;
                cover.area
            }
            (Mode::Help { scroll }, _) => help::draw(scene.bindings, *scroll, room, &mut buffer),
            _ if let Some(held) = &scene.view.held => guard::draw(held, scene, room, &mut buffer),
            (Mode::Prefix { hints_due: None }, _) => cheat_sheet::draw(scene, room, &mut buffer),
            (_, Some(notice)) if !notice_fits => long_notice(notice, room, &mut buffer),
            _ => Rect::ZERO,
        };
        let room = if scene.members.is_some() { Rect::ZERO } else { room };
        let numbers = match scene.mode {
            Mode::Numbers { .. } => numbers::draw(scene.view, room, &mut buffer),
            _ => Vec::new(),
        };
        Self { numbers, targets, buffer, room, overlay, live, cursor }
    }
}

fn long_notice(text: &str, room: Rect, buffer: &mut Buffer) -> Rect {
    let lines = textwrap::wrap(text, usize::from(room.width.saturating_sub(2)).max(1));
    let height = lines.len().min(usize::from(room.height / 2)) as u16;
    let area = Rect { y: room.height - height, height, ..room };
    Clear.render(area, buffer);
    let block = Block::new().padding(ratatui::widgets::Padding::horizontal(1));
    Paragraph::new(Vec::from_iter(lines.into_iter().map(Line::raw)))
        .style(theme::NOTICE)
        .block(block)
        .render(area, buffer);
    area
}

pub(crate) fn rect(area: Area) -> Rect {
    Rect::new(area.left, area.top, area.columns, area.rows)
}

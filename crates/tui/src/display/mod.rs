//! Which parts of the screen to draw, and when.

mod pane;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;
use sessmux_core::{Attachment, Notice, Session};
use sessmux_vt::{Size, Terminal};
use tokio::time::Instant;

use self::pane::Pane;
use crate::chrome::{Chrome, Scene, rect};
use crate::draw::{Canvas, KeywordCache, Outer, Wanted};
use crate::title;

/// Output that keeps coming is drawn this often.
const FRAME: Duration = Duration::from_millis(16);
/// After a key, this many changes of the focused pane are drawn without waiting for a frame: its
/// echo, and the start of what it caused.
const EAGER_DRAWS: u8 = 3;
/// A frame this long is marked for terminals that can show it all at once.
const LARGE_FRAME: usize = 256;

pub(crate) struct Display {
    /// What the terminal has not taken yet. Nothing is drawn until it has, so a slow terminal
    /// gets fewer frames and no backlog.
    pub(crate) unsent: Vec<u8>,
    /// What the program of a pane that shows has last given the clipboard.
    pub(crate) copied: Option<(Arc<Session>, bytes::Bytes)>,
    canvas: Canvas,
    keywords: KeywordCache,
    outer: Outer,
    /// What the title calls this workspace.
    name: String,
    chrome: Option<Chrome>,
    panes: Vec<Pane>,
    wanted: Wanted,
    next_frame: Instant,
    eager_draws: u8,
    takes_mouse: bool,
    /// Painting a pane has panicked, which ended that pane. If it happens again, the fault is
    /// likely this client's, which then ends instead of hanging up every pane that it shows.
    has_ended_pane: bool,
}

impl Display {
    pub(crate) fn new(size: Size) -> Self {
        let mut unsent = Vec::new();
        Self {
            outer: Outer::enter(&mut unsent),
            unsent,
            name: String::new(),
            copied: None,
            canvas: Canvas::new(size),
            keywords: KeywordCache::default(),
            chrome: None,
            panes: Vec::new(),
            wanted: Wanted::default(),
            next_frame: Instant::now(),
            eager_draws: 0,
            takes_mouse: false,
            has_ended_pane: false,
        }
    }

    /// Forgets what the terminal shows. `compose` must come before the next `draw`.
    pub(crate) fn reset(&mut self, size: Size) {
        self.canvas = Canvas::new(size);
    }

    pub(crate) fn use_kitty_keys(&mut self) {
        self.outer.use_kitty_keys(&mut self.unsent);
    }

    /// Whether the focused pane has asked for extended keys.
    pub(crate) fn has_extended_keys(&self) -> bool {
        self.wanted.modes.keys != sessmux_vt::KeyEncoding::Legacy
    }

    pub(crate) fn expect_echo(&mut self) {
        self.eager_draws = EAGER_DRAWS;
    }

    pub(crate) fn alert(&mut self, notice: &Notice) {
        if notice.desktop {
            // With our name first, since some terminals take a leading number for a command.
            let text = notice.text.replace(char::is_control, " ");
            self.unsent.extend(format!("\x1b]9;sessmux: {text}\x1b\\").bytes());
        }
        self.unsent.extend(notice.bell.then_some(0x07));
    }

    pub(crate) fn next_frame(&self) -> Instant {
        self.next_frame
    }

    /// Each pane that shows, where, and whether it has the focus.
    pub(crate) fn places(&self) -> impl Iterator<Item = (&Arc<Session>, Rect, bool)> {
        self.panes.iter().map(|pane| (&pane.session, pane.area, pane.focused))
    }

    pub(crate) fn chrome(&self) -> Option<&Chrome> {
        self.chrome.as_ref()
    }

    /// Whether a pane holds a terminal that this very display draws on, as through ssh to here.
    pub(crate) fn shows_itself(&self) -> bool {
        self.panes.iter().any(|pane| title::names(&pane.nested, &self.name))
    }

    /// Lays a new view out, and draws all of it.
    pub(crate) fn compose(
        &mut self,
        scene: &Scene,
        attachment: &Attachment,
        copies: &mut crate::copy::Copies,
        now: Instant,
    ) {
        self.name = title::of(&scene.view.workspace);
        self.canvas.set_palette(scene.palette);
        self.takes_mouse = scene.takes_mouse;
        let chrome = Chrome::draw(self.canvas.area(), scene);
        self.canvas.paint_widgets(&chrome.buffer, self.canvas.area());
        let place = |content: Rect| match chrome.live {
            Some(live) => Rect {
                width: live.width.min(content.width),
                height: live.height.min(content.height),
                ..live
            },
            None => content.intersection(chrome.room),
        };
        let panes = scene.view.tiles.iter().map(|tile| {
            let keywords = self.keywords.get(&tile.look.highlights, scene.palette);
            Pane {
                session: tile.session.clone(),
                watch: attachment.watch(&tile.session),
                area: place(rect(tile.content)),
                focused: tile.focused,
                drawn_version: 0,
                nested: String::new(),
                is_retitled: false,
                copying: copies.paint(
                    tile.session.id(),
                    place(rect(tile.content)),
                    (scene.palette, keywords.as_deref()),
                    &mut self.canvas,
                ),
                held_until: None,
                overdue: None,
                keywords,
            }
        });
        for old in std::mem::replace(&mut self.panes, panes.collect()) {
            old.take_copied(&mut self.copied);
        }
        self.chrome = Some(chrome);
        self.next_frame = now;
        self.draw(now);
        self.retitle();
    }

    fn retitle(&mut self) {
        let nested = self.panes.iter().map(|pane| pane.nested.as_str());
        self.outer.set_title(title::around(&self.name, nested), &mut self.unsent);
    }

    /// Draws the changes that are due, and says when the rest will be.
    pub(crate) fn draw(&mut self, now: Instant) -> Option<Instant> {
        let is_frame = now >= self.next_frame;
        let (is_eager, mut drew, mut retitles) = (self.eager_draws > 0, false, false);
        for pane in self.panes.iter_mut().filter(|pane| is_frame || pane.focused && is_eager) {
            if pane.watch.take_change() || pane.held_until.is_some_and(|until| until <= now) {
                pane.take_copied(&mut self.copied);
                let session = pane.session.clone();
                let mut paint = |terminal: &Terminal| {
                    pane.paint(terminal, &mut self.canvas, &mut self.wanted, now)
                };
                let painted = match self.has_ended_pane {
                    false => session.examine(paint),
                    true => Some(paint(&session.terminal())),
                };
                self.has_ended_pane |= painted.is_none();
                drew |= painted == Some(true);
                retitles |= std::mem::take(&mut pane.is_retitled);
                self.eager_draws = self.eager_draws.saturating_sub(pane.focused.into());
            }
            if pane.watch.take_bell() {
                self.unsent.push(0x07);
            }
        }
        if retitles {
            self.retitle();
        }
        if drew {
            self.finish_frame();
            if is_frame {
                // A late frame does not put off the next, so a program that draws 60 a second loses none.
                self.next_frame = (self.next_frame + FRAME).max(now + FRAME / 4);
            }
        }
        let due = |pane: &Pane| if pane.watch.has_changed() { Some(now) } else { pane.held_until };
        self.panes.iter().filter_map(due).min().map(|due| due.max(self.next_frame))
    }

    fn finish_frame(&mut self) {
        let Some(chrome) = &self.chrome else { return };
        let start = self.unsent.len();
        self.canvas.paint_widgets(&chrome.buffer, chrome.overlay);
        chrome.numbers.iter().for_each(|area| self.canvas.paint_widgets(&chrome.buffer, *area));
        self.canvas.flush(&mut self.unsent);
        let in_pane = self.wanted.cursor.filter(|&cursor| !chrome.overlay.contains(cursor.into()));
        let cursor = chrome.cursor.map(Into::into).or(in_pane);
        if let Some((column, row)) = cursor {
            self.canvas.move_cursor(column, row, &mut self.unsent);
        }
        let mut wanted = Wanted { cursor, ..self.wanted };
        if self.takes_mouse {
            wanted.modes.mouse = wanted.modes.mouse.max(sessmux_vt::MouseTracking::Drag);
        }
        self.outer.set(wanted, &mut self.unsent);
        if self.unsent.len() - start > LARGE_FRAME {
            self.unsent.splice(start..start, *b"\x1b[?2026h");
            self.unsent.extend(b"\x1b[?2026l");
        }
    }
}

//! The event loop of one attached terminal.

use std::io;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use sessmux_core::{Attachment, Error, Reply};
use sessmux_vt::Size;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::bindings::Bindings;
use crate::chrome::Scene;
use crate::compose::Composer;
use crate::display::Display;
use crate::draw::Palette;
use crate::input::Tokenizer;
use crate::inquiry::Inquiry;
use crate::members::Members;
use crate::menu::Menu;
use crate::mode::Mode;
use crate::tty::Tty;

/// How long a notice stays, if no key comes first.
const NOTICE_TIME: Duration = Duration::from_secs(6);
/// A workspace that shows itself does so in its first frames.
const LOOP_CHECK_TIME: Duration = Duration::from_secs(3);

/// Why a terminal is no longer attached.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// The user detached from the workspace of this name.
    Detached(String),
    /// The workspace is gone.
    Closed,
    /// The terminal is inside the workspace that it was to show.
    Loop,
}

pub(crate) type Running = Pin<Box<dyn Future<Output = Result<Reply, Error>> + Send>>;

pub(crate) struct Client {
    pub(crate) attachment: Arc<Attachment>,
    pub(crate) display: Display,
    pub(crate) bindings: Bindings,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) inquiry: Inquiry,
    pub(crate) mode: Mode,
    /// The list of members, which covers the compose line if both are open.
    pub(crate) members: Option<Members>,
    pub(crate) composer: Composer,
    pub(crate) copies: crate::copy::Copies,
    /// The command that runs is the last of the panel that asked for it.
    pub(crate) finishes_panel: bool,
    pub(crate) size: Size,
    pub(crate) workspace: String,
    /// Keys wait while a command runs, so that they reach the pane that it opens.
    pub(crate) running: Option<Running>,
    pub(crate) exit: Option<Exit>,
    /// This client's own state has changed since the screen was composed.
    pub(crate) is_stale: bool,
    pub(crate) notice: Option<(String, Instant)>,
    /// The `[ui]` section, as of attaching or the last `reload`.
    pub(crate) ui: sessmux_inventory::Ui,
    /// What the mouse has held on to since its button went down.
    pub(crate) grip: Option<crate::mouse::Grip>,
    pub(crate) repeats_until: Option<Instant>,
}

/// Shows a workspace on a terminal in raw mode until the user detaches. `size` follows the size
/// of that terminal. However this ends, write [`restore`](crate::restore) to it afterwards.
pub async fn attach(
    attachment: Attachment,
    terminal: OwnedFd,
    mut size: watch::Receiver<Size>,
    warnings: Vec<String>,
) -> io::Result<Exit> {
    let tty = Tty::new(terminal)?;
    let mut client = Client::new(attachment, *size.borrow_and_update(), warnings);
    let mut buffer = vec![0; 4096];
    let mut may_loop = true;
    let (attached, mut last_read) = (Instant::now(), Instant::now());
    loop {
        client.handle_input();
        tty.write(&mut client.display.unsent)?;
        let now = Instant::now();
        let answer_due = if client.running.is_none() { client.expire_answer(now) } else { None };
        let can_draw = client.display.unsent.is_empty();
        let next_draw = if can_draw { client.draw(now) } else { None };
        if !can_draw && client.attachment.is_closed() {
            return Ok(Exit::Closed);
        }
        if may_loop && now < attached + LOOP_CHECK_TIME && client.display.shows_itself() {
            // Only the client that has closed the circle leaves it.
            may_loop = false;
            if client.attachment.is_newcomer() {
                client.exit = Some(Exit::Loop);
            }
        }
        if let Some(exit) = client.exit.take() {
            _ = client.outwait_replies(&tty).await;
            return Ok(exit);
        }
        if can_draw {
            tty.write(&mut client.display.unsent)?;
        }
        let is_idle = client.running.is_none();
        let input_due =
            client.tokenizer.patience().filter(|_| is_idle).map(|wait| last_read + wait);
        tokio::select! {
            biased;
            Ok(()) = size.changed() => client.resize(*size.borrow_and_update()),
            result = or_never(client.running.as_mut()) => client.finish_command(result),
            count = tty.read(&mut buffer), if is_idle => {
                client.tokenizer.push(&buffer[..count?]);
                last_read = Instant::now();
            }
            () = sleep_until(input_due) => client.tokenizer.expire(),
            room = tty.writable(), if !client.display.unsent.is_empty() => room?,
            () = client.attachment.changed() => {}
            () = sleep_until(next_draw.into_iter().chain(answer_due).min()) => {}
        }
    }
}

async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => std::future::pending().await,
    }
}

async fn sleep_until(due: Option<Instant>) {
    or_never(due.map(tokio::time::sleep_until)).await;
}

impl Client {
    pub(crate) fn new(attachment: Attachment, size: Size, mut warnings: Vec<String>) -> Self {
        attachment.resize(size);
        let bindings = Bindings::new(&attachment.config()).unwrap_or_else(|error| {
            warnings.push(format!("{error}\nThe default keys apply until this is mended."));
            Bindings::default()
        });
        let mut client = Self {
            ui: attachment.config().ui().clone(),
            grip: None,
            repeats_until: None,
            attachment: Arc::new(attachment),
            display: Display::new(size),
            bindings,
            tokenizer: Tokenizer::default(),
            inquiry: Inquiry::new(),
            mode: Mode::Pane,
            members: None,
            composer: Composer::default(),
            copies: Default::default(),
            finishes_panel: false,
            size,
            workspace: String::new(),
            running: None,
            exit: None,
            is_stale: true,
            notice: None,
        };
        client.notify(warnings.join("\n"));
        client
    }

    pub(crate) fn notify(&mut self, text: String) {
        if !text.is_empty() {
            self.is_stale |= self.notice.as_ref().is_none_or(|(shown, _)| *shown != text);
            self.notice = Some((text, Instant::now() + NOTICE_TIME));
        }
    }

    pub(crate) fn resize(&mut self, size: Size) {
        self.size = size;
        self.attachment.resize(size);
        self.display.reset(size);
        self.is_stale = true;
    }

    fn reload(&mut self, config: &sessmux_inventory::Config) {
        match Bindings::new(config) {
            Ok(bindings) => {
                (self.bindings, self.ui) = (bindings, config.ui().clone());
                self.notify("The config was reloaded".into());
            }
            Err(error) => self.notify(format!("{error}\nThe config was not reloaded.")),
        }
    }

    pub(crate) fn finish_command(&mut self, result: Result<Reply, Error>) {
        (self.running, self.is_stale) = (None, true);
        self.accept_focus();
        match std::mem::take(&mut self.mode) {
            Mode::Popup(mut popup) => return self.follow(popup.finished(result), popup),
            other => self.mode = other,
        }
        self.open_manager();
        if self.tell_panels(&result) {
            return;
        }
        self.notify(match result {
            Ok(reply) if !reply.macros.is_empty() => {
                return self.open_popup(Menu::of_macros(reply.macros));
            }
            Ok(reply) => (reply.output + &reply.warnings.join("\n")).trim_end().into(),
            Err(error) => error.to_string(),
        });
    }

    /// Draws what is due, and says when to come back.
    pub(crate) fn draw(&mut self, now: Instant) -> Option<Instant> {
        self.is_stale |= self.notice.take_if(|(_, until)| *until <= now).is_some();
        let next_scroll = self.scroll_under_drag(now);
        let mut next_hints = None;
        if let Mode::Prefix { hints_due } = &mut self.mode {
            self.is_stale |= hints_due.take_if(|due| *due <= now).is_some();
            next_hints = *hints_due;
        }
        self.is_stale |= self.members.as_ref().and_then(Members::due).is_some_and(|due| due <= now);
        if self.is_stale || self.attachment.is_stale() && now >= self.display.next_frame() {
            self.compose(now);
        }
        let next_draw = self.display.draw(now);
        self.relay_copy();
        let next_draw = if self.is_stale { Some(now) } else { next_draw };
        let next_view = self.attachment.is_stale().then(|| self.display.next_frame());
        let next_list = self.members.as_ref().and_then(Members::due);
        [
            next_draw,
            next_scroll,
            next_view,
            next_hints,
            next_list,
            self.notice.as_ref().map(|(_, until)| *until),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    fn compose(&mut self, now: Instant) {
        let Some(view) = self.attachment.view() else { return self.exit = Some(Exit::Closed) };
        self.open_manager();
        if let Some(notice) = self.attachment.take_notice() {
            self.display.alert(&notice);
            self.notify(notice.text);
        }
        if let Some(config) = self.attachment.take_reloaded() {
            self.reload(&config);
        }
        let palette =
            Palette::new(&self.ui, |name| self.attachment.variable(name), self.inquiry.is_light);
        let held = self.attachment.is_held().then(|| {
            format!("The pane closed. {} Enter types into the broadcast", self.bindings.prefix)
        });
        let held = held.or((self.running.is_none() && self.is_displaced()).then(|| {
            format!("Copy mode lost its pane. {} Enter types here", self.bindings.prefix)
        }));
        if let Some(members) = &mut self.members {
            members.fit(self.size.rows);
            members.refresh(&self.attachment);
        }
        let focus = view.tiles.iter().find(|tile| tile.focused);
        self.composer.refresh(&self.attachment, focus.map(|tile| &tile.session));
        self.copies.prune();
        let scene = Scene {
            copy: self.copies.status(&view).filter(|_| !self.has_panel()),
            members: self.members.as_ref(),
            composer: Some(&self.composer).filter(|it| it.is_open && self.members.is_none()),
            view: &view,
            mode: &self.mode,
            notice: held
                .as_ref()
                .or(self.notice.as_ref().map(|(text, _)| text))
                .map(String::as_str),
            bindings: &self.bindings,
            read_only: self.attachment.is_read_only(),
            palette: &palette,
            takes_mouse: self.ui.mouse,
        };
        self.display.compose(&scene, &self.attachment, &mut self.copies, now);
        (self.workspace, self.is_stale) = (view.workspace, false);
    }
}

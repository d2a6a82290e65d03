//! One byte stream, its screen, and the task that joins them.

mod answer;
mod aside;
mod connect;
mod control;
mod cooling;
mod driver;
mod echo;
mod folder;
mod idle;
mod input;
mod line;
mod lines;
mod logging;
mod look;
mod origin;
mod outer;
mod pace;
mod pasting;
mod posture;
mod precedence;
mod pump;
mod queue;
mod receipt;
mod refusal;
mod retry;
mod screen;
mod show;
mod state;
mod stir;
mod tape;
mod task;
mod tunnels;
mod typing;
mod watch;

use std::ops::Deref;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sessmux_vt::{Size, Terminal};
use tokio::sync::Notify;
use tokio::task::AbortHandle;

pub use aside::{Asked, Interview};
use control::Control;
pub(crate) use driver::one_line;
pub use driver::{Driver, Errand};
pub(crate) use folder::start_in;
pub use idle::Lull;
pub use input::{Input, Paste};
pub use line::Line;
pub use lines::Lines;
pub use logging::warn_of_logs;
pub(crate) use origin::{Origin, Source};
pub(crate) use outer::Focus;
pub(crate) use pace::Pace;
pub use pasting::PasteJob;
pub(crate) use pasting::{Order, Pasting};
pub use posture::{Posture, is_password_prompt};
pub use queue::INPUT_LIMIT;
pub use receipt::Receipt;
pub use refusal::Refusal;
use screen::Screen;
pub(crate) use state::Audience;
pub use state::State;
pub use tape::{Stroke, Tape};
pub(crate) use watch::Flag;
pub use watch::Watch;

use crate::panics::trip;
use crate::{Automation, Notice, PaneId};

/// What a session tells its owner, with no lock held.
pub(crate) enum Report {
    StateChanged,
    Stirred(crate::Mark),
    /// It ended with nothing left to read.
    Done,
    Notice(Notice),
}

/// A local program or a connection to a host. It outlives reconnections.
pub struct Session {
    id: PaneId,
    label: String,
    is_host: bool,
    screen: Mutex<Screen>,
    control: Mutex<Control>,
    told: stir::Told,
    automation: Option<Arc<dyn Automation>>,
    tape: Mutex<Option<Tape>>,
    /// No other lock of a session or of the registry is taken under it.
    log: Mutex<Option<Box<crate::log::Log>>>,
    mask: sessmux_secrets::Mask,
    look: Mutex<sessmux_inventory::Look>,
    /// Held while a question is open beside the live pane.
    asking: tokio::sync::Mutex<()>,
    tunnels: Mutex<tunnels::Tunnels>,
    watches: Mutex<Vec<Weak<Watch>>>,
    /// Tells the task to look at `control` and the size.
    work: Notify,
    restart: Notify,
    /// Tells the task of a panic that was caught elsewhere.
    broken: Arc<Notify>,
    history_loosened: Notify,
    state_changed: Notify,
    report: Box<dyn Fn(Report) + Send + Sync>,
    task: OnceLock<AbortHandle>,
}

impl Session {
    pub(crate) fn new(
        id: PaneId,
        origin: Origin,
        size: Size,
        history: usize,
        automation: Option<Arc<dyn Automation>>,
        report: impl Fn(Report) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let broken = Arc::new(Notify::new());
        Arc::new(Self {
            id,
            label: origin.label(),
            is_host: origin.source.host().is_some(),
            screen: Mutex::new(Screen::new(size, history, broken.clone())),
            control: Mutex::new(Control::new(origin)),
            told: stir::Told::default(),
            automation,
            tape: Mutex::default(),
            log: Mutex::default(),
            mask: Default::default(),
            look: Mutex::default(),
            asking: tokio::sync::Mutex::default(),
            tunnels: Mutex::default(),
            watches: Mutex::default(),
            work: Notify::new(),
            restart: Notify::new(),
            broken,
            history_loosened: Notify::new(),
            state_changed: Notify::new(),
            report: Box::new(report),
            task: OnceLock::new(),
        })
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.task.get_or_init(|| tokio::spawn(self.clone().run()).abort_handle());
    }

    /// Hangs up, for good.
    pub(crate) fn close(&self) {
        self.task.get().inspect(|task| task.abort());
        self.control.lock().enter(State::Ended, Audience::Program);
        self.state_changed.notify_waiters();
        self.set_log(None);
        crate::memory::release_soon();
    }

    /// Drops the connection, if there is one, and makes another. The screen and history stay.
    /// `shares_line` says that other panes still hold whatever line was being typed.
    pub(crate) fn reconnect(&self, origin: Origin, shares_line: bool) {
        let mut control = self.control.lock();
        control.origin = origin;
        control.mid_line &= shares_line;
        control.is_in_doubt = false;
        control.enter(State::Connecting, Audience::Program);
        self.restart.notify_one();
    }

    /// The id of its pane.
    pub fn id(&self) -> PaneId {
        self.id
    }

    /// The name of its host, or of its local program.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The name of its host, unless it is a local program.
    pub fn host(&self) -> Option<&str> {
        self.is_host.then_some(&self.label)
    }

    /// Where it is in its life.
    pub fn state(&self) -> State {
        let control = self.control.lock();
        if control.aside.is_some() { State::Asking } else { control.state }
    }

    /// Waits until it is no longer connecting, nor going through login steps.
    pub(crate) async fn settled(&self) -> State {
        loop {
            let changed = self.state_changed.notified();
            match self.state() {
                State::Connecting => changed.await,
                State::Live if self.audience() == Audience::Steps => changed.await,
                state => return state,
            }
        }
    }

    /// What automation is doing in it, or the last thing that it had to say.
    pub fn activity(&self) -> Option<String> {
        let control = self.control.lock();
        let question = control.aside.as_ref().map(|aside| &aside.question.prompt);
        question
            .or(control.wheel.as_ref().map(|wheel| &wheel.activity))
            .or(control.remark.as_ref())
            .cloned()
    }

    /// Its screen. Output waits while this is held.
    pub fn terminal(&self) -> impl Deref<Target = Terminal> + '_ {
        let terminal = self.terminal_mut();
        trip("read", terminal.title());
        terminal
    }

    /// Has `read` look at its screen. A panic in there ends this session, and not the reader.
    pub fn examine<T>(&self, read: impl FnOnce(&Terminal) -> T) -> Option<T> {
        let mut screen = self.screen.lock();
        screen.fitted();
        screen.attempt(|terminal| {
            trip("draw", terminal.title());
            read(terminal)
        })
    }

    pub(crate) fn clear_history(&self) {
        self.terminal_mut().clear_history();
        crate::memory::release_soon();
    }

    pub(crate) fn notify(&self, notice: Notice) {
        (self.report)(Report::Notice(notice));
    }

    /// Whether its logout steps have yet to be tried since the user last typed.
    pub(crate) fn take_logout(&self) -> bool {
        !std::mem::replace(&mut self.control.lock().tried_logout, true)
    }

    /// Why the last attempt to connect failed.
    pub(crate) fn failure(&self) -> Option<String> {
        self.control.lock().failure.clone()
    }

    /// Why it has ended, if it has.
    pub(crate) fn reason(&self) -> Option<String> {
        let control = self.control.lock();
        control.reason.clone().filter(|_| control.state == State::Ended)
    }

    /// What its host may be called in its output.
    pub(crate) fn names(&self) -> Vec<String> {
        let control = self.control.lock();
        let host = control.origin.source.host();
        host.into_iter().flat_map(|host| [host.name.clone(), host.address.clone()]).collect()
    }

    pub(crate) fn audience(&self) -> Audience {
        self.control.lock().reader()
    }

    /// Whether the last key that was typed left a line unfinished.
    pub fn is_mid_line(&self) -> bool {
        self.control.lock().mid_line
    }

    /// Refuses typed keys until a new line starts.
    pub(crate) fn skip_line(&self) {
        let mut control = self.control.lock();
        (control.mid_line, control.skips_line) = (true, true);
    }

    pub(crate) fn admits(&self, audience: &Audience) -> Result<(), Refusal> {
        self.control.lock().admits(audience)
    }

    /// Drops input that is still waiting, and returns how many bytes that was.
    pub(crate) fn cancel_input(&self) -> usize {
        let dropped = self.control.lock().cancel_input();
        self.work.notify_one();
        dropped
    }

    pub(crate) fn origin(&self) -> Origin {
        self.control.lock().origin.clone()
    }

    pub(crate) fn size(&self) -> Size {
        self.screen.lock().size
    }

    pub(crate) fn resize(&self, size: Size) {
        let mut screen = self.screen.lock();
        if std::mem::replace(&mut screen.size, size) != size {
            // Before its first output, a program has nothing to redraw.
            screen.resized = self.task.get().map(|_| Instant::now());
            self.work.notify_one();
        }
    }

    pub(crate) fn watch(&self, owner: &Arc<Notify>) -> Arc<Watch> {
        let watch = Arc::new(Watch {
            changed: Flag::new(owner, true),
            bell: Flag::new(owner, false),
            copied: Mutex::default(),
        });
        let mut watches = self.watches.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&watch));
        watch
    }

    fn terminal_mut(&self) -> MappedMutexGuard<'_, Terminal> {
        MutexGuard::map(self.screen.lock(), Screen::fitted)
    }
}

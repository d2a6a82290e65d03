//! One client's hold on a workspace.

mod clipboard;
mod outer;

use std::sync::Arc;

use parking_lot::Mutex;
use sessmux_inventory::Config;
use sessmux_vt::Size;
use tokio::sync::Notify;

use crate::fold::Follower;
use crate::id::ClientId;
use crate::mux::{Client, DETACHED, Receivers};
use crate::roster::open_answers;
use crate::session::Flag;
use crate::{
    Addressees, Caller, Command, Error, Input, Mux, Notice, PaneId, Picker, Refusal, Reply, Roster,
    Session, View, Watch, WorkspaceId, WorkspaceView,
};

/// Lets a client see a workspace and type into it. Dropping it detaches.
pub struct Attachment {
    mux: Mux,
    id: ClientId,
    caller: Caller,
    read_only: bool,
    wake: Arc<Notify>,
    stale: Arc<Flag>,
    /// Held while the tab that shows is folded.
    follower: Mutex<Option<Arc<Follower>>>,
    piping: clipboard::Piping,
    outer: Mutex<outer::Outer>,
}

impl Attachment {
    pub(crate) fn new(mux: &Mux, caller: &Caller, workspace: WorkspaceId, read_only: bool) -> Self {
        if !read_only {
            mux.0.server.adopt_agent(&caller.environment);
        }
        let wake = Arc::new(Notify::new());
        let stale = Arc::new(Flag::new(&wake, true));
        let size = caller.terminal().unwrap_or(DETACHED);
        let mut registry = mux.lock();
        let id = ClientId(registry.new_id());
        registry.clients.insert(
            id,
            Client {
                workspace,
                size,
                read_only,
                held: false,
                notice: None,
                pick: None,
                reloaded: None,
                used: 0,
                stale: stale.clone(),
            },
        );
        registry.use_client(id);
        registry.changes.note();
        Self {
            mux: mux.clone(),
            id,
            caller: caller.clone(),
            read_only,
            wake,
            stale,
            follower: Mutex::default(),
            piping: Default::default(),
            outer: Mutex::default(),
        }
    }

    /// Waits until the view or a watched screen may have changed. Cancel-safe.
    pub async fn changed(&self) {
        self.wake.notified().await;
    }

    /// Whether `view` would give something new.
    pub fn is_stale(&self) -> bool {
        self.stale.is_raised()
    }

    /// Whether the workspace is gone.
    pub fn is_closed(&self) -> bool {
        let registry = self.mux.lock();
        !registry.workspaces.contains_key(&registry.clients[&self.id].workspace)
    }

    /// What to show now, or `None` once the workspace is gone.
    pub fn view(&self) -> Option<View> {
        self.stale.take();
        self.tell_panes();
        let mut registry = self.mux.lock();
        let id = registry.clients[&self.id].workspace;
        registry.note_shown(id);
        let workspace = registry.workspaces.get_mut(&id)?;
        let tab = &mut workspace.tabs[workspace.current];
        *self.follower.lock() = tab.is_folded(workspace.area).then(|| {
            let follower = tab
                .follower
                .upgrade()
                .unwrap_or_else(|| Follower::start(&self.mux, id, tab.id).into());
            tab.follower = Arc::downgrade(&follower);
            follower
        });
        registry.view(id)
    }

    /// Every pane of the tab that shows.
    pub fn roster(&self) -> Roster {
        let registry = self.mux.lock();
        let focus = registry.focus_of(registry.clients[&self.id].workspace);
        focus.map(|focus| registry.roster(focus)).unwrap_or_default()
    }

    /// The session that keys go to.
    pub fn focused_session(&self) -> Option<Arc<Session>> {
        let registry = self.mux.lock();
        let focus = registry.focus_of(registry.clients[&self.id].workspace)?;
        Some(registry.panes[&focus].session.clone())
    }

    /// Every session of its workspace, each with the number of its tab.
    pub fn sessions_by_tab(&self) -> Vec<(usize, Arc<Session>)> {
        let registry = self.mux.lock();
        let workspace = registry.workspaces.get(&registry.clients[&self.id].workspace);
        let tabs = workspace.into_iter().flat_map(|workspace| workspace.tabs.iter().enumerate());
        let session = |pane: PaneId| registry.panes[&pane].session.clone();
        tabs.flat_map(|(index, tab)| {
            tab.layout.panes().into_iter().map(move |pane| (index, session(pane)))
        })
        .collect()
    }

    /// Who would get a text that is composed now.
    pub fn addressees(&self) -> Addressees {
        let registry = self.mux.lock();
        let focus = registry.focus_of(registry.clients[&self.id].workspace);
        Addressees::among(focus.map(|focus| registry.receivers(focus)).unwrap_or_default())
    }

    /// A composed text with the values of one session, or else what it lacks.
    pub fn preview(&self, text: &str, session: &Session) -> Result<String, Error> {
        Ok(self.config().values(session.origin().source.host(), &open_answers(text)).text(text)?)
    }

    /// What any client has composed and sent, the newest first.
    pub fn composed(&self) -> Vec<String> {
        self.mux.0.composed.lock().iter().cloned().collect()
    }

    /// Has `changed` return when a session's screen changes.
    pub fn watch(&self, session: &Session) -> Arc<Watch> {
        session.watch(&self.wake)
    }

    /// The newest config that loaded.
    pub fn config(&self) -> Arc<Config> {
        self.mux.last_config()
    }

    /// Whether this client may only watch.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Whether its keys are refused, because a pane has closed and left the focus in a broadcast.
    pub fn is_held(&self) -> bool {
        self.mux.lock().is_held(self.id)
    }

    /// What a pane of its workspace has had to say since the last call.
    pub fn take_notice(&self) -> Option<Notice> {
        self.mux.lock().clients.get_mut(&self.id)?.notice.take()
    }

    /// The config that `reload` has read, if it has since the last call.
    pub fn take_reloaded(&self) -> Option<Arc<Config>> {
        self.mux.lock().clients.get_mut(&self.id)?.reloaded.take()
    }

    /// The variables of the client, which say what its terminal can do.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.caller.environment.get(name)
    }

    /// The editor that this client's user has chosen, as a shell command.
    pub fn editor(&self) -> Option<&str> {
        self.caller.editor()
    }

    /// Every tab of every workspace.
    pub fn outline(&self) -> Vec<WorkspaceView> {
        self.mux.lock().outline()
    }

    /// The connection manager that `pick` has asked this client to show.
    pub fn take_picker(&self) -> Option<Picker> {
        Picker::take(&self.mux, self.id)
    }

    pub(crate) fn id(&self) -> ClientId {
        self.id
    }

    /// Lets its keys through again.
    pub fn release(&self) {
        self.mux.lock().clients.get_mut(&self.id).expect("it is attached").held = false;
    }

    /// Whether it attached last, of several clients.
    pub fn is_newcomer(&self) -> bool {
        let registry = self.mux.lock();
        registry.clients.len() > 1 && registry.clients.keys().next_back() == Some(&self.id)
    }

    /// Records the size of the client's terminal.
    pub fn resize(&self, size: Size) {
        let mut registry = self.mux.lock();
        let client = registry.clients.get_mut(&self.id).expect("it is attached");
        client.size = size;
        let workspace = client.workspace;
        registry.follow_leader(workspace);
    }

    /// Types into the focused pane, and so into its broadcast. Returns the sessions that did not
    /// take it, but for those of a broadcast that had already missed the last key.
    pub fn type_input(&self, input: &Input) -> Vec<(Arc<Session>, Refusal)> {
        if self.read_only {
            return Vec::new();
        }
        if let Input::Focus(gained) = input {
            self.set_focused(*gained);
            return Vec::new();
        }
        let mut registry = self.mux.lock();
        let workspace = registry.clients[&self.id].workspace;
        let Some(pane) = registry.focus_of(workspace) else { return Vec::new() };
        let focus = registry.panes[&pane].session.clone();
        if let Input::Mouse(_) = input {
            // It means something only to the screen that the user is looking at.
            drop(registry);
            _ = focus.send(input);
            return Vec::new();
        }
        if registry.is_held(self.id) {
            return vec![(focus, Refusal::Held)];
        }
        registry.use_client(self.id);
        let is_broadcast = registry.is_broadcasting(pane);
        let stage = registry.tab_of(pane).broadcast_stage();
        let rollout =
            stage.filter(|_| is_broadcast && input.is_interrupt()).map(|it| it.interrupt.clone());
        drop(registry);
        let refused = match is_broadcast.then(|| self.mux.broadcasting_of(pane)) {
            // A pane that has closed meanwhile passes its key on to no other.
            Some(to) => to.map(|to| self.mux.broadcast(&to, input)).unwrap_or_default(),
            None => Receivers { all: vec![focus.clone()], focus }.deliver(input, |_| true),
        };
        rollout.inspect(|interrupt| interrupt.notify_one());
        if !refused.is_empty() {
            // A pane that refuses a key may take the next, or refuse it for another reason.
            self.mux.lock().redraw(workspace);
        }
        refused
    }

    /// Whether this is a Ctrl-C, while a rollout runs in the tab that shows.
    pub fn would_stop_rollout(&self, input: &Input) -> bool {
        let registry = self.mux.lock();
        let focus = registry.focus_of(registry.clients[&self.id].workspace);
        input.is_interrupt() && focus.is_some_and(|focus| registry.tab_of(focus).stage.is_some())
    }

    /// The question to ask before a key runs `command`, if it needs one. The command is tied to
    /// the pane that the question names, wherever the focus is by the time of the answer.
    pub fn question(&self, command: &mut Command) -> Option<String> {
        let registry = self.mux.lock();
        let focus = registry.focus_of(registry.clients[&self.id].workspace)?;
        command.question(&registry, focus).filter(|_| !self.read_only)
    }

    /// Runs a command as a key would: on the focused pane of this client's workspace.
    pub async fn run(&self, command: Command) -> Result<Reply, Error> {
        if self.read_only {
            return Err(Error::Failed(
                "this client is read-only; attach without --read-only to make changes".into(),
            ));
        }
        let workspace = {
            let mut registry = self.mux.lock();
            registry.use_client(self.id);
            registry.clients[&self.id].workspace
        };
        let mut caller = self.caller.clone();
        caller.workspace = Some(workspace);
        let result = self.mux.run(command, &caller).await;
        // Before the keys that have waited for the command.
        self.tell_panes();
        result
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let mut registry = self.mux.lock();
        if let Some(client) = registry.clients.remove(&self.id) {
            // The client may be unwinding from this very call, and a second panic would abort.
            crate::panics::caught(|| registry.follow_leader(client.workspace));
            // Its shells may have changed folders, which nothing else tells.
            registry.changes.note();
        }
    }
}

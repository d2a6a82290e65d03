//! What a program in a pane is told about the server around it.

use std::os::unix::fs::{FileTypeExt, symlink};
use std::path::PathBuf;
use std::time::SystemTime;

use sessmux_secrets::Environment;

use crate::PaneId;

pub(crate) struct Server {
    socket: PathBuf,
    /// Tells this server from any other, earlier or elsewhere, whose panes have the same ids.
    identity: String,
}

impl Server {
    pub(super) fn new(socket: PathBuf) -> Self {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        Self { socket, identity: format!("{},{started}", std::process::id()) }
    }

    pub(crate) fn socket(&self) -> &std::path::Path {
        &self.socket
    }

    pub(super) fn introduce(&self, environment: &mut Environment, pane: PaneId) {
        environment.set("SESSMUX", &self.identity);
        environment.set("SESSMUX_PANE", pane.to_string());
        environment.set("SESSMUX_SOCKET", &self.socket);
        // These describe the outer terminal, and would mislead programs about the pane.
        for name in
            ["TMUX", "TMUX_PANE", "STY", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "LINES", "COLUMNS"]
        {
            environment.remove(name);
        }
    }

    /// Has a pane use the agent of whichever client attaches last.
    pub(super) fn share_agent(&self, environment: &mut Environment) {
        // A script with an agent of its own must not take the link from the attached user.
        let linked = self.agent_link().canonicalize().ok();
        if linked.is_none_or(|linked| Some(linked) == agent_of(environment))
            && self.adopt_agent(environment)
        {
            environment.set("SSH_AUTH_SOCK", self.agent_link());
        }
    }

    /// The pane that a caller runs in, unless that is a pane of another server.
    pub(crate) fn pane_of(&self, environment: &Environment) -> Option<PaneId> {
        let is_ours = environment.get("SESSMUX").is_none_or(|identity| identity == self.identity);
        PaneId::parse(environment.get("SESSMUX_PANE").filter(|_| is_ours)?)
    }

    /// Points the link that panes use at a client's agent, so that they outlive the login that
    /// made them. Returns whether the link now leads there.
    pub(crate) fn adopt_agent(&self, environment: &Environment) -> bool {
        let Some(agent) = agent_of(environment) else { return false };
        let (link, fresh) = (self.agent_link(), self.socket.with_added_extension("agent.new"));
        // A socket's address holds no longer path.
        if link.as_os_str().len() > 103
            || !agent.metadata().is_ok_and(|data| data.file_type().is_socket())
        {
            return false;
        }
        _ = std::fs::remove_file(&fresh);
        symlink(agent, &fresh).and_then(|()| std::fs::rename(fresh, link)).is_ok()
    }

    fn agent_link(&self) -> PathBuf {
        self.socket.with_added_extension("agent")
    }
}

fn agent_of(environment: &Environment) -> Option<PathBuf> {
    environment.folder().join(environment.get_os("SSH_AUTH_SOCK")?).canonicalize().ok()
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = std::fs::remove_file(self.agent_link());
    }
}

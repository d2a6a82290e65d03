//! Opening a pane's history in the user's editor.

use std::fs::{OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::options::{Program, Target};
use super::{Command, Context, Verb};
use crate::saved::Saving;
use crate::session::Source;
use crate::{Error, PaneId, State};

/// Editors that take `+N` for the line to start on.
const TAKE_LINE: &[&str] =
    &["vi", "vim", "nvim", "view", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "less"];

#[derive(Clone, clap::Args, Serialize, Deserialize)]
pub(super) struct EditHistory {
    #[command(flatten)]
    target: Target,
    /// What copy mode shows, and the line that its cursor is on.
    #[arg(skip)]
    #[serde(skip)]
    shown: Option<(String, usize)>,
}

impl Command {
    /// Opens `text` in the editor as the history of `pane`, at a line counted from 1.
    pub fn edit_history(pane: PaneId, text: String, line: usize) -> Self {
        let target = Target::named(pane.to_string());
        Self(Verb::EditHistory(EditHistory { target, shown: Some((text, line)) }))
    }
}

impl EditHistory {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        let config = context.local_config().await?;
        let of = self.target.session(context)?;
        let environment = context.caller.environment();
        let parent = ["XDG_RUNTIME_DIR", "TMPDIR"]
            .into_iter()
            .filter_map(|name| environment.get_os(name).map(PathBuf::from))
            .find(|folder| folder.is_absolute() && folder.is_dir())
            .unwrap_or_else(|| "/tmp".into());
        let (session, within) = (of.clone(), parent.clone());
        let written = tokio::task::spawn_blocking(move || {
            let (text, line) = self.shown.unwrap_or_else(|| {
                let snapshot = session.terminal().snapshot(usize::MAX);
                (snapshot.text().into(), snapshot.text().lines().count())
            });
            write(&within, &text).map(|written| (written, line))
        });
        let ((folder, file), line) = written
            .await
            .unwrap_or_else(|_| Err(io::Error::other(crate::panics::BUG)))
            .map_err(|error| {
                Error::Failed(format!(
                    "cannot write the history into {}: {error}",
                    parent.display()
                ))
            })?;
        let source = editor(context.caller.editor().unwrap_or("vi"), line, &file);

        let mut events = context.mux.events();
        let session = {
            let mut registry = context.mux.lock();
            let closed = || Error::Failed(format!("pane {} has closed", of.id()));
            let id = registry.panes.get(&of.id()).ok_or_else(closed)?.workspace;
            registry.check_room(std::slice::from_ref(&source))?;
            // A tab of its own, so that no broadcast gets the editor's keys.
            let pane = context.opener(config).tab(&mut registry, id, vec![source]);
            registry.set_saving(pane, Saving::Never);
            registry.change_tab(pane, |tab, _| tab.name = Some(format!("{} history", of.label())));
            registry.workspace_mut(id).select_newest();
            registry.panes[&pane].session.clone()
        };
        let editing = session.clone();
        tokio::spawn(async move {
            while editing.state() != State::Ended && events.next().await.is_some() {}
            tokio::task::spawn_blocking(move || drop(folder));
        });
        Program::default().started(context, session).await
    }
}

/// In a folder of its own, which also takes the editor's swap and backup files.
fn write(parent: &Path, text: &str) -> io::Result<(TempDir, PathBuf)> {
    let private = Permissions::from_mode(0o700);
    let folder =
        tempfile::Builder::new().prefix("sessmux-").permissions(private).tempdir_in(parent)?;
    let path = folder.path().join("history.txt");
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
    file.write_all(text.as_bytes())?;
    Ok((folder, path))
}

/// The shell removes the file as well, in case the server is killed meanwhile. A subshell does
/// that, since the editor hears of a hang-up only once the shell itself has died of it. That
/// signal can come after the editor has ended, so the removal ignores it.
fn editor(command: &str, line: usize, file: &Path) -> Source {
    let program = command.split_whitespace().next().and_then(|path| path.rsplit('/').next());
    let line = match program.is_some_and(|name| TAKE_LINE.contains(&name)) {
        true => format!(" +{line}"),
        false => String::new(),
    };
    let script = format!(
        "trap : INT; (trap : HUP INT TERM; {command}{line} \"$1\"; code=$?; trap '' HUP INT TERM; \
         rm -f -- \"$1\"; rmdir -- \"${{1%/*}}\" 2>/dev/null; exit $code); exit"
    );
    let words = ["/bin/sh", "-c", &script, "sh", &file.to_string_lossy()];
    Source::Command(words.map(String::from).into())
}

//! The server's paste buffer, and the command that puts a copy on the user's clipboard.

use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use sessmux_secrets::Environment;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::sync::watch;
use tokio::time::timeout;

use super::Attachment;
use crate::Notice;

const PATIENCE: Duration = Duration::from_secs(10);
/// What a failed command has left in the background may keep its standard error open.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// The newest copy for a client's clipboard command. One runs at a time, and a copy that is
/// overtaken while it waits is dropped.
pub(super) type Piping = OnceLock<watch::Sender<Job>>;

#[derive(Clone, Default)]
pub(super) struct Job {
    command: String,
    environment: Environment,
    text: Bytes,
}

impl Attachment {
    /// The paste buffer.
    pub fn buffer(&self) -> Bytes {
        self.mux.0.buffer.lock().clone()
    }

    /// Replaces the paste buffer, unless this client may only watch.
    pub fn set_buffer(&self, text: Bytes) {
        if !self.read_only {
            *self.mux.0.buffer.lock() = text;
        }
    }

    /// Gives `text` to a shell command, in the background. A failure comes back as a notice.
    pub fn pipe_copy(&self, command: &str, text: Bytes) {
        let mut environment = self.caller.environment.clone();
        self.config().secret_variables().iter().for_each(|name| environment.remove(name));
        let jobs = self.piping.get_or_init(|| {
            let (sender, mut jobs) = watch::channel(Job::default());
            let (mux, id) = (self.mux.clone(), self.id);
            tokio::spawn(async move {
                while jobs.changed().await.is_ok() {
                    let job = jobs.borrow_and_update().clone();
                    let Err(why) = job.run().await else { continue };
                    if let Some(client) = mux.lock().clients.get_mut(&id) {
                        client.tell(&Notice::new(&format!("The command of ui.clipboard {why}")));
                    }
                }
            });
            sender
        });
        jobs.send_replace(Job { command: command.into(), environment, text });
    }
}

impl Job {
    async fn run(self) -> Result<(), String> {
        let mut child = Command::new("/bin/sh")
            .args(["-c", &self.command])
            .env_clear()
            .envs(self.environment.iter())
            .current_dir(self.environment.home().filter(|it| it.is_dir()).unwrap_or("/".as_ref()))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| format!("cannot start: {error}"))?;
        let (mut input, errors) =
            child.stdin.take().zip(child.stderr.take()).expect("both are piped");
        let finish = async {
            // A command that does not read it all says so by its status.
            _ = input.write_all(&self.text).await;
            drop(input);
            child.wait().await
        };
        match timeout(PATIENCE, finish).await {
            Ok(Ok(status)) if status.success() => Ok(()),
            Ok(Ok(status)) => {
                let mut said = Vec::new();
                _ = timeout(LAST_WORDS, errors.take(1000).read_buf(&mut said)).await;
                Err(match String::from_utf8_lossy(&said).trim() {
                    "" => format!("failed with {status}"),
                    said => format!("failed: {said}"),
                })
            }
            Ok(Err(error)) => Err(format!("failed: {error}")),
            Err(_) => Err(format!("was ended after {} s", PATIENCE.as_secs())),
        }
    }
}

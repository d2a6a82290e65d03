//! Programs that have pipes and no terminal.

use std::ffi::OsStr;
use std::process::Stdio;

use bytes::{Bytes, BytesMut};
use sessmux_secrets::Environment;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

/// `program` with the variables and folder of `environment`, and a pipe for each standard stream.
pub(crate) fn piped(program: impl AsRef<OsStr>, environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(environment.iter()).current_dir(environment.folder());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Gives nothing at its end.
pub(crate) async fn read_pipe(pipe: &mut Option<impl AsyncRead + Unpin>) -> Option<Bytes> {
    let mut buffer = BytesMut::with_capacity(64 << 10);
    let count = pipe.as_mut()?.read_buf(&mut buffer).await.ok()?;
    (count > 0).then(|| buffer.freeze())
}

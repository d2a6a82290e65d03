//! Runs the command of a `Match exec`.

use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use crate::{Environment, shell};

/// Long enough to renew a certificate through a browser, which some commands do.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Whether the command exits with 0. Having no answer is an error, since either guess could pick
/// the wrong route.
pub(super) fn succeeds(
    command: &str,
    environment: &Environment,
    limit: Duration,
) -> Result<bool, String> {
    let shell = environment.get_os("SHELL").filter(|shell| !shell.is_empty());
    let shell = shell.unwrap_or("/bin/sh".as_ref());
    let failed =
        |cause| format!("cannot run {shell:?}: {cause}; check SHELL and the working folder");
    let mut child = shell::command(shell, command, environment)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(failed)?;
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait().map_err(failed)? {
            let code = status.code().ok_or_else(|| {
                format!("the command was ended ({status}); run it in a shell to see why")
            })?;
            return Ok(code == 0);
        }
        // The standard library cannot wait with a deadline. This adds about a tenth.
        thread::sleep(
            (start.elapsed() / 10).clamp(Duration::from_micros(200), Duration::from_millis(50)),
        );
    }
    shell::end(&mut child);
    Err(format!("the command took over {} s; check that it needs no input", limit.as_secs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_without_an_answer_is_an_error() {
        let environment = Environment::default();
        let hung = succeeds("while :; do sleep 9; done", &environment, Duration::ZERO);
        assert!(hung.unwrap_err().contains("took over"));
        assert!(
            succeeds("kill -9 $$", &environment, TIME_LIMIT).unwrap_err().contains("was ended")
        );
    }
}

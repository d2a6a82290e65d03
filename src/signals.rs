//! The signals that ask the program to end.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::task::Poll;

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};

/// Catches signals from the moment that it is made.
pub(crate) struct Endings(Vec<(u8, unix::Signal)>);

impl Endings {
    pub(crate) fn new(signals: &[Signal]) -> Self {
        let listen = |signal: &Signal| {
            Some((signal.as_raw() as u8, unix::signal(SignalKind::from_raw(signal.as_raw())).ok()?))
        };
        Self(signals.iter().filter_map(listen).collect())
    }

    /// Those that would end or stop us with the terminal still raw.
    pub(crate) fn in_raw_mode() -> Self {
        Self::new(&[Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::TSTP])
    }

    /// Waits for one, and gives the status that a shell reports for it.
    pub(crate) async fn next(&mut self) -> ExitCode {
        std::future::poll_fn(|context| {
            let mut signals = self.0.iter_mut();
            let arrived = signals.find_map(|(number, signal)| {
                signal.poll_recv(context).is_ready().then_some(*number)
            });
            arrived.map_or(Poll::Pending, |number| Poll::Ready(ExitCode::from(128 + number)))
        })
        .await
    }
}

/// Waits for Ctrl-C, SIGTERM or a hang-up. Under `nohup`, a hang-up stays ignored.
pub(crate) async fn interrupted() -> ExitCode {
    let on_terminal = std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
    let signals = [Signal::INT, Signal::TERM, Signal::HUP];
    Endings::new(&signals[..if on_terminal { 3 } else { 2 }]).next().await
}

//! Answers the questions of logins on the terminal, one at a time.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;

use parking_lot::Mutex;
use rustix::fs::OFlags;
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};
use sessmux_secrets::Secret;
use sessmux_transport::{Dialogue, Question, Request};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::sync::oneshot;
use zeroize::Zeroizing;

use super::inbox::Inbox;
use super::progress::Hidden;
use crate::report;
use crate::signals::interrupted;

/// The longest line that a terminal lets anyone type.
const LONGEST: usize = 4096;

/// The terminal and its settings, while a question has changed them.
static CHANGED: Mutex<Option<(File, Termios)>> = Mutex::new(None);

/// With no terminal, or in a background job, nothing is asked.
pub(crate) fn dialogue() -> Dialogue {
    on_terminal().followed_by(|warning| report::warnings(&[warning.into()]))
}

fn on_terminal() -> Dialogue {
    let is_foreground = |terminal: &File| tcgetpgrp(terminal) == Ok(rustix::process::getpgrp());
    let is_watched = io::stdin().is_terminal() || io::stderr().is_terminal();
    let Some(terminal) = File::options()
        .write(true)
        .open("/dev/tty")
        .ok()
        .filter(|tty| is_watched && is_foreground(tty))
    else {
        return Dialogue::unattended();
    };
    let (dialogue, requests) = Dialogue::new();
    let inbox = Inbox::open(requests);
    tokio::spawn(async move {
        while let Some(request) = inbox.next_question().await {
            if let Request::Ask(question, reply) = request
                && !reply.is_closed()
            {
                answer(&terminal, &question, reply).await;
            }
        }
    });
    dialogue
}

async fn answer(mut terminal: &File, question: &Question, mut reply: oneshot::Sender<Secret>) {
    let _hidden = Hidden::new();
    let answer = tokio::select! {
        answer = ask(terminal, question) => answer.ok(),
        () = reply.closed() => None,
        _ = interrupted() => None,
    };
    restore_echo();
    if answer.is_none() || !question.echo {
        _ = writeln!(terminal);
    }
    if let Some(answer) = answer {
        _ = reply.send(answer);
        // Lets the other copies of a shared question be withdrawn.
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}

async fn ask(mut terminal: &File, question: &Question) -> io::Result<Secret> {
    let mut settings = tcgetattr(terminal)?;
    *CHANGED.lock() = Some((terminal.try_clone()?, settings.clone()));
    settings.local_modes.set(LocalModes::ECHO, question.echo);
    // Flushing drops what was typed ahead, which was not meant as this answer.
    tcsetattr(terminal, OptionalActions::Flush, &settings)?;
    if !question.preamble.is_empty() {
        writeln!(terminal, "{}", question.preamble)?;
    }
    write!(terminal, "{} ", question.prompt.trim_end())?;

    let reader = File::options()
        .read(true)
        .custom_flags(OFlags::NONBLOCK.bits().cast_signed())
        .open("/dev/tty")?;
    let mut line = Zeroizing::new([0; LONGEST]);
    let length = pipe::Receiver::from_file_unchecked(reader)?.read(&mut *line).await?;
    let line = line[..length].strip_suffix(b"\n").ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(Secret::new(String::from_utf8_lossy(line).into_owned()))
}

/// Also drops a half-typed answer, or the user's shell would get it.
pub(super) fn restore_echo() {
    if let Some((terminal, settings)) = CHANGED.lock().take() {
        _ = tcsetattr(terminal, OptionalActions::Flush, &settings);
    }
}

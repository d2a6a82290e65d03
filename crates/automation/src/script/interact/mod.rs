//! `s:interact()`: the user's own terminal, joined to a session.

mod filter;
mod terminal;

use std::io;
use std::time::Duration;

use sessmux_core::Input;
use tokio::signal::unix::{SignalKind, signal};

use super::realm::Realm;
use super::session::{Parting, Session};
use crate::expect::{Expect, Miss, after};
use terminal::Terminal;

/// Ctrl-].
const ESCAPE_KEY: u8 = 0x1d;
/// How long the possible start of a secret is held back.
const HOLD: Duration = Duration::from_millis(50);
/// Lets what the script has printed reach the terminal first.
const PRINTING: Duration = Duration::from_millis(20);

static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

pub(super) async fn interact(realm: &Realm, session: &Session) -> Result<(), String> {
    session.check_open()?;
    let mut ear = session.listen(realm)?;
    if session.is_borrowed {
        drop(ear);
        return session.close(realm, Parting::HangUp).await;
    }
    if realm.shared.is_in_server || !realm.context.dialogue.is_attended() {
        return Err("interact() needs a terminal, and this script has none".into());
    }
    let _turn = TURN.lock().await;
    realm.outlet.emptied().await;
    tokio::time::sleep(PRINTING).await;
    let _cleared = realm.shared.clear_terminal.get().map(|clear| clear());
    // The user answers for themselves now.
    let handlers = std::mem::take(&mut ear.expect.handlers);
    let outcome = converse(&mut ear.expect).await;
    ear.expect.handlers = handlers;
    outcome.map_err(|cause| format!("interact() cannot use the terminal: {cause}"))
}

async fn converse(expect: &mut Expect) -> io::Result<()> {
    let (line, mut masker) = (expect.keys.line.clone(), expect.keys.context.mask.stream());
    let mut resized = signal(SignalKind::window_change())?;
    let mut terminal = Terminal::take()?;
    terminal.show(&masker.push(opening(expect).await.as_bytes())).await?;
    terminal.size().into_iter().for_each(|size| line.resize(size));
    let (mut typed, mut may_hold) = ([0; 4096], true);
    loop {
        expect.matcher.consume_all();
        tokio::select! {
            biased;
            _ = resized.recv() => terminal.size().into_iter().for_each(|size| line.resize(size)),
            count = terminal.read(&mut typed) => {
                let typed = &typed[..count?];
                let escape = memchr::memchr(ESCAPE_KEY, typed);
                // Not through `Keys`, whose debug output would show a typed password.
                _ = line.send(&Input::Text(typed[..escape.unwrap_or(typed.len())].to_vec().into()));
                if escape.is_some() {
                    break;
                }
            }
            read = expect.read(after(if may_hold { HOLD } else { Duration::MAX })) => {
                may_hold = read.is_ok();
                match read {
                    Ok(bytes) => terminal.show(&masker.push(&bytes)).await?,
                    Err(Miss::Timeout) => terminal.show(&masker.finish()).await?,
                    Err(_) => break,
                }
            }
        }
    }
    terminal.show(&masker.finish()).await
}

/// What puts the terminal where the session is: its modes, and its prompt or its full screen.
async fn opening(expect: &mut Expect) -> String {
    let session = expect.keys.line.session().clone();
    let modes = session.terminal().modes();
    let switches = [
        (modes.application_cursor, "\x1b[?1h"),
        (modes.application_keypad, "\x1b="),
        (modes.bracketed_paste, "\x1b[?2004h"),
    ];
    let switches: String = switches.iter().filter(|(is_on, _)| *is_on).map(|it| it.1).collect();
    let text = if modes.alternate_screen {
        _ = expect.catch_up().await;
        let screen = session.terminal();
        let (row, column) = (screen.cursor().row + 1, screen.cursor().column + 1);
        format!("\x1b[?1049h\x1b[H{}\x1b[{row};{column}H", screen.screen_text().trim_end())
    } else {
        expect.matcher.unconsume_last_line();
        let (unread, recent) = (expect.matcher.unread(), expect.matcher.recent());
        if unread.len() < recent.len() { unread } else { recent }.into()
    };
    switches + &text.replace('\n', "\r\n")
}

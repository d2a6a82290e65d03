//! Playing a recording. It is a host's text, so it reaches the terminal only through the emulator.

mod cast;
mod deck;
mod screen;
mod transcript;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use sessmux_inventory::Config;
use sessmux_vt::Size;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

pub use self::cast::Cast;
use self::deck::Deck;
use self::screen::Screen;
pub use self::transcript::transcribe;
use crate::draw::Palette;
use crate::input::{Token, Tokenizer};
use crate::tty::Tty;
use crate::typing::key_name;

const FRAME: Duration = Duration::from_millis(16);
const HOP: Duration = Duration::from_secs(5);
const LEAP: Duration = Duration::from_secs(60);

/// How playing starts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many times as fast as it was recorded. It must be above zero, and finite.
    pub speed: f64,
    /// Wait for a key first.
    pub paused: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { speed: 1.0, paused: false }
    }
}

/// Plays on a terminal that is in raw mode, until the user quits. [`restore`](crate::restore)
/// undoes the rest. A line that could not be read is the error, after all before it has played.
pub async fn play(
    cast: &mut Cast,
    options: Options,
    terminal: OwnedFd,
    mut size: watch::Receiver<Size>,
    config: &Config,
) -> io::Result<()> {
    let (tty, mut keys, mut buffer) = (Tty::new(terminal)?, Tokenizer::default(), [0; 1024]);
    let palette = Palette::new(config.ui(), |name| config.environment().get(name), None);
    let mut screen = Screen::new(*size.borrow_and_update(), palette);
    let mut measuring =
        cast.can_rewind.then(|| tokio::spawn(measure(cast.path.clone(), cast.idle_limit)));
    let mut deck = Deck::new(cast, options.speed, options.paused);
    let (mut out, mut heard) = (screen::ENTER.to_vec(), Instant::now());
    loop {
        deck.catch_up(Instant::now() + FRAME).await;
        // A key waits for the one before it, or steps that come in a burst would be lost.
        let is_ready = !deck.is_behind() || !deck.is_paused || deck.is_seeking;
        if let Some(token) = (is_ready || !deck.cast.can_rewind).then(|| keys.next(true)).flatten()
        {
            let Token::Input(input) = token else { continue };
            if !press(&key_name(&input), &mut deck, &mut screen).await {
                return deck.end.unwrap_or(Ok(()));
            }
            continue;
        }
        // A slow terminal gets the screen as it is then, and no backlog.
        if out.is_empty() || out == screen::ENTER {
            screen.draw(&deck, &mut out);
        }
        tty.write(&mut out)?;
        let is_unwritten = !out.is_empty();
        let rest = match deck.is_behind() {
            true => Some(Duration::ZERO),
            false => deck.rest().map(|rest| rest.max(FRAME)),
        };
        let patience = keys.patience().filter(|_| is_ready);
        tokio::select! {
            biased;
            count = tty.read(&mut buffer) => {
                keys.push(&buffer[..count?]);
                heard = Instant::now();
            }
            () = tokio::time::sleep_until(heard + patience.unwrap_or_default()), if patience.is_some() => {
                keys.expire();
                heard = Instant::now();
            }
            Ok(()) = size.changed() => screen.resize(*size.borrow_and_update()),
            Some(length) = async { Some(measuring.as_mut()?.await) } => {
                (screen.length, measuring) = (length.ok().flatten(), None);
            }
            room = tty.writable(), if is_unwritten => {
                room?;
                tty.write(&mut out)?;
            }
            () = sleep(rest.unwrap_or_default()), if rest.is_some() => {}
        }
        deck.tick();
    }
}

/// Returns whether to go on.
async fn press(key: &str, deck: &mut Deck<'_>, screen: &mut Screen) -> bool {
    let position = deck.position;
    match key {
        "q" | "Escape" | "C-c" => return false,
        "Space" | "p" if deck.end.is_some() => {
            deck.is_paused = false;
            deck.seek(Duration::ZERO).await;
        }
        "Space" | "p" => deck.is_paused ^= true,
        "." => deck.step(),
        "," => deck.step_back().await,
        "+" | "=" => deck.speed_up(),
        "-" => deck.slow_down(),
        "1" => deck.speed = 1.0,
        "Right" | "l" => deck.seek(position.saturating_add(HOP)).await,
        "Left" | "h" => deck.seek(position.saturating_sub(HOP)).await,
        "PageDown" | "Down" => deck.seek(position.saturating_add(LEAP)).await,
        "PageUp" | "Up" => deck.seek(position.saturating_sub(LEAP)).await,
        "Home" | "g" => deck.seek(Duration::ZERO).await,
        "End" | "G" => deck.seek(Duration::MAX).await,
        "s" => screen.has_status ^= true,
        _ => {}
    }
    true
}

/// Reads the file a second time, while it plays.
async fn measure(path: PathBuf, idle_limit: Option<Duration>) -> Option<Duration> {
    let (mut cast, mut length) = (Cast::open(&path, idle_limit).await.ok()?, Duration::ZERO);
    while let Ok(Some(event)) = cast.next().await {
        length = event.time;
    }
    Some(length)
}

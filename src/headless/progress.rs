//! Progress bars on standard error. They show only on a terminal.

use std::io::{IsTerminal, stderr, stdout};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rustix::process::getpgrp;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar in indicatif's template syntax, which is erased when dropped.
pub(crate) fn progress(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template)
        .expect("templates are fixed texts")
        .progress_chars("━╸─");
    let bar =
        BARS.add(ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

/// Prints without running into a bar.
pub(crate) fn clear_of_progress<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// Hides the bars until it is dropped.
pub(crate) struct Hidden;

impl Hidden {
    pub(crate) fn new() -> Self {
        _ = BARS.clear();
        BARS.set_draw_target(ProgressDrawTarget::hidden());
        Self
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        BARS.set_draw_target(ProgressDrawTarget::stderr());
    }
}

/// Keeps the terminal from showing `^C` until it is dropped. A bar fills its line, so that would
/// wrap, and the wrong line would be erased.
pub(crate) struct NoCaret;

impl NoCaret {
    pub(crate) fn new() -> Option<Self> {
        // A pager at the end of a pipe changes the terminal too, and the last to restore it would win.
        (stdout().is_terminal() && show_caret(false)).then(|| Self)
    }
}

impl Drop for NoCaret {
    fn drop(&mut self) {
        show_caret(true);
    }
}

/// Says whether it changed anything.
fn show_caret(is_shown: bool) -> bool {
    let Ok(mut settings) = tcgetattr(stderr()) else { return false };
    let differs = settings.local_modes.contains(LocalModes::ECHOCTL) != is_shown;
    settings.local_modes.set(LocalModes::ECHOCTL, is_shown);
    differs && is_foreground() && tcsetattr(stderr(), OptionalActions::Now, &settings).is_ok()
}

/// A job in the background is stopped if it changes the terminal.
fn is_foreground() -> bool {
    tcgetpgrp(stderr()) == Ok(getpgrp())
}

//! Progress bars on standard error. They show only on a terminal.

use std::io::stderr;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rustix::process::getpgrp;
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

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
pub(crate) struct NoCaret(Termios);

impl NoCaret {
    pub(crate) fn new() -> Option<Self> {
        let before = tcgetattr(stderr()).ok().filter(|_| is_foreground())?;
        let mut settings = before.clone();
        settings.local_modes.remove(LocalModes::ECHOCTL);
        tcsetattr(stderr(), OptionalActions::Now, &settings).ok()?;
        Some(Self(before))
    }
}

impl Drop for NoCaret {
    fn drop(&mut self) {
        if is_foreground() {
            _ = tcsetattr(stderr(), OptionalActions::Now, &self.0);
        }
    }
}

/// A job in the background is stopped if it changes the terminal.
fn is_foreground() -> bool {
    tcgetpgrp(stderr()) == Ok(getpgrp())
}

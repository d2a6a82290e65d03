//! A user's terminal, with a program running in it.

mod program;
mod pty;
mod pump;
mod screen;

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use alacritty_terminal::index::{Column, Line};
use portable_pty::CommandBuilder;
use rustix::termios::{Termios, Winsize, tcgetattr, tcsetwinsize};

use self::program::Program;
pub use self::pty::Pty;
use self::pump::{Pump, Shared};
pub use self::screen::Screen;
use crate::{Cell, Color, DEADLINE, TermMode, wait_until};

/// A program on a pty, whose output alacritty's emulator draws and whose queries it answers.
///
/// Dropping it hangs up and kills the program. A daemon that the program started lives on.
pub struct Terminal {
    pump: Option<Pump>,
    program: Program,
    shared: Arc<Shared>,
}

impl Terminal {
    /// Runs `argv` with only the variables of `env`. `TERM`, `COLORTERM` and `SHELL` get defaults.
    #[track_caller]
    pub fn spawn(
        argv: &[impl AsRef<OsStr>],
        env: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
        folder: &Path,
        columns: u16,
        rows: u16,
    ) -> Self {
        let (program, master) = Program::start(command(argv, env, folder), columns, rows);
        let shared = Arc::new(Shared::new(Screen::new(columns, rows)));
        Self { pump: Some(Pump::start(master, shared.clone())), program, shared }
    }

    /// Types `bytes`. It never waits: what the program does not read yet is queued.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        let mut state = self.shared.lock();
        state.unsent.extend(bytes.as_ref());
        state.write(&self.pump().master);
        self.pump().wake();
    }

    /// Resizes the window, which signals the program.
    pub fn resize(&self, columns: u16, rows: u16) {
        let mut state = self.shared.lock();
        state.screen.resize(columns, rows);
        let size = Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&*self.pump().master, size).expect("the pty is open");
    }

    /// Every row without its trailing spaces, joined by line feeds.
    pub fn screen(&self) -> String {
        self.shared.lock().screen.text()
    }

    /// Waits until `text` shows, and gives the screen. Spaces at its end match a row's blank end.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let trimmed = text.trim_end_matches(' ');
        self.wait_until(&format!("{text:?}"), |screen| {
            screen.contains(text)
                || trimmed != text && screen.lines().any(|row| row.ends_with(trimmed))
        })
    }

    /// Waits until the screen satisfies `done`, and gives it. `done` may call other methods.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut done: impl FnMut(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let (screen, version) = {
                let state = self.shared.lock();
                (state.screen.text(), state.version)
            };
            if done(&screen) {
                return screen;
            }
            let Some(left) = DEADLINE.checked_sub(start.elapsed()) else {
                panic!("gave up waiting for {what}. The screen:\n{screen}");
            };
            drop(
                self.shared
                    .changed
                    .wait_timeout_while(self.shared.lock(), left, |state| state.version == version),
            );
        }
    }

    /// Stops reading the program's output, like a frozen terminal.
    pub fn pause_reading(&self) {
        self.shared.lock().paused = true;
    }

    /// Reads again.
    pub fn resume_reading(&self) {
        self.shared.lock().paused = false;
        self.pump().wake();
    }

    /// Closes the window, so that the program gets a hang-up. The last screen can still be read.
    pub fn hang_up(&mut self) {
        self.pump = None;
    }

    /// The program's process id.
    pub fn pid(&self) -> u32 {
        self.program.pid()
    }

    /// Waits for the exit and the last output. Gives the status, or 128 plus the fatal signal.
    #[track_caller]
    pub fn wait_exit(&mut self) -> i32 {
        let start = Instant::now();
        wait_until("the program to exit", || {
            // A little early, so that this message with the screen is the one shown.
            let late = start.elapsed() > DEADLINE.mul_f32(0.95);
            assert!(!late, "gave up waiting for the exit. The screen:\n{}", self.screen());
            self.program.status().is_some()
        });
        if let Some(pump) = &self.pump {
            let mut state = self.shared.lock();
            // Bounded, since a daemon may still be writing. It is more than a pty holds.
            let _ = (0..256).all(|_| state.read(&pump.master));
        }
        self.program.status().expect("it has exited")
    }

    /// The modes that the output has set: alternate screen, mouse, paste, cursor and so on.
    pub fn modes(&self) -> TermMode {
        *self.shared.lock().screen.term.mode()
    }

    /// The settings of the pty, as `stty` shows them.
    pub fn termios(&self) -> Termios {
        tcgetattr(&self.program.slave).expect("the pty is open")
    }

    /// The cursor's column and row, from 0.
    pub fn cursor(&self) -> (u16, u16) {
        let point = self.shared.lock().screen.term.grid().cursor.point;
        (point.column.0 as u16, point.line.0 as u16)
    }

    /// A cell with its character and attributes, counted from 0.
    pub fn cell(&self, column: u16, row: u16) -> Cell {
        self.shared.lock().screen.term.grid()[Line(row.into())][Column(column.into())].clone()
    }

    /// A cell's foreground and background.
    pub fn colours(&self, column: u16, row: u16) -> (Color, Color) {
        let cell = self.cell(column, row);
        (cell.fg, cell.bg)
    }

    /// The program's output as it was written: all of it, or at least the last MiB.
    pub fn output(&self) -> Vec<u8> {
        self.shared.lock().transcript.clone()
    }

    fn pump(&self) -> &Pump {
        self.pump.as_ref().expect("the terminal has hung up")
    }
}

#[track_caller]
fn command(
    argv: &[impl AsRef<OsStr>],
    env: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
    folder: &Path,
) -> CommandBuilder {
    assert!(folder.is_dir(), "{folder:?} is no folder");
    let mut command =
        CommandBuilder::from_argv(argv.iter().map(|word| word.as_ref().into()).collect());
    command.env_clear();
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    command.env("SHELL", "/bin/sh");
    for (name, value) in env {
        command.env(name, value);
    }
    command.cwd(folder);
    command
}

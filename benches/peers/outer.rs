//! The user's terminal. It emulates between measurements, and only searches bytes during one.

use std::ffi::OsStr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use sessmux_harness::{Pty, Screen};

use crate::lab::{Lab, PATIENCE, check_interrupt};

const COLUMNS: u16 = 200;
const ROWS: u16 = 50;
const TICK: Duration = Duration::from_millis(100);

pub(crate) struct Outer {
    pub(crate) pty: Pty,
    /// It is true only as long as nothing but `show` has read.
    pub(crate) screen: Screen,
}

impl Outer {
    pub(crate) fn open(lab: &Lab, arguments: &[&str]) -> Self {
        let mut argv = vec![lab.program.path.as_os_str()];
        argv.extend(arguments.iter().map(OsStr::new));
        let pty = Pty::spawn(&argv, &lab.env(), lab.home.path(), COLUMNS, ROWS);
        Self { pty, screen: Screen::new(COLUMNS, ROWS) }
    }

    pub(crate) fn read(&mut self, patience: Duration) -> Result<&[u8]> {
        check_interrupt()?;
        self.pty.read(patience).context("it has exited")
    }

    /// Draws the output and answers its queries, for this long.
    pub(crate) fn show(&mut self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        loop {
            let output = self.read(end.saturating_duration_since(Instant::now()))?.to_vec();
            self.pty.send(self.screen.feed(&output));
            if Instant::now() >= end {
                return Ok(());
            }
        }
    }

    /// The same until the screen, or anything else, satisfies `is_done`.
    pub(crate) fn show_until(&mut self, what: &str, is_done: impl Fn(&str) -> bool) -> Result<()> {
        let began = Instant::now();
        while !is_done(&self.screen.text()) {
            let result = self.show(TICK).and_then(|()| {
                ensure!(began.elapsed() < PATIENCE, "{PATIENCE:?} have passed");
                Ok(())
            });
            result.with_context(|| {
                let text = self.screen.text();
                let words = Vec::from_iter(text.split_whitespace().take(30));
                format!("waiting for {what}, with {:?} on the screen", words.join(" "))
            })?;
        }
        Ok(())
    }

    /// Throws the output away, for this long.
    pub(crate) fn discard(&mut self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.read(left)?;
        }
        Ok(())
    }

    /// Types `key`, and gives the time and the bytes until `mark` is drawn. No multiplexer can
    /// draw a single character in pieces, so no emulator is needed to see it.
    pub(crate) fn time(&mut self, key: char, mark: char) -> Result<(Duration, usize)> {
        let (key, mark) = (key.to_string(), mark.to_string());
        let (finder, mut window, mut drawn) = (Finder::new(&mark), Vec::new(), 0);
        let began = Instant::now();
        self.pty.send(key);
        while finder.find(&window).is_none() {
            ensure!(began.elapsed() < PATIENCE, "{mark} was not drawn in {PATIENCE:?}");
            window.drain(..window.len().saturating_sub(mark.len() - 1));
            let output = self.read(TICK)?;
            drawn += output.len();
            window.extend_from_slice(output);
        }
        Ok((began.elapsed(), drawn))
    }
}

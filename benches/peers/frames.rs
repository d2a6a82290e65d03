//! The relative frame rate: how many of a program's frames the user gets to see.
//!
//! After Y. Gong and others, "A Benchmark for User-Perceived Display Quality on Remote Desktops".

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use memchr::memmem::find_iter;
use sessmux_harness::frame_row;

use crate::lab::{Lab, PATIENCE};
use crate::mux::{self, Panes};

const PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// How long the last frame may take to arrive.
const GRACE: Duration = Duration::from_secs(1);
/// The older form is that of tmux before 3.4.
const BEGINS: [&str; 2] = ["\x1b[?2026h", "\x1bP=1s\x1b\\"];
const ENDS: [&str; 2] = ["\x1b[?2026l", "\x1bP=2s\x1b\\"];
const STAMP_WIDTH: usize = 5;

fn row(frame: usize, index: usize, width: usize) -> String {
    format!("{frame:0STAMP_WIDTH$}{}", frame_row(frame, index, width - STAMP_WIDTH))
}

/// Runs in the pane. It draws frame 0, waits for Enter, and draws the others on a fixed schedule.
pub(crate) fn draw(count: usize) -> Result<()> {
    // Unbuffered, so that a frame is one write.
    let mut terminal = File::from(std::io::stdout().as_fd().try_clone_to_owned()?);
    let size = rustix::termios::tcgetwinsize(&terminal)?;
    // Terminals disagree about the last column.
    let (width, height) = (usize::from(size.ws_col) - 1, usize::from(size.ws_row));
    let frames = Vec::from_iter((0..=count).map(|frame| {
        let rows = (0..height).map(|at| format!("\x1b[{}H{}", at + 1, row(frame, at, width)));
        [BEGINS[0], &String::from_iter(rows), ENDS[0]].concat()
    }));
    std::fs::write("size", serde_json::to_string(&(width, height))?)?;
    terminal.write_all(frames[0].as_bytes())?;
    std::io::stdin().read_line(&mut String::new())?;
    let mut due = Instant::now();
    for frame in &frames[1..] {
        due += PERIOD;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        terminal.write_all(frame.as_bytes())?;
    }
    Ok(std::fs::write("drawn", "")?)
}

/// The percentages of frames that were shown whole, and torn. A frame can be both in turn.
pub(crate) fn measure(lab: &Lab) -> Result<Vec<f64>> {
    let count = lab.sizes.frames;
    std::os::unix::fs::symlink(std::env::current_exe()?, lab.home.path().join("source"))?;
    let focused = &format!("read _; ./source --draw-frames {count}; read _");
    let mut outer = mux::open(lab, &Panes { focused, ..Panes::default() })?;
    outer.pty.send("\r");
    let locate = |screen: &str| Area::locate(screen, &lab.home.read("size"));
    outer.show_until("frame 0", |screen| locate(screen).is_some())?;
    outer.show(GRACE)?;
    let area = locate(&outer.screen.text()).context("frame 0 has gone")?;

    let (mut stream, mut read_ends) = (Vec::new(), Vec::new());
    let (began, drawn) = (Instant::now(), lab.home.path().join("drawn"));
    outer.pty.send("\r");
    let mut end = None;
    while end.is_none_or(|end| Instant::now() < end) {
        stream.extend_from_slice(outer.read(PERIOD)?);
        read_ends.push(stream.len());
        if end.is_none() && began.elapsed() > PERIOD * count as u32 {
            ensure!(began.elapsed() < PATIENCE, "the frames were not taken in {PATIENCE:?}");
            end = drawn.exists().then(|| Instant::now() + GRACE);
        }
    }

    let (mut whole, mut torn, mut fed) = (BTreeSet::new(), BTreeSet::new(), 0);
    for moment in visible_moments(&stream, &read_ends) {
        outer.screen.feed(&stream[std::mem::replace(&mut fed, moment)..moment]);
        match area.judge(&outer.screen.text()) {
            Ok(frame) => whole.insert(frame),
            // With no stamp to go by, the frame after the last whole one is to blame.
            Err(newest) => {
                torn.insert(newest.max(whole.last().map_or(1, |last| last + 1)).min(count))
            }
        };
    }
    whole.remove(&0);
    Ok([whole, torn].map(|frames| frames.len() as f64 * 100.0 / count as f64).into())
}

/// The offsets at which a terminal could show its screen: after each read outside a synchronized
/// update, and at the end of each update.
fn visible_moments(stream: &[u8], read_ends: &[usize]) -> Vec<usize> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Event {
        Begin,
        End,
        Read,
    }
    let after = |mark: &'static str| find_iter(stream, mark).map(|start| start + mark.len());
    let mut events = Vec::from_iter(read_ends.iter().map(|at| (*at, Event::Read)));
    events.extend(BEGINS.into_iter().flat_map(after).map(|at| (at, Event::Begin)));
    events.extend(ENDS.into_iter().flat_map(after).map(|at| (at, Event::End)));
    events.sort();
    let (mut moments, mut is_held) = (Vec::new(), false);
    for (at, event) in events {
        is_held = event == Event::Begin || is_held && event == Event::Read;
        moments.extend((!is_held).then_some(at));
    }
    moments.dedup();
    moments
}

/// Where the frames are on the outer screen.
struct Area {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
}

impl Area {
    /// `None` until all of frame 0 shows.
    fn locate(screen: &str, size: &str) -> Option<Self> {
        let (width, height) = serde_json::from_str(size).ok()?;
        let first = row(0, 0, width);
        let (top, left) = screen
            .lines()
            .enumerate()
            .find_map(|(top, line)| Some((top, line.split_once(&first)?.0.chars().count())))?;
        Some(Self { left, top, width, height }).filter(|area| area.judge(screen) == Ok(0))
    }

    /// The frame that every cell agrees with, or else the highest stamp that shows.
    fn judge(&self, screen: &str) -> Result<usize, usize> {
        let lines = screen.split('\n').skip(self.top).take(self.height);
        let cut = |line: &str| String::from_iter(line.chars().skip(self.left).take(self.width));
        let rows = Vec::from_iter(lines.map(cut));
        let stamps = rows.iter().filter_map(|row| row.get(..STAMP_WIDTH)?.parse().ok());
        let newest = stamps.max().unwrap_or(0);
        let expected = (0..self.height).map(|index| row(newest, index, self.width));
        if expected.eq(rows) { Ok(newest) } else { Err(newest) }
    }
}

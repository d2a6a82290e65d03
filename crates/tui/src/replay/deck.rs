//! A recording's screen at a position, and moving that position.

use std::io;
use std::time::Duration;

use sessmux_vt::Terminal;
use tokio::time::{Instant, timeout_at};

use super::cast::{Cast, Event};

const SPEEDS: [f64; 11] = [0.125, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// Rows that a recorded resize may pull back onto the screen.
const HISTORY: usize = 1000;

pub(super) struct Deck<'a> {
    pub(super) cast: &'a mut Cast,
    pub(super) terminal: Terminal,
    pub(super) position: Duration,
    pub(super) speed: f64,
    pub(super) is_paused: bool,
    /// The screen is on its way to the position, and not worth showing.
    pub(super) is_seeking: bool,
    /// Set once there is nothing more to read.
    pub(super) end: Option<io::Result<()>>,
    next: Option<Event>,
    /// The time of the last event that shows, and the last time before that.
    shown: [Duration; 2],
    ticked: Instant,
}

impl<'a> Deck<'a> {
    pub(super) fn new(cast: &'a mut Cast, speed: f64, is_paused: bool) -> Self {
        Self {
            terminal: Terminal::new(cast.size, HISTORY),
            cast,
            position: Duration::ZERO,
            speed,
            is_paused,
            is_seeking: false,
            end: None,
            next: None,
            shown: [Duration::ZERO; 2],
            ticked: Instant::now(),
        }
    }

    /// Lets the time since the last call pass.
    pub(super) fn tick(&mut self) {
        let now = Instant::now();
        let passed = now - std::mem::replace(&mut self.ticked, now);
        if !self.is_paused && !self.is_seeking && self.end.is_none() {
            self.position = self.position.saturating_add(passed.mul_f64(self.speed));
        }
    }

    /// Plays what is due, but stops at `deadline` so that keys are heard.
    pub(super) async fn catch_up(&mut self, deadline: Instant) {
        while self.end.is_none() {
            match self.next.take() {
                Some(event) if event.time > self.position => {
                    self.next = Some(event);
                    break;
                }
                Some(Event { time, change }) => {
                    change.apply(&mut self.terminal);
                    if time > self.shown[0] {
                        self.shown = [time, self.shown[0]];
                    }
                }
                None if Instant::now() > deadline => return,
                None => match timeout_at(deadline, self.cast.next()).await {
                    Ok(Ok(Some(event))) => self.next = Some(event),
                    Ok(end) => (self.end, self.position) = (Some(end.map(drop)), self.shown[0]),
                    Err(_) => return,
                },
            }
        }
        if std::mem::take(&mut self.is_seeking) {
            self.ticked = Instant::now();
        }
    }

    /// Whether `catch_up` has work left.
    pub(super) fn is_behind(&self) -> bool {
        self.end.is_none() && self.next.as_ref().is_none_or(|next| next.time <= self.position)
    }

    /// How long until the screen or the second on the clock changes.
    pub(super) fn rest(&self) -> Option<Duration> {
        let next = self.next.as_ref().filter(|_| !self.is_paused)?;
        let second = Duration::from_secs(self.position.as_secs().saturating_add(1));
        Some(next.time.min(second).saturating_sub(self.position).div_f64(self.speed))
    }

    /// Going back plays it from the start, since no screen is kept. A pipe can only go on.
    pub(super) async fn seek(&mut self, position: Duration) {
        if position < self.shown[0] || position.is_zero() && self.end.is_some() {
            if !self.cast.can_rewind {
                return;
            }
            self.end = self.cast.rewind().await.err().map(Err);
            self.terminal = Terminal::new(self.cast.size, HISTORY);
            (self.next, self.shown) = (None, [Duration::ZERO; 2]);
        }
        if self.end.is_none() {
            (self.position, self.is_seeking) = (position, self.cast.can_rewind);
        }
    }

    pub(super) fn step(&mut self) {
        self.is_paused = true;
        self.position = self.next.as_ref().map_or(self.position, |next| next.time);
    }

    pub(super) async fn step_back(&mut self) {
        self.is_paused = true;
        self.seek(self.shown[1]).await;
    }

    pub(super) fn speed_up(&mut self) {
        self.speed = SPEEDS.into_iter().find(|it| *it > self.speed).unwrap_or(self.speed);
    }

    pub(super) fn slow_down(&mut self) {
        self.speed = SPEEDS.into_iter().rfind(|it| *it < self.speed).unwrap_or(self.speed);
    }
}

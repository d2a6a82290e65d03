//! Floods, echoes and memory.

use std::time::Duration;

use anyhow::Result;
use sessmux_harness::Flood;

use crate::lab::{HISTORY, Lab};
use crate::mux::{self, Panes};
use crate::quantile;

/// No flood or status line has this character.
const END: char = 'ð';
const ECHOING: &str = "stty raw; exec cat";
const BETWEEN_KEYS: Duration = Duration::from_millis(25);

/// Seconds, and KiB drawn.
pub(crate) fn flood(lab: &Lab, kind: Flood) -> Result<[f64; 2]> {
    lab.write_flood(kind, lab.sizes.lines);
    let focused = &format!("read _; cat flood; echo {END}; read _");
    let (time, drawn) = mux::open(lab, &Panes { focused, ..Panes::default() })?.time('\r', END)?;
    Ok([time.as_secs_f64(), drawn as f64 / 1024.0])
}

pub(crate) fn idle_echo(lab: &Lab) -> Result<Vec<f64>> {
    echo(lab, Panes::default(), &[0.5])
}

pub(crate) fn echo_beside_flood(lab: &Lab) -> Result<Vec<f64>> {
    lab.write_flood(Flood::Plain, lab.sizes.lines);
    let beside = Some("until [ -e typing ]; do sleep 0.1; done; while cat flood; do :; done");
    echo(lab, Panes { beside, ..Panes::default() }, &[0.5, 0.95])
}

pub(crate) fn echo_in_crowd(lab: &Lab) -> Result<Vec<f64>> {
    echo(lab, Panes { hidden: ("", lab.sizes.idle), ..Panes::default() }, &[0.5])
}

pub(crate) fn memory(lab: &Lab) -> Result<Vec<f64>> {
    lab.write_flood(Flood::Plain, HISTORY);
    let panes = Panes { focused: ECHOING, beside: None, hidden: ("cat flood", lab.sizes.full) };
    let mut outer = mux::open(lab, &panes)?;
    // A multiplexer may have read more than it has parsed, so wait until it has stopped growing.
    let mut before = lab.mebibytes()?;
    loop {
        outer.discard(Duration::from_secs(1))?;
        let now = lab.mebibytes()?;
        if now < std::mem::replace(&mut before, now) * 1.01 {
            return Ok(vec![now]);
        }
    }
}

/// Quantiles, in milliseconds.
fn echo(lab: &Lab, others: Panes, shares: &[f64]) -> Result<Vec<f64>> {
    let mut outer = mux::open(lab, &Panes { focused: ECHOING, ..others })?;
    lab.home.write("typing", "");
    outer.discard(Duration::from_millis(500))?;
    let mut times = Vec::new();
    // Each key is new, so that a repaint of the pane does not pass for an echo.
    for key in ('\u{400}'..).take(lab.sizes.keys) {
        times.push(outer.time(key, key)?.0.as_secs_f64() * 1e3);
        outer.discard(BETWEEN_KEYS)?;
    }
    Ok(shares.iter().map(|share| quantile(&times, *share)).collect())
}

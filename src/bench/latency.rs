//! The delay of an echo. The fit follows J. Heo and R. Taheri, "Virtualizing Latency-Sensitive
//! Applications".

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use serde::Serialize;
use serde_json::json;
use sessmux_transport::{Remote, Traffic};

use super::advice::Advice;
use super::cipher_names::short;
use super::echo::{Echo, FEWEST};
use super::findings::Findings;
use super::lab::Lab;
use super::mover::{Direction, Mover};
use super::page::{CYAN, PLAIN, Row, figure, maybe, range};
use super::stats::{Line, Spread, mean, median, percentile, steps};

const KEY: Bytes = Bytes::from_static(b"k");
/// The lengths of the messages for the fit.
const LENGTHS: [usize; 6] = [1, 2048, 4096, 8192, 16_384, 32_768];
const MOST_FOR_FIT: usize = 25;
/// A delay that typists begin to notice, in milliseconds.
const NOTICED: f64 = 50.0;

/// Over the keys of all repeats. A percentile with no key beyond it is left out.
#[derive(Serialize)]
struct Delay {
    condition: &'static str,
    #[serde(skip)]
    label: &'static str,
    samples: usize,
    p50_ms: f64,
    p95_ms: Option<f64>,
    p99_ms: Option<f64>,
    max_ms: f64,
    jitter_ms: f64,
    median_ms: Spread,
}

#[derive(Serialize)]
struct Point {
    bytes: usize,
    bare_ms: f64,
    ssh_ms: f64,
}

impl Delay {
    fn of(condition: &'static str, label: &'static str, repeats: &[Vec<f64>]) -> Self {
        let all = repeats.concat();
        Self {
            condition,
            label,
            samples: all.len(),
            p50_ms: median(&all),
            p95_ms: (all.len() >= 20).then(|| percentile(&all, 95.0)),
            p99_ms: (all.len() >= 100).then(|| percentile(&all, 99.0)),
            max_ms: percentile(&all, 100.0),
            jitter_ms: mean(&Vec::from_iter(repeats.iter().flat_map(|times| steps(times)))),
            median_ms: Spread::of(repeats.iter().map(|times| median(times)).collect()),
        }
    }
}

pub(super) async fn run(lab: &Lab, usual: &Remote, samples: usize) -> Result<Findings> {
    let repeats = lab.limits.repeats;
    let slot = lab.plan(2 * repeats + 4 * (1 + repeats) + repeats);
    let mut bare = Echo::on_bare_pty(&lab.host.launch.environment(&lab.environment)).await?;
    let mut echo = Echo::on(usual, true).await?;
    let mut delays = Vec::new();
    for (condition, label, echo) in
        [("bare_pty", "bare pty", &mut bare), ("idle", "idle", &mut echo)]
    {
        let mut times = Vec::new();
        for _ in 0..repeats {
            times.push(lab.step(label, echo.round_trips(&KEY, FEWEST..=samples, slot)).await?);
        }
        delays.push(Delay::of(condition, label, &times));
    }
    let points = measure_lengths(lab, &mut bare, &mut echo, samples, slot).await?;
    echo.0.close().await;

    // Zeros would be no load at all if they were compressed.
    let host = lab.variant(None, false);
    let pane = lab.connect(&host, Traffic::Interactive).await?;
    let other = lab.connect(&host, Traffic::Bulk).await?;
    let mut echo = Echo::on(&pane, true).await?;
    for (condition, label, remote, direction) in [
        ("download_shared", "down, shared", &pane, Direction::Down),
        ("upload_shared", "up, shared", &pane, Direction::Up),
        ("download_apart", "down, apart", &other, Direction::Down),
        ("upload_apart", "up, apart", &other, Direction::Up),
    ] {
        let mut mover = Mover::on(remote).await?;
        let size = lab.step(label, mover.size_for(lab, direction, slot)).await?;
        let mut times = Vec::new();
        for _ in 0..repeats {
            let keys = beside(lab, &mut echo, &mut mover, direction, size, samples);
            times.push(lab.step(label, keys).await?);
        }
        mover.0.close().await;
        delays.push(Delay::of(condition, label, &times));
    }

    let (bare, ssh): (Vec<_>, Vec<_>) = points.iter().map(|it| (it.bare_ms, it.ssh_ms)).unzip();
    let (line, cipher) = (Line::fit(&bare, &ssh), usual.wire().cipher);
    let mut findings = Findings::new(lab, "Latency", &format!("{} · in ms", short(&cipher)));
    show(&mut findings, &delays, &line);
    findings.advice = advise(&delays);
    findings.results = json!({ "cipher": cipher, "delays": delays, "fit": line, "points": points });
    Ok(findings)
}

/// Keys for as long as one transfer lasts, or as many as the fewest keys need.
async fn beside(
    lab: &Lab,
    echo: &mut Echo,
    mover: &mut Mover,
    direction: Direction,
    size: u64,
    samples: usize,
) -> Result<Vec<f64>> {
    let (has_enough, is_over) = (AtomicBool::new(false), AtomicBool::new(false));
    let load = async {
        while !has_enough.load(Ordering::Relaxed) {
            mover.transfer(lab, direction, size).await?;
        }
        is_over.store(true, Ordering::Relaxed);
        anyhow::Ok(())
    };
    let keys = async {
        let mut times = Vec::new();
        while times.len() < samples && !is_over.load(Ordering::Relaxed) {
            times.push(echo.round_trip(&KEY).await?);
            has_enough.store(times.len() >= FEWEST, Ordering::Relaxed);
        }
        Ok(times)
    };
    Ok(tokio::try_join!(load, keys)?.1)
}

async fn measure_lengths(
    lab: &Lab,
    bare: &mut Echo,
    ssh: &mut Echo,
    samples: usize,
    slot: Duration,
) -> Result<Vec<Point>> {
    let (most, slot) = (samples.min(MOST_FOR_FIT), slot / (2 * LENGTHS.len() as u32));
    let data = Bytes::from_iter((0..LENGTHS[5]).map(|_| rand::random_range(b' '..=b'~')));
    let mut times = LENGTHS.map(|length| (length, Vec::new(), Vec::new()));
    for _ in 0..lab.limits.repeats {
        let pass = async {
            for (length, without, with) in &mut times {
                let message = data.slice(..*length);
                without.extend(bare.round_trips(&message, FEWEST..=most, slot).await?);
                let trips = ssh.round_trips(&message, 1..=most, slot).await?;
                lab.count((2 * *length * trips.len()) as u64);
                with.extend(trips);
            }
            Ok(())
        };
        lab.step("longer messages", pass).await?;
    }
    Ok(times
        .map(|(bytes, bare, ssh)| Point { bytes, bare_ms: median(&bare), ssh_ms: median(&ssh) })
        .into())
}

fn show(findings: &mut Findings, delays: &[Delay], line: &Line) {
    let rows = delays.iter().map(|delay| Row {
        cells: vec![
            delay.label.into(),
            delay.samples.to_string(),
            figure(delay.p50_ms),
            range(&delay.median_ms),
            maybe(delay.p95_ms),
            maybe(delay.p99_ms),
            figure(delay.jitter_ms),
        ],
        bar: (delay.p50_ms, CYAN),
    });
    let headings = ["echo", "keys", "p50", "min–max", "p95", "p99", "jitter", "p50"];
    findings.page.table(1, &headings, &Vec::from_iter(rows));
    findings.page.gap();
    let Line { slope, intercept, r_squared } = *line;
    let (constant, slope) = (figure(intercept), figure(slope));
    findings.page.paragraph(
        PLAIN,
        &format!(
            "From 1 byte to 32 KiB: SSH = {constant} ms + {slope} × bare pty (R² {r_squared:.3})"
        ),
    );
    findings.page.gap();
    findings.legend = "Down and up: beside a transfer on the pane's connection (shared) or on \
                       another (apart). min–max is of the repeats' p50. Jitter is the mean change \
                       from key to key. The bare pty is on this machine."
        .into();
    if r_squared.is_nan() || r_squared < 0.9 || intercept < 0.0 {
        findings.warnings.push("The line fits badly, so do not rely on its two figures.".into());
    }
}

fn advise(delays: &[Delay]) -> Vec<Advice> {
    let idle = delays[1].p50_ms;
    // The tail, where there are keys enough to tell.
    let worst = |delays: &[Delay]| {
        delays.iter().map(|it| it.p95_ms.unwrap_or(it.max_ms)).fold(0.0, f64::max)
    };
    let (calm, shared, apart) = (worst(&delays[1..2]), worst(&delays[2..4]), worst(&delays[4..]));
    let mut advice = Vec::new();
    if idle >= NOTICED {
        advice.push(format!(
            "An idle echo takes {idle:.0} ms, which typists notice. Look for a shorter route with \
             `sessmux trace`, or write whole lines with `sessmux compose`."
        ));
    }
    if shared >= NOTICED && shared > 2.0 * apart {
        advice.push(format!(
            "Slow keys take {shared:.0} ms beside a transfer on the pane's connection, and \
             {apart:.0} ms otherwise. Move data with `sessmux cp`, `sessmux exec` or `sessmux \
             tunnel HOST`, which each have their own."
        ));
    } else if apart >= NOTICED && apart > 2.0 * calm {
        advice.push(format!(
            "Slow keys take {apart:.0} ms even beside a transfer on another connection, so a queue \
             in the network or a busy CPU holds them up. Limit the rate of transfers, or use fair \
             queueing (fq_codel) on the slowest link."
        ));
    }
    if advice.is_empty() {
        let (idle, busy) = (figure(idle), figure(shared.max(apart)));
        advice.push(format!(
            "No setting needs a change: an echo takes {idle} ms, and a slow one beside a transfer \
             {busy} ms."
        ));
    }
    advice.into_iter().map(Advice::plain).collect()
}

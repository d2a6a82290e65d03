//! Which settings matter, after M. Hall, "Performance Analysis of OpenVPN on a Consumer Grade Router".

mod jump;
mod summary;
mod workload;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde::Serialize;
use serde_json::json;
use sessmux_core::Error;
use sessmux_inventory::Host;
use sessmux_transport::{Remote, Traffic, WireFacts};

use self::jump::Jump;
use super::MIB;
use super::cipher_names::{find, is_old};
use super::design::{Analysis, LETTERS, RUNS, levels};
use super::echo::{Echo, FEWEST};
use super::findings::Findings;
use super::lab::Lab;
use super::sizing::Sizing;
use super::stats::{mean, median, steps};

const MOST_ROUND_TRIPS: usize = 20;
/// About a line of text.
const MESSAGE: usize = 64;

#[derive(Serialize)]
struct Factor {
    letter: char,
    name: &'static str,
    low: &'static str,
    high: &'static str,
}

/// One combination of levels, and its repeats.
#[derive(Default, Serialize)]
struct Run {
    levels: Vec<&'static str>,
    /// Of one repeat, each way.
    payload_bytes: u64,
    /// Of one repeat, both ways together.
    wire_bytes: u64,
    mib_per_second: Vec<f64>,
    round_trip_ms: Vec<f64>,
    jitter_ms: Vec<f64>,
}

struct Stand {
    remote: Remote,
    echo: Echo,
    data: Bytes,
    run: Run,
}

pub(super) async fn run(
    lab: &Lab,
    usual: &Remote,
    names: &[String],
    via: Option<Arc<Host>>,
    seed: u32,
) -> Result<Findings> {
    let (facts, wanted) = (usual.wire(), lab.limits.repeats);
    let [first, second] = two_ciphers(names, &facts)?;
    let factors = [
        ("cipher", first, second),
        ("compression", "off", "on"),
        ("workload", "text", "random"),
        ("route", "direct", "jump"),
        ("channel", "exec", "pty"),
    ];
    let factors = Vec::from_iter(
        LETTERS.into_iter().zip(factors).map(|(letter, (name, low, high))| Factor {
            letter,
            name,
            low,
            high,
        }),
    );
    let slot = lab.plan(RUNS as u32 * (1 + wanted));
    let jump = Jump::new(lab, usual, via).await?;
    let mut random = StdRng::seed_from_u64(seed.into());
    let mut stands = set_up(lab, &factors, &jump, &mut random).await?;
    let (mut shortest_round, mut least_trip) = (Duration::ZERO, Duration::MAX);
    for stand in &mut stands {
        let (trip, block) = lab.step("warming up", stand.warm_up(lab, slot / 2)).await?;
        shortest_round += trip * FEWEST as u32 + block;
        least_trip = least_trip.min(trip);
    }
    // Where the round trip counts, a larger transfer would look like a faster setting.
    if least_trip * 20 >= slot / 2 {
        let size = stands.iter().map(|stand| stand.run.payload_bytes).fold(u64::MAX, u64::min);
        stands.iter_mut().for_each(|stand| stand.run.payload_bytes = size);
    }
    // On a long path, fewer repeats are better than running into the limit with no result.
    let repeats = (lab.limits.time.div_duration_f64(shortest_round).ceil() as u32).clamp(2, wanted);
    lab.skip(RUNS as u32 * (wanted - repeats));
    let mut order = Vec::from_iter((0..RUNS).cycle().take(RUNS * repeats as usize));
    order.shuffle(&mut random);
    for &run in &order {
        let what = stands[run].run.levels.join(" ").replace("@openssh.com", "");
        lab.step(&what, stands[run].repeat(lab, slot / 2)).await?;
    }

    let mut findings = Findings::new(lab, "Factors", &format!("16 runs × {repeats} · seed {seed}"));
    if repeats < wanted {
        findings
            .warnings
            .push(format!("Only {repeats} of {wanted} repeats fit on this path; raise --time."));
    }
    let compresses = stands.iter().any(|stand| stand.remote.wire().is_compressed);
    if !compresses {
        findings.warnings.push("The host refuses compression, so B shows only noise.".into());
    }
    let mut runs = Vec::from_iter(stands.into_iter().map(|stand| stand.run));
    runs.iter_mut().for_each(|run| run.wire_bytes /= u64::from(repeats));
    let fastest = runs.iter().map(|run| {
        (
            median(&run.round_trip_ms) / 1000.0,
            run.payload_bytes as f64 / MIB / median(&run.mib_per_second),
        )
    });
    if let Some((trip, transfer)) = fastest.max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))) {
        findings.check_length(Duration::from_secs_f64(trip), Duration::from_secs_f64(transfer));
    }
    let analyse = |metric: fn(&Run) -> &Vec<f64>| {
        Analysis::of(&Vec::from_iter(runs.iter().map(|run| metric(run).clone())))
    };
    let analyses = [
        analyse(|it| &it.mib_per_second),
        analyse(|it| &it.round_trip_ms),
        analyse(|it| &it.jitter_ms),
    ];
    summary::show(&mut findings, &factors, &analyses, &jump.description());
    findings.advice = summary::advise(lab, &facts, &factors, &analyses, compresses);
    let [rate, round_trip, jitter] = analyses;
    findings.results = json!({
        "seed": seed, "repeats": repeats, "jump_host": jump.name(),
        "factors": factors, "order": order, "runs": runs,
        "analysis": { "mib_per_second": rate, "round_trip_ms": round_trip, "jitter_ms": jitter },
    });
    Ok(findings)
}

fn two_ciphers(names: &[String], usual: &WireFacts) -> Result<[&'static str; 2], Error> {
    let mut ciphers = find(names, &usual.common_ciphers)?;
    if ciphers.is_empty() {
        let kind = |name: &str| name.split('-').nth(1).map(str::to_owned);
        ciphers = usual.common_ciphers.clone();
        ciphers
            .sort_by_key(|it| (*it != usual.cipher, is_old(it), kind(it) == kind(&usual.cipher)));
        ciphers.truncate(2);
    }
    ciphers.try_into().map_err(|_| {
        let common = usual.common_ciphers.join(", ");
        Error::Usage(format!("this needs two different ciphers, and both ends have {common}"))
    })
}

/// Runs that differ only in workload and channel share a connection, so there are 8 logins.
async fn set_up(
    lab: &Lab,
    factors: &[Factor],
    jump: &Jump,
    random: &mut StdRng,
) -> Result<Vec<Stand>> {
    let workloads = [workload::text(random), workload::noise(random)];
    let mut stands = Vec::<Stand>::new();
    for run in 0..RUNS {
        let [_, compression, is_random, jumps, has_pty] = levels(run);
        let level = |(factor, high): (&Factor, bool)| if high { factor.high } else { factor.low };
        let names = Vec::from_iter(factors.iter().zip(levels(run)).map(level));
        let host = lab.variant(Some(names[0]), compression);
        let remote = match (is_random, jumps) {
            (true, _) => stands[run - 2].remote.clone(),
            (false, true) => jump.connect(lab, host).await?,
            (false, false) => lab.connect(&host, Traffic::Bulk).await?,
        };
        let (echo, data) =
            (Echo::on(&remote, has_pty).await?, workloads[usize::from(is_random)].clone());
        stands.push(Stand { remote, echo, data, run: Run { levels: names, ..Run::default() } });
    }
    Ok(stands)
}

impl Stand {
    async fn stream(&mut self, lab: &Lab, size: u64) -> Result<Duration> {
        lab.count(2 * size);
        self.echo.stream(&self.data, size).await
    }

    /// Chooses the size, and gives the times of one message and of the smallest transfer.
    async fn warm_up(&mut self, lab: &Lab, slot: Duration) -> Result<(Duration, Duration)> {
        let trip = self.echo.stream(&self.data, MESSAGE as u64).await?;
        let mut sizing = Sizing::new(slot, lab.limits.size / 2);
        let smallest = self.stream(lab, sizing.size).await?;
        let mut took = smallest;
        while !sizing.settle(took) {
            took = self.stream(lab, sizing.size).await?;
        }
        self.run.payload_bytes = sizing.size;
        Ok((trip, smallest))
    }

    async fn repeat(&mut self, lab: &Lab, slot: Duration) -> Result<()> {
        let times = self
            .echo
            .round_trips(&self.data.slice(..MESSAGE), FEWEST..=MOST_ROUND_TRIPS, slot)
            .await?;
        self.run.round_trip_ms.push(median(&times));
        self.run.jitter_ms.push(mean(&steps(&times)));
        let (size, before) = (self.run.payload_bytes, self.remote.wire().bytes);
        let took = self.stream(lab, size).await?;
        self.run.mib_per_second.push(size as f64 / MIB / took.as_secs_f64());
        self.run.wire_bytes += self.remote.wire().bytes - before;
        Ok(())
    }
}

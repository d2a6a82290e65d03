//! The total rate and its fairness, as sessions are added.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use sessmux_transport::{Remote, Traffic, socket_calls};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use super::advice::Advice;
use super::cipher_names::short;
use super::findings::Findings;
use super::lab::Lab;
use super::mover::Mover;
use super::page::{CYAN, Row, figure, maybe, range};
use super::sizing::Sizing;
use super::stats::{Spread, fairness};
use super::{MIB, usage};

/// A host may send this much before it is another session's turn.
const WINDOW: u64 = 2 << 20;

#[derive(Serialize)]
struct Load {
    workers: usize,
    sessions: u32,
    /// Of one repeat, for all sessions.
    payload_bytes: u64,
    mib_per_second: Spread,
    fairness: Spread,
    cpu_percent: f64,
    io_calls_per_mib: Option<f64>,
    waits_per_mib: f64,
}

/// Unlike a bare runtime, it may be dropped inside another.
struct Workers(Option<Runtime>);

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub(super) async fn run(lab: &Arc<Lab>, usual: &Remote, most: u32) -> Result<Findings> {
    let counts =
        Vec::from_iter((0..).map(|power| 1 << power).take_while(|&it| it < most).chain([most]));
    let mut pools = vec![1, std::thread::available_parallelism().map_or(1, usize::from)];
    pools.dedup();
    let slot = lab.plan(1 + (pools.len() * counts.len()) as u32 * (1 + lab.limits.repeats));
    let mut mover = Mover::on(usual).await?;
    let fixed = lab.step("round trip", mover.fixed_cost(lab)).await?;
    mover.0.close().await;

    let mut loads = Vec::new();
    for workers in pools {
        let runtime = Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
        let (handle, _workers) = (runtime.handle().clone(), Workers(Some(runtime)));
        loads.extend(handle.spawn(measure(lab.clone(), workers, counts.clone(), slot)).await??);
    }

    let cipher = usual.wire().cipher;
    let settings = format!("{} · downloads · median of {}", short(&cipher), lab.limits.repeats);
    let mut findings = Findings::new(lab, "Sessions", &settings);
    let times = loads.iter().map(|it| it.payload_bytes as f64 / MIB / it.mib_per_second.median);
    let shortest = Duration::from_secs_f64(times.fold(f64::MAX, f64::min));
    findings.check_length(fixed, shortest);
    if loads.iter().any(|it| it.sessions > 1 && it.payload_bytes / u64::from(it.sessions) < WINDOW)
    {
        findings
            .warnings
            .push("Some sessions got under 2 MiB, which is too little to judge fairness.".into());
    }
    if !lab.host.via.is_empty() {
        findings.warnings.push(
            "All sessions share one connection to the jump host, which has a worker apart from \
             those counted."
                .into(),
        );
    }
    show(&mut findings, &loads);
    findings.advice = if fixed * 4 < shortest {
        advise(&loads)
    } else {
        vec![Advice::plain("These transfers were too short to compare, so there is no advice.")]
    };
    findings.results = json!({ "cipher": cipher, "loads": loads });
    Ok(findings)
}

/// The connections are made here, so that they run on the workers under test.
async fn measure(
    lab: Arc<Lab>,
    workers: usize,
    counts: Vec<u32>,
    slot: Duration,
) -> Result<Vec<Load>> {
    let (host, mut movers, mut loads) = (lab.variant(None, false), Vec::new(), Vec::new());
    for sessions in counts {
        while movers.len() < sessions as usize {
            movers.push(Mover::on(&lab.connect(&host, Traffic::Bulk).await?).await?);
        }
        let what = format!("sessions: {sessions}, workers: {workers}");
        let mut sizing = Sizing::new(slot, lab.limits.size / u64::from(sessions));
        let warm_up = async {
            while !sizing.settle(race(&lab, &mut movers, sizing.size).await?.0) {}
            Ok(())
        };
        lab.step(&what, warm_up).await?;

        let payload_bytes = sizing.size * u64::from(sessions);
        let mebibytes = payload_bytes as f64 / MIB;
        let (mut rates, mut shares) = (Vec::new(), Vec::new());
        let (began, before, calls_before) = (Instant::now(), usage::own(), io_calls());
        for _ in 0..lab.limits.repeats {
            let (took, fairness) = lab.step(&what, race(&lab, &mut movers, sizing.size)).await?;
            rates.push(mebibytes / took.as_secs_f64());
            shares.push(fairness);
        }
        let (calls, after, took) = (io_calls(), usage::own(), began.elapsed());
        let per_mib = |count: u64| count as f64 / (mebibytes * f64::from(lab.limits.repeats));
        loads.push(Load {
            workers,
            sessions,
            payload_bytes,
            mib_per_second: Spread::of(rates),
            fairness: Spread::of(shares),
            cpu_percent: 100.0 * after.cpu.saturating_sub(before.cpu).div_duration_f64(took),
            io_calls_per_mib: calls.zip(calls_before).map(|(now, then)| per_mib(now - then)),
            waits_per_mib: per_mib(after.waits - before.waits),
        });
    }
    lab.hang_up().await;
    Ok(loads)
}

fn io_calls() -> Option<u64> {
    Some(usage::own_reads_and_writes()? + socket_calls())
}

/// Has each download `size` at once. Gives the time until the last is done, and the fairness of
/// what each had got when the first was.
async fn race(lab: &Arc<Lab>, movers: &mut Vec<Mover>, size: u64) -> Result<(Duration, f64)> {
    let arrived: Arc<[AtomicU64]> = movers.iter().map(|_| AtomicU64::new(0)).collect();
    let (began, mut downloads) = (Instant::now(), JoinSet::new());
    for (index, mut mover) in std::mem::take(movers).into_iter().enumerate() {
        let (lab, arrived) = (lab.clone(), arrived.clone());
        downloads.spawn(async move {
            mover.download(&lab, size, &arrived[index]).await?;
            let shares = Vec::from_iter(arrived.iter().map(|it| it.load(Ordering::Relaxed) as f64));
            anyhow::Ok((mover, began.elapsed(), fairness(&shares)))
        });
    }
    let mut ends = Vec::new();
    while let Some(done) = downloads.join_next().await {
        let (mover, took, fairness) = done??;
        movers.push(mover);
        ends.push((took, fairness));
    }
    ends.sort_by_key(|(took, _)| *took);
    Ok((ends[ends.len() - 1].0, ends[0].1))
}

fn show(findings: &mut Findings, loads: &[Load]) {
    let rows = loads.iter().map(|load| Row {
        cells: vec![
            if load.sessions == 1 { load.workers.to_string() } else { String::new() },
            load.sessions.to_string(),
            figure(load.mib_per_second.median),
            range(&load.mib_per_second),
            format!("{:.2}", load.fairness.median),
            format!("{:.0}%", load.cpu_percent),
            maybe(load.io_calls_per_mib),
            figure(load.waits_per_mib),
        ],
        bar: (load.mib_per_second.median, CYAN),
    });
    let headings =
        ["workers", "sessions", "MiB/s", "min–max", "fair", "CPU", "calls", "waits", "MiB/s"];
    findings.page.table(0, &headings, &Vec::from_iter(rows));
    findings.legend = "MiB/s is the total. Fair is Jain's index: 1 if all get the same. CPU is the \
                       client's, where a core is 100%. For each MiB, calls counts recv, send, read, \
                       write and setsockopt; epoll and futex are not counted, but waits says how \
                       often a thread slept."
        .into();
}

fn advise(loads: &[Load]) -> Vec<Advice> {
    let workers = loads[loads.len() - 1].workers;
    let peak = |workers| {
        let pool = loads.iter().filter(|it| it.workers == workers);
        pool.max_by(|a, b| a.mib_per_second.median.total_cmp(&b.mib_per_second.median))
            .expect("it ran")
    };
    let (alone, best) = (peak(1), peak(workers));
    let is_enough = |it: &&Load| !best.mib_per_second.is_clearly_above(&it.mib_per_second);
    let enough = loads.iter().filter(|it| it.workers == workers).find(is_enough).unwrap_or(best);
    let mut advice = vec![match enough.sessions {
        1 if loads.iter().all(|it| it.sessions == 1) => {
            "Raise --sessions to see whether more of them pay.".into()
        }
        1 => {
            "More sessions are not clearly faster than one, so splitting a transfer gains nothing."
                .into()
        }
        count if count == loads[loads.len() - 1].sessions => format!(
            "The total still grows at {count} sessions. Use at least `--fanout={count}` for bulk \
             work over this path, and raise --sessions to find the limit."
        ),
        count => format!(
            "The total is reached with {count} sessions. For bulk work over this path, \
             `--fanout={count}` is enough; more only divide the rate."
        ),
    }];
    if best.mib_per_second.is_clearly_above(&alone.mib_per_second) {
        let gain = best.mib_per_second.median / alone.mib_per_second.median;
        advice.push(format!(
            "{workers} workers move {gain:.1} times as much as one. sessmux has one for each core, \
             so do not confine it to fewer."
        ));
    } else if workers > 1 {
        advice.push("More workers are not clearly faster than one.".into());
    }
    advice.into_iter().map(Advice::plain).collect()
}

//! What the server holds, over time.
//!
//! The run has five stages. The first two are the warm-up, in which every pane meets every kind of
//! flood and its buffers reach their size. Each stage is judged by its lowest readings: work that is
//! under way comes and goes, and only a leak lifts the floor.

use std::collections::HashMap;
use std::fmt;
use std::fs::{read_dir, read_to_string};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const STAGES: usize = 5;
const WARM_UP: usize = 2;
const INTERVAL: Duration = Duration::from_millis(500);
/// A child that has ended and is not reaped for this long counts as a zombie.
const REAPING: Duration = Duration::from_secs(5);

/// Each reading's name, and by which share and which amount its floor may rise.
const READINGS: [(&str, f64, f64); 4] = [
    ("memory, MiB", 0.1, 2.0),
    // Each workspace may have a client, and a host or two between connections.
    ("descriptors", 0.02, 4.0),
    ("threads", 0.0, 4.0),
    ("zombies", 0.0, 0.0),
];

type Sample = [f64; READINGS.len()];

pub(crate) struct Vitals {
    server: i32,
    began: Instant,
    stage_length: Duration,
    stages: [Vec<Sample>; STAGES],
    /// Children that have ended, and since when.
    unreaped: HashMap<String, Instant>,
}

impl Vitals {
    pub(crate) fn of(server: i32, length: Duration) -> Self {
        let (stages, unreaped) = Default::default();
        Self {
            server,
            began: Instant::now(),
            stage_length: length / STAGES as u32,
            stages,
            unreaped,
        }
    }

    /// Pauses, and takes a sample.
    pub(crate) fn sample(&mut self) -> Result<()> {
        std::thread::sleep(INTERVAL);
        let folder = format!("/proc/{}", self.server);
        let status = read_to_string(format!("{folder}/status")).unwrap_or_default();
        let field = |name: &str| {
            let number = status.split_once(name).and_then(|(_, it)| it.split_whitespace().next());
            number.and_then(|it| it.parse::<f64>().ok()).context("the server has ended")
        };
        let memory = (field("RssAnon:")? + field("VmSwap:")?) / 1024.0;
        let descriptors = read_dir(format!("{folder}/fd"))?.count() as f64;
        let sample = [memory, descriptors, field("Threads:")?, self.zombies()? as f64];
        let stage = self.began.elapsed().div_duration_f64(self.stage_length) as usize;
        self.stages[stage.min(STAGES - 1)].push(sample);
        Ok(())
    }

    fn zombies(&mut self) -> Result<usize> {
        let mark = format!(") Z {} ", self.server);
        let stats = read_dir("/proc")?.flatten().map(|it| read_to_string(it.path().join("stat")));
        let ended = stats.flatten().filter_map(|stat| Some(stat.split_once(&mark)?.0.to_owned()));
        let since = |child: &String| self.unreaped.get(child).copied().unwrap_or_else(Instant::now);
        self.unreaped = ended.map(|child| (child.clone(), since(&child))).collect();
        Ok(self.unreaped.values().filter(|since| since.elapsed() > REAPING).count())
    }

    /// The lowest and the highest of a reading in a stage.
    fn range(&self, stage: usize, reading: usize) -> Option<(f64, f64)> {
        let values = self.stages[stage].iter().map(|sample| sample[reading]);
        values.clone().reduce(f64::min).zip(values.reduce(f64::max))
    }

    pub(crate) fn judge(&self) -> Result<()> {
        for (reading, (name, share, amount)) in READINGS.into_iter().enumerate() {
            let floor = |stage| self.range(stage, reading).context("a stage has no sample");
            let (warm, last) = (floor(WARM_UP)?.0, floor(STAGES - 1)?.0);
            ensure!(last <= warm * (1.0 + share) + amount, "{name}: {warm:.0} grew to {last:.0}");
        }
        let mut samples = self.stages.iter().flatten();
        ensure!(samples.all(|[.., zombies]| *zombies == 0.0), "the server has left zombies");
        Ok(())
    }
}

impl fmt::Display for Vitals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>13}", "until, s")?;
        READINGS.iter().try_for_each(|(name, ..)| write!(f, "{name:>15}"))?;
        for stage in (0..STAGES).filter(|stage| !self.stages[*stage].is_empty()) {
            write!(f, "\n{:>13}", (self.stage_length * (stage as u32 + 1)).as_secs())?;
            for (low, high) in (0..READINGS.len()).filter_map(|it| self.range(stage, it)) {
                write!(f, "{:>15}", format!("{low:.0} to {high:.0}"))?;
            }
        }
        writeln!(f)
    }
}

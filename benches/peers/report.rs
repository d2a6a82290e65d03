//! The results, as Markdown or JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::lab::Sizes;
use crate::program::{Name, Program};
use crate::quantile;
use crate::trials::{Part, Trial};

/// How one program did in one trial.
pub(crate) enum Outcome {
    /// The figures of each run.
    Measured(Vec<Vec<f64>>),
    Missing,
    Failed(String),
}

#[derive(Serialize)]
pub(crate) struct Report {
    machine: String,
    runs: u16,
    versions: BTreeMap<Name, Option<String>>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    part: Part,
    label: String,
    results: BTreeMap<Name, Cell>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Cell {
    Measured { median: f64, runs: Vec<f64> },
    Missing,
    Failed { error: String },
}

impl Report {
    pub(crate) fn new(runs: u16) -> Self {
        Self { machine: machine(), runs, versions: BTreeMap::new(), rows: Vec::new() }
    }

    pub(crate) fn add(
        &mut self,
        trial: &Trial,
        sizes: Sizes,
        programs: &[(Name, Option<Program>)],
        outcomes: &[Outcome],
    ) {
        for (name, program) in programs {
            self.versions.entry(*name).or_insert_with(|| program.as_ref()?.version());
        }
        for (index, label) in trial.rows.iter().enumerate().filter(|_| !programs.is_empty()) {
            let cells = outcomes.iter().map(|outcome| match outcome {
                Outcome::Measured(runs) => {
                    let runs = Vec::from_iter(runs.iter().map(|figures| figures[index]));
                    Cell::Measured { median: quantile(&runs, 0.5), runs }
                }
                Outcome::Missing => Cell::Missing,
                Outcome::Failed(error) => Cell::Failed { error: error.clone() },
            });
            let results = programs.iter().map(|(name, _)| *name).zip(cells).collect();
            self.rows.push(Row { part: trial.part, label: sizes.fill(label), results });
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn has_failures(&self) -> bool {
        self.rows.iter().flat_map(Row::failures).next().is_some()
    }

    pub(crate) fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are names") + "\n"
    }

    pub(crate) fn markdown(&self) -> String {
        let mut text = match self.runs {
            1 => format!("{}.\nEach figure is from one run.\n", self.machine),
            runs => format!(
                "{}.\nEach figure is the median of {runs} runs, with half their range.\n",
                self.machine
            ),
        };
        let line = |first: &str, cells: Vec<String>, last: &str| {
            format!("| {first} | {} | {last} |\n", cells.join(" | "))
        };
        for rows in self.rows.chunk_by(|a, b| a.part.table() == b.part.table()) {
            let names = BTreeSet::from_iter(rows.iter().flat_map(|row| row.results.keys()));
            let headings = names.iter().map(|name| self.heading(**name)).collect();
            text += "\n";
            text += &line(rows[0].part.table(), headings, "sessmux / best peer");
            text += &format!("{}|\n", "|---".repeat(names.len() + 2));
            for row in rows {
                let cells = names.iter().map(|name| row.results.get(name).map(Cell::text));
                let ratio = row.ratio().map(|ratio| format!("{ratio:.2}")).unwrap_or_default();
                text += &line(&row.label, cells.map(Option::unwrap_or_default).collect(), &ratio);
            }
            text.extend(rows.iter().flat_map(Row::failures));
        }
        text
    }

    fn heading(&self, name: Name) -> String {
        match &self.versions[&name] {
            Some(version) => format!("{name} {version}"),
            None if name == Name::Bare => "No multiplexer".into(),
            None => name.to_string(),
        }
    }
}

impl Row {
    /// Only of costs, so that below 1 is always a win.
    fn ratio(&self) -> Option<f64> {
        let peers =
            self.results.iter().filter(|(name, _)| !matches!(name, Name::Bare | Name::Sessmux));
        let best = peers.filter_map(|(_, cell)| cell.median()).min_by(f64::total_cmp)?;
        (self.part != Part::Frames).then_some(self.results.get(&Name::Sessmux)?.median()? / best)
    }

    fn failures(&self) -> impl Iterator<Item = String> {
        self.results.iter().filter_map(|(name, cell)| match cell {
            Cell::Failed { error } => {
                Some(format!("\n{name} failed in \"{}\": {error}\n", self.label))
            }
            _ => None,
        })
    }
}

impl Cell {
    fn median(&self) -> Option<f64> {
        if let Self::Measured { median, .. } = self { Some(*median) } else { None }
    }

    fn text(&self) -> String {
        match self {
            Self::Measured { median, runs } => {
                let spread = (quantile(runs, 1.0) - quantile(runs, 0.0)) / 2.0;
                let decimals = if *median >= 100.0 {
                    0
                } else if *median >= 10.0 {
                    1
                } else {
                    2
                };
                match runs.len() {
                    1 => format!("{median:.decimals$}"),
                    _ => format!("{median:.decimals$} ±{spread:.decimals$}"),
                }
            }
            Self::Missing => "missing".into(),
            Self::Failed { .. } => "failed".into(),
        }
    }
}

fn machine() -> String {
    let field = |file: &str, name: &str| {
        let text = std::fs::read_to_string(file).ok()?;
        let value = text.lines().find_map(|line| line.strip_prefix(name))?;
        Some(value.trim_matches([' ', '\t', ':', '=', '"']).to_owned())
    };
    let (system, cores) = (rustix::system::uname(), std::thread::available_parallelism());
    let memory = rustix::system::sysinfo();
    format!(
        "{} cores of {}, {:.0} GiB, {}, kernel {}",
        cores.map_or(1, usize::from),
        field("/proc/cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.into()),
        memory.totalram as f64 * f64::from(memory.mem_unit) / f64::from(1 << 30),
        field("/etc/os-release", "PRETTY_NAME").unwrap_or("Linux".into()),
        system.release().to_string_lossy(),
    )
}

//! Whether a new build is slower than an old one, by a sign test on pairs of runs.
//!
//! The runs of a pair follow each other, so they meet much the same machine, and only the winner
//! counts, so no outlier weighs more than one pair. If the new build is truly within the
//! tolerance, it loses a pair at most half of the time, and so 21 of 24 once in 7,000 times.

use anyhow::{Result, ensure};

use super::{Build, median, readable};

const PAIRS: usize = 24;
const LOSSES_OF_A_REGRESSION: usize = 21;

struct Contest {
    id: String,
    /// The old and the new time of each pair.
    pairs: Vec<[f64; 2]>,
    losses: usize,
}

impl Contest {
    fn has_regressed(&self) -> bool {
        self.losses >= LOSSES_OF_A_REGRESSION
    }

    /// The pairs that are left could change the verdict.
    fn is_open(&self) -> bool {
        !self.has_regressed() && self.losses + PAIRS - self.pairs.len() >= LOSSES_OF_A_REGRESSION
    }
}

pub(super) fn passes(builds: [Build; 2], filter: &str, tolerance: u16) -> Result<bool> {
    let (old, new) = (builds[0].list(filter)?, builds[1].list(filter)?);
    // A yardstick cannot regress.
    let shared = new.iter().filter(|id| old.contains(id) && !id.ends_with("/alacritty"));
    let mut contests =
        Vec::from_iter(shared.map(|id| Contest { id: id.clone(), pairs: Vec::new(), losses: 0 }));
    ensure!(!contests.is_empty(), "no benchmark of sessmux in both builds matches {filter}");

    // Round by round, so that a busy spell touches few pairs of any one benchmark.
    for round in 0..PAIRS {
        let open = Vec::from_iter(contests.iter_mut().filter(|contest| contest.is_open()));
        if !open.is_empty() {
            eprintln!("Round {} of at most {PAIRS}: {} undecided", round + 1, open.len());
        }
        for contest in open {
            let mut pair = [0.0; 2];
            for side in [round % 2, 1 - round % 2] {
                // Other work only adds time, so the best sample is the steadiest.
                let samples = builds[side].measure(&contest.id)?.nanoseconds;
                pair[side] = samples.into_iter().fold(f64::INFINITY, f64::min);
            }
            contest.losses += usize::from(pair[1] / pair[0] > 1.0 + f64::from(tolerance) / 100.0);
            contest.pairs.push(pair);
        }
    }

    println!("{:40}{:>10}{:>10}{:>8}  Pairs over +{tolerance}%", "", "Old", "New", "Change");
    for contest @ Contest { id, pairs, losses } in &contests {
        let middle = |of: fn(&[f64; 2]) -> f64| median(&Vec::from_iter(pairs.iter().map(of)));
        let (old, new) = (readable(middle(|pair| pair[0])), readable(middle(|pair| pair[1])));
        let change = (middle(|[old, new]| new / old) - 1.0) * 100.0;
        let verdict = if contest.has_regressed() { "  REGRESSION" } else { "" };
        println!("{id:40}{old:>10}{new:>10}{change:+7.0}%  {losses} of {}{verdict}", pairs.len());
    }
    for (ids, others, side) in [(&old, &new, "old"), (&new, &old, "new")] {
        for id in ids.iter().filter(|id| !others.contains(id)) {
            println!("{id:40}only in the {side} build");
        }
    }
    let regressions = contests.iter().filter(|contest| contest.has_regressed()).count();
    println!("Regressions: {regressions} of {}", contests.len());
    Ok(regressions == 0)
}

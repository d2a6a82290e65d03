//! Five factors of two levels in 16 runs: a full design in A to D, with E = ABCD.

use serde::Serialize;

use super::stats::{mean, t_95};

pub(super) const RUNS: usize = 16;
pub(super) const LETTERS: [char; 5] = ['A', 'B', 'C', 'D', 'E'];

#[derive(Serialize)]
pub(super) struct Analysis {
    pub(super) mean: f64,
    /// Half the width of each effect's 95% confidence interval. It needs repeats.
    pub(super) interval: f64,
    /// The variation among the repeats of a run.
    pub(super) error_share_percent: f64,
    /// The factors, and then their pairs.
    pub(super) effects: Vec<Effect>,
}

#[derive(Serialize)]
pub(super) struct Effect {
    pub(super) term: String,
    /// The term that the design cannot tell from this one.
    pub(super) confounded_with: String,
    /// The mean of sign times response, which is half the step from the low level to the high.
    pub(super) effect: f64,
    pub(super) share_percent: f64,
    pub(super) significant: bool,
}

/// Which factors are at their high level in a run. A changes slowest.
pub(super) fn levels(run: usize) -> [bool; 5] {
    let [a, b, c, d] = [8, 4, 2, 1].map(|bit| run & bit != 0);
    [a, b, c, d, run.count_ones().is_multiple_of(2)]
}

impl Analysis {
    /// From the repeats of each run, of which all have as many.
    pub(super) fn of(runs: &[Vec<f64>]) -> Self {
        let means = Vec::from_iter(runs.iter().map(|repeats| mean(repeats)));
        let (overall, count) = (mean(&means), (RUNS * runs[0].len()) as f64);
        let squares = |repeats: &[f64], centre: f64| {
            repeats.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
        };
        let total: f64 = runs.iter().map(|repeats| squares(repeats, overall)).sum();
        let error: f64 = runs.iter().map(|repeats| squares(repeats, mean(repeats))).sum();
        let share = |squares: f64| if total > 0.0 { 100.0 * squares / total } else { 0.0 };
        let freedom = count - RUNS as f64;
        let interval = t_95(freedom) * (error / freedom / count).sqrt();

        let pairs = (0..5).flat_map(|first| (first + 1..5).map(move |second| vec![first, second]));
        let effects = (0..5).map(|factor| vec![factor]).chain(pairs).map(|factors| {
            let sign = |run| -> f64 {
                factors.iter().map(|&factor| if levels(run)[factor] { 1.0 } else { -1.0 }).product()
            };
            let effect = (0..RUNS).map(|run| sign(run) * means[run]).sum::<f64>() / RUNS as f64;
            let letters = |inside| {
                (0..5).filter(|it| factors.contains(it) == inside).map(|it| LETTERS[it]).collect()
            };
            Effect {
                term: letters(true),
                confounded_with: letters(false),
                effect,
                share_percent: share(count * effect * effect),
                significant: effect.abs() > interval,
            }
        });
        Self {
            mean: overall,
            interval,
            error_share_percent: share(error),
            effects: effects.collect(),
        }
    }

    pub(super) fn term(&self, term: &str) -> &Effect {
        self.effects.iter().find(|it| it.term == term).expect("it is a factor or a pair")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Mean Mbit/s from M. Hall, "Performance Analysis of OpenVPN on a Consumer Grade Router". B is
    /// the protocol and C the cipher.
    const HALL: [f64; RUNS] = [
        8.87, 8.02, 3.64, 3.70, 6.17, 6.27, 3.26, 3.83, 7.38, 7.32, 3.35, 3.66, 5.67, 6.11, 3.05,
        3.00,
    ];

    /// The published shares are 84%, 8% and 4%.
    #[test]
    fn the_analysis_reproduces_hall() {
        let analysis = Analysis::of(&HALL.map(|mean| vec![mean]));
        let shares =
            ["C", "B", "BC"].map(|term| format!("{:.1}", analysis.term(term).share_percent));
        assert_eq!(shares, ["84.4", "7.7", "4.0"]);
        assert_eq!(
            format!("{:.3} {:.3}", analysis.mean, analysis.term("C").effect),
            "5.206 -1.770"
        );
        assert_eq!(analysis.term("E").confounded_with, "ABCD");
        assert_eq!(analysis.term("BC").confounded_with, "ADE");
    }

    #[test]
    fn repeats_give_the_error_a_share_and_each_effect_an_interval() {
        let analysis = Analysis::of(&HALL.map(|mean| vec![mean - 0.5, mean + 0.5]));
        // The error's squares sum to 8, with 16 degrees of freedom: 2.120 * sqrt(8 / 16 / 32).
        assert_eq!(format!("{:.3}", analysis.interval), "0.265");
        let shares: f64 = analysis.effects.iter().map(|it| it.share_percent).sum();
        assert!((shares + analysis.error_share_percent - 100.0).abs() < 1e-9);
        let found = analysis.effects.iter().filter(|it| it.significant).map(|it| &it.term[..]);
        assert_eq!(Vec::from_iter(found), ["B", "C", "BC"]);
    }

    #[test]
    fn e_is_the_product_of_the_others() {
        for run in 0..RUNS {
            let [a, b, c, d, e] = levels(run).map(|high| if high { 1 } else { -1 });
            assert_eq!(e, a * b * c * d);
        }
    }
}

//! Summaries of measurements.

use serde::Serialize;

/// A figure that was measured several times.
#[derive(Serialize)]
pub(super) struct Spread {
    pub(super) median: f64,
    pub(super) min: f64,
    pub(super) max: f64,
    repeats: Vec<f64>,
}

impl Spread {
    pub(super) fn of(repeats: Vec<f64>) -> Self {
        let [min, max] = [0.0, 100.0].map(|rank| percentile(&repeats, rank));
        Self { median: median(&repeats), min, max, repeats }
    }

    /// Whether each repeat is above each of the other's, and the median by a tenth.
    pub(super) fn is_clearly_above(&self, other: &Self) -> bool {
        self.min > other.max && self.median >= 1.1 * other.median
    }
}

/// The line of least squares.
#[derive(Serialize)]
pub(super) struct Line {
    pub(super) slope: f64,
    #[serde(rename = "intercept_ms")]
    pub(super) intercept: f64,
    pub(super) r_squared: f64,
}

impl Line {
    pub(super) fn fit(x: &[f64], y: &[f64]) -> Self {
        let products = |a: &[f64], b: &[f64]| {
            let (mean_a, mean_b) = (mean(a), mean(b));
            a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
        };
        let slope = products(x, y) / products(x, x);
        let r_squared = slope * products(x, y) / products(y, y);
        Self { slope, intercept: mean(y) - slope * mean(x), r_squared }
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(super) fn median(values: &[f64]) -> f64 {
    percentile(values, 50.0)
}

/// Between the two nearest values, if it falls on none.
pub(super) fn percentile(values: &[f64], rank: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = rank / 100.0 * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// How far each round trip is from the one before it.
pub(super) fn steps(times: &[f64]) -> Vec<f64> {
    times.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect()
}

/// Jain's index: 1 if all got the same, and 1/n if one got everything.
pub(super) fn fairness(shares: &[f64]) -> f64 {
    let squares = Vec::from_iter(shares.iter().map(|share| share * share));
    mean(shares).powi(2) / mean(&squares)
}

/// Student's t for a two-sided 95% interval, by its series in 1/`freedom`. From 16 degrees of
/// freedom, the least that a design has, it is right to three places.
pub(super) fn t_95(freedom: f64) -> f64 {
    const Z: f64 = 1.959_964;
    Z + (Z.powi(3) + Z) / (4.0 * freedom)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom.powi(2))
        + (3.0 * Z.powi(7) + 19.0 * Z.powi(5) + 17.0 * Z.powi(3) - 15.0 * Z)
            / (384.0 * freedom.powi(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// J. Heo and R. Taheri, "Virtualizing Latency-Sensitive Applications", give 1.09 x + 10.5 and
    /// R² 0.999. Their table is rounded to microseconds, which moves the intercept to 10.26.
    #[test]
    fn the_fit_reproduces_heo_and_taheri() {
        let line = Line::fit(&[26.0, 38.0, 72.0, 88.0, 134.0], &[39.0, 52.0, 88.0, 106.0, 157.0]);
        assert_eq!(format!("{:.3} {:.2}", line.slope, line.intercept), "1.091 10.26");
        assert!((0.999..1.0).contains(&line.r_squared));
    }

    #[test]
    fn t_matches_the_tables() {
        let values = [16.0, 30.0, 60.0, 120.0].map(|freedom| format!("{:.3}", t_95(freedom)));
        assert_eq!(values, ["2.120", "2.042", "2.000", "1.980"]);
    }

    #[test]
    fn summaries_of_known_values() {
        let spread = Spread::of(vec![4.0, 1.0, 2.0, 9.0]);
        assert_eq!([spread.min, spread.median, spread.max], [1.0, 3.0, 9.0]);
        assert!(Spread::of(vec![9.5, 10.0]).is_clearly_above(&spread));
        assert!(!Spread::of(vec![8.0, 99.0]).is_clearly_above(&spread));
        assert_eq!(percentile(&Vec::from_iter((0..=100).map(f64::from)), 95.0), 95.0);
        assert_eq!(steps(&[1.0, 3.0, 2.0]), [2.0, 1.0]);
        assert_eq!([fairness(&[5.0; 4]), fairness(&[8.0, 0.0, 0.0, 0.0])], [1.0, 0.25]);
    }
}

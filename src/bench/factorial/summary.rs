//! The table and the advice of a factorial design.

use sessmux_transport::WireFacts;

use super::Factor;
use crate::bench::advice::Advice;
use crate::bench::cipher_names::{is_old, short};
use crate::bench::design::Analysis;
use crate::bench::findings::Findings;
use crate::bench::lab::Lab;
use crate::bench::page::{CYAN, DIM, PLAIN, Row, figure};

/// How many pairs get a row of their own.
const PAIRS: usize = 2;

/// The analyses are those of the rate, the round trip and the jitter.
pub(super) fn show(
    findings: &mut Findings,
    factors: &[Factor],
    analyses: &[Analysis; 3],
    jump: &str,
) {
    let share = |index: usize| analyses.each_ref().map(|it| it.effects[index].share_percent);
    let mut pairs = Vec::from_iter(factors.len()..analyses[0].effects.len());
    let weight = |index| share(index).iter().sum::<f64>();
    pairs.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    let others = pairs.split_off(PAIRS);

    let row = |labels: [String; 2], values: [String; 3], shares: Option<[f64; 3]>, colour| {
        let mut cells = Vec::from(labels);
        for (metric, value) in values.into_iter().enumerate() {
            cells.extend([value, shares.map_or(String::new(), |it| format!("{:.0}", it[metric]))]);
        }
        Row { cells, bar: (shares.map_or(0.0, |it| it[0]), colour) }
    };
    let label = |text: &str| [text.to_owned(), String::new()];
    let means = analyses.each_ref().map(|it| format!("{} ", figure(it.mean)));
    let mut rows = vec![row(label("mean"), means, None, CYAN)];
    for index in (0..factors.len()).chain(pairs) {
        let term = &analyses[0].effects[index];
        let name = factors.get(index).map_or("together", |factor| factor.name);
        let effects = analyses.each_ref().map(|analysis| {
            let it = &analysis.effects[index];
            let (sign, star) =
                (if it.effect < 0.0 { "" } else { "+" }, if it.significant { '*' } else { ' ' });
            format!("{sign}{}{star}", figure(it.effect))
        });
        let labels = [format!("{} {name}", term.term), term.confounded_with.clone()];
        rows.push(row(labels, effects, Some(share(index)), CYAN));
    }
    let rest = [0, 1, 2].map(|metric| others.iter().map(|&index| share(index)[metric]).sum());
    rows.push(row(label("other pairs"), Default::default(), Some(rest), DIM));
    let intervals = analyses.each_ref().map(|it| format!("±{} ", figure(it.interval)));
    let errors = analyses.each_ref().map(|it| it.error_share_percent);
    rows.push(row(label("error, 95% CI"), intervals, Some(errors), DIM));

    let levels = factors.iter().map(|it| format!("{}→{}", short(it.low), short(it.high)));
    findings.page.paragraph(PLAIN, &Vec::from_iter(levels).join("  "));
    let headings =
        ["effect", "alias", "MiB/s ", "%", "trip ms ", "%", "jitter ms ", "%", "% of MiB/s"];
    findings.page.table(2, &headings, &rows);
    findings.legend = format!(
        "An effect is half of the change along →, and is confounded with its alias. A \
         star puts it beyond the CI. % is the share of variation. MiB/s is echoed data, each way. {jump}"
    );
}

pub(super) fn advise(
    lab: &Lab,
    usual: &WireFacts,
    factors: &[Factor],
    [rate, round_trip, _]: &[Analysis; 3],
    compresses: bool,
) -> Vec<Advice> {
    let mut advice = Vec::new();
    let effect = |term| rate.term(term).effect;

    let (cipher, step) = (&factors[0], effect("A").abs());
    let best = if effect("A") > 0.0 { cipher.high } else { cipher.low };
    let gain = (rate.mean + step) / (rate.mean - step) - 1.0;
    let is_rival =
        best != usual.cipher && [cipher.low, cipher.high].contains(&usual.cipher.as_str());
    if rate.term("A").significant && gain >= 0.1 && is_rival && !is_old(best) {
        let why = format!("{} is {:.0}% faster.", short(best), 100.0 * gain);
        advice.push(Advice::cipher(lab, usual, best, &why));
    }

    // Compression depends so much on the workload that its mean effect says little.
    let change = |sign: f64| {
        let (centre, step) = (rate.mean + sign * effect("C"), effect("B") + sign * effect("BC"));
        (100.0 * 2.0 * step / (centre - step), step.abs() > rate.interval * 2_f64.sqrt())
    };
    let ((text, is_clear), (random, _)) = (change(-1.0), change(1.0));
    if compresses && is_clear && text.abs() >= 10.0 {
        let why = format!(
            "Compression changes the rate by {text:+.0}% for text, {random:+.0}% for random data."
        );
        advice.push(match (text > 0.0, usual.is_compressed) {
            (true, true) => Advice::plain(format!("{why} Leave it on.")),
            (false, false) => Advice::plain(format!("{why} Leave it off.")),
            (is_on, _) => Advice::compression(lab, is_on, &why),
        });
    }

    let route = round_trip.term("D");
    if route.significant {
        let (step, is_slower) = (figure(2.0 * route.effect.abs()), route.effect > 0.0);
        advice.push(Advice::plain(if is_slower {
            format!("The jump adds {step} ms to an echo; go without it where you may.")
        } else {
            format!("The jump takes {step} ms off an echo.")
        }));
    }
    if advice.is_empty() {
        advice.push(Advice::plain("No change of a setting gains more than the noise. Keep them."));
    }
    advice
}

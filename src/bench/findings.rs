//! What a study has found, as text or as JSON.

use std::time::Duration;

use serde_json::{Value, json};

use super::MIB;
use super::advice::Advice;
use super::lab::Lab;
use super::page::{BOLD, CYAN, DIM, PLAIN, Page, YELLOW, figure};

pub(super) struct Findings {
    /// Its own fields, which override those that all studies have.
    pub(super) results: Value,
    /// Its title and tables.
    pub(super) page: Page,
    /// How to read the tables.
    pub(super) legend: String,
    /// Why a figure may not mean what it seems to.
    pub(super) warnings: Vec<String>,
    pub(super) advice: Vec<Advice>,
}

impl Findings {
    pub(super) fn new(lab: &Lab, title: &str, settings: &str) -> Self {
        let mut page = Page::new();
        let name = if lab.is_built_in { "the built-in server" } else { &lab.host.name };
        page.paragraph(BOLD, &format!("{title} to {name} · {settings}"));
        let mut warnings = Vec::new();
        if lab.is_built_in {
            warnings.push(
                "The built-in server shares this machine's cores, and has no network.".into(),
            );
        }
        if cfg!(debug_assertions) {
            warnings
                .push("This is a debug build, which is many times slower than a release.".into());
        }
        Self { results: Value::Null, page, legend: String::new(), warnings, advice: Vec::new() }
    }

    /// Warns if what each transfer costs whatever its size is much of the shortest one.
    pub(super) fn check_length(&mut self, fixed: Duration, shortest: Duration) {
        let share = 100.0 * fixed.div_duration_f64(shortest).min(1.0);
        if share >= 10.0 {
            self.warnings.push(format!(
                "Rates read up to {share:.0}% low, as transfers were short; raise --size and --time."
            ));
        }
    }

    pub(super) fn json(mut self, study: &str, lab: &Lab) -> String {
        let (time, payload) = lab.cost();
        for (field, value) in [
            ("benchmark", json!(study)),
            ("version", json!(env!("CARGO_PKG_VERSION"))),
            ("host", json!((!lab.is_built_in).then_some(&lab.host.name))),
            ("repeats", json!(lab.limits.repeats)),
            ("total_seconds", json!(time.as_secs_f64())),
            ("total_payload_bytes", json!(payload)),
            ("warnings", json!(self.warnings)),
            ("advice", json!(self.advice)),
        ] {
            if self.results[field].is_null() {
                self.results[field] = value;
            }
        }
        format!("{:#}\n", self.results)
    }

    pub(super) fn text(self, lab: &Lab) -> String {
        let (Self { mut page, legend, warnings, advice, .. }, (time, payload)) = (self, lab.cost());
        let (time, payload) = (time.as_secs_f64(), figure(payload as f64 / MIB));
        page.paragraph(DIM, &format!("{legend} In all, {payload} MiB in {time:.1} s."));
        warnings.iter().for_each(|warning| page.paragraph(YELLOW, warning));
        page.gap();
        for Advice { text, config } in advice {
            page.paragraph(PLAIN, &text);
            config
                .iter()
                .flat_map(|it| it.lines())
                .for_each(|line| page.line(CYAN, &format!("  {line}")));
        }
        page.text
    }
}

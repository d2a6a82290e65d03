//! Reports on each host as it ends, and on all of them at the end.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::json;
use sessmux_inventory::{Host, fold_names, natural_order};
use sessmux_transport::Stream::{Stderr, Stdout};

use super::output::labelled;
use super::{Form, HostOutput, Outcome, Printer, Status};
use crate::headless;

pub(super) struct Tally<'a> {
    form: Form,
    printer: &'a Printer,
    bar: ProgressBar,
    outcomes: Vec<Outcome>,
    pub(super) failed: Vec<String>,
    pub(super) canary_failed: bool,
    /// The hosts that gave each distinct standard output, and each distinct standard error.
    gathered: [HashMap<Vec<u8>, Vec<String>>; 2],
    complaints: HashMap<String, Vec<String>>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(hosts: usize, form: Form, printer: &'a Printer) -> Self {
        let bar = match form {
            Form::Raw => ProgressBar::hidden(),
            _ => headless::progress(
                hosts as u64,
                "{bar:30.cyan/dim} {pos}/{len} hosts, {elapsed}{msg:.red}",
            ),
        };
        let (outcomes, failed, gathered, complaints) = Default::default();
        Self { form, printer, bar, outcomes, failed, canary_failed: false, gathered, complaints }
    }

    pub(super) async fn add(&mut self, output: HostOutput, outcome: Outcome, time: Duration) {
        let HostOutput { name, kept, .. } = output;
        let error = outcome
            .error
            .as_deref()
            .map(|error| error.strip_prefix(&format!("{name}: ")).unwrap_or(error));
        let exit = outcome.exit_code.filter(|code| *code != 0 && self.form != Form::Raw);
        let complaint =
            error.map(String::from).or(exit.map(|code| format!("exited with status {code}")));
        match self.form {
            Form::Json => {
                let [stdout, stderr] = kept.each_ref().map(|text| String::from_utf8_lossy(text));
                let line = json!({"host": Some(&name).filter(|name| !name.is_empty()),
                    "status": outcome.status, "exit_code": outcome.exit_code,
                    "stdout": stdout, "stderr": stderr, "error": error, "seconds": time.as_millis() as f64 / 1e3});
                self.printer.print(Stdout, crate::report::json_line(&line)).await;
            }
            Form::Gathered => {
                // A host that never ran has no output, which is not the same as an empty one.
                for (groups, text) in self.gathered.iter_mut().zip(kept) {
                    if !text.is_empty() || outcome.exit_code.is_some() {
                        groups.entry(text).or_default().push(name.clone());
                    }
                }
                complaint
                    .into_iter()
                    .for_each(|text| self.complaints.entry(text).or_default().push(name.clone()));
            }
            Form::Raw | Form::Lines => {
                for (stream, rest) in [Stdout, Stderr].into_iter().zip(kept) {
                    self.printer
                        .print(stream, labelled(&name, &rest, self.printer.is_terminal(stream)))
                        .await;
                }
                if let Some(complaint) = complaint {
                    // A script that is run on no host has no name.
                    let label = if name.is_empty() { String::new() } else { format!("{name}: ") };
                    self.say(&(label + &complaint)).await;
                }
            }
        }
        if !matches!(outcome.status, Status::Ok | Status::Skipped) {
            self.failed.push(name);
            self.bar.set_message(format!(", {} failed", self.failed.len()));
        }
        self.outcomes.push(outcome);
        self.bar.inc(1);
    }

    pub(super) async fn finish(mut self, skipped: &[Host]) -> anyhow::Result<Vec<Outcome>> {
        for host in skipped {
            let output = HostOutput::new(&host.name, self.form, self.printer.clone());
            self.add(
                output,
                Outcome { status: Status::Skipped, exit_code: None, error: None },
                Duration::ZERO,
            )
            .await;
        }
        self.bar.finish_and_clear();
        self.print_gathered().await;
        let total = self.outcomes.len();
        let skipped: Vec<_> = skipped.iter().map(|host| host.name.clone()).collect();
        for (what, names) in [("failed", &self.failed), ("skipped", &skipped)] {
            if !names.is_empty() && total > 1 && self.form != Form::Json {
                self.say(&format!("{} of {total} {what}: {}", names.len(), fold(names))).await;
            }
        }
        self.printer.flush().await?;
        Ok(self.outcomes)
    }

    async fn print_gathered(&self) {
        for (text, names) in largest_first(&self.gathered[0]) {
            let note = if text.is_empty() { ", no output" } else { "" };
            self.printer
                .print(Stdout, format!("── {} ({}){note} ──\n", fold(names), names.len()))
                .await;
            self.printer.print(Stdout, labelled("", text, self.printer.is_terminal(Stdout))).await;
        }
        for (text, names) in largest_first(&self.gathered[1]) {
            self.printer
                .print(Stderr, labelled(&fold(names), text, self.printer.is_terminal(Stderr)))
                .await;
        }
        for (complaint, names) in largest_first(&self.complaints) {
            self.say(&format!("{}: {complaint}", fold(names))).await;
        }
    }

    async fn say(&self, text: &str) {
        self.printer.print(Stderr, labelled("", format!("sessmux: {text}").as_bytes(), true)).await;
    }
}

fn fold(names: &[String]) -> String {
    fold_names(names.iter().map(String::as_str))
}

/// The majority comes first, so that the exceptions stay on the screen.
fn largest_first<K: Hash>(groups: &HashMap<K, Vec<String>>) -> Vec<(&K, &Vec<String>)> {
    let first = |names: &[String]| {
        names.iter().min_by(|a, b| natural_order(a, b)).cloned().unwrap_or_default()
    };
    let mut groups: Vec<_> = groups.iter().map(|(key, names)| (first(names), key, names)).collect();
    groups.sort_by(|a, b| b.2.len().cmp(&a.2.len()).then_with(|| natural_order(&a.0, &b.0)));
    groups.into_iter().map(|(_, key, names)| (key, names)).collect()
}

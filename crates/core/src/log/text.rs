//! Logs in plain text.

use std::time::SystemTime;

use sessmux_inventory::{LogPlan, Zone};
use sessmux_secrets::{Mask, Masker};
use sessmux_vt::{Size, Transcript};

pub(super) struct Text {
    transcript: Transcript,
    /// A secret that was edited as it was typed is whole only on the screen.
    masker: Masker,
    /// Set if lines start with their time.
    zone: Option<Zone>,
    is_mid_line: bool,
}

impl Text {
    pub(super) fn new(plan: &LogPlan, size: Size, mask: &Mask) -> Self {
        let (transcript, zone) =
            (Transcript::new(size), plan.timestamps.then(|| plan.zone.clone()));
        Self { transcript, masker: mask.stream(), zone, is_mid_line: false }
    }

    /// The lines that this output ends.
    pub(super) fn convert(&mut self, output: &[u8]) -> Vec<u8> {
        let mut text = String::new();
        self.transcript.feed(output, &mut text);
        let masked = self.masker.push(text.as_bytes());
        self.stamp(masked)
    }

    pub(super) fn resize(&mut self, size: Size) {
        self.transcript.resize(size);
    }

    pub(super) fn finish(&mut self) -> Vec<u8> {
        let mut text = String::new();
        self.transcript.finish(&mut text);
        let mut masked = self.masker.push(text.as_bytes());
        masked.extend(self.masker.finish());
        self.stamp(masked)
    }

    fn stamp(&mut self, text: Vec<u8>) -> Vec<u8> {
        let Some(zone) = self.zone.as_ref().filter(|_| !text.is_empty()) else { return text };
        let stamp = zone.format(SystemTime::now(), "[%F %T%.3f] ");
        let mut stamped = Vec::with_capacity(2 * text.len());
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            if !std::mem::replace(&mut self.is_mid_line, !line.ends_with(b"\n")) {
                stamped.extend(stamp.as_bytes());
            }
            stamped.extend(line);
        }
        stamped
    }
}

/// A line that says where the log of one session begins or ends, as a file may hold several.
pub(super) fn mark(label: &str, event: &str, zone: &Zone, now: SystemTime) -> Vec<u8> {
    format!("[sessmux: the log of {label} {event} at {}]\n", zone.format(now, "%F %T %:z")).into()
}

//! Logs in asciicast v2: a header, and then an event on each line.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use sessmux_vt::Size;

#[derive(Default)]
pub(super) struct Cast {
    /// The start of a character whose rest is in the next read.
    split: Vec<u8>,
}

impl Cast {
    pub(super) fn output(&mut self, bytes: &[u8], time: Duration) -> Vec<u8> {
        let mut whole = std::mem::take(&mut self.split);
        whole.extend(bytes);
        let last = whole.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(last).is_err_and(|error| error.error_len().is_none()) {
            self.split = whole.split_off(whole.len() - last.len());
        }
        event(time, "o", &String::from_utf8_lossy(&whole))
    }

    pub(super) fn resize(&self, size: Size, time: Duration) -> Vec<u8> {
        event(time, "r", &format!("{}x{}", size.columns, size.rows))
    }

    pub(super) fn finish(&mut self, time: Duration) -> Vec<u8> {
        event(time, "o", &String::from_utf8_lossy(&std::mem::take(&mut self.split)))
    }
}

pub(super) fn header(label: &str, size: Size, now: SystemTime) -> Vec<u8> {
    let Size { columns, rows, .. } = size;
    let time = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    // By hand, since programs that guess a file's type look for the version first.
    let start =
        format!(r#""version": 2, "width": {columns}, "height": {rows}, "timestamp": {time}"#);
    let env = json!({ "TERM": "xterm-256color" });
    format!("{{{start}, \"title\": {}, \"env\": {env}}}\n", Value::from(label)).into()
}

/// Nothing, if there is no text.
pub(super) fn event(time: Duration, code: &str, text: &str) -> Vec<u8> {
    match text {
        "" => Vec::new(),
        _ => format!("[{:.6}, \"{code}\", {}]\n", time.as_secs_f64(), Value::from(text)).into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_events_spell_the_output_however_it_is_split(
            bytes in prop::collection::vec(prop::sample::select(b"a\"\n\x1b\xff\xf0\x9f\x98\x80\xe4\xb8".as_slice()), 0..24),
            step in 1..6usize,
        ) {
            let mut cast = Cast::default();
            let mut events: Vec<_> = bytes.chunks(step).map(|it| cast.output(it, Duration::ZERO)).collect();
            events.push(cast.finish(Duration::ZERO));
            let text = |event: &Vec<u8>| serde_json::from_slice::<(f64, String, String)>(event).unwrap().2;
            let text: String = events.iter().filter(|it| !it.is_empty()).map(text).collect();
            prop_assert_eq!(text, String::from_utf8_lossy(&bytes));
        }
    }
}

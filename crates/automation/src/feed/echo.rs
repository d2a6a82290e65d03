//! Telling the prompt that answers a line from one that was already on its way.

/// After this many lines in a row with no echo, the host is taken to give none.
const MOST_MISSES: u8 = 2;

/// Follows the echo of the last line.
#[derive(Default)]
pub(super) struct Echo {
    /// What has yet to show of it, last first, up to its line break.
    unseen: Vec<u8>,
    misses: u8,
}

impl Echo {
    /// Blanks may come back as cursor movements, and what is not ASCII as a stand-in.
    pub(super) fn expect(&mut self, text: &str) {
        self.misses = self.misses.saturating_add((!self.unseen.is_empty()).into());
        self.unseen = text.bytes().rev().filter(u8::is_ascii_graphic).collect();
        if !self.unseen.is_empty() {
            self.unseen.insert(0, b'\n');
        }
    }

    pub(super) fn hear(&mut self, text: &str) {
        for byte in text.bytes() {
            if self.unseen.pop_if(|next| *next == byte).is_some() && self.unseen.is_empty() {
                self.misses = 0;
            }
        }
    }

    /// Whether the host has yet to come to the line, as far as can be told.
    pub(super) fn is_due(&self) -> bool {
        !self.unseen.is_empty() && self.misses < MOST_MISSES
    }
}

#[test]
fn an_echo_is_due_until_it_ends_and_not_for_long_from_a_host_with_none() {
    let mut echo = Echo::default();
    for (line, output, is_due) in [
        ("name é", "\nsw#name _", true),
        ("end", "\nsw#e\rnd\n", false),
        ("", "", false),
        ("a", "\nsw#", true),
        ("b", "\nsw#", true),
        ("c", "\nsw#", false),
        ("d", "d\nsw#", false),
        ("e", "\nsw#", true),
    ] {
        echo.expect(line);
        echo.hear(output);
        assert_eq!(echo.is_due(), is_due, "{line}");
    }
}

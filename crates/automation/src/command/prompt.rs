//! Knowing a prompt, and a pager's mark, when one shows.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::expect::SETTLE;
use crate::matcher::Pattern;

/// What leaves a pager.
pub(super) const QUIT: &str = "q";
const USUAL: &str = r"(?:[$#>] ?|[%❯\]] |^\[[^\]\n]+\])$";
/// How long a line must last that looks like a prompt, but nothing like the last one.
const DOUBT: Duration = Duration::from_secs(1);
/// A prompt as short as `# ` could also start a line of output.
const DISTINCT: usize = 4;

static MORE: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r"<?-{2,} ?\(?more\b[^\n]*[-)>]|more: <space>.*|press any key to continue.*|lines \d+-\d+(/\d+)?( \d+%)?|:";
    Regex::new(&format!(r"(?i)^\s*(?:{marks})\s*$")).expect("it is valid")
});

/// The key that answers this line, if it is the mark of a pager.
pub(crate) fn pager_key(line: &str) -> Option<&'static str> {
    match line.trim_end().ends_with("(END)") {
        true => Some(QUIT),
        false => MORE.is_match(line).then_some(" "),
    }
}

pub(crate) struct Prompt {
    pub(crate) pattern: Pattern,
    is_given: bool,
    /// The one that showed last.
    known: Option<String>,
}

impl Prompt {
    pub(crate) fn new(pattern: Option<&str>) -> Result<Self, String> {
        let is_given = pattern.is_some();
        Ok(Self { pattern: Pattern::new(pattern.unwrap_or(USUAL))?, is_given, known: None })
    }

    pub(super) fn is_known(&self) -> bool {
        self.known.is_some()
    }

    /// How long the output must rest at `line` for that to be the prompt, if it can be one.
    pub(crate) fn patience(&self, line: &str) -> Option<Duration> {
        let is_like =
            |known: &str| known.bytes().zip(line.bytes()).take_while(|(a, b)| a == b).count() >= 2;
        match self.known.as_deref() {
            Some(known) if line.ends_with(known) && known.len() >= DISTINCT => Some(Duration::ZERO),
            Some(known) if line.ends_with(known) => Some(SETTLE / 2),
            // With the line break before it, which a pattern may ask for.
            _ if line.is_empty()
                || ![line, &format!("\n{line}")]
                    .iter()
                    .any(|it| self.pattern.regex().is_match(it)) =>
            {
                None
            }
            Some(known) if !self.is_given && !is_like(known) => Some(DOUBT),
            _ => Some(SETTLE),
        }
    }

    /// Takes `line` for the prompt. Gives the prompt's length, as output may stand before it.
    pub(super) fn learn(&mut self, line: &str) -> usize {
        // After a short one such as `$ `, a longer line is more likely the output's last words.
        let known = self.known.take().filter(|known| line.ends_with(known));
        self.known.insert(known.unwrap_or_else(|| line.into())).chars().count()
    }
}

#[test]
fn marks_of_pagers_are_known_and_ordinary_lines_are_not() {
    for mark in [
        " --More-- ",
        "--More--(42%)",
        "<--- More --->",
        "---(more 12%)---",
        "  ---- More ----",
        ":",
        "lines 1-23",
    ] {
        assert_eq!(pager_key(mark), Some(" "), "{mark}");
    }
    assert_eq!(pager_key("lines 5-28/28 (END)"), Some("q"));
    assert_eq!(["Password:", "see --more-- below", "sw1#", ""].map(pager_key), [None; 4]);
}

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

/// Where a message starts that a device logs to its terminal unasked, as IOS, VRP and Linux do.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:\d+: )?[*.]?[A-Z][a-z]{2} +\d+ (?:\d{4} )?\d\d:\d\d:\d\d[^%]*";
    Regex::new(&format!(r"(?:{time})?%+[A-Z0-9_]+[-/]\d[-/]|\[ *\d+\.\d{{6}}\] "))
        .expect("it is valid")
});

static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    let choice = r"\[confirm\]|\by(es)? ?[/|,] ?no?\b|\bno? ?/ ?y(es)?\b|\byes or no\b|\? *[\[(][^\])]*[\])]";
    let key = r"\b(press|hit|strike) (any key|a key|<?(enter|return|space))";
    Regex::new(&format!(r"(?i)(?:{choice})[^#$>]*(>\s*)?$|{key}")).expect("it is valid")
});

/// Whether the next key would answer this line, for all that it may end as a prompt does.
pub(crate) fn is_question(line: &str) -> bool {
    QUESTION.is_match(line) || sessmux_core::is_password_prompt(line)
}

/// The key that answers this line, if it is the mark of a pager.
pub(crate) fn pager_key(line: &str) -> Option<&'static str> {
    match line.trim_end().strip_suffix("(END)") {
        Some(rest) => (rest.trim().is_empty() || MORE.is_match(rest)).then_some(QUIT),
        None => MORE.is_match(line).then_some(" "),
    }
}

/// The key that answers a line which is known to be the status of a pager.
pub(super) fn status_key(line: &str) -> &'static str {
    if line.trim_end().ends_with("(END)") { QUIT } else { " " }
}

/// If `text` ends in logged messages: the line before them, and where that starts.
pub(crate) fn line_before_messages(text: &str) -> Option<(usize, &str)> {
    const MOST_MESSAGES: usize = 50;
    let (mut end, mut has_message) = (text.len(), false);
    for line in text.rsplit('\n').take(2 * MOST_MESSAGES) {
        let start = end - line.len();
        let message = MESSAGE.find(line);
        has_message |= message.is_some();
        let rest = &line[..message.map_or(line.len(), |it| it.start())];
        if !rest.trim().is_empty() {
            return has_message.then_some((start, rest));
        }
        end = start.saturating_sub(1);
    }
    None
}

/// Whether a shell shows this line to ask for the rest of a command.
pub(crate) fn is_continuation(line: &str) -> bool {
    const ZSH: &str = "for while until if then else elif case function cursh subsh pipe cmdand \
                       cmdor quote dquote bquote cmdsubst heredoc";
    let is_open = |word| ZSH.split(' ').any(|own| own == word);
    line.strip_suffix("> ").is_some_and(|words| words.split_whitespace().all(is_open))
}

/// Whether `line` may be what `known` has become, as after `sudo -i`: it has a word of it, such as
/// the host's name, or is a bare sign.
fn is_related(line: &str, known: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2)
    }
    ["# ", "$ "].contains(&line)
        || is_continuation(line)
        || words(line).any(|word| words(known).any(|own| own == word))
}

pub(crate) struct Prompt {
    pub(crate) pattern: Pattern,
    is_given: bool,
    /// It is never a line that has nothing in common with the last prompt.
    is_strict: bool,
    /// The one that showed last.
    known: Option<String>,
}

impl Prompt {
    pub(crate) fn new(pattern: Option<&str>) -> Result<Self, String> {
        let is_given = pattern.is_some();
        let pattern = Pattern::new(pattern.unwrap_or(USUAL))?;
        Ok(Self { pattern, is_given, is_strict: false, known: None })
    }

    /// For where a person watches, and can answer a program whose question looks like a prompt.
    pub(crate) fn strict(self) -> Self {
        Self { is_strict: true, ..self }
    }

    pub(crate) fn known(&self) -> &str {
        self.known.as_deref().unwrap_or_default()
    }

    pub(super) fn is_known(&self) -> bool {
        self.known.is_some()
    }

    pub(crate) fn is_given(&self) -> bool {
        self.is_given
    }

    pub(crate) fn is_distinct(line: &str) -> bool {
        line.len() >= DISTINCT
    }

    pub(crate) fn fits(&self, line: &str) -> bool {
        // With the line break before it too, which a pattern may ask for.
        let regex = self.pattern.regex();
        !line.is_empty() && (regex.is_match(line) || regex.is_match(&format!("\n{line}")))
    }

    /// How long the output must rest at `line` for that to be the prompt, if it can be one.
    pub(crate) fn patience(&self, line: &str) -> Option<Duration> {
        let is_like =
            |known: &str| known.bytes().zip(line.bytes()).take_while(|(a, b)| a == b).count() >= 2;
        match self.known.as_deref() {
            Some(known) if line == known && Self::is_distinct(known) => Some(Duration::ZERO),
            _ if !self.fits(line) => None,
            Some(known) if line.ends_with(known) => Some(SETTLE / 2),
            Some(known) if !self.is_given && !is_like(known) => {
                (!self.is_strict || is_related(line, known)).then_some(DOUBT)
            }
            _ => Some(SETTLE),
        }
    }

    /// Takes `line` for the prompt. Gives the prompt's length, as output may stand before it.
    pub(crate) fn learn(&mut self, line: &str) -> usize {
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
    let others = ["Password:", "see --more-- below", "sw1#", "", "backup (END)"];
    assert_eq!(others.map(pager_key), [None; 5]);
}

#[test]
fn a_prompt_is_found_under_logged_messages() {
    for messages in [
        "\n%LINK-3-UPDOWN: Interface Gi0/1, changed state to up\n",
        "*Mar  1 00:01:02.123 UTC: %SYS-5-CONFIG_I: Configured\n\n000012: Mar  1 00:01:03: %A-1-B: c\n",
        "\nJan  5 2020 10:00:00+08:00 sw1 %%01IFNET/4/LINK_STATE(l)[0]:up",
        "[   12.345678] eth0: link up\n",
    ] {
        assert_eq!(line_before_messages(&format!("a\nsw1#{messages}")), Some((2, "sw1#")));
    }
    assert_eq!(line_before_messages("sw1#\n\n"), None);
}

#[test]
fn questions_are_told_from_prompts() {
    for line in [
        "Proceed with reload? [confirm]",
        "[confirm]",
        "Save? [yes/no]: ",
        "Continue [Y/n] ",
        "Destination filename [startup-config]? (y/n) [n] ",
        "Overwrite? [no] ",
        "Press RETURN to get started.",
        "Password: ",
    ] {
        assert!(is_question(line), "{line}");
    }
    for line in ["sw1(config-if)#", "[HUAWEI]", "ann@web1:~/y/n$ ", "<sw1>", ""] {
        assert!(!is_question(line), "{line}");
    }
}

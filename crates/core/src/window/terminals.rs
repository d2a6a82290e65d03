//! Which terminal opens a window, and how it takes a command.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use sessmux_secrets::Environment;

use crate::Error;

const PLACE: &str = "{command}";

/// A terminal, the words before a command, and whether that is one shell line.
type Known = (&'static str, &'static [&'static str], bool);

/// In the order that they are looked for. The first two lead to what the user has chosen.
const KNOWN: &[Known] = &[
    ("xdg-terminal-exec", &[], false),
    ("x-terminal-emulator", &["-e"], false),
    ("ghostty", &["-e"], false),
    ("kitty", &[], false),
    ("alacritty", &["-e"], false),
    ("wezterm", &["start", "--"], false),
    ("foot", &[], false),
    ("footclient", &[], false),
    ("ptyxis", &["--"], false),
    ("gnome-terminal", &["--"], false),
    ("kgx", &["--"], false),
    ("konsole", &["-e"], false),
    ("xfce4-terminal", &["-x"], false),
    ("mate-terminal", &["-x"], false),
    ("terminator", &["-x"], false),
    ("tilix", &["-e"], true),
    ("lxterminal", &["-e"], true),
    ("qterminal", &["-e"], true),
    ("urxvt", &["-e"], false),
    ("st", &["-e"], false),
    ("xterm", &["-e"], false),
];
const LIKE_XTERM: Known = ("", &["-e"], false);
/// A line that ends in one of these is ready for its command.
const OPENERS: [&str; 5] = ["-e", "-x", "--", "--execute", "--command"];
/// The `-e` and `--command` of these take one line, unlike the words that are used above.
const E_TAKES_A_LINE: [&str; 4] =
    ["gnome-terminal", "xfce4-terminal", "mate-terminal", "terminator"];

/// A program that opens a window, with the user's own arguments.
pub(super) struct Terminal {
    pub(super) path: PathBuf,
    arguments: Vec<String>,
}

impl Terminal {
    /// This blocks. `configured` is `terminal` of `[ui]`, which may need no display.
    pub(super) fn find(configured: &[String], environment: &Environment) -> Result<Self, Error> {
        if !configured.is_empty() {
            return Self::named(configured, "`terminal` of [ui]", environment);
        }
        let variable = |name| environment.get(name).filter(|value| !value.trim().is_empty());
        let has_wayland = variable("WAYLAND_DISPLAY").is_some();
        if !has_wayland && variable("DISPLAY").is_none() {
            return Err(Error::Failed(
                "a window needs a desktop, and neither DISPLAY nor WAYLAND_DISPLAY is set; open it \
                 in this terminal, or set `terminal` in [ui]"
                    .into(),
            ));
        }
        if let Some(line) = variable("TERMINAL") {
            let words = shlex::split(line).filter(|_| locate(line, environment).is_none());
            return Self::named(&words.unwrap_or(vec![line.into()]), "$TERMINAL", environment);
        }
        let known = KNOWN.iter().map(|(name, ..)| *name);
        let mut names = known.filter(|name| has_wayland || !name.starts_with("foot"));
        let path = names.find_map(|name| locate(name, environment)).ok_or_else(|| {
            Error::Failed(
                "no terminal was found on PATH; install one such as xterm, or name yours in \
                 $TERMINAL or as `terminal` in [ui]"
                    .into(),
            )
        })?;
        Ok(Self { path, arguments: Vec::new() })
    }

    fn named(words: &[String], source: &str, environment: &Environment) -> Result<Self, Error> {
        let program = words.first().map_or("", String::as_str);
        let path = locate(program, environment).ok_or_else(|| {
            Error::Failed(format!(
                "{source} names {program:?}, and there is no such program; install or correct it"
            ))
        })?;
        Ok(Self { path, arguments: words.iter().skip(1).cloned().collect() })
    }

    /// The arguments that have it run `command`.
    pub(super) fn arguments(&self, command: &[&str]) -> Vec<String> {
        let words = || command.iter().map(|word| word.to_string());
        let line = shlex::try_join(command.iter().copied()).unwrap_or_default();
        if self.arguments.iter().any(|word| word.contains(PLACE)) {
            let fill = |word: &String| match word == PLACE {
                true => words().collect(),
                false => vec![word.replace(PLACE, &line)],
            };
            return self.arguments.iter().flat_map(fill).collect();
        }
        let known = KNOWN.iter().find(|(name, ..)| self.path.ends_with(name));
        let (name, opener, is_line) = *known.unwrap_or(&LIKE_XTERM);
        let mut arguments = self.arguments.clone();
        if !arguments.last().is_some_and(|last| OPENERS.contains(&last.as_str())) {
            let opener = opener.iter().map(|word| word.to_string());
            arguments.extend(opener.filter(|word| !self.arguments.contains(word)));
        }
        let ends_in_e = arguments.last().is_some_and(|last| last == "-e" || last == "--command");
        if is_line || ends_in_e && E_TAKES_A_LINE.contains(&name) {
            arguments.push(line);
        } else {
            arguments.extend(words());
        }
        arguments
    }
}

fn locate(program: &str, environment: &Environment) -> Option<PathBuf> {
    let runs = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    if program.contains('/') {
        return Some(environment.locate(program)).filter(runs);
    }
    let folders = std::env::split_paths(environment.get_os("PATH")?);
    folders.filter(|it| it.is_absolute()).map(|folder| folder.join(program)).find(runs)
}

#[test]
fn each_terminal_is_given_the_command_in_its_own_way() {
    for (line, expected) in [
        ("xterm", "-e|/my bin/s|t"),
        ("/opt/unheard-of -big", "-big|-e|/my bin/s|t"),
        ("/usr/bin/kitty", "/my bin/s|t"),
        ("gnome-terminal --maximize", "--maximize|--|/my bin/s|t"),
        ("alacritty -e", "-e|/my bin/s|t"),
        ("terminator", "-x|/my bin/s|t"),
        ("terminator -e", "-e|'/my bin/s' t"),
        ("xfce4-terminal --command", "--command|'/my bin/s' t"),
        ("wezterm", "start|--|/my bin/s|t"),
        ("wezterm start --class x", "start|--class|x|--|/my bin/s|t"),
        ("tilix", "-e|'/my bin/s' t"),
        ("wrap {command} last", "/my bin/s|t|last"),
        ("wrap --run={command}", "--run='/my bin/s' t"),
    ] {
        let mut arguments = shlex::split(line).unwrap();
        let terminal = Terminal { path: arguments.remove(0).into(), arguments };
        assert_eq!(terminal.arguments(&["/my bin/s", "t"]).join("|"), expected, "{line}");
    }
}

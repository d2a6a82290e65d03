//! Completion in bash, zsh and fish. Their scripts only pass the words on to `sessmux complete`.

mod names;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, ValueEnum};
use clap_complete::engine::{self, ArgValueCompleter, CompletionCandidate};
use sessmux_core::Caller;
use sessmux_secrets::Environment;

use self::names::Kind;
use super::Cli;
use crate::report;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    pub(super) fn print_script(self) -> Result<()> {
        report::result(match self {
            Self::Bash => include_str!("sessmux.bash"),
            Self::Zsh => include_str!("sessmux.zsh"),
            Self::Fish => include_str!("sessmux.fish"),
        })
    }

    /// Prints what the last of `words` could become.
    pub(super) fn complete(self, words: Vec<OsString>, environment: Environment) -> Result<()> {
        let caller = Caller::new(environment, config_in(&words));
        let mut command = offer_names(Cli::command(), &caller);
        let last = words.len() - 1;
        let found = engine::complete(&mut command, words.clone(), last, Some(".".as_ref()));
        let wants_options = words[last].as_encoded_bytes().starts_with(b"-");
        let lines = found.iter().flatten().filter_map(|candidate| {
            let word = candidate.get_value().to_str()?;
            let is_wanted = wants_options || !word.starts_with('-');
            (is_wanted && !word.contains(char::is_control)).then(|| self.line(word, candidate))
        });
        report::result(&String::from_iter(lines))
    }

    fn line(self, word: &str, candidate: &CompletionCandidate) -> String {
        let help = candidate.get_help().map(ToString::to_string);
        let help = help.as_deref().and_then(|help| help.lines().next());
        let escaped = |is_special: fn(char) -> bool| {
            String::from_iter(
                word.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c])),
            )
        };
        match self {
            // Bash alone inserts a word as it is given.
            Self::Bash => escaped(|c| !c.is_alphanumeric() && !"@%+=:,./~_-".contains(c)) + "\n",
            Self::Zsh => {
                let help = help.map(|help| format!(":{help}")).unwrap_or_default();
                format!("{}{help}\n", escaped(|c| c == ':' || c == '\\'))
            }
            Self::Fish => format!("{word}\t{}\n", help.unwrap_or_default()),
        }
    }
}

fn config_in(words: &[OsString]) -> Option<PathBuf> {
    let apart =
        words.windows(2).find(|pair| pair[0] == "--config").map(|pair| pair[1].clone().into());
    apart.or_else(|| {
        words.iter().find_map(|word| word.to_str()?.strip_prefix("--config=")).map(Into::into)
    })
}

/// An argument is known by the name that its help shows.
fn offer_names(command: clap::Command, caller: &Caller) -> clap::Command {
    let verb = command.get_name().to_owned();
    let command = command.mut_args(|argument| {
        let shown = argument.get_value_names().and_then(<[_]>::first);
        let kind = match (&*verb, shown.map_or("", |name| name.as_str())) {
            (_, "HOSTS") => Kind::Hosts,
            (_, "HOST" | "JUMP") | ("set" | "remove", "NAME") => Kind::Host,
            (_, "SRC" | "DST") => Kind::Place,
            (_, "T") => Kind::Target,
            ("attach" | "kill", "NAME") => Kind::Workspace,
            ("open", "NAME|FILE") => Kind::Saved,
            _ => return argument,
        };
        let caller = caller.clone();
        argument.add(ArgValueCompleter::new(move |typed: &OsStr| kind.candidates(typed, &caller)))
    });
    command.mut_subcommands(|command| offer_names(command, caller))
}

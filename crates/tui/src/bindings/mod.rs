//! What each key does after the prefix.

mod defaults;

use clap::Parser;
use sessmux_core::Command;
use sessmux_inventory::{Config, Error, Located};
use sessmux_vt::{Key, KeyCode, Modifiers};

use defaults::{DEFAULTS, OTHER, TABS};

#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_subcommand = true)]
pub(crate) enum Action {
    /// Leave the workspace running, and give the terminal back
    Detach,
    /// List the keys
    ShowKeys,
    /// Send the prefix key to the pane
    SendPrefix,
    /// Ask for a name for the tab
    AskTabName,
    /// Ask for a name for the workspace
    AskWorkspaceName,
    /// Choose among all commands, or type one
    Palette { text: Option<String> },
    /// Choose among the tabs of all workspaces
    Workspaces,
    /// Number the panes, to go to one
    PaneNumbers,
    /// List the panes of the tab, to filter and change them
    Members,
    /// List the panes that show the same as this one
    OpenGroup,
    /// Draw the whole screen again
    Redraw,
    /// Leaves a key unbound.
    #[command(hide = true)]
    None,
    #[command(flatten)]
    Copy(crate::copy::CopyAction),
    #[command(flatten)]
    Run(Command),
}

impl Action {
    pub(crate) fn parse(words: &[impl AsRef<str>]) -> Result<Self, String> {
        Self::try_parse_from(words.iter().map(AsRef::as_ref)).map_err(|error| {
            let text = error.render().to_string();
            let cause =
                text.split("\nUsage:").next().unwrap_or_default().trim_start_matches("error: ");
            let lines = cause
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with("For more"));
            lines
                .collect::<Vec<_>>()
                .join(" ")
                .replace("subcommand", "command")
                .replace(" tip:", ";")
        })
    }
}

pub(crate) struct Binding {
    pub(crate) key: Key,
    pub(crate) command: String,
    /// Keys with the same description share a line of the help.
    pub(crate) description: String,
    pub(crate) section: &'static str,
}

pub(crate) struct Bindings {
    pub(crate) prefix: Key,
    pub(crate) all: Vec<Binding>,
}

impl Default for Bindings {
    fn default() -> Self {
        Self::with_prefix(Key::from_byte(0x02))
    }
}

impl Bindings {
    pub(crate) fn new(config: &Config) -> Result<Self, Error> {
        let key =
            |name: &Located<String>| name.value.parse::<Key>().map_err(|error| name.error(error));
        let mut bindings = Self::with_prefix(key(&config.ui().prefix)?);
        for binding in config.keys() {
            let command = &binding.command;
            action(&command.value).map_err(|cause| command.error(cause))?;
            bindings.bind(key(&binding.key)?, &command.value, &command.value, "Your own");
        }
        bindings.all.retain(|binding| binding.command != "none");
        Ok(bindings)
    }

    fn with_prefix(prefix: Key) -> Self {
        let mut bindings = Self { prefix, all: Vec::new() };
        for &(section, rows) in DEFAULTS {
            for &(keys, command, description) in rows {
                for key in keys.split(' ') {
                    let key = key.parse().expect("the default keys have valid names");
                    bindings.bind(key, command, description, section);
                }
            }
            for digit in ('0'..='9').filter(|_| section == TABS) {
                let key = Key::new(KeyCode::Char(digit), Modifiers::NONE);
                bindings.bind(key, &format!("select-tab {digit}"), "Go to a tab", TABS);
            }
        }
        bindings.bind(prefix, "send-prefix", "Send the prefix", OTHER);
        bindings
    }

    fn bind(&mut self, key: Key, command: &str, description: &str, section: &'static str) {
        self.all.retain(|binding| binding.key != key);
        let (command, description) = (command.into(), description.into());
        self.all.push(Binding { key, command, description, section });
    }

    pub(crate) fn action(&self, key: Key) -> Option<Action> {
        action(&self.all.iter().find(|binding| binding.key == key)?.command).ok()
    }

    pub(crate) fn repeats(&self, key: Key) -> bool {
        self.all.iter().any(|binding| binding.key == key && binding.command.starts_with("resize "))
    }

    /// The keys to press for a command, such as `C-b r`.
    pub(crate) fn chord(&self, command: &str) -> Option<String> {
        Some(format!("{} {}", self.prefix, self.key(command)?))
    }

    pub(crate) fn key(&self, command: &str) -> Option<Key> {
        Some(self.all.iter().find(|binding| binding.command == command)?.key)
    }
}

fn action(command: &str) -> Result<Action, String> {
    Action::parse(&split(command)?)
}

/// The words of a command that is valid.
pub(crate) fn words(command: &str) -> Result<Vec<String>, String> {
    let words = split(command)?;
    Action::parse(&words).map(|_| words)
}

fn split(command: &str) -> Result<Vec<String>, String> {
    match shlex::split(command) {
        Some(words) if words.is_empty() => {
            Err("the command is empty; \"none\" leaves a key unbound".into())
        }
        Some(words) => Ok(words),
        None => Err("the command has a quote that is never closed".into()),
    }
}

/// Checks the prefix and the `[keys]` of a config.
pub fn check_bindings(config: &Config) -> Result<(), Error> {
    Bindings::new(config).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_runs_a_command() {
        let bindings = Bindings::default();
        for binding in &bindings.all {
            assert!(bindings.action(binding.key).is_some(), "{}", binding.command);
        }
    }

    #[test]
    fn a_mistyped_command_gets_a_suggestion() {
        let cause = action("splt --right").err().unwrap();
        assert!(
            cause.contains("'splt'") && cause.contains("'split'") && !cause.contains('\n'),
            "{cause}"
        );
    }
}

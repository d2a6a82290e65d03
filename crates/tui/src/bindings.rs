//! What each key does after the prefix.

use clap::Parser;
use sessmux_core::Command;
use sessmux_inventory::{Config, Error, Located};
use sessmux_vt::{Key, KeyCode, Modifiers};

/// Keys, their command, and the line of the help that they are listed on.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("b", "broadcast", "Broadcast on or off"),
    ("B", "member", "This pane in or out of it"),
    ("y", "guard like", "Held keys: like, all, drop"),
    ("a", "guard all", "Held keys: like, all, drop"),
    ("A", "guard login", "Held keys: go to a login"),
    ("Escape", "guard cancel", "Held keys: like, all, drop"),
    ("f", "fold", "Fold identical screens"),
    ("e", "compose", "Compose line, rollout"),
    ("v", "members", "List members, this group"),
    ("O", "open-group", "List members, this group"),
    ("N", "narrow", "Narrow to a group, widen"),
    ("W", "widen", "Narrow to a group, widen"),
    ("r", "reconnect", "Reconnect"),
    ("m", "macro", "Play a macro"),
    ("M", "record", "Record one, or save it"),
    ("P", "send-password", "Send the stored password"),
    ("| %", "split --right", "Split right"),
    ("- \"", "split --down", "Split down"),
    ("h Left", "focus left", "Move the focus"),
    ("j Down", "focus down", "Move the focus"),
    ("k Up", "focus up", "Move the focus"),
    ("l Right", "focus right", "Move the focus"),
    ("o", "focus next", "Next pane"),
    ("H", "resize left 4", "Resize"),
    ("J", "resize down 2", "Resize"),
    ("K", "resize up 2", "Resize"),
    ("L", "resize right 4", "Resize"),
    ("z", "zoom", "Zoom"),
    ("Space", "layout", "Next layout"),
    ("x", "close", "Close the pane"),
    ("c", "tab", "New tab"),
    ("n", "select-tab next", "Next, previous tab"),
    ("p", "select-tab previous", "Next, previous tab"),
    (",", "ask-tab-name", "Name the tab"),
    ("C-c", "cancel-paste", "Drop unread input"),
    ("C-l", "redraw", "Redraw the screen"),
    ("d", "detach", "Detach"),
    ("?", "show-keys", "This help"),
];

#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_subcommand = true)]
pub(crate) enum Action {
    Detach,
    ShowKeys,
    SendPrefix,
    AskTabName,
    Members,
    OpenGroup,
    Redraw,
    /// Leaves a key unbound.
    None,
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
    command: String,
    /// Keys with the same description share a line of the help.
    pub(crate) description: String,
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
            bindings.bind(key(&binding.key)?, &command.value, &command.value);
        }
        bindings.all.retain(|binding| binding.command != "none");
        Ok(bindings)
    }

    fn with_prefix(prefix: Key) -> Self {
        let mut bindings = Self { prefix, all: Vec::new() };
        for &(keys, command, description) in DEFAULTS {
            for key in keys.split(' ') {
                bindings.bind(
                    key.parse().expect("the default keys have valid names"),
                    command,
                    description,
                );
            }
        }
        for digit in '0'..='9' {
            bindings.bind(
                Key::new(KeyCode::Char(digit), Modifiers::NONE),
                &format!("select-tab {digit}"),
                "Go to a tab",
            );
        }
        bindings.bind(prefix, "send-prefix", "Send the prefix");
        bindings
    }

    fn bind(&mut self, key: Key, command: &str, description: &str) {
        self.all.retain(|binding| binding.key != key);
        self.all.push(Binding { key, command: command.into(), description: description.into() });
    }

    pub(crate) fn action(&self, key: Key) -> Option<Action> {
        action(&self.all.iter().find(|binding| binding.key == key)?.command).ok()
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
    match shlex::split(command) {
        Some(words) if words.is_empty() => {
            Err("the command is empty; \"none\" leaves a key unbound".into())
        }
        Some(words) => Action::parse(&words),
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

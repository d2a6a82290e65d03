//! What the palette and the list of workspaces hold.

use clap::CommandFactory;
use sessmux_core::{Mark, TabView};

use super::{Item, Kind, Menu};
use crate::bindings::{self, Action, Bindings};
use crate::client::Client;

impl Client {
    pub(crate) fn open_palette(&mut self, query: String) {
        let mut menu = Menu::new(Kind::Commands, commands(&self.bindings));
        menu.set_query(query);
        self.open_popup(menu);
    }

    pub(crate) fn open_workspaces(&mut self) {
        let focus = self.display.places().find(|(.., focused)| *focused).map(|it| it.0.id());
        let (mut items, mut selected) = (Vec::new(), 0);
        for workspace in self.attachment.outline() {
            for (index, tab) in workspace.tabs.iter().enumerate() {
                let is_here = Some(tab.focus) == focus;
                selected = if is_here { items.len() } else { selected };
                items.push(Item {
                    name: format!("{} {index}:{}", workspace.name, tab.name),
                    about: describe(tab),
                    keys: if is_here { "here".into() } else { String::new() },
                    command: vec!["switch".into(), "-t".into(), tab.focus.to_string()],
                    ..Item::default()
                });
            }
        }
        items.push(Item {
            name: "New workspace".into(),
            command: vec!["new".into()],
            ..Item::default()
        });
        self.open_popup(Menu { selected, ..Menu::new(Kind::Workspaces, items) });
    }
}

fn describe(tab: &TabView) -> String {
    let panes = if tab.panes == 1 { "1 pane".into() } else { format!("{} panes", tab.panes) };
    let mark = tab.mark.map(|mark| if mark == Mark::Bell { "bell" } else { "new output" });
    let words = [Some(panes.as_str()), tab.broadcast.then_some("broadcast"), mark];
    Vec::from_iter(words.into_iter().flatten()).join(", ")
}

/// What the keys run, and then every other command.
fn commands(bindings: &Bindings) -> Vec<Item> {
    let all = Action::command();
    let item = |name: &str| {
        let words = shlex::split(name)?;
        let mut command = all.find_subcommand(words.first()?)?.clone().disable_help_flag(true);
        let values = command.get_positionals().flat_map(clap::Arg::get_possible_values);
        let value =
            values.filter(|value| Some(value.get_name()) == words.get(1).map(|it| &**it)).last();
        let about = value.as_ref().and_then(|value| value.get_help()).or(command.get_about());
        Some(Item {
            name: name.into(),
            about: about.map(ToString::to_string).unwrap_or_default(),
            usage: usage(&mut command),
            keys: bindings.chord(name).unwrap_or_default(),
            needs_more: bindings::words(name).is_err(),
            command: words,
        })
    };
    let bound = bindings.all.iter().map(|binding| binding.command.as_str());
    let is_numbered =
        |name: &&str| name.strip_prefix("select-tab ").is_some_and(|it| it.len() == 1);
    let others = all.get_subcommands().filter(|it| !it.is_hide_set()).map(clap::Command::get_name);
    let mut seen = std::collections::BTreeSet::new();
    let names =
        bound.filter(|name| !is_numbered(name) && !name.starts_with("palette")).chain(others);
    names.filter(|name| *name != "palette" && seen.insert(*name)).filter_map(item).collect()
}

/// A line for each argument.
fn usage(command: &mut clap::Command) -> Vec<(String, String)> {
    command.build();
    let line = |argument: &clap::Arg| {
        let values = argument.get_possible_values();
        let name = match argument.is_positional() && !values.is_empty() {
            true => Vec::from_iter(values.iter().map(|value| value.get_name())).join("|"),
            false => argument.to_string(),
        };
        (name, argument.get_help().map(ToString::to_string).unwrap_or_default())
    };
    command
        .get_positionals()
        .chain(command.get_arguments().filter(|it| !it.is_positional()))
        .map(line)
        .collect()
}

#[test]
fn every_command_of_the_palette_says_what_it_does() {
    let items = commands(&Bindings::default());
    assert!(items.len() > 50);
    assert_eq!(items.iter().find(|item| item.about.is_empty()).map(|item| &item.name), None);
}

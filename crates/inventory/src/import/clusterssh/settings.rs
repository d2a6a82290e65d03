//! ClusterSSH's `config` and `send_menu`.

use std::collections::HashMap;
use std::path::Path;

use super::lines::lines;
use crate::import::harvest::{Entry, Harvest, Hop, Note};
use crate::import::table::{Table, Value};
use crate::import::{source, ssh_options, xml};
use crate::suspicion::looks_secret;
use crate::{Error, pattern, template};

/// What cssh writes into a new config.
const USUAL_ARGUMENTS: &str = "-x -o ConnectTimeout=10";
/// A key, and what is lost if it is set.
const WITHOUT_MATCH: [(&str, &str); 8] = [
    ("external_cluster_command", "put the hosts that it prints into a clusters file"),
    ("use_all_a_records", "list each address as a host"),
    ("command", "use `sessmux exec`, or a `login` step"),
    ("command_post", "use `after` or `log`"),
    ("macro_user_1_command", "write a macro with a `local` step"),
    ("macro_user_2_command", "write a macro with a `local` step"),
    ("macro_user_3_command", "write a macro with a `local` step"),
    ("macro_user_4_command", "write a macro with a `local` step"),
];

#[derive(Default)]
pub(super) struct Settings(HashMap<String, (usize, String)>);

impl Settings {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let mut settings = Self::default();
        for (number, line) in lines(&source::text(path)?) {
            if let Some((key, value)) = line.split_once('=') {
                let (_, all) =
                    settings.0.entry(key.trim().into()).or_insert((number, String::new()));
                *all += " ";
                *all += value.trim();
            }
        }
        Ok(settings)
    }

    pub(super) fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |(_, value)| value.trim())
    }

    /// Old versions kept the clusters here. They are given as the lines of a clusters file.
    pub(super) fn clusters(&self) -> Vec<(usize, String)> {
        let mut tags = Vec::from_iter(self.get("clusters").split_whitespace());
        tags.sort_unstable();
        tags.dedup();
        let line =
            |tag| self.0.get(tag).map(|(number, members)| (*number, format!("{tag}{members}")));
        tags.into_iter().filter_map(line).collect()
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let set =
            WITHOUT_MATCH.into_iter().filter(|(key, _)| !["", "0", "no"].contains(&self.get(key)));
        set.map(|(key, advice)| Note::Lost(format!("{key}; {advice}")))
    }

    /// What cssh adds to the command for every host.
    pub(super) fn apply(&self, entry: &mut Entry, host: &str) {
        let program = self.get("ssh").rsplit('/').next().unwrap_or_default();
        if !self.get("command_pre").is_empty() || !["", "ssh"].contains(&program) {
            entry.refuse(
                "`command_pre` or `ssh` in the config may set its route; \
                 import a copy of the folder without that line",
            );
        }
        ssh_options::apply(entry, &self.get("ssh_args").replace(USUAL_ARGUMENTS, ""));
        // The jump host of all may be a member itself.
        let is_itself = |hop: &Hop| matches!(hop, Hop::Named(it) if pattern::parse_hop(it).is_ok_and(|it| it.name == host));
        if let Some(at) = entry.jump.iter().position(is_itself) {
            entry.jump.truncate(at);
        }
    }

    /// Each item of the Send menu becomes a macro.
    pub(super) fn read_menu(&self, path: &Path, harvest: &mut Harvest) -> Result<(), Error> {
        let text = source::text(path)?;
        let document = xml::parse(path, &text)?;
        for menu in document.descendants().filter(|it| it.has_tag_name("menu")) {
            let Some(text) = xml::children(menu, "command").find_map(|it| it.text()) else {
                continue;
            };
            let title = menu.attribute("title").unwrap_or("send");
            match self.sent(text) {
                _ if looks_secret(text) || title.to_lowercase().contains("passw") => {
                    let note = format!("the Send item {title:?}, which may hold a password");
                    harvest.notes.push(Note::Lost(note));
                }
                Some(send) => {
                    let steps = vec![Value::from(Table::default().with("send", send))];
                    harvest.macros.push((title.into(), Table::default().with("steps", steps)));
                }
                None => harvest.notes.push(Note::Lost(format!(
                    "the Send item {title:?}; only %s, %u and %n have a match"
                ))),
            }
        }
        Ok(())
    }

    fn sent(&self, text: &str) -> Option<String> {
        let mut sent = template::escape(text).replace('\n', "\r");
        if self.get("macros_enabled") == "no" {
            return Some(sent);
        }
        let mark = |name: &str, usual| {
            Some(self.get(&format!("macro_{name}"))).filter(|it| !it.is_empty()).unwrap_or(usual)
        };
        let others = [
            ("hostname", "%h"),
            ("version", "%v"),
            ("user_1", "%1"),
            ("user_2", "%2"),
            ("user_3", "%3"),
            ("user_4", "%4"),
        ];
        if others.into_iter().any(|(name, usual)| text.contains(mark(name, usual))) {
            return None;
        }
        for (name, usual, field) in
            [("servername", "%s", "{name}"), ("username", "%u", "{user}"), ("newline", "%n", "\r")]
        {
            sent = sent.replace(mark(name, usual), field);
        }
        Some(sent)
    }
}

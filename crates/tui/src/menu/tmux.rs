//! The commands that a tmux user's fingers know. Only the palette takes them.

/// Their spellings, the longest first, and ours.
const COMMANDS: &[(&str, &str)] = &[
    ("split-window -h|splitw -h", "split --right"),
    ("split-window -v|splitw -v|split-window|splitw", "split --down"),
    ("new-window|neww", "tab"),
    ("new-session", "new"),
    ("kill-pane|killp", "close"),
    ("kill-window|killw", "close-tab"),
    ("kill-session -t|kill-session", "kill"),
    ("rename-window|renamew", "rename-tab"),
    ("rename-session", "rename-workspace"),
    ("select-window -t|selectw -t", "select-tab"),
    ("next-window", "select-tab next"),
    ("previous-window", "select-tab previous"),
    ("last-window", "select-tab last"),
    ("move-window -t|movew -t|swap-window -t", "move-tab"),
    ("break-pane|breakp", "move"),
    ("join-pane -t|joinp -t", "move"),
    ("swap-pane -U", "swap previous"),
    ("swap-pane -D", "swap next"),
    ("resize-pane -Z", "zoom"),
    ("resize-pane -L", "resize left"),
    ("resize-pane -R", "resize right"),
    ("resize-pane -U", "resize up"),
    ("resize-pane -D", "resize down"),
    ("select-layout|selectl", "layout"),
    ("respawn-pane", "reconnect"),
    ("display-panes", "pane-numbers"),
    ("choose-tree", "workspaces"),
    ("list-keys", "show-keys"),
    ("list-sessions", "ls"),
    ("list-panes", "panes"),
    ("detach-client", "detach"),
    ("source-file", "reload"),
    ("clearhist", "clear-history"),
    ("setw synchronize-panes|set synchronize-panes", "broadcast"),
];

pub(super) fn translate(typed: &str) -> Option<String> {
    COMMANDS.iter().find_map(|(theirs, ours)| {
        let rests = theirs.split('|').filter_map(|theirs| typed.strip_prefix(theirs));
        let rest = rests.into_iter().find(|rest| rest.is_empty() || rest.starts_with(' '))?;
        Some(format!("{ours}{rest}"))
    })
}

#[test]
fn each_leads_to_a_command_of_ours() {
    let all = <crate::bindings::Action as clap::CommandFactory>::command();
    for (_, ours) in COMMANDS {
        assert!(all.find_subcommand(ours.split(' ').next().unwrap()).is_some(), "{ours}");
    }
    assert_eq!(translate("splitw -h db1").as_deref(), Some("split --right db1"));
    assert_eq!(translate("newworld"), None);
}

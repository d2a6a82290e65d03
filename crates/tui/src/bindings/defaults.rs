//! The keys that need no config.

type Row = (&'static str, &'static str, &'static str);

pub(super) const TABS: &str = "Tabs and workspaces";
pub(super) const OTHER: &str = "Other";

/// The sections of the help. A row has keys, their command, and the line that they are listed on.
pub(super) const DEFAULTS: &[(&str, &[Row])] = &[
    (
        "Start",
        &[
            ("s", "pick", "Hosts: find, open, edit"),
            (":", "palette", "All commands"),
            ("?", "show-keys", "This help"),
            ("d", "detach", "Detach"),
        ],
    ),
    (
        "Panes",
        &[
            ("| %", "split --right", "Split right"),
            ("- \"", "split --down", "Split down"),
            ("h Left", "focus left", "Move the focus"),
            ("j Down", "focus down", "Move the focus"),
            ("k Up", "focus up", "Move the focus"),
            ("l Right", "focus right", "Move the focus"),
            ("o", "focus next", "Next pane, last pane"),
            (";", "focus last", "Next pane, last pane"),
            ("q", "pane-numbers", "Go to a pane by number"),
            ("z", "zoom", "Zoom"),
            ("H M-Left", "resize left 4", "Resize; C- or M-arrows too"),
            ("J M-Down", "resize down 2", "Resize; C- or M-arrows too"),
            ("K M-Up", "resize up 2", "Resize; C- or M-arrows too"),
            ("L M-Right", "resize right 4", "Resize; C- or M-arrows too"),
            ("C-Left", "resize left", "Resize; C- or M-arrows too"),
            ("C-Down", "resize down", "Resize; C- or M-arrows too"),
            ("C-Up", "resize up", "Resize; C- or M-arrows too"),
            ("C-Right", "resize right", "Resize; C- or M-arrows too"),
            ("Space", "layout", "Next layout; M-1 to M-5"),
            ("M-1", "layout columns", "Next layout; M-1 to M-5"),
            ("M-2", "layout rows", "Next layout; M-1 to M-5"),
            ("M-3", "layout main-top", "Next layout; M-1 to M-5"),
            ("M-4", "layout main-left", "Next layout; M-1 to M-5"),
            ("M-5", "layout tiled", "Next layout; M-1 to M-5"),
            ("{", "swap previous", "Swap with a neighbour"),
            ("}", "swap next", "Swap with a neighbour"),
            ("!", "move", "Pane to a new, other tab"),
            ("@", "palette 'move '", "Pane to a new, other tab"),
            ("r", "reconnect", "Reconnect"),
            ("x", "close", "Close the pane, the tab"),
            ("&", "close-tab", "Close the pane, the tab"),
        ],
    ),
    (
        TABS,
        &[
            ("c", "tab", "New tab"),
            ("n", "select-tab next", "Next, previous, last tab"),
            ("p", "select-tab previous", "Next, previous, last tab"),
            ("Tab", "select-tab last", "Next, previous, last tab"),
            ("<", "move-tab previous", "Move the tab left, right"),
            (">", "move-tab next", "Move the tab left, right"),
            (",", "ask-tab-name", "Name the tab, workspace"),
            ("$", "ask-workspace-name", "Name the tab, workspace"),
            ("w", "workspaces", "Workspaces: list, cycle"),
            ("(", "switch previous", "Workspaces: list, cycle"),
            (")", "switch next", "Workspaces: list, cycle"),
        ],
    ),
    (
        "History",
        &[
            ("[", "copy-mode", "Copy mode, a page up"),
            ("PageUp", "copy-mode --page-up", "Copy mode, a page up"),
            ("]", "paste-buffer", "Paste the last copy"),
            ("/", "search", "Search here, in all panes"),
            ("F", "search-all", "Search here, in all panes"),
            ("E", "edit-history", "History in editor, log it"),
            ("T", "log", "History in editor, log it"),
        ],
    ),
    (
        "Broadcast",
        &[
            ("b", "broadcast", "Broadcast on or off"),
            ("B", "member", "This pane in or out of it"),
            ("f", "fold", "Fold identical screens"),
            ("e", "compose", "Compose line, rollout"),
            ("v", "members", "List members, this group"),
            ("O", "open-group", "List members, this group"),
            ("N", "narrow", "Narrow to a group, widen"),
            ("W", "widen", "Narrow to a group, widen"),
            ("y", "guard like", "Held keys: like, all"),
            ("a", "guard all", "Held keys: like, all"),
            ("Escape", "guard cancel", "Drop them, or go to a login"),
            ("A", "guard login", "Drop them, or go to a login"),
        ],
    ),
    (
        "Automation",
        &[
            ("m", "macro", "Play a macro"),
            ("M", "record", "Record one, or save it"),
            ("P", "send-password", "Send the stored password"),
        ],
    ),
    (
        OTHER,
        &[
            ("R", "reload", "Reload the config"),
            ("C-c", "cancel-paste", "Stop a paste, resume it"),
            ("C-v", "resume-paste", "Stop a paste, resume it"),
            ("C-l", "redraw", "Redraw the screen"),
        ],
    ),
];

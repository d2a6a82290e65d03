// The doc comments here and on each command's options are the text of `--help`.

use serde::{Deserialize, Serialize};

use super::{
    Context, add, attach, broadcast, cancel_paste, capture, clear_history, close, compose, connect,
    console, demo, edit_history, focus, fold, groups, guard, kill, layout, list, log, macros,
    member, moving, narrow, new, open, password, paste, pick, reconnect, record, reload, remove,
    restore, save, script, send, split, tab, tunnel, workspace,
};
use crate::Error;

#[derive(Clone, clap::Subcommand, Serialize, Deserialize)]
pub(super) enum Verb {
    #[command(skip)]
    Resume,
    /// Try a cluster of four built-in practice hosts
    ///
    /// It needs no config, network or sshd. Each host is a shell on this machine, reached over
    /// real SSH inside the process, so what you type there does run here.
    Demo(demo::Demo),
    /// Open one tab with a pane for each host, and broadcast to them
    #[command(after_help = "Example: sessmux cluster 'web*' -x web3")]
    Cluster(connect::Connect),
    /// Open a tab for each host
    #[command(after_help = "Example: sessmux connect db1 deploy@192.0.2.7:2222")]
    Connect(connect::Connect),
    /// Search the hosts, and open or edit them
    ///
    /// From a plain terminal it makes a workspace, which ends again if nothing is opened.
    #[command(after_help = "Example: sessmux pick @prod")]
    Pick(pick::Pick),
    /// Make a workspace
    #[command(after_help = "Example: sessmux new -s build -d -- make -j8")]
    New(new::New),
    /// Show a workspace in this terminal
    ///
    /// Inside a pane, the terminal around that pane switches to the workspace.
    Attach(attach::Attach),
    /// Save the tabs, splits, hosts and commands of a workspace in a file
    Save(save::Save),
    /// Open a saved workspace, and run its commands
    #[command(after_help = "Example: sessmux open -d -s review ./workspace.toml")]
    Open(open::Open),
    /// Restore the workspaces of a server that was killed, or lost in a reboot
    ///
    /// If they ran commands, it needs --run or --no-run. `sessmux` alone asks instead.
    Restore(restore::Restore),
    /// List the workspaces
    Ls(list::Format),
    /// List the panes of all workspaces
    Panes(list::Format),
    /// Close a workspace and all its panes
    Kill(kill::Kill),
    /// Close every workspace and end the server
    KillServer,
    /// Split a pane
    #[command(after_help = "Example: sessmux split --down -d -- tail -f error.log")]
    Split(split::Split),
    /// Open a tab
    Tab(tab::Open),
    /// Type text or keys into a pane
    ///
    /// The text goes first, then the keys, then Enter. A pane that is still connecting is waited
    /// for, up to 30 seconds.
    #[command(after_help = "Example: sessmux send -t web1 --broadcast --enter uptime")]
    Send(send::Send),
    /// Paste a file into a pane, at the host's pace
    ///
    /// Each line is typed with Enter after it. If the paste stops, the message names the line, and
    /// the exit status is 1.
    #[command(after_help = "Example: sessmux paste -t sw1 --broadcast --wait-for-prompt vlans.cfg")]
    Paste(paste::Paste),
    /// Go on with a paste that has stopped
    ResumePaste(paste::ResumePaste),
    /// Play a macro in a pane, or list the macros
    #[command(after_help = "Example: sessmux macro -t web1 --broadcast --set unit=nginx restart")]
    Macro(macros::Macro),
    /// Start or end recording the keys of a pane, for a macro or a script
    ///
    /// What is typed at a password prompt is left out.
    Record(record::Record),
    /// Type the host's stored password at its password prompt
    SendPassword(password::SendPassword),
    /// Send a break over telnet or a serial port
    Break(console::Break),
    /// Show or change the speed, framing and signals of a pane's serial port
    #[command(after_help = "Example: sessmux serial -t console1 baud=115200 dtr=off")]
    Serial(console::Serial),
    /// Lock the KeePass vaults that the server has unlocked
    Lock,
    #[command(skip)]
    Script(script::Script),
    /// Print the screen of a pane as text
    Capture(capture::Capture),
    /// Start or stop logging the output of a pane to a file
    ///
    /// Without FILE it goes where the host's `log` says, or else to ~/.local/state/sessmux/logs.
    #[command(after_help = "Example: sessmux log -t web1 --tab '~/logs/{name}-{date}.log'")]
    Log(log::Log),
    /// Open the history of a pane in $VISUAL or $EDITOR, in a new tab
    EditHistory(edit_history::EditHistory),
    /// Forget what has scrolled off the screen of a pane
    ClearHistory(clear_history::ClearHistory),
    /// Move the focus to a pane, or on from it
    Focus(focus::Focus),
    /// Move a border of a pane
    Resize(layout::Resize),
    /// Show a pane alone, or all panes again
    Zoom(layout::Zoom),
    /// Rearrange the panes of a tab
    Layout(layout::Arrange),
    /// Close a pane and hang up its session
    Close(close::Close),
    /// Let two panes of a tab change places
    Swap(moving::Swap),
    /// Move a pane to a tab of its own, or to another
    #[command(after_help = "Example: sessmux move -t db1 --to web1 --down")]
    Move(moving::Move),
    /// Close a tab and hang up its sessions
    CloseTab(remove::CloseTab),
    /// Move a tab to the place of another
    MoveTab(tab::Select),
    /// Show another workspace, or a pane in any of them
    Switch(workspace::Switch),
    /// Name a workspace
    RenameWorkspace(workspace::Rename),
    /// Apply the config's keys, colours and mouse to every client
    Reload,
    /// Go to a tab
    SelectTab(tab::Select),
    /// Name a tab
    RenameTab(tab::Rename),
    /// Turn the broadcast of a tab on or off
    Broadcast(broadcast::Broadcast),
    /// Put panes into the broadcast of their tab, or take them out
    #[command(after_help = "Example: sessmux member -t prod only 'web[01-20]' @canary")]
    Member(member::Member),
    /// Add hosts to a tab, and to its broadcast if it is a cluster
    #[command(after_help = "Example: sessmux add -t prod 'web[21-30]'")]
    Add(add::Add),
    /// Log hosts of a tab out, and close their panes
    #[command(after_help = "Example: sessmux remove -t prod 'db*'")]
    Remove(remove::Remove),
    /// Send lines with each host's own values, at once or as a rollout
    ///
    /// With --canary, --batch or --max-failures it is a rollout: each line waits for the prompt,
    /// and a host has failed if the exit status is not 0, or its output matches its `stop_on`.
    #[command(
        after_help = "Example: sessmux compose -t prod --broadcast --canary 1 --batch 10 'deploy {name}'"
    )]
    Compose(compose::Compose),
    /// Show the panes of a tab that are the same once, or as tiles again
    ///
    /// A cluster folds by itself when its tiles would be too small to read.
    #[command(after_help = r"Example: sessmux fold --mask '\d\d:\d\d:\d\d'")]
    Fold(fold::Fold),
    /// Print the panes of a tab, grouped by what they show since the last command
    Groups(groups::ListGroups),
    /// Narrow the broadcast to the panes that show the same as one
    Narrow(narrow::Narrow),
    /// Undo narrow
    Widen(narrow::Narrow),
    /// Answer the guard that holds the keys of a broadcast, or turn it on or off
    Guard(guard::Guard),
    /// Connect a pane again, or run its program again
    ///
    /// The history stays. While the pane is broadcasting, every member that has ended is
    /// reconnected too.
    Reconnect(reconnect::Reconnect),
    /// Stop a paste, and drop input that a pane has not read yet
    CancelPaste(cancel_paste::CancelPaste),
    /// Forward ports through a host, or through a pane's connection
    ///
    /// With HOST, it runs in the foreground and needs no server. With -t, it adds forwards to a
    /// pane, or lists them if none is given. Ports chosen for port 0 go to standard output.
    #[command(after_help = "Example: sessmux tunnel db1 -L 5432:localhost:5432")]
    Tunnel(tunnel::Tunnel),
}

impl Verb {
    pub(super) async fn run(self, context: &mut Context<'_>) -> Result<(), Error> {
        match self {
            Self::Resume => attach::resume(context).await,
            Self::Demo(demo) => demo.run(context).await,
            Self::Cluster(hosts) => hosts.in_one_tab(context).await,
            Self::Connect(hosts) => hosts.in_tabs(context).await,
            Self::Pick(pick) => pick.run(context).await,
            Self::New(new) => new.run(context).await,
            Self::Attach(attach) => attach.run(context).await,
            Self::Save(save) => save.run(context).await,
            Self::Open(open) => open.run(context).await,
            Self::Restore(restore) => restore.run(context).await,
            Self::Ls(format) => list::workspaces(format, context),
            Self::Panes(format) => list::panes(format, context),
            Self::Kill(kill) => kill.run(context).await,
            Self::KillServer => kill::everything(context).await,
            Self::Macro(play) => play.run(context).await,
            Self::Record(record) => record.run(context).await,
            Self::SendPassword(send) => send.run(context).await,
            Self::Break(send) => send.run(context).await,
            Self::Serial(serial) => serial.run(context).await,
            Self::Lock => password::lock(context),
            Self::Script(script) => script.run(context).await,
            Self::Split(split) => split.run(context).await,
            Self::Tab(open) => open.run(context).await,
            Self::Paste(paste) => paste.run(context).await,
            Self::ResumePaste(resume) => resume.run(context).await,
            Self::Send(send) => send.run(context).await,
            Self::Capture(capture) => capture.run(context),
            Self::Log(log) => log.run(context).await,
            Self::EditHistory(edit) => edit.run(context).await,
            Self::ClearHistory(clear) => clear.run(context),
            Self::Focus(focus) => focus.run(context),
            Self::Resize(resize) => resize.run(context),
            Self::Zoom(zoom) => zoom.run(context),
            Self::Layout(arrange) => arrange.run(context),
            Self::Close(close) => close.run(context).await,
            Self::Swap(swap) => swap.run(context),
            Self::Move(moving) => moving.run(context),
            Self::CloseTab(close) => close.run(context).await,
            Self::MoveTab(place) => place.reorder(context),
            Self::Switch(switch) => switch.run(context),
            Self::RenameWorkspace(rename) => rename.run(context),
            Self::Reload => reload::run(context).await,
            Self::SelectTab(select) => select.run(context),
            Self::RenameTab(rename) => rename.run(context),
            Self::Broadcast(broadcast) => broadcast.run(context),
            Self::Member(member) => member.run(context),
            Self::Add(add) => add.run(context).await,
            Self::Remove(remove) => remove.run(context).await,
            Self::Compose(compose) => compose.run(context).await,
            Self::Fold(fold) => fold.run(context),
            Self::Groups(groups) => groups.run(context).await,
            Self::Narrow(narrow) => narrow.onto_group(context).await,
            Self::Widen(narrow) => narrow.back(context),
            Self::Guard(guard) => guard.run(context),
            Self::Reconnect(reconnect) => reconnect.run(context).await,
            Self::CancelPaste(cancel) => cancel.run(context),
            Self::Tunnel(tunnel) => tunnel.run(context).await,
        }
    }
}

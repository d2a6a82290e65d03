//! Copy mode, searching, the paste buffer and the mouse inside a pane.

mod clipboard;
mod editor;
mod keys;
mod mouse;
mod search;
mod still;

use sessmux_harness::{Flags, Terminal, wait_until};

use crate::user::{PROGRAM, User};

/// Shows the file `$1`, then keeps every byte that it gets.
const SINK: &str = r"cat $1; stty raw -echo; tty > $1.tty; printf 'ready'; exec cat >> $1.sink";

/// A terminal on one pane that has shown a text. Copies go to a file.
struct Desk {
    terminal: Terminal,
    user: User,
}

impl Desk {
    fn new(text: &str) -> Self {
        Self::with("copy_keys = 'vi'", text, 80)
    }

    fn with(ui: &str, text: &str, columns: u16) -> Self {
        let user = User::new();
        user.config(&format!("[ui]\nclipboard = 'cat > part && mv part clip'\n{ui}\n"));
        Self::of(user, text, columns)
    }

    fn of(user: User, text: &str, columns: u16) -> Self {
        user.home.write("one", text);
        let argv = [PROGRAM, "new", "--", "sh", "-c", SINK, "sh", "one"];
        let terminal = user.terminal_of(&argv, columns, 24);
        terminal.wait_for("ready");
        Self { terminal, user }
    }

    /// Opens a second pane, `%1`, with `split` or `tab`.
    fn add(&self, how: &[&str], text: &str) {
        self.user.home.write("two", text);
        self.user.run(&[how, &["-d", "--", "sh", "-c", SINK, "sh", "two"]].concat());
        self.user.wait_in("%1", "ready");
    }

    /// Has the first pane print more, and waits until its own screen has `seen`.
    fn print(&self, text: &str, seen: &str) {
        std::fs::write(self.user.home.read("one.tty").trim(), text.replace('\n', "\r\n")).unwrap();
        self.user.wait_in("%0", seen);
    }

    /// What reaches the clipboard after these keys.
    #[track_caller]
    fn copied(&self, keys: &str) -> String {
        let clip = self.user.home.path().join("clip");
        self.terminal.send(keys);
        wait_until(&format!("a copy after {keys:?}"), || clip.exists());
        let text = self.user.home.read("clip");
        std::fs::remove_file(clip).unwrap();
        text
    }

    /// All that a pane has got. A last byte, sent to it alone, shows that no more is on its way.
    fn got(&self, pane: &str) -> String {
        let sink = if pane == "%0" { "one.sink" } else { "two.sink" };
        self.user.run(&["send", "-t", pane, "¶"]);
        wait_until("the last byte", || self.user.home.read(sink).ends_with('¶'));
        self.user.home.read(sink).replace('¶', "")
    }

    fn wait_for_live(&self) -> String {
        self.terminal.wait_until("the live screen", |screen| {
            screen.contains("ready") && !screen.contains("COPY") && !screen.contains("[0/")
        })
    }

    /// The characters of a row that have all these flags.
    fn marked(&self, row: u16, flags: Flags) -> String {
        let cells = (0..60).map(|column| self.terminal.cell(column, row));
        cells.filter(|cell| cell.flags.contains(flags)).map(|cell| cell.c).collect()
    }
}

fn numbered(lines: std::ops::RangeInclusive<usize>) -> String {
    lines.map(|number| format!("line {number}.\n")).collect()
}

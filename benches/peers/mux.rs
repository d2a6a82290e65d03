//! Opening the same panes in each multiplexer.

use std::time::Duration;

use anyhow::Result;

use crate::lab::{HISTORY, Lab};
use crate::outer::Outer;
use crate::program::Name;

/// No flood or status line has this character.
const READY: char = 'þ';

/// The shell command of each pane.
#[derive(Default)]
pub(crate) struct Panes<'a> {
    pub(crate) focused: &'a str,
    pub(crate) beside: Option<&'a str>,
    /// What each tab in the background runs, and how many there are.
    pub(crate) hidden: (&'a str, usize),
}

/// Returns once every pane has started and the multiplexer has come to rest. The terminal of the
/// focused pane has no echo.
pub(crate) fn open(lab: &Lab, panes: &Panes) -> Result<Outer> {
    let (has_beside, (hidden, tabs)) = (panes.beside.is_some(), panes.hidden);
    lab.home.write("focused", format!("stty -echo; printf {READY}; {}", panes.focused));
    lab.home.write("beside", panes.beside.unwrap_or_default());
    lab.home.write("hidden", format!("{hidden}\necho >>started; exec sleep 3600"));
    let name = lab.program.name;
    let mut outer = match name {
        Name::Bare => Outer::open(lab, &["focused"]),
        Name::Sessmux => {
            lab.home.write(".config/sessmux/config.toml", format!("[ui]\nhistory = {HISTORY}\n"));
            Outer::open(lab, &["new", "--", "sh", "focused"])
        }
        Name::Tmux => {
            // tmux uses synchronized updates only on terminals that it knows by name.
            let config =
                format!("set -g history-limit {HISTORY}\nset -as terminal-features *:sync\n");
            lab.home.write("config", config);
            Outer::open(lab, &["-u", "-f", "config", "new-session", "sh", "focused"])
        }
        Name::Zellij => {
            lab.home.write("config.kdl", zellij_config());
            lab.home.write("layout.kdl", zellij_layout(has_beside, tabs));
            Outer::open(
                lab,
                &["--config", "config.kdl", "--new-session-with-layout", "./layout.kdl"],
            )
        }
        Name::Screen => {
            lab.home.write("config", screen_config(has_beside, tabs));
            Outer::open(lab, &["-U", "-c", "config"])
        }
        _ => unreachable!("{name} has no panes"),
    };
    outer.show_until("the first pane", |screen| screen.contains(READY))?;
    let commands: Option<(&[&str], &[&str])> = match name {
        Name::Sessmux => Some((&["split", "--right", "-d", "--"], &["tab", "-d", "--"])),
        Name::Tmux => Some((&["split-window", "-h", "-d"], &["new-window", "-d"])),
        _ => None,
    };
    if let Some((split, tab)) = commands {
        if has_beside {
            lab.run(lab.command(split).args(["sh", "beside"]))?;
        }
        for _ in 0..tabs {
            lab.run(lab.command(tab).args(["sh", "hidden"]))?;
            outer.show(Duration::ZERO)?;
        }
    }
    outer.show_until("every tab", |_| lab.home.read("started").len() == tabs)?;
    outer.show(Duration::from_secs(1))?;
    Ok(outer)
}

fn zellij_config() -> String {
    format!("scroll_buffer_size {HISTORY}\nshow_startup_tips false\nshow_release_notes false\n")
}

/// It has none of the usual bars, which are plugins and would cost zellij time and memory.
fn zellij_layout(has_beside: bool, tabs: usize) -> String {
    let pane = |script: &str| format!("pane command=\"sh\" {{ args \"{script}\"; }}\n");
    let shown = pane("focused") + &if has_beside { pane("beside") } else { String::new() };
    let hidden = format!("tab {{\n{}}}\n", pane("hidden")).repeat(tabs);
    format!("layout {{\ntab focus=true split_direction=\"vertical\" {{\n{shown}}}\n{hidden}}}\n")
}

fn screen_config(has_beside: bool, tabs: usize) -> String {
    let hidden = "screen sh hidden\n".repeat(tabs);
    let beside = if has_beside { "split -v\nfocus\nscreen sh beside\nfocus\n" } else { "" };
    format!(
        "startup_message off\nmsgwait 0\nmsgminwait 0\nmaxwin {}\ndefscrollback {HISTORY}\n\
         screen sh focused\n{hidden}select 0\n{beside}",
        tabs + 2
    )
}

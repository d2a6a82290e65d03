use sessmux_harness::TermMode;

use crate::user::{User, assert_has, paste, wait_for_count};

#[test]
fn keys_split_move_resize_zoom_and_close() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("\x02|stty size\r");
    terminal.wait_for("21 38");
    terminal.send("\x02-\x02\x1b[D");
    user.wait_for_panes("focused", &[true, false, false]);
    terminal.send("\x02L");
    user.wait_for_panes("columns", &[42, 34, 34]);
    terminal.send("\x02z");
    user.wait_for_panes("columns", &[80, 34, 34]);
    terminal.send("\x02z\x02 ");
    user.wait_for_panes("columns", &[38, 38, 78]);
    terminal.send("\x02x");
    terminal.wait_for("Close sh? (y/n)");
    terminal.send("y");
    user.wait_for_panes("id", &["%1", "%2"]);
}

#[test]
fn tabs_are_opened_named_and_chosen() {
    let user = User::new();
    let mut terminal = user.shell();
    terminal.send("echo first-$((0+1))\r\x02c\x02,logs\r");
    assert!(!terminal.wait_for("1:logs").contains("first-1"));
    terminal.send("\x020");
    terminal.wait_for("first-1");
    terminal.send("\x02nexit\r");
    terminal.wait_until("the first tab alone", |screen| {
        screen.contains("first-1") && !screen.contains("logs")
    });
    terminal.send("exit\r");
    assert_eq!(terminal.wait_exit(), 0);
}

#[test]
fn the_help_fits_and_leaves_the_screen_as_it_was() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("yes 中文 | head -n 400 | tr '\\n' x; echo; echo end-$((1+1))\r");
    let before = terminal.wait_for("end-2\nlocal$");
    terminal.send("\x02?");
    assert_has(&terminal.wait_for("q close"), &["All commands", "Split right", "page 1/"]);
    terminal.send(" ");
    terminal.wait_for("Broadcast on or off");
    terminal.send("lsq");
    terminal.wait_until("the same screen", |screen| screen == before);
}

#[test]
fn a_paste_fires_no_binding() {
    let user = User::new();
    let terminal = user.terminal(&["new", "--", "sh", "-c", "stty raw -echo; echo ready; cat -v"]);
    terminal.wait_for("ready");
    terminal.send([paste(b"\x02xy\x02d"), b"\x02\x02".to_vec()].concat());
    terminal.wait_for("^Bxy^Bd^B");
}

#[test]
fn the_mouse_reaches_a_program_that_asks_in_its_own_coordinates() {
    let user = User::new();
    user.config("[ui]\nmouse = false\n");
    let terminal = user.shell();
    assert!(!terminal.modes().intersects(TermMode::MOUSE_MODE));
    user.run(&[
        "split",
        "--right",
        "--",
        "sh",
        "-c",
        r"stty raw -echo; printf '\033[?1000;1006hready'; cat -v",
    ]);
    terminal
        .wait_until("mouse reports", |_| terminal.modes().contains(TermMode::MOUSE_REPORT_CLICK));
    terminal.send("\x1b[<0;5;5M\x1b[<0;44;3M");
    terminal.wait_for("ready^[[<0;3;2M");
}

#[test]
fn a_read_only_client_types_nothing_and_sets_no_size() {
    let user = User::new();
    let owner = user.shell();
    let mut watcher = user.terminal_of(&[crate::user::PROGRAM, "attach", "--read-only"], 100, 30);
    watcher.wait_for("READ-ONLY");
    watcher.send("intruder\r\x02c\x02d");
    assert_eq!(watcher.wait_exit(), 0);
    owner.send("echo owner\r");
    assert!(!wait_for_count(&owner, "owner", 2).contains("intruder"));
    assert_eq!(user.panes("columns"), [80]);
}

#[test]
fn no_size_of_terminal_loses_a_pane_or_its_text() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send("echo kept-$((1+1))\r\x02%\x02\"\x02by\x02?");
    terminal.wait_for("q close");
    for (columns, rows) in [(1, 1), (2, 2), (7, 7), (80, 1), (1, 24), (300, 90)] {
        terminal.resize(columns, rows);
        let tallest = || user.panes("rows").iter().filter_map(|rows| rows.as_u64()).max().unwrap();
        sessmux_harness::wait_until("the new size", || {
            (rows.max(4) - 3..=rows).contains(&(tallest() as u16))
        });
    }
    assert_eq!(user.panes("state"), ["live"; 3]);
    assert_has(&user.run(&["capture", "-t", "%0", "--history"]), &["kept-2"]);
}

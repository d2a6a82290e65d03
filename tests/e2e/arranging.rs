//! Panes, tabs and workspaces: finding, moving, naming and closing them.

use sessmux_harness::Terminal;

use crate::user::{User, assert_has};

fn three_panes(user: &User) -> Terminal {
    let terminal = user.terminal(&["new", "-s", "one"]);
    terminal.send("\x02|\x02-");
    terminal.wait_until("three boxes", |screen| screen.matches(" live ").count() == 3);
    terminal
}

#[test]
fn panes_are_reached_by_number_and_swapped() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send("\x02q");
    assert_has(&terminal.wait_for("Go to pane:"), &["   0   ", "   1   ", "   2   "]);
    terminal.send("0\x02}");
    user.wait_for_panes("id", &["%1", "%0", "%2"]);
    assert_eq!(user.panes("focused"), [false, true, false]);
    terminal.send("\x02;");
    user.wait_for_panes("focused", &[false, false, true]);
    user.run(&["swap", "-t", "%2", "--with", "%1"]);
    assert_eq!(user.panes("id"), ["%2", "%0", "%1"]);
    terminal.send("\x02q7");
    terminal.wait_for("There is no pane 7");
}

#[test]
fn a_pane_moves_between_tabs_and_workspaces_with_its_program() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send("kept=42\r\x02!");
    user.wait_for_panes("tab", &[0, 0, 1]);
    user.wait_for_panes("columns", &[38, 38, 80]);
    terminal.send("\x02<");
    user.wait_for_panes("id", &["%2", "%0", "%1"]);
    terminal.send("\x02@1 --down\r");
    user.wait_for_panes("tab", &[0, 0, 0]);
    user.run(&["new", "-d", "-s", "two"]);
    user.run(&["move", "-t", "%2", "--to", "two"]);
    terminal.wait_for(" two ");
    terminal.send("echo is-$kept\r");
    terminal.wait_for("is-42");
    assert_eq!(user.panes("workspace"), ["one", "one", "two", "two"]);
    assert_has(&user.fail(1, &["swap", "-t", "%0", "--with", "%2"]), &["different tabs"]);
    assert_has(&user.fail(1, &["move", "-t", "%0", "9"]), &["there is no tab 9"]);
}

#[test]
fn a_pane_that_is_moved_into_a_broadcast_stays_out_of_it() {
    let user = User::new();
    let terminal = three_panes(&user);
    user.run(&["broadcast", "on"]);
    terminal.wait_for("BROADCAST 3/3");
    terminal.send("\x02!echo alone-$((1+1))\r\x02:move 0\r");
    terminal.wait_for("this pane only");
    user.wait_in("%2", "alone-2");
    assert_eq!(user.panes("broadcast"), [true, true, false]);
    assert!(!user.run(&["capture", "-t", "%0"]).contains("alone"));
}

#[test]
fn workspaces_are_listed_switched_and_named() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "other"]);
    let terminal = user.terminal(&["new", "-s", "one"]);
    terminal.wait_for("0:sh");
    terminal.send("\x02$\x15other\r");
    terminal.wait_for("there is already a workspace named other");
    terminal.send("\x02$-b\r\x02w");
    assert_has(&terminal.wait_for("New workspace"), &["other 0:sh", "▸ one-b 0:sh", "here"]);
    terminal.send("oth\recho first-$((1+1))\r\x02)echo second-$((1+1))\r");
    user.wait_in("other", "first-2");
    assert!(!user.wait_in("one-b", "second-2").contains("first"));
}

#[test]
fn a_hidden_tab_is_marked_for_output_and_for_a_bell() {
    let user = User::new();
    let terminal = user.terminal(&["new"]);
    terminal.wait_for("$");
    terminal.send("\x02c");
    assert!(!terminal.wait_for("1:sh").contains("0:sh#"));
    sessmux_harness::wait_until("a mark", || {
        user.run(&["send", "-t", "%0", "--enter", ""]);
        terminal.screen().contains("0:sh#")
    });
    user.run(&["send", "-t", "%0", "--enter", r"printf '\a'"]);
    terminal.wait_for("0:sh!");
    terminal.send("\x020");
    terminal.wait_for("0:sh  1:sh");
}

#[test]
fn a_key_asks_before_it_hangs_up_anything_live() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send("\x02c\x020\x02:kill-server\r");
    terminal.wait_for("End the server, and hang up 4 sessions? (y/n)");
    terminal.send("n\r\x02:kill one\r");
    terminal.wait_for("Close workspace one, and hang up 4 sessions?");
    terminal.send("n\r\x02&");
    terminal.wait_for("Close tab 0, and hang up 3 sessions?");
    terminal.send("y");
    user.wait_for_panes("id", &["%3"]);
}

#[test]
fn keys_for_a_pane_that_is_moved_away_are_held_while_the_focus_is_in_a_broadcast() {
    let user = User::new();
    user.run(&["demo", "-d", "-s", "prod"]);
    user.run(&["tab", "-d", "-t", "prod"]);
    let terminal = user.terminal(&["new", "-s", "solo"]);
    terminal.wait_for(" solo ");
    user.run(&["move", "-t", "solo", "--to", "web1", "-d"]);
    terminal.send("echo leak\r");
    terminal.wait_for("C-b Enter types into the broadcast");
    user.run(&["select-tab", "-t", "prod", "1"]);
    terminal.send("echo free-$((1+1))\r");
    terminal.wait_for("free-2");
    assert!(!user.run(&["capture", "-t", "web2"]).contains("leak"));
}

#[test]
fn resize_keys_repeat_and_names_are_edited_in_place() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send("\x02HH\x1b[1;5Decho after-$((1+1))\r");
    user.wait_for_panes("columns", &[29, 47, 47]);
    user.wait_in("%2", "after-2");
    terminal.send("\x02:rename-window abc\r\x02,\x1b[D\x1b[DX\x01Y\r");
    terminal.wait_for("0:YaXbc");
}

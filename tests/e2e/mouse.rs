use sessmux_harness::Terminal;

use crate::user::User;

/// Columns and rows count from 1.
fn click(column: u16, row: u16) -> String {
    format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m")
}

fn drag(path: &[(u16, u16)]) -> String {
    let event =
        |button, (column, row): (u16, u16), end| format!("\x1b[<{button};{column};{row}{end}");
    let moves = path[1..].iter().map(|place| event(32, *place, 'M')).collect::<String>();
    event(0, path[0], 'M') + &moves + &event(0, path[path.len() - 1], 'm')
}

/// One pane on the left, and two on the right, of which the lower has the focus.
fn three_panes(user: &User) -> Terminal {
    let terminal = user.terminal(&["new"]);
    terminal.send("\x02|\x02-");
    user.wait_for_panes("focused", &[false, false, true]);
    terminal.wait_until("three boxes", |screen| screen.matches(" live ").count() == 3);
    terminal
}

#[test]
fn a_click_moves_the_focus_before_the_next_key() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send(click(5, 5) + "echo left-$((1+1))\r" + &click(50, 1) + "echo top-$((1+2))\r");
    assert!(!user.wait_in("%0", "left-2").contains("top"));
    assert!(!user.wait_in("%1", "top-3").contains("left"));
}

#[test]
fn a_border_follows_a_drag_from_either_side_and_the_focus_stays() {
    let user = User::new();
    let terminal = three_panes(&user);
    terminal.send(drag(&[(40, 5), (35, 6), (30, 20)]));
    user.wait_for_panes("columns", &[28, 48, 48]);
    terminal.wait_for("╮╭ sh  live ─────────────────────────────────────");
    terminal.send(drag(&[(31, 5), (51, 5)]));
    user.wait_for_panes("columns", &[48, 28, 28]);
    terminal.wait_for("╭ sh  live ──────────────────────────────────────╮╭");
    terminal.send(drag(&[(60, 13), (60, 1), (60, 7)]) + &drag(&[(1, 5), (20, 5)]));
    user.wait_for_panes("rows", &[21, 4, 15]);
    terminal.send("echo done-$((1+1))\r");
    user.wait_in("%2", "done-2");
    assert_eq!(user.panes("columns"), [48, 28, 28]);
}

#[test]
fn the_status_line_and_menus_take_clicks() {
    let user = User::new();
    let terminal = user.terminal(&["new", "-s", "w"]);
    terminal.send("\x02c");
    terminal.wait_for("1:sh");
    terminal.send(click(6, 24));
    user.wait_for_panes("focused", &[true, false]);
    terminal.send(click(2, 24));
    let screen = terminal.wait_for("New workspace");
    let row = screen.lines().position(|line| line.contains("w 1:sh")).unwrap();
    terminal.send(click(20, row as u16 + 1));
    user.wait_for_panes("focused", &[false, true]);
}

#[test]
fn a_program_that_asks_gets_its_own_coordinates_and_the_whole_drag() {
    let user = User::new();
    let terminal = user.terminal(&["new"]);
    terminal.wait_for("$");
    let script = r"stty raw -echo; printf '\033[?1002h\033[?1006hready'; exec cat -v";
    user.run(&["split", "--right", "-d", "--", "sh", "-c", script]);
    terminal.wait_for("ready");
    terminal.send(drag(&[(44, 3), (2, 4)]));
    user.wait_in("%1", "^[[<0;3;2M^[[<32;1;3M^[[<0;1;3m");
    user.wait_for_panes("focused", &[false, true]);
}

#[test]
fn with_the_mouse_off_the_terminal_keeps_it() {
    let user = User::new();
    user.config("[ui]\nmouse = false\n");
    let terminal = three_panes(&user);
    assert!(!String::from_utf8_lossy(&terminal.output()).contains("?1002h"));
    user.config("");
    terminal.send("\x02R");
    terminal.wait_for("was reloaded");
    terminal.send(click(5, 5));
    user.wait_for_panes("focused", &[true, false, false]);
    assert!(String::from_utf8_lossy(&terminal.output()).contains("?1002h"));
}

//! The palette, the hints, and colours.

use sessmux_harness::Terminal;

use crate::user::{PROGRAM, User, assert_has};

#[test]
fn the_palette_finds_commands_with_their_keys_and_explains_the_rest() {
    let user = User::new();
    let terminal = user.terminal(&["new"]);
    terminal.send("\x02:spldown");
    let screen = terminal.wait_for("▸ split --down");
    assert_has(screen.lines().find(|line| line.contains('▸')).unwrap(), &["Split a pane", "C-b -"]);
    terminal.send("\r\x02:rename-tab\r");
    terminal.wait_for("The new name");
    terminal.send("--wrong\r");
    terminal.wait_for("unexpected argument '--wrong'");
    terminal.send("\x15rename-tab 'my logs'\r");
    terminal.wait_for("0:my logs");
    assert_eq!(user.panes("rows"), [10, 9]);
    assert_eq!(user.wait_in("%1", "$").trim(), "local$");
}

#[test]
fn hints_follow_a_pause_after_the_prefix_and_show_the_users_own_keys() {
    let user = User::new();
    user.config("[keys]\nc = 'none'\nt = 'tab'\n");
    let terminal = user.terminal(&["new"]);
    terminal.send("\x02");
    let screen = terminal.wait_for("C-b, then");
    assert_has(&screen, &["t new tab", "| split right", "? all keys"]);
    assert!(!screen.contains("next tab"));
    terminal.send("t");
    assert!(!terminal.wait_for("1:sh").contains("C-b, then"));
}

#[test]
fn a_reload_reaches_every_client_and_a_bad_config_none() {
    let user = User::new();
    let terminal = user.terminal(&["new"]);
    terminal.wait_for("C-b ? help");
    user.config("[keys]\ng = 'splt'\n");
    assert_has(&user.fail(2, &["reload"]), &["config.toml:2", "'split'"]);
    terminal.send("\x02R");
    terminal.wait_for("was not reloaded");
    user.config("[ui]\nprefix = 'C-a'\n");
    user.run(&["reload"]);
    terminal.wait_for("was reloaded");
    terminal.send("\x01c");
    terminal.wait_for("C-a ? help");
    for (text, cause) in [
        ("theme = 'drak'", "not one of auto, dark"),
        ("colors = 88", "not one of auto, none, 16"),
        ("palette.accent = '#12'", "is no colour"),
        ("palette.acent = 1", "not one of accent"),
    ] {
        user.config(&format!("[ui]\n{text}\n"));
        assert_has(&user.fail(2, &["check"]), &["config.toml:2", cause]);
    }
}

/// A pane that shows a word in true colour, on a terminal with these variables.
fn coloured(user: &User, variables: &str) -> (Terminal, String) {
    let script = r"printf '\033[38;2;200;0;0mcolour\033[m'; exec cat";
    let argv = ["env", "-u", "COLORTERM"].into_iter().chain(variables.split(' '));
    let argv = Vec::from_iter(argv.chain([PROGRAM, "new", "--", "sh", "-c", script]));
    let terminal = user.terminal_of(&argv, 80, 24);
    terminal.wait_for("colour");
    // The background is reset if the status line was drawn first.
    let output = String::from_utf8_lossy(&terminal.output()).replace(";49m", "m");
    (terminal, output)
}

#[test]
fn a_terminal_gets_only_the_colours_that_it_has() {
    let user = User::new();
    assert_has(&coloured(&user, "COLORTERM=truecolor").1, &["38;2;200;0;0m", "48;5;39"]);
    assert_has(&coloured(&user, "TERM=xterm-256color").1, &["38;5;160mcolour"]);
    let (_terminal, sixteen) = coloured(&user, "TERM=linux");
    assert!(sixteen.contains("31mcolour") && !sixteen.contains("8;5;"), "{sixteen:?}");
    let (none, _) = coloured(&user, "TERM=vt220");
    assert_eq!([none.colours(0, 0), none.colours(1, 23)], [none.colours(40, 10); 2]);
    user.config("[ui]\ncolors = 'truecolor'\n");
    assert_has(&coloured(&user, "TERM=linux").1, &["38;2;200;0;0m"]);
}

#[test]
fn themes_change_our_own_colours_and_never_those_of_a_pane() {
    let user = User::new();
    let (plain, output) = coloured(&user, "NO_COLOR=1 TERM=xterm-256color");
    assert!((0..80).all(|column| plain.colours(column, 23) == plain.colours(40, 10)));
    assert_has(&output, &["38;5;160mcolour", "1;7m"]);
    assert_has(&coloured(&user, "COLORFGBG=0;15").1, &["48;5;253"]);
    user.config("[ui]\ntheme = 'Dark'\npalette = { accent = '#000080', status = 'blue' }\n");
    assert_has(&coloured(&user, "COLORTERM=truecolor").1, &["38;5;231;48;2;0;0;128m", "44m"]);
}

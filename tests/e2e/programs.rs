//! Full-screen programs must look in a pane as they do on a bare terminal of that size.

use sessmux_harness::Terminal;

use crate::user::{PROGRAM, User, assert_has};

fn same_in_a_pane(user: &User, argv: &[&str], steps: &[(&str, &str)]) {
    let bare = user.terminal_of(argv, 80, 23);
    let pane = user.terminal(&[&["new", "--"], argv].concat());
    let cells = |terminal: &Terminal| {
        let places = (0..23).flat_map(|row| (0..80).map(move |column| (column, row)));
        let look = |(column, row)| {
            let cell = terminal.cell(column, row);
            // A blank shows only its background.
            (cell.c, (cell.c != ' ').then_some(cell.fg), cell.bg)
        };
        (places.map(look).collect::<Vec<_>>(), terminal.cursor())
    };
    for (keys, shows) in steps {
        for terminal in [&bare, &pane] {
            terminal.send(keys);
            terminal.wait_for(shows);
        }
        sessmux_harness::wait_until(&format!("equal screens after {keys:?}"), || {
            cells(&bare) == cells(&pane)
        });
    }
}

fn user_with_source() -> User {
    let user = User::new();
    user.home.write(
        "a.c",
        (1..=200)
            .map(|n| format!("int f{n}(void) {{ return {n}; }} /* 中文 é */\n"))
            .collect::<String>(),
    );
    user
}

#[test]
fn vim_looks_right() {
    let argv =
        ["vim", "-u", "NONE", "-N", "-n", "-i", "NONE", "-c", "set bg=dark nu | syntax on", "a.c"];
    let steps = [
        ("", "f20("),
        ("G", "f200("),
        (":vsplit\r", "a.c  "),
        ("50GddOnew text", "new text"),
        ("\x1b:q\r", ":q"),
    ];
    same_in_a_pane(&user_with_source(), &argv, &steps);
}

#[test]
fn less_looks_right() {
    let steps = [("", "f22("), (" ", "f44("), ("/f150\r", "f171("), ("kkk", "f147(")];
    same_in_a_pane(&user_with_source(), &["less", "a.c"], &steps);
}

#[test]
fn bash_edits_a_line_that_wraps() {
    let long = format!("echo {}end", "word ".repeat(30));
    let steps = [
        ("", "local$ "),
        (&long, "end"),
        ("\x01\x1b[C\x1b[C\x1b[C\x1b[C start", "echo start"),
        ("\r", "\nstart"),
    ];
    same_in_a_pane(&User::new(), &["bash", "--norc"], &steps);
}

#[test]
fn htop_draws_and_takes_function_keys() {
    let user = User::new();
    let terminal = user.terminal(&["new", "--", "htop"]);
    assert_has(&terminal.wait_for("F10Quit"), &["Mem[", "PID"]);
    terminal.send("\x1bOQ");
    terminal.wait_for("Display options");
}

#[test]
fn tmux_runs_inside_and_gets_its_prefix() {
    let user = User::new();
    let tmux = "tmux -S tmux.sock -f /dev/null new cat ; set destroy-unattached on";
    let terminal =
        user.terminal(&["new", "--"].into_iter().chain(tmux.split(' ')).collect::<Vec<_>>());
    terminal.wait_for("[0] 0:");
    terminal.send("\x02\x02%");
    terminal.wait_until("tmux's own split", |screen| screen.matches('│').count() == 22);
}

#[test]
fn a_workspace_refuses_to_show_itself_by_a_detour() {
    let user = User::new();
    let terminal = user.shell();
    terminal.send(format!("env -u SESSMUX_PANE {PROGRAM} attach\r"));
    terminal.wait_for("cannot show itself");
    user.wait_for_panes("rows", &[23]);
}

use sessmux_harness::{Sshd, Terminal};

use crate::user::User;

/// Opens a tab with a key, and waits for its shell to name its folder.
fn assert_opens_in(terminal: &Terminal, folder: &str) {
    terminal.send("\x02c");
    terminal.wait_until("a new tab", |screen| screen.starts_with("local$\n"));
    terminal.send("echo \"<${PWD#$HOME}>\"\r");
    terminal.wait_for(&format!("<{folder}>"));
}

#[test]
fn a_split_opens_in_the_folder_of_the_foreground_job() {
    let user = User::new();
    user.home.write("a b/c/file", "");
    let terminal = user.shell();
    terminal.send("cd 'a b'; (cd c; echo in-$((1)); exec cat)\r");
    terminal.wait_for("in-1");
    terminal.send("\x02-echo \"[${PWD#$HOME}]\"; cd ..; echo up-$((1))\r");
    assert!(terminal.wait_for("up-1").contains("[/a b/c]"));
    assert_opens_in(&terminal, "/a b");
}

#[test]
fn a_reported_folder_counts_only_if_it_is_here() {
    let user = User::new();
    user.home.write("real/file", "");
    std::os::unix::fs::symlink("real", user.home.path().join("the link")).unwrap();
    let terminal = user.shell();
    let reports =
        [("elsewhere", "real", ""), ("", "gone", ""), ("$(uname -n)", "the%%20link", "/the link")];
    for (host, folder, expected) in reports {
        terminal.send(format!("printf \"\\033]7;file://{host}$HOME/{folder}\\007said-$((1))\"\r"));
        terminal.wait_for("said-1");
        assert_opens_in(&terminal, expected);
    }
}

#[test]
fn the_folder_of_a_remote_pane_is_never_used() {
    let user = User::new();
    let _sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    let real = user.home.write("real/file", "").with_file_name("");
    let terminal = user.terminal(&["connect", "web1"]);
    user.wait_for_panes("state", &["live"]);
    terminal.send(format!("printf '\\033]7;file://{}\\007said-%s' 1\r", real.display()));
    terminal.wait_for("said-1");
    assert_opens_in(&terminal, "");
}

#[test]
fn a_program_from_the_command_line_runs_in_the_callers_folder() {
    let user = User::new();
    user.home.write("real/file", "");
    let terminal = user.shell();
    terminal.send("cd real; echo in-$((1))\r");
    terminal.wait_for("in-1");
    user.run(&["tab", "--", "sh", "-c", "echo \"<${PWD#$HOME}>\"; exec cat"]);
    terminal.wait_for("<>");
}

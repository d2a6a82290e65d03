use std::process::Stdio;

use rustix::process::Signal;
use sessmux_harness::wait_until;

use super::{field, servers};
use crate::user::{PROGRAM, PROMPT, User, assert_has, signal};

#[test]
fn a_script_runs_on_a_live_cluster_and_leaves_it_open() {
    let (user, _sshd) = servers("web[1-3]");
    user.run(&["cluster", "-d", "-s", "w", "web*"]);
    let script = "print(session:cmd('echo ' .. host .. args[1])); session:interact()
                  os.exit(host.name == 'web2' and 5 or 0)";
    let reports = user.reports(script, &["-t", "w", "--broadcast", "--", "!"]);
    assert_eq!(field(&reports, "stdout"), ["web1!\n", "web2!\n", "web3!\n"]);
    assert_eq!([&reports[0]["exit_code"], &reports[1]["exit_code"]], [0, 5]);
    assert_eq!(user.run(&["run", "-t", "web3", "s.lua", "--", "?"]), "web3?\n");
    assert_eq!(user.panes("state"), ["live"; 3]);
}

#[test]
fn in_the_server_a_script_has_its_callers_folder_and_variables() {
    let mut user = User::new();
    user.run(&["new", "-d", "-s", "w"]);
    user.set("LATER", "yes");
    user.home.write("part.lua", "return 'part'");
    let script = "io.open('a', 'w'):write(os.getenv('LATER')):close(); assert(os.rename('a', 'b'))
        print(io.lines('b')(), dofile('part.lua'), (require('part')), io.read(), host)
        os.execute('cat b; echo $LATER'); assert(os.remove('b'))";
    assert_eq!(user.run(&user.lua(script, &["-t", "w"])), "yes\tpart\tpart\tnil\tnil\nyesyes\n");
}

#[test]
fn a_timeout_or_ctrl_c_on_either_side_frees_the_pane() {
    let user = User::new();
    let terminal = user.shell();
    let id = user.panes("id")[0].as_str().unwrap().to_owned();
    let script = "session:cmd('echo ' .. args[1] .. '$((1+1))')\nwhile true do end";
    let reports = user.reports(script, &["-t", &id, "--timeout", "2", "--", "a"]);
    assert_eq!(
        [field(&reports, "status"), field(&reports, "error")],
        [["timeout"], ["s.lua:2: timed out after 2s"]]
    );

    let start = |word: &str| {
        let mut command = user.command(&["run", "-t", &id, "s.lua", "--", word]);
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        terminal.wait_for(&format!("{word}2"));
        child
    };
    let child = start("b");
    assert_has(&user.fail(1, &["run", "-t", &id, "s.lua"]), &["busy with script s.lua"]);
    terminal.send("\x03");
    assert_has(
        &String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr),
        &["stopped by Ctrl-C"],
    );

    let mut child = start("c");
    signal(child.id(), Signal::INT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_until("the pane", || user.output(&user.lua("", &["-t", &id])).status.success());
}

#[test]
fn a_script_is_refused_for_the_pane_that_it_is_typed_in_but_runs_as_a_macro() {
    let user = User::new();
    user.config("[macros.sum]\nscript = '~/s.lua'");
    user.lua("print(session:cmd('echo $((40 + 2))'))", &[]);
    let terminal = user.shell();
    terminal.send(format!("{PROGRAM} run -t $SESSMUX_PANE s.lua; echo status $?\r"));
    assert_has(
        &terminal.wait_for(&format!("status 2\n{}", PROMPT.trim())),
        &["this command runs in pane %"],
    );
    assert_eq!(user.run(&["macro", "-t", user.panes("id")[0].as_str().unwrap(), "sum"]), "42\n");
}

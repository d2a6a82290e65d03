use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use sessmux_harness::wait_until;

use super::{Desk, numbered};
use crate::user::{User, signal};

/// Its editor, named `vi`, notes its arguments and waits for a line.
fn desk(text: &str) -> Desk {
    let mut user = User::new();
    let editor = user
        .home
        .write("bin/vi", "#!/bin/sh\nprintf '%s\\n' \"$@\" > edited; echo editing; read _");
    std::fs::set_permissions(&editor, PermissionsExt::from_mode(0o700)).unwrap();
    let folder = user.home.write("it's $temp/keep", "").parent().unwrap().to_owned();
    user.set("EDITOR", &format!("{} -R", editor.display()));
    user.set("TMPDIR", folder.to_str().unwrap());
    Desk::of(user, text, 80)
}

/// The line that the editor was to start on, and its file.
fn opened(desk: &Desk) -> (String, PathBuf) {
    desk.terminal.wait_for("editing");
    let arguments = desk.user.home.read("edited");
    let ["-R", line, file] = arguments.lines().collect::<Vec<_>>()[..] else {
        panic!("{arguments}")
    };
    (line.into(), file.into())
}

#[test]
fn the_history_opens_in_a_private_file_outside_the_broadcast() {
    let text = format!("{}\n{}", "wide ".repeat(40).trim(), numbered(1..=50));
    let desk = desk(&text);
    desk.add(&["split", "--right"], "");
    desk.user.run(&["broadcast", "on"]);
    desk.terminal.send("\x02E");
    let (line, file) = opened(&desk);
    assert_eq!((line.as_str(), std::fs::read_to_string(&file).unwrap()), ("+52", text + "ready\n"));
    let folder = file.parent().unwrap();
    let modes = [&file, folder].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o700]);
    desk.terminal.send(":q\r");
    desk.terminal.wait_for("BROADCAST");
    wait_until("the file to go", || !folder.exists());
    assert_eq!([desk.got("%0"), desk.got("%1")], ["", ""]);
}

#[test]
fn the_file_goes_however_the_editor_ends() {
    for kills_server in [false, true] {
        let desk = desk(&numbered(1..=50));
        desk.terminal.send("\x02[g6j\x0f");
        let (line, file) = opened(&desk);
        assert_eq!(line, "+7");
        match kills_server {
            true => signal(desk.user.server_pid(), Signal::KILL),
            false => desk.terminal.send("\x02xy"),
        }
        wait_until("the file to go", || !file.parent().unwrap().exists());
    }
}

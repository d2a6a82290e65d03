use std::path::PathBuf;

use rustix::termios::{ControlModes, InputModes};
use sessmux_harness::{Cable, Terminal};

use crate::user::{User, assert_has, paste};

fn connect(more: &str) -> (User, PathBuf, Cable, Terminal) {
    let user = User::new();
    let path = user.home.path().join("ttyUSB0");
    let cable = Cable::plug_in(&path);
    user.config(&format!("[hosts.con]\nprotocol = 'serial'\naddress = {path:?}\n{more}"));
    let terminal = user.terminal(&["connect", "con"]);
    user.wait_for_panes("state", &["live"]);
    (user, path, cable, terminal)
}

#[test]
fn the_line_is_set_up_and_changed_live() {
    let (user, _, cable, terminal) =
        connect("baud = 19200\nstop_bits = 2\nflow_control = 'hardware'");
    let termios = cable.termios();
    assert_eq!(termios.output_speed(), 19200);
    assert!(termios.control_modes.contains(ControlModes::CSTOPB | ControlModes::CRTSCTS));
    cable.device.send("sw>");
    terminal.wait_for("sw>");
    terminal.send("a\x03\x13\r");
    cable.device.expect("a\x03\x13\r");

    assert_eq!(
        user.run(&["serial", "-t", "con", "baud=250000", "flow_control=software"]),
        "baud=250000 data_bits=8 parity=none stop_bits=2 flow_control=software\n"
    );
    assert_eq!(cable.termios().output_speed(), 250_000);
    assert!(cable.termios().input_modes.contains(InputModes::IXON));
    user.run(&["break", "-t", "con"]);
    // A pty has neither signals nor parity.
    assert_has(&user.fail(1, &["serial", "-t", "con", "dtr=off"]), &["cannot do dtr=off"]);
    assert_has(&user.fail(1, &["serial", "-t", "con", "parity=even"]), &["cannot do parity=even"]);
    assert_has(&user.fail(2, &["serial", "-t", "con", "buad=1"]), &["did you mean \"baud\""]);
}

#[test]
fn a_port_in_use_is_refused_untouched_and_is_free_again_afterwards() {
    let (user, path, cable, _terminal) = connect("");
    let url = format!("serial://{}?baud=300", path.display());
    let holder = format!("is busy: sessmux (process {})", user.server_pid());
    assert_has(&user.fail(1, &["trace", &url]), &[&holder]);
    assert_eq!(cable.termios().output_speed(), 9600);
    user.run(&["reconnect", "--force", "-t", "con"]);
    user.run(&["send", "-t", "con", "again"]);
    cable.device.expect("again");
    user.run(&["kill-server"]);
    assert_has(&user.run(&["trace", &url]), &["baud=300 data_bits=8", "waits for a key"]);
}

#[test]
fn an_unplugged_port_is_reported_and_reopened_without_the_rest_of_a_paste() {
    let (user, path, cable, terminal) = connect("line_delay = '20ms'");
    let lines = Vec::from_iter((0..300).map(|n| format!("line {n}\r")));
    terminal.send(paste(lines.concat().as_bytes()));
    cable.device.expect(lines[..10].concat());
    drop(cable);
    terminal.wait_for("unplugged");
    terminal.wait_for("is not there");
    let cable = Cable::plug_in(&path);
    user.wait_for_panes("state", &["live"]);
    user.run(&["send", "-t", "con", "back"]);
    cable.device.expect("back");
}

#[test]
fn a_script_talks_to_a_url_and_a_file_is_no_port() {
    let user = User::new();
    let path = user.home.path().join("ttyS0");
    let cable = Cable::plug_in(&path);
    let url = format!("serial://{}?baud=115200", path.display());
    user.home.write("a.lua", "session:sendline('ping'); print(session:expect('p(.)ng')[1])");
    std::thread::scope(|scope| {
        let run = scope.spawn(|| user.run(&["run", "a.lua", &url]));
        cable.device.expect("ping\r");
        cable.device.send("pong");
        assert_eq!(run.join().unwrap(), "o\n");
    });
    let file = format!("serial://{}", user.home.write("notes", "").display());
    assert_has(&user.fail(1, &["trace", &file]), &["is not a serial port"]);
    assert_has(&user.fail(2, &["trace", "/dev/null"]), &["write serial:///dev/null"]);
}

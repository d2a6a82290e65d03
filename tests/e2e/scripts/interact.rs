use rustix::process::Signal;
use rustix::termios::LocalModes;
use sessmux_harness::TermMode;

use super::servers;
use crate::user::{User, assert_has, signal, wait_for_count};

#[test]
fn the_user_takes_over_and_hands_back() {
    let (user, _sshd) = servers("web1");
    let script = "session:cmd('x=1'); print('yours'); session:interact(); print('x=' .. session:cmd('echo $x'))";
    let mut terminal = user.terminal(&user.lua(script, &["web1"]));
    terminal.wait_for("yours\nremote$");
    terminal.send("x=2; stty size\r");
    terminal.wait_for("24 80");
    terminal.resize(90, 30);
    terminal.send("until stty size | grep 90; do sleep 0.1; done\r");
    terminal.wait_for("30 90\nremote$");
    terminal.send("\x1d");
    terminal.wait_for("\nx=2\n");
    assert_eq!(terminal.wait_exit(), 0);
    assert!(terminal.termios().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
}

#[test]
fn queries_are_answered_once_and_a_signal_restores_the_terminal() {
    let user = User::new();
    user.home.write(
        "ask.sh",
        r#"stty -icanon -echo; echo up; read x; printf '\033[?1049h\033[?1000h\033]52;c;eA==\007\033[6n'
        echo asked; read -r x; echo "$x" | tr -cd R; echo ' replies'; read x"#,
    );
    let mut terminal = user.terminal(&user.lua("spawn{'sh', 'ask.sh'}:interact()", &[]));
    terminal.wait_for("up");
    terminal.send("\r");
    terminal.wait_for("asked");
    terminal.send("\r");
    assert_has(&terminal.wait_for("replies"), &["\nR replies"]);
    signal(terminal.pid(), Signal::TERM);
    assert_eq!(terminal.wait_exit(), 143);
    let output = String::from_utf8(terminal.output()).unwrap();
    assert!(!output.contains("[6n") && !output.contains("]52"));
    assert!(!terminal.modes().intersects(TermMode::ALT_SCREEN | TermMode::MOUSE_MODE));
    assert!(terminal.termios().local_modes.contains(LocalModes::ICANON));
}

#[test]
fn hosts_take_turns_and_need_a_terminal() {
    let (user, _sshd) = servers("web[1-2]");
    let arguments = user.lua("session:interact(); print(session:wait())", &["web*"]);
    assert_has(&user.fail(1, &arguments), &["web2: s.lua:1: interact() needs a terminal"]);
    let mut terminal = user.terminal(&arguments);
    for turn in 1..=2 {
        wait_for_count(&terminal, "remote$", turn);
        terminal.send(format!("exit 4{turn}\r"));
        terminal.wait_for(&format!(": 4{turn}"));
    }
    assert_eq!(terminal.wait_exit(), 0);
}

//! Macros, login steps and scripts on a paced host.

use super::device::Device;
use super::{CAREFUL, numbered, open, wait_for_activity};
use crate::user::{User, assert_has};

#[test]
fn a_macro_waits_for_each_prompt_keeps_keys_out_and_stops_at_an_error() {
    let user = User::new();
    user.config(
        r#"[macros]
        fails.steps = [{ send = "hold\r" }, { send = "b\rbad\rnever\r" }]
        asks.steps = [{ send = "a\rreload\r" }, { expect = 'confirm', send = "y" }]
        "#,
    );
    let device = Device::new(&user, "sw1", CAREFUL);
    open(&user, &["sw1"]);
    std::thread::scope(|scope| {
        let error = scope.spawn(|| user.fail(1, &["macro", "-t", "sw1", "fails"]));
        device.wait_for("hold\r");
        assert_has(&user.fail(1, &["send", "-t", "sw1", "x"]), &["takes no keys"]);
        device.say("sw#");
        assert_has(&error.join().unwrap(), &["step 2/2: line 2 failed: % Invalid input"]);
    });
    user.run(&["macro", "-t", "sw1", "asks"]);
    device.wait_for("hold\rb\rbad\ra\rreload\ry");
}

#[test]
fn login_steps_scripts_and_send_keep_the_delays() {
    let user = User::new();
    let text = numbered(60, "\r");
    // The second step's time must not run while the first is still being typed.
    let steps =
        format!("[{{ expect = '#', send = {text:?} }}, {{ expect = 'v42', timeout = 0.4 }}]");
    let device = Device::slow(&user, "sw1", &format!("char_delay = '3ms'\nlogin = {steps}"));
    user.home.write("script.lua", format!("session:send({text:?})"));
    user.run(&["run", "script.lua", "sw1"]);
    device.wait_for(&text.repeat(2));
    user.run(&["connect", "-d", "sw1"]);
    user.run(&["send", "-t", "sw1", &text]);
    device.wait_for(&text.repeat(4));
}

#[test]
fn ctrl_c_drops_what_a_macro_has_yet_to_send() {
    let user = User::new();
    user.config("[keys]\ng = 'macro two'\n[macros.two]\nsend = \"a\\rb\\r\"\n");
    let device = Device::new(&user, "sw1", "char_delay = '10s'");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw#");
    terminal.send("\x02g");
    wait_for_activity(&user, "macro two: line 1/2");
    device.wait_for("a");
    terminal.send("\x03z");
    device.wait_for("a\x03z");
}

//! Pastes from the terminal, and the keys that come during one.

use sessmux_harness::wait_until;

use super::device::Device;
use super::{CAREFUL, numbered, wait_for_activity};
use crate::user::{PROMPT, User, assert_has, paste, wait_for_count};

#[test]
fn keys_are_refused_aloud_and_a_stopped_paste_resumes_by_key() {
    let user = User::new();
    let device = Device::new(&user, "sw1", CAREFUL);
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw#");
    // Neither the prefix nor the key that closes a pane is a key in a paste.
    terminal.send(paste(b"\x02x\r\nhold\rbad\nhold\rlast"));
    terminal.wait_for("paste 2/5");
    terminal.send("no re");
    terminal.wait_for("sw1 is being pasted into, and takes no keys");
    device.say("sw#");
    terminal.wait_for("line 3 failed: % Invalid input");
    terminal.send("load\r");
    terminal.wait_for("missed the start of this line");
    terminal.send("good\r\x02\x16");
    terminal.wait_for("Paste lines 4 to 5 into sw1? (y/n)");
    terminal.send("y");
    device.wait_for("\x02x\rhold\rbad\rgood\rhold\r");
    terminal.send("\x02\x03");
    wait_for_activity(&user, "stopped; sent up to line 4 of 5");
    device.say("sw#");
    user.run(&["resume-paste", "-t", "sw1"]);
    terminal.send("!\r");
    device.wait_for("\x02x\rhold\rbad\rgood\rhold\rlast!\r");
}

#[test]
fn no_member_takes_keys_until_the_slowest_is_done_and_ctrl_c_stops_all() {
    let user = User::new();
    let slow = Device::new(&user, "sw1", "line_delay = '10s'");
    let fast = Device::new(&user, "sw2", "");
    let terminal = user.terminal(&["cluster", "sw*"]);
    wait_for_count(&terminal, "sw#", 2);
    terminal.send(paste(b"a\rb\r"));
    fast.wait_for("a\rb\r");
    terminal.wait_for("paste 1/2");
    terminal.wait_for("BROADCAST 0/2");
    terminal.send("write\r");
    terminal.wait_for("sw1 is being pasted into");
    terminal.send("\x03end\r");
    slow.wait_for("a\r\x03end\r");
    fast.wait_for("a\rb\r\x03end\r");
}

#[test]
fn a_word_is_only_slowed_and_the_enter_after_it_waits_its_turn() {
    let user = User::new();
    let device = Device::slow(&user, "sw1", "char_delay = '2ms'");
    let terminal = user.terminal(&["connect", "sw1"]);
    terminal.wait_for("sw#");
    let word = "é".repeat(50) + &"x".repeat(300);
    terminal.send([&paste(word.as_bytes())[..], b"\r"].concat());
    device.wait_for(&(word + "\r"));
}

#[test]
fn composed_lines_are_paced_too() {
    let user = User::new();
    let device = Device::new(&user, "sw1", CAREFUL);
    super::open(&user, &["sw1"]);
    user.run(&["compose", "-t", "sw1", "name {name}\nbad\nnever"]);
    wait_for_activity(&user, "line 2 failed");
    assert_eq!(device.heard(), "name sw1\rbad\r");
}

#[test]
fn a_program_that_asks_for_markers_gets_them_around_each_line() {
    let user = User::new();
    user.config("[hosts.here]\nprotocol = 'local'\nline_delay = '1ms'\n");
    let terminal = user.terminal(&["connect", "here"]);
    terminal.wait_for(PROMPT);
    terminal.send("stty raw -echo; printf '\\33[?2004h%s\\n' ready-$((1+1)); cat > got\r");
    terminal.wait_for("ready-2");
    terminal.send(paste(numbered(2, "\r").as_bytes()));
    let expected = [paste(b"v1\r"), paste(b"v2\r")].concat();
    wait_until("the marked lines", || user.home.read("got").as_bytes() == expected);
    assert_has(&terminal.wait_for("pasted 2 lines"), &["here"]);
}

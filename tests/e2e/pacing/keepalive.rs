//! The text that keeps an idle pane logged in.

use sessmux_harness::wait_until;

use super::device::Device;
use super::open;
use crate::user::User;

const NUDGE: &str = " \x08";
const OFTEN: &str = "keepalive = { every = '100ms' }";

fn wait_for_nudges(device: &Device, count: usize) {
    let nudges = || device.heard().matches(NUDGE).count();
    let wanted = nudges() + count;
    wait_until("keepalives", || nudges() >= wanted);
}

/// `clock` is left alone, so its keepalives show that those of `device` were due.
#[track_caller]
fn assert_spared(device: &Device, clock: &Device, last_input: &str) {
    wait_until("the input", || device.heard().contains(last_input));
    wait_for_nudges(clock, 4);
    let heard = device.heard();
    assert!(heard.ends_with(last_input), "{heard:?}");
}

#[test]
fn it_is_sent_when_idle_and_never_into_a_line_a_question_a_pager_or_a_command() {
    let user = User::new();
    let [device, clock] = ["sw1", "clock"].map(|name| Device::new(&user, name, OFTEN));
    open(&user, &["sw1", "clock"]);
    for (begun, end) in
        [("echo #", "\r"), ("ab", "\x7f\x7f"), ("reload\r", "n"), ("show\r", "q"), ("hold\r", "\r")]
    {
        wait_for_nudges(&device, 2);
        user.run(&["send", "-t", "sw1", begun]);
        assert_spared(&device, &clock, begun);
        user.run(&["send", "-t", "sw1", end]);
    }
    user.run(&["send", "-t", "sw1", "hold\r"]);
    for (index, question) in
        ["Password: ", "Sure (y/n)? ", "[confirm]\r\n%SYS-5-X: logged\r\n", "\x1b[?1049hsw#"]
            .iter()
            .enumerate()
    {
        user.run(&["send", "-t", "sw1", &format!("{index}\x7fhold\r")]);
        assert_spared(&device, &clock, &format!("{index}\x7fhold\r"));
        device.say(question);
        assert_spared(&device, &clock, "hold\r");
    }
    device.say("\x1b[?1049l\r\nsw#\r\n%SYS-5-X: logged\r\n");
    wait_for_nudges(&device, 2);
}

#[test]
fn it_waits_while_a_stalled_host_still_shows_the_prompt_of_the_last_line() {
    let user = User::new();
    let [device, clock] = ["sw1", "clock"].map(|name| Device::new(&user, name, OFTEN));
    open(&user, &["sw1", "clock"]);
    wait_for_nudges(&device, 1);
    device.set_mute(true);
    // The first two leave the cursor where it was, and the last two scroll a screen of prompts.
    let prompts = "\r\nsw#".repeat(200);
    for (index, answer) in
        ["\r\n\x1b[H\x1b[Jsw#", "\x1b[H\x1b[2Jsw#", &prompts, "\r\nsw#"].iter().enumerate()
    {
        let line = format!("line {index}\r");
        user.run(&["send", "-t", "sw1", &line]);
        assert_spared(&device, &clock, &line);
        device.say(answer);
        wait_for_nudges(&device, 1);
    }
}

#[test]
fn it_spares_login_steps_pastes_and_what_a_script_left_unfinished() {
    let user = User::new();
    let steps =
        "login = [{ expect = '#', send = \"in\\r\" }, { expect = 'welcome', timeout = 60 }]";
    let device = Device::new(&user, "sw1", &format!("{OFTEN}\nline_delay = '10s'\n{steps}"));
    let clock = Device::new(&user, "clock", OFTEN);
    open(&user, &["sw1", "clock"]);
    assert_spared(&device, &clock, "in\r");
    device.say("\r\nwelcome\r\nsw#");
    user.run(&["send", "-t", "sw1", "--key", "C-c"]);
    user.home.write("lines", "a\nb\n");
    std::thread::scope(|scope| {
        scope.spawn(|| user.fail(1, &["paste", "-t", "sw1", "lines"]));
        assert_spared(&device, &clock, "a\r");
        user.run(&["cancel-paste", "-t", "sw1"]);
    });
    wait_for_nudges(&device, 1);
    user.home.write("half.lua", "session:send('half')");
    user.run(&["run", "-t", "sw1", "half.lua"]);
    assert_spared(&device, &clock, "half");
}

#[test]
fn it_is_not_the_users_input_and_a_host_can_opt_out() {
    let user = User::new();
    user.config(&format!("[defaults]\n{OFTEN}\n"));
    let device = Device::new(&user, "sw1", "stop_on = '% Invalid'");
    let quiet = Device::new(&user, "sw2", "keepalive = false");
    open(&user, &["sw1", "sw2"]);
    user.home.write("lines", "bad\nb\n");
    user.fail(1, &["paste", "-t", "sw1", "lines"]);
    wait_for_nudges(&device, 3);
    // A key would have taken this away.
    assert!(user.panes("activity")[0].as_str().unwrap().contains("line 1 failed"));
    assert_eq!(quiet.heard(), "");
}

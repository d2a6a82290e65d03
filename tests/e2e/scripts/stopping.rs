use std::process::Stdio;

use rustix::process::Signal;
use sessmux_harness::wait_until;

use super::field;
use crate::user::{User, assert_has, signal};

const SPIN: &str = "local function spin() while true do end end ";
const BUSY: [&str; 9] = [
    "spin()",
    "while true do pcall(spin) end",
    "while true do xpcall(spin, spin) end",
    "while true do coroutine.resume(coroutine.create(spin)) end",
    "while true do pcall(table.sort, {3, 2, 1}, spin) end",
    "while true do pcall(string.gsub, 'a', '.', coroutine.wrap(spin)) end",
    "while true do load(spin) end",
    "local guard <close> = setmetatable({}, {__close = spin}); sleep(100)",
    "local s = spawn{'echo', 'hi'}; s:on('hi', spin); s:wait()",
];

fn local_hosts(names: &str) -> User {
    let user = User::new();
    user.config(&format!("[hosts.\"{names}\"]\nprotocol = 'local'"));
    user
}

#[test]
fn the_timeout_stops_every_kind_of_loop_and_names_the_line() {
    let user = User::new();
    for busy in BUSY {
        let reports = user.reports(&format!("\n{SPIN}{busy}"), &["--timeout", "0.5"]);
        assert_eq!(field(&reports, "status"), ["timeout"], "{busy}");
        assert_eq!(field(&reports, "error"), ["s.lua:2: timed out after 500ms"], "{busy}");
    }
}

#[test]
fn the_timeout_tells_what_was_waited_for_and_kills_commands() {
    let user = User::new();
    let script = "local s = spawn{'sh', '-c', 'echo one; read x'}\npcall(s.expect, s, 'two')";
    let error = user.fail(1, &user.lua(script, &["--timeout", "2"]));
    assert_has(&error, &["s.lua:2: sh: timed out after 2s while waiting for /two/", "| one"]);
    for call in ["os.execute(line)", "io.popen(line):read('a')"] {
        let script =
            format!("local line = [[trap '' TERM; sleep 100 & echo $! > id; wait]]; {call}");
        user.fail(1, &user.lua(&script, &["--timeout", "2"]));
        user.wait_for_death("id");
    }
}

#[test]
fn busy_hosts_do_not_starve_another() {
    let user = local_hosts("h[1-9]");
    let script = format!(
        "{SPIN} if host.name == 'h9' then
           for n = 1, 20 do assert(session:cmd('echo ' .. n) == tostring(n)) end
           return io.open('done', 'w'):close()
         end
         local function busy() while not io.open('done') do for _ = 1, 1e5 do end end end
         if host.name < 'h5' then busy() else table.sort({{1, 2}}, busy) end"
    );
    assert_eq!(field(&user.reports(&script, &["h*", "--timeout", "50"]), "status"), ["ok"; 9]);
}

#[test]
fn a_call_that_cannot_be_interrupted_still_times_out() {
    let user = local_hosts("h[1-4]");
    let script = "string.find(('a'):rep(100), ('a-'):rep(30) .. 'b')";
    assert_eq!(field(&user.reports(script, &["h*", "--timeout", "1"]), "status"), ["timeout"; 4]);
}

#[test]
fn ctrl_c_stops_a_loop_and_a_read_of_standard_input() {
    let user = User::new();
    for (index, busy) in [BUSY[4], "io.read()"].into_iter().enumerate() {
        let script = format!("{SPIN} io.open('up', 'w'):write({index}):close() {busy}");
        let mut command = user.command(&user.lua(&script, &[]));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _open = child.stdin.take();
        wait_until("the script", || user.home.read("up") == index.to_string());
        signal(child.id(), Signal::INT);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "sessmux: s.lua:1: interrupted\n");
    }
}

#[test]
fn a_reader_that_has_seen_enough_stops_the_script() {
    let user = User::new();
    let mut command = user.command(&user.lua("while true do print('y') end", &[]));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(141));
}

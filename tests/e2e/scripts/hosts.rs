use sessmux_harness::{Relay, Sshd, wait_until};

use super::{field, servers, switches};
use crate::user::{User, assert_has};

#[test]
fn a_hundred_hosts_each_have_their_own_state() {
    let (user, _sshd) = servers("web[001-100]");
    let script =
        "count = (count or 0) + 1; print(session:cmd('echo ' .. host, {timeout = 60}), count)";
    let output = user.run(&user.lua(script, &["web*", "--fanout", "100"]));
    let mut lines = Vec::from_iter(output.lines());
    lines.sort_unstable();
    assert_eq!(lines, Vec::from_iter((1..=100).map(|n| format!("web{n:03}: web{n:03}\t1"))));
}

#[test]
fn the_host_is_described() {
    let (user, sshd) = servers("web[1-2]");
    user.append(
        ".config/sessmux/config.toml",
        "group = 'eu'\ntags = ['a']\nvars = { rack = 'r1' }",
    );
    let script = "print(host, host.address, host.port, host.user, host.protocol, host.group,
                        host.tags[1], host.vars.rack, host.password, '<' .. host .. '>', args[1])";
    assert_eq!(
        user.run(&user.lua(script, &["web*", "-x", "web2", "--", "x"])),
        format!("web1: web1\t127.0.0.1\t{}\ttester\tssh\teu\ta\tr1\tnil\t<web1>\tx\n", sshd.port())
    );
}

#[test]
fn failures_keep_their_status() {
    let (user, _sshd) = servers("good[1-3]");
    let _locked = user.serve("locked", Sshd::builder());
    let stranger = Sshd::builder().start();
    user.add_hosts("stranger", stranger.port(), "");
    user.add_hosts("down", 1, "");
    let script = "print('hi'); io.stderr:write('oh')
                  if host.name == 'good2' then error('no') elseif host.name == 'good3' then os.exit(4) end";
    let reports = user.reports(script, &["*"]);
    let statuses = ["unreachable", "ok", "failed", "failed", "auth", "host-key"];
    assert_eq!(field(&reports, "status"), statuses);
    assert_eq!(
        [&reports[2]["stdout"], &reports[2]["stderr"], &reports[2]["error"]],
        ["hi\n", "oh", "s.lua:2: no"]
    );
    assert_eq!(reports[3]["exit_code"], 4);
    assert_has(&user.fail(1, &["run", "s.lua", "good*"]), &["good2: s.lua:2: no", "2 of 3 failed"]);

    assert_eq!(field(&user.reports("connect('locked')", &[]), "status"), ["auth"]);
    assert_eq!(
        field(&user.reports("pcall(connect, 'down'); error('x')", &[]), "status"),
        ["failed"]
    );
    assert_eq!(
        field(&user.reports("error('x')", &["good*", "--canary", "1"]), "status"),
        ["failed", "skipped", "skipped"]
    );
}

#[test]
fn a_syntax_error_is_told_once_and_dials_nobody() {
    let (user, sshd) = (User::new(), Sshd::builder().start());
    let relay = Relay::to(sshd.port());
    user.add_hosts("web[1-3]", relay.port(), "");
    let error = user.fail(2, &user.lua("print(1)\nif then", &["web*"]));
    assert_eq!(error, "sessmux: s.lua:2: unexpected symbol near 'then'\n");
    assert_eq!(relay.connections(), 0);
}

#[test]
fn login_steps_come_first_and_logout_steps_follow_a_good_end() {
    let (mut user, sshd) = switches("logout = [{ expect = '#$', send = \"exit\\r\" }]");
    user.prints(
        "local s = connect('sw1'); s:cmd('one'); s:close(); connect('sw2'):sendline('two')",
    );
    user.fail(1, &user.lua("session:cmd('three'); error('x')", &["sw1"]));
    let typed = "enable\none\nexit\nenable\ntwo\nexit\nenable\nthree\n";
    wait_until("the lines", || sshd.home().read("typed") == typed);

    user.config(
        &user
            .home
            .read(".config/sessmux/config.toml")
            .replace("} },\n]", "} },\n{ expect = 'sw1#', timeout = '1s' }]"),
    );
    assert_eq!(user.run(&user.lua("print(session:expect('.*#')[0])", &["sw1"])), "sw1#\n");
    user.set("ENABLE_PW", "wrong-one");
    let error = user.fail(1, &user.lua("print('never')", &["sw1"]));
    assert_has(&error, &["sw1: login step 3/3: timed out", "% Access denied"]);
}

#[test]
fn a_connection_that_breaks_in_a_wait_is_unreachable() {
    let (user, sshd) = servers("direct");
    let relay = Relay::to(sshd.port());
    user.append(".ssh/known_hosts", &sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("far", relay.port(), "");
    let script = "session:cmd('touch up'); session:expect('never', {timeout = 60})";
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("the script", || sshd.home().path().join("up").exists());
            relay.cut();
        });
        assert_eq!(field(&user.reports(script, &["far"]), "status"), ["unreachable"]);
    });
}

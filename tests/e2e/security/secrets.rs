//! A marker goes as the password through every path, and must turn up nowhere else.

use std::process::Stdio;

use rustix::process::Signal;
use sessmux_harness::{
    Device, Keepass, ProxyServer, Socket, Sshd, Terminal, descendants, wait_until,
};

use super::audit::{Audit, MARKER, search_process};
use super::{add, words};
use crate::desktop::install;
use crate::user::{assert_has, signal, wait_for_count};

const FROM_VARIABLE: &str = "{ env = 'PW' }";
const LOGS: &str = "[groups.text]\nlog = '~/logs/{name}.log'\n\
                    [groups.cast]\nlog = '~/logs/{name}.cast'\n\
                    [groups.raw]\nlog = { file = '~/logs/{name}.raw', format = 'raw' }";

/// Peers that all want the marker.
struct Peers {
    sshd: Sshd,
    _challenger: Sshd,
    _proxies: [ProxyServer; 2],
}

/// Adds a host for each kind of login, with `secret` as the source of what it asks for.
fn peers(audit: &Audit, secret: &str) -> Peers {
    let user = &audit.user;
    add(user, &format!("{LOGS}\n[vaults.work]\npath = '~/vault.kdbx'\npassword = {secret}"));
    Keepass::create(&user.home, Some(MARKER), None, &Keepass::entry("a", &[("Password", MARKER)]));
    let locked = user.home.key_with("locked", "ed25519", MARKER);
    let open = user.home.key("open");
    let sshd = Sshd::builder().password_without_pam(MARKER).authorize(&locked).authorize(&open);
    let sshd = user.serve("password", sshd);
    add(user, &format!("password = {secret}\ngroup = 'text'"));
    let challenger = Sshd::builder().password(MARKER).config("PasswordAuthentication no");
    let challenger = user.serve("challenge", challenger);
    add(user, &format!("password = {secret}\ngroup = 'cast'"));
    let login = Some(("ann", MARKER));
    let proxies = [ProxyServer::socks5(login), ProxyServer::http(login)];
    let through = |kind, proxy: &ProxyServer| {
        let url = format!("{kind}://ann@127.0.0.1:{}", proxy.port());
        format!("proxy = '{url}'\nproxy_password = {secret}\nidentity = '~/open'")
    };
    for (name, table) in [
        ("key", format!("identity = '~/locked'\npassphrase = {secret}")),
        ("vault", "password = { keepass = 'a' }".into()),
        ("socks", through("socks5", &proxies[0])),
        ("http", through("http", &proxies[1])),
    ] {
        user.add_hosts(name, sshd.port(), &format!("{table}\ngroup = 'raw'"));
    }
    Peers { sshd, _challenger: challenger, _proxies: proxies }
}

const LOGINS: [&str; 6] = ["password", "challenge", "key", "vault", "socks", "http"];

#[test]
fn a_stored_secret_of_any_source_and_login_is_left_nowhere() {
    let audit = Audit::new();
    let (user, peers) = (&audit.user, peers(&audit, FROM_VARIABLE));
    user.add_hosts("file", peers.sshd.port(), "password = { file = '~/pw' }");
    user.add_hosts("command", peers.sshd.port(), "password = { command = 'set -x; cat ~/pw' }");
    user.add_hosts("plain", peers.sshd.port(), "");
    let plain = format!("[defaults]\npassword = '{MARKER}'");
    audit.link(".config/sessmux/conf.d/plain.toml", &plain);
    let all = [&LOGINS[..], &["file", "command", "plain"]].concat();

    user.home.write("a.lua", "print(session:cmd('echo in-$((1+1))'), host.password)");
    assert_eq!(audit.run(0, "run --debug --fanout 1 a.lua *").matches(": in-2").count(), all.len());
    assert_eq!(audit.run(0, "exec --json * -- env").matches("\"ok\"").count(), all.len());
    audit.run(0, "cp a.lua *:");
    audit.run(0, "bench latency password --samples 5 --size 64KiB --time 10h --repeats 2");
    audit.run(0, "hosts --json");
    assert_has(&audit.run(0, "check"), &["in plain text"]);
    for host in &all {
        assert_has(&audit.run(0, &format!("trace {host}")), &["in all"]);
    }
    audit.run(0, "cluster -d *");
    all.iter().for_each(|host| drop(user.wait_in(host, Sshd::PROMPT)));
    audit.stop_server();
    assert_has(&user.home.read("logs/password.log"), &["in-2"]);
    audit.finish();
}

#[test]
fn a_typed_secret_of_any_login_is_left_nowhere() {
    let audit = Audit::new();
    let (user, _peers) = (&audit.user, peers(&audit, "{ ask = true }"));
    let answer = |terminal: &Terminal, done| {
        terminal.wait_until("a question", |it| it.lines().any(|it| it.trim_end().ends_with(':')));
        terminal.send(format!("{MARKER}\r"));
        terminal.wait_for(done);
        audit.saw(terminal);
    };
    for host in LOGINS {
        answer(&user.terminal(&["exec", host, "--", "echo in-$((1+1))"]), "in-2");
        answer(&user.terminal(&["connect", host]), Sshd::PROMPT);
    }
    audit.stop_server();
    audit.finish();
}

#[test]
fn a_password_that_is_broadcast_while_a_macro_is_recorded_is_left_nowhere() {
    let audit = Audit::new();
    let user = &audit.user;
    add(user, LOGS);
    let sshd = user.serve("web[1-2]", Sshd::builder().password_without_pam(MARKER));
    add(user, "group = 'cast'");
    let ask =
        "stty -echo; printf 'Sudo password: '; read -r it; stty echo; echo $it >>got; echo ok";
    sshd.home().write("ask", ask);
    let terminal = user.terminal(&["cluster", "web*"]);
    terminal.wait_for("Password for");
    user.wait_for_panes("state", &["asking", "asking"]);
    terminal.send(format!("{MARKER}\r"));
    wait_for_count(&terminal, Sshd::PROMPT.trim_end(), 2);
    audit.run(0, "record -t web1");
    terminal.send("sh ask\r");
    wait_for_count(&terminal, "Sudo password:", 2);
    terminal.send(format!("{MARKER}\r"));
    wait_for_count(&terminal, Sshd::PROMPT.trim_end(), 4);
    assert_eq!(sshd.home().read("got"), format!("{MARKER}\n").repeat(2));
    audit.run(0, "record -t web1 --save sudo");
    assert_has(&user.home.read(super::CONFIG), &["sh ask", "ask = true"]);
    audit.saw(&terminal);
    audit.stop_server();
    audit.finish();
}

#[test]
fn a_secret_that_automation_types_is_left_nowhere() {
    let (audit, socket) = (Audit::new(), Socket::listen());
    let user = &audit.user;
    add(user, LOGS);
    let table = format!(
        "protocol = 'telnet'\ngroup = 'text'\npassword = {FROM_VARIABLE}\n\
         login = [{{ expect = 'Enable password:', secret = {{ file = '~/pw' }} }}]\n\
         macros.stored.steps = [{{ expect = 'Password:', password = true }}]\n\
         macros.asked.steps = [{{ secret = {{ ask = true }} }}]"
    );
    user.add_hosts("sw", socket.port(), &table);
    user.home.write("a.lua", "session:sendline(secret{command = 'cat ~/pw'})");
    let terminal = user.terminal(&["connect", "sw"]);
    let device: Device = socket.accept();
    device.send("login: ");
    device.read_until(Sshd::USER);
    for prompt in ["\r\nPassword: ", "\r\nEnable password: "] {
        device.send(prompt);
        device.read_until(MARKER);
    }
    device.send("\r\nsw# ");
    terminal.wait_for("sw#");
    let commands = ["send-password -t sw", "macro -t sw stored", "run --debug -t sw a.lua"];
    for (round, command) in commands.into_iter().enumerate() {
        device.send(format!("\r\n{round} Password: "));
        terminal.wait_for(&format!("{round} Password:"));
        audit.run(0, command);
        device.read_until(MARKER);
    }
    let mut playing = user.command(&words("macro -t sw asked")).spawn().unwrap();
    user.wait_for_panes("state", &["asking"]);
    terminal.send(format!("{MARKER}\r"));
    device.read_until(MARKER);
    assert!(playing.wait().unwrap().success());
    audit.saw(&terminal);
    audit.stop_server();
    assert_has(&user.home.read("logs/sw.log"), &["Enable password:"]);
    audit.finish();
}

#[test]
fn no_program_that_runs_for_a_host_inherits_a_secrets_variable() {
    let mut audit = Audit::new();
    install(
        &audit.user,
        "spy",
        "{ env; echo \"$@\"; } >~/\"$1\".new; mv ~/\"$1\".new ~/\"$1\".seen",
    );
    install(&audit.user, "ssh", "spy ssh$CALLER \"$@\"");
    install(&audit.user, "rdesktop", "read -r it; spy viewer \"$@\" ${#it}");
    let bin = audit.user.home.path().join("bin");
    audit.user.set("PATH", &format!("{}:/usr/bin:/bin", bin.display()));
    audit.user.set("DISPLAY", "unused");
    audit.user.set("EDITOR", "spy editor");
    audit
        .user
        .home
        .write(".ssh/config", "Match host proxied exec \"spy match\"\nProxyCommand spy proxy");
    add(
        &audit.user,
        "[sources.live]\ncommand = 'spy source; echo found'\n\
         [hosts.here]\nprotocol = 'local'\nbefore = 'spy before'\nafter = 'spy after'\n\
         login = [{ local = 'spy step' }]\n\
         [hosts.system]\nclient = 'openssh'\naddress = '127.0.0.1'\n[hosts.proxied]\n\
         [hosts.program]\nprotocol = 'command'\ncommand = 'spy program'\n\
         [hosts.pc]\nprotocol = 'rdp'\naddress = '127.0.0.1'\ngroup = 'unused'\n\
         desktop.viewer = 'rdesktop'",
    );
    audit.user.home.write("a.lua", "session:wait()");
    audit.run(0, "exec here -- spy exec");
    audit.run(255, "exec proxied -- true");
    for (caller, line) in [("-exec", "exec system -- true"), ("-run", "run a.lua system")] {
        audit.user.set("CALLER", caller);
        audit.run(0, line);
    }
    audit.user.set("CALLER", "-pane");
    audit.run(0, "connect -d here system program pc");
    audit.run(0, "edit-history -t here");
    let seen = |name: &str| audit.user.home.read(format!("{name}.seen"));
    let spies =
        "source match proxy exec before after step ssh-exec ssh-run ssh-pane program viewer editor";
    for name in words(spies) {
        wait_until(name, || seen(name).contains("SESSMUX_LOG=trace"));
    }
    assert!(seen("viewer").ends_with(&format!(" {}\n", MARKER.len())));
    audit.stop_server();
    audit.finish();
}

#[test]
fn the_built_in_server_of_bench_inherits_no_secrets_variable() {
    let audit = Audit::new();
    let mut command = audit.user.command(&words("bench latency --samples 100000 --time 10h"));
    let mut bench = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // A child has its parent's variables until it has started its own program.
    let has_started = |pid: &i32| {
        let arguments = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        !arguments.is_empty() && !super::holds(&arguments, "--samples")
    };
    let mut children = Vec::new();
    wait_until("the server and a shell", || {
        children = descendants(bench.id().cast_signed());
        children.retain(has_started);
        children.len() >= 2
    });
    let found = std::panic::catch_unwind(|| children.into_iter().for_each(search_process));
    signal(bench.id(), Signal::TERM);
    bench.wait().unwrap();
    assert!(found.is_ok());
    audit.finish();
}

#[test]
fn an_import_leaves_a_password_only_in_its_vault() {
    let mut audit = Audit::new();
    audit.user.set("SESSMUX_VAULT_PASSWORD", MARKER);
    let rows = format!(
        "name,address,port,user,password,description\n\
         good,192.0.2.1,22,ann,{MARKER},log in with {MARKER}\nbad,192.0.2.2,ssh!,ann,{MARKER},\n"
    );
    audit.link("hosts.csv", &rows);
    for options in [" --dry-run", "", " --secrets new.kdbx --force"] {
        assert_has(&audit.run(1, &format!("import csv hosts.csv{options}")), &["good", "bad"]);
    }
    assert!(audit.user.home.path().join("new.kdbx").exists());
    audit.finish();
}

#[test]
fn no_error_quotes_a_password() {
    let audit = Audit::new();
    for line in [
        "password = '@",
        "password = @",
        "password = ['@']",
        "pasword = '@'",
        "password = { plain = '@' }",
        "password = '@' port = 22",
        "login = [{ expect = '(', secret = '@' }]",
        "proxy = 'socks5://ann:@@gate:port'",
        "proxy = 'gopher://ann:@@gate'",
    ] {
        let text = format!("[hosts.web1]\n{}\n", line.replacen('@', MARKER, 1));
        audit.link(".config/sessmux/conf.d/broken.toml", &text);
        assert_has(&audit.run(2, "check"), &["broken.toml:2"]);
    }
    audit.link(".config/sessmux/conf.d/broken.toml", "");
    let _sshd = audit.user.serve("web1", Sshd::builder().password_without_pam("another"));
    add(&audit.user, "group = 'unused'");
    audit.run(255, "exec web1 -- true");
    audit.run(1, "trace web1");
    audit.run(2, &format!("exec ssh://ann:{MARKER}@127.0.0.1:1 -- true"));
    audit.finish();
}

//! Which value a host gets, and from where.

use sessmux_inventory::{Host, Protocol, Purpose};
use sessmux_secrets::SecretSource;

use crate::home::{CONFIG, Home, SSH_CONFIG, assert_says};

fn origin(host: &Host, setting: &str) -> String {
    host.origins().find(|(name, _)| *name == setting).unwrap().1.to_string()
}

#[test]
fn the_nearest_value_wins_and_its_line_is_kept() {
    let home = Home::new(
        "defaults.user = 'default'
         groups.prod.user = 'parent'
         groups.'prod/eu'.user = 'group'
         hosts.'h[1-2]' = { user = 'range', group = 'prod/eu' }
         hosts.h1.user = 'own'
         hosts.h3.group = 'prod/eu/paris'
         hosts.h4.group = 'prod/us'
         [hosts.'h[5-6]']",
        "Host h? !h6\nUser ssh",
    );
    let at = |file, line| format!("{}:{line}", home.path(file).display());
    for (name, user, place) in [
        ("typed@h1", "typed", "command line".into()),
        ("h1", "own", at(CONFIG, 5)),
        ("h2", "range", at(CONFIG, 4)),
        ("h3", "group", at(CONFIG, 3)),
        ("h4", "parent", at(CONFIG, 2)),
        ("h5", "ssh", at(SSH_CONFIG, 2)),
        ("h6", "default", at(CONFIG, 1)),
    ] {
        let host = home.host(name);
        assert_eq!((&*host.name, &*host.user, origin(&host, "user")), (name, user, place));
        assert_eq!(origin(&host, "port"), "built-in default");
        assert_eq!(host.source, home.path(CONFIG).to_str().unwrap());
    }
}

#[test]
fn match_sees_the_address_and_user_of_the_config() {
    let home = Home::new(
        "defaults.user = 'deploy'\nhosts.web.address = '{name}.example.com'",
        "Match host *.example.com user deploy\nProxyJump gate\nHost web\nHostName other",
    );
    let host = home.host("web");
    assert_eq!((&*host.address, host.jump), ("web.example.com", vec!["gate".to_string()]));
}

#[test]
fn the_nearest_route_replaces_the_others() {
    let home = Home::new(
        "defaults.jump = 'far'\nhosts.own.jump = ['a|b', 'me@c:22']\nhosts.direct.jump = []",
        "Host own direct piped\nProxyCommand nc %h %p\nHost open\nProxyJump none",
    );
    for (name, jump, command) in [
        ("own", "a|b me@c:22", None),
        ("direct", "", None),
        ("piped", "", Some("nc piped 22")),
        ("open", "", None),
        ("stranger", "far", None),
    ] {
        let host = home.host(name);
        assert_eq!((&*host.jump.join(" "), host.ssh.proxy_command.as_deref()), (jump, command));
    }
    assert_eq!(home.host("far").jump, [""; 0]);
}

#[test]
fn a_password_goes_only_to_the_machine_it_is_for() {
    let home = Home::new(
        "[defaults]\npassword.env = 'PW'\nuser = 'deploy'\naddress = '{name}.lan'\ngroup = 'g'
         [groups.g]\npassword.env = 'GROUP_PW'
         [hosts.web1]",
        "Host db1\nHost *.example.com\nPort 2222",
    );
    for name in ["web1", "db1", "root@web1", "web1:22", "ssh://web1"] {
        assert_eq!(home.host(name).password, Some(SecretSource::Env("GROUP_PW".into())), "{name}");
    }
    for name in ["wbe1", "WEB1", "web1.lan", "a.example.com", "127.0.0.1", "web1:2222"] {
        assert_eq!(home.host(name).password, None, "{name}");
    }
    let host = home.host("wbe1");
    assert_eq!((&*host.address, &*host.user, &*host.source), ("wbe1", "deploy", "command line"));
}

#[test]
fn templates_fill_addresses_paths_and_commands() {
    let mut home = Home::new(
        "[defaults]
         vars = { net = 7, rack = 'far', note = \"it's {name}\" }
         tags = 'all'
         [hosts.'web[08-09]']
         address = '10.0.{var.net}.{index}'
         user = '{env.WHO}'
         identity = ['~/{var.rack}', 'keys/{user}@{address}:{port}', '/{date}T{time}']
         password.command = 'pass {name} {var.note}'
         vars.rack = 'a1'
         tags = ['web', 'all']",
        "IdentityFile ~/unused",
    );
    home.environment.set("WHO", "me");
    let host = home.host("web09");
    assert_eq!(host.address, "10.0.7.9");
    assert_eq!(host.tags, ["web", "all"]);
    let [first, second, dated] = &host.ssh.identity_files[..] else { panic!("three files") };
    assert_eq!(
        [first, second],
        [&home.path("a1"), &home.path(".config/sessmux/keys/me@10.0.7.9:22")]
    );
    let shape = dated.to_str().unwrap().replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(shape, "/0000-00-00T00-00-00");
    assert_eq!(host.password, Some(SecretSource::Command("pass web09 \"it's {name}\"".into())));
}

#[test]
fn an_undefined_or_unsafe_value_is_an_error() {
    for (line, advice) in [
        ("address = '{var.rakc}'", "did you mean \"rack\""),
        ("address = '{env.PATH}'", "{env.PATH} is not set"),
        ("address = '{address}'", "not known yet"),
        ("address = '{index}'", "needs a number"),
        ("address = '{nmae}'", "may not contain '{'"),
        ("user = '{ask.who}'", "cannot be asked"),
        ("user = '{var.rack}'", "may not contain ';'"),
        ("jump = 'gate*'", "name one host"),
    ] {
        let home = Home::new(&format!("[hosts.a]\n{line}\nvars.rack = 'a;b'\n[hosts.b]"), "");
        assert_says(&home.error("a"), &["config.toml:2: for a, ", advice]);
        assert_eq!(home.names("* -x a"), "b");
    }
}

#[test]
fn only_a_host_with_a_table_can_be_local() {
    let home = Home::new("defaults.protocol = 'local'\n[hosts.here]", "Host there");
    let protocols =
        ["here", "there", "stranger", "ssh://here"].map(|name| home.host(name).protocol);
    assert_eq!(protocols, [Protocol::Local, Protocol::Ssh, Protocol::Ssh, Protocol::Ssh]);
    assert_says(&home.error("root@here"), &["takes no user"]);
}

#[test]
fn resolves_ten_thousand_hosts_of_each_kind() {
    let each = |line: fn(u32) -> String| (1..=10_000).map(line).collect::<String>();
    let home = Home::new(
        &each(|n| format!("[hosts.t{n}]\nport = {n}\n")),
        &each(|n| format!("Host s{n}\nPort {n}\n")),
    );
    let hosts = home.select("", Purpose::Connect).unwrap().hosts;
    assert!(hosts.iter().map(|host| host.port).eq((1..=10_000).chain(1..=10_000)));
}

#[test]
fn switches_follow_the_precedence_and_a_stranger_gets_no_agent() {
    let home = Home::new(
        "[defaults]\nforward_agent = true\ncompression = true\nlegacy = true\nreconnect = true
         forward = 'D 108{index}'\n[hosts.a1]\n[hosts.b2]\ncompression = true\nforward = []",
        "Host b2 c3\nCompression no\nForwardAgent no\nGatewayPorts yes\nDynamicForward 9",
    );
    for (name, agent, compression, legacy, forward) in [
        ("a1", true, true, true, Some("D 1081")),
        ("b2", false, true, true, None),
        ("c3", false, false, true, Some("D *:9")),
        ("stranger", false, true, false, None),
    ] {
        let host = home.host(name);
        let has_agent = host.ssh.forward_agent != sessmux_inventory::Agent::None;
        let found = (has_agent, host.ssh.compression, host.ssh.algorithms.legacy, host.reconnect);
        assert_eq!(found, (agent, compression, legacy, true), "{name}");
        assert_eq!(host.forwards, Vec::from_iter(forward.map(|it| it.parse().unwrap())));
        assert_eq!(host.origins().filter(|(setting, _)| *setting == "compression").count(), 1);
    }
}

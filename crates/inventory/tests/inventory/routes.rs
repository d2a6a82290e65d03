//! Jump hosts, proxies, and the command line of the system's ssh.

use std::process::Command;
use std::sync::Arc;

use sessmux_inventory::{Agent, Host, ProxyKind, Purpose};
use sessmux_secrets::{Secret, SecretSource};

use crate::home::{Home, SSH_CONFIG, assert_says};

/// As in `web < b < a|c`, following the first of any alternatives.
fn route(host: &Host) -> String {
    let (mut text, mut host) = (host.name.clone(), host);
    while let Some(hop) = host.via.first() {
        text += &format!(" < {}", Vec::from_iter(host.via.iter().map(|it| &*it.name)).join("|"));
        host = hop;
    }
    match &host.proxy {
        Some(proxy) => format!("{text} < {}:{}", proxy.address, proxy.port),
        None => text,
    }
}

#[test]
fn only_the_first_hop_keeps_its_own_route() {
    let home = Home::new(
        "hosts.web.jump = ['a|c', 'me@b:2']\nhosts.a.jump = 'outer'\nhosts.b.jump = 'unused'
         hosts.outer = { address = '192.0.2.1', password.env = 'PW', forward_agent = true }",
        "Host db\nProxyJump a,piped\nHost piped\nProxyCommand nc %h %p",
    );
    let web = home.host("web");
    assert_eq!(route(&web), "web < me@b:2 < a|c < outer");
    assert_eq!((&*web.via[0].user, web.via[0].port), ("me", 2));
    let outer = &web.via[0].via[0].via[0];
    assert_eq!((&*outer.address, &outer.ssh.forward_agent), ("192.0.2.1", &Agent::None));
    assert_eq!(outer.password, Some(SecretSource::Env("PW".into())));

    let hosts = home.select("db web", Purpose::Connect).unwrap().hosts;
    assert_eq!(route(&hosts[0]), "db < piped < a < outer");
    assert_eq!(hosts[0].via[0].ssh.proxy_command, None);
    assert!(Arc::ptr_eq(&hosts[0].via[0].via[0], &hosts[1].via[0].via[0]));
    assert!(home.list("web").hosts[0].via.is_empty());
}

#[test]
fn a_jump_host_inherits_only_the_way_to_itself() {
    let home = Home::new(
        "defaults.jump = ['a|b', 'me@c']\ngroups.eu.jump = 'gate'\nhosts.'gate,web'.group = 'eu'",
        "",
    );
    let routes = ["b", "c", "gate", "web", "a:2222"].map(|name| route(&home.host(name)));
    let expected =
        ["b", "c < a|b", "gate < me@c < a|b", "web < gate < me@c < a|b", "a:2222 < me@c < a|b"];
    assert_eq!(routes, expected);
}

#[test]
fn a_broken_route_is_an_error_that_shows_the_chain() {
    let long = Vec::from_iter((0..17).map(|it| format!("'h{it}'"))).join(",");
    for (config, ssh_config, advice) in [
        ("hosts.a.jump = 'b'", "Host b\nProxyJump c\nHost c\nProxyJump a", "a via b via c via a"),
        ("hosts.a = {}", "ProxyJump gate", "a via gate via gate"),
        ("defaults.jump = '{name}x'\nhosts.a = {}", "", "over 16 hops"),
        (&format!("hosts.a.jump = [{long}]"), "", "a via h16 via h15"),
        ("hosts.a.jump = 'b'\nhosts.b.protocol = 'local'", "", "not an SSH host"),
    ] {
        let home = Home::new(config, ssh_config);
        assert_says(&home.error("a"), &[advice]);
        assert_says(&home.load().unwrap().check().unwrap_err().to_string(), &[advice]);
    }
}

#[test]
fn a_proxy_goes_to_the_first_hop_that_has_no_route() {
    let home = Home::new(
        "groups.g.proxy = 'socks5://p'\nhosts.own.proxy = 'http://[::1]:3128'
         hosts.a = { group = 'g', jump = ['x', 'y'] }\nhosts.b = { group = 'g', jump = 'own' }
         hosts.c = { group = 'g', proxy = 'none' }\nhosts.d.group = 'g'",
        "Host d\nProxyCommand nc %h %p",
    );
    let hosts = ["a", "b", "c", "d"].map(|name| home.host(name));
    assert_eq!(
        hosts.each_ref().map(route),
        ["a < y < x < p:1080", "b < own < ::1:3128", "c", "d < p:1080"]
    );
    assert_eq!((&hosts[0].proxy, &hosts[3].ssh.proxy_command), (&None, &None));
}

#[test]
fn a_proxys_password_goes_to_that_proxy_alone() {
    let home = Home::new(
        "[defaults]\nproxy = 'http://me@p:1'\nproxy_password.env = 'PROXY_PW'
         [hosts]\nother.proxy = 'socks5://me@q'\nurl.proxy = 'socks5://a%40b:hunter%32@q'",
        "",
    );
    let proxy = |name| home.host(name).proxy.unwrap();
    assert_eq!(proxy("stranger").password, Some(SecretSource::Env("PROXY_PW".into())));
    assert_eq!((proxy("other").kind, proxy("other").password), (ProxyKind::Socks5, None));
    assert_eq!(proxy("url").user.unwrap(), "a@b");
    assert_eq!(proxy("url").password, Some(SecretSource::Plain(Secret::new("hunter2".into()))));
    let config = home.load().unwrap();
    assert_eq!(config.secret_variables(), ["PROXY_PW"]);
    let checked = config.check().unwrap();
    assert_says(&checked.warnings.concat(), &["config.toml:6: ", "plain text"]);
    assert!(!format!("{checked:?}").contains("hunter"));

    for url in
        ["https://a:hunter2@p", "http://a:hunter2", "socks4://a:hunter2@p", "http://a:hunter%@p"]
    {
        let error = Home::new(&format!("defaults.proxy = '{url}'"), "").error("a");
        assert!(error.contains("config.toml:1: ") && !error.contains("hunter"), "{error}");
    }
}

#[test]
fn the_systems_ssh_is_told_only_what_it_cannot_know() {
    let home = Home::new(
        "defaults.client = 'openssh'\nhosts.direct.jump = []
         hosts.either.jump = 'a|b'\nhosts.proxied.jump = 'p'\nhosts.p.proxy = 'http://p'",
        "Host plain direct\nUser me\nProxyJump gate\nHost top\nRemoteCommand top",
    );
    let words = |name| home.host(name).ssh.openssh.unwrap().join(" ");
    assert_eq!(words("plain"), "ssh -- plain");
    assert_eq!(words("root@top:2"), "ssh -t -l root -p 2 -- top");
    assert_eq!(words("direct"), "ssh -o ProxyCommand=none -- direct");
    assert_says(&home.error("either"), &["alternative", "client = \"native\""]);
    assert_says(&home.error("proxied"), &["`proxy`", "ProxyCommand"]);
}

#[test]
fn the_systems_ssh_understands_its_command_line() {
    let home = Home::new(
        "hosts.gate = { address = '192.0.2.1', identity = '/a b', jump = 'me@outer:2' }
         [hosts.web]\nclient = 'openssh'\naddress = '192.0.2.2'\nlegacy = true\nidentity = '/k \"1'
         compression = true\nforward_agent = true\nforward = 'L 1:b:2'",
        "Host web\nHostName other\nProxyJump gate",
    );
    let words = home.host("web").ssh.openssh.unwrap();
    let output =
        Command::new("ssh").arg("-GF").arg(home.path(SSH_CONFIG)).args(&words[1..]).output();
    assert_says(
        &String::from_utf8(output.unwrap().stdout).unwrap(),
        &[
            "hostname 192.0.2.2\n",
            "identityfile /k \"1\n",
            "compression yes",
            "forwardagent yes",
            "localforward 1 [b]:2",
            "3des-cbc",
            "proxycommand ssh -W '[%h]:%p' -o 'HostName=192.0.2.1' -o 'IdentityFile=\"/a b\"'",
            "[%%h]:%%p",
            "-l me -p 2 -- outer",
        ],
    );
}

//! What `ssh -G` cannot judge: files under another home, listing, and deliberate differences.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use sessmux_inventory::{Agent, Purpose};

use crate::home::{Home, SSH_CONFIG, SYSTEM_SSH_CONFIG, assert_says};

#[test]
fn the_users_file_comes_first_and_alone_defines_hosts() {
    let home = Home::new("", "");
    home.write(
        SSH_CONFIG,
        b"\xef\xbb\xbfHost a b c* !b\r\n# caf\xe9\r\nPort=1\r\nHost d\r\nInclude more",
    );
    home.write(".ssh/more", "Host unreachable");
    home.write(SYSTEM_SSH_CONFIG, "Include extra\nHost system *\nPort 2");
    home.write("etc/extra", "User everyone");
    assert_eq!(home.names(""), "a d");
    assert_eq!((home.host("a").port, home.host("b").port), (1, 2));
    assert_eq!(home.host("a").user, "everyone");
}

#[test]
fn an_error_shows_no_control_character_of_an_included_path() {
    let home = Home::new("", "Include a\x1bb");
    home.write(".ssh/a\x1bb", "Port");
    assert_says(&home.error("a"), &["a?b:1: ", "no value"]);
    home.write(".ssh/a\x1bb", "\0");
    assert_says(&home.error("a"), &["cannot read", "a?b: "]);
}

#[test]
fn includes_follow_links_in_name_order_and_skip_hidden_files() {
    let home = Home::new("", "Include conf.d/* ~/.other/*.conf missing\nUser after");
    home.write(".ssh/conf.d/2", "Host a b\nPort 2");
    home.write(".ssh/conf.d/.swap", "Port 9");
    home.write(".ssh/conf.d/folder/file", "Port 9");
    home.write(".other/c.conf", "Host c");
    symlink(home.write("linked", "Host a\nPort 1"), home.path(".ssh/conf.d/1")).unwrap();
    symlink("nowhere", home.path(".ssh/conf.d/dangling")).unwrap();
    let hosts = home.list("").hosts;
    let found = Vec::from_iter(hosts.iter().map(|host| (&*host.name, host.port, &*host.user)));
    assert_eq!(found, [("a", 1, "after"), ("b", 2, "after"), ("c", 22, "after")]);
}

#[test]
fn match_exec_runs_only_to_connect_and_only_for_chosen_hosts() {
    let mut home = Home::new(
        "",
        "Match exec \"echo $WORD %n >> ran; test %n = a\"\nPort 1\nMatch !exec true\nPort 2\nHost a b c",
    );
    home.environment.set("WORD", "for");
    let listed = home.load().unwrap().check().unwrap();
    assert!(listed.hosts.iter().all(|host| host.port == 22) && !home.path("ran").exists());
    assert_says(&listed.warnings.concat(), &["config:1: Match exec", "config:3: "]);
    let hosts = home.select("* -x c", Purpose::Connect).unwrap().hosts;
    assert_eq!((hosts[0].port, hosts[1].port), (1, 22));
    assert_eq!(fs::read_to_string(home.path("ran")).unwrap(), "for a\nfor b\n");
}

#[test]
fn what_is_unknown_is_left_out_with_a_warning() {
    let home = Home::new(
        "",
        "Match !weather rain\nPort 1\nHost a\nUseKeychain yes\nCompresion yes\nIgnoreUnknown X*\nXyz 1
         Tag blue\nMatch tagged=blue\nUser tagged",
    );
    let selected = home.list("a");
    assert_eq!((selected.hosts[0].port, &*selected.hosts[0].user), (22, "tagged"));
    let [condition, keyword] = &selected.warnings[..] else { panic!("{:?}", selected.warnings) };
    assert_says(condition, &["config:1: ", "not applied"]);
    assert_says(keyword, &["config:5: ", "did you mean \"Compression\""]);
}

#[test]
fn what_could_change_the_route_is_an_error_but_the_config_still_loads() {
    for (line, advice) in [
        ("ProxyJmp gate", "did you mean \"ProxyJump\""),
        ("ProxyJump gate,,other", "is empty"),
        ("ProxyJump\u{a0}gateway", "not ASCII"),
        ("# note\rProxyJump gate", "bare CR"),
        ("ProxyJump a", "through itself"),
        ("ProxyCommand nc %z", "%z has no value"),
        ("Port http2", "1 to 65535"),
        ("HostName", "no value"),
        ("HostName a b", "one value"),
        ("HostName \"a", "quote"),
        ("HostName a;b", "may not contain"),
        ("Match host", "needs a value"),
        ("StrictHostKeyChecking yse", "did you mean \"yes\""),
        ("IdentityFile ${UNSET}/key", "\"UNSET\" is not set"),
        ("Include config", "includes itself"),
        ("Include hosts/%h", "depends on the host"),
        ("CanonicalizeHostname yes\nCanonicalDomains example.com", "full HostName"),
        ("RefuseConnection retired", "forbids"),
    ] {
        let home = Home::new("", &format!("Host a\n{line}"));
        assert!(home.load().is_ok());
        assert_says(&home.error("a"), &["config:2: ", advice]);
    }
}

#[test]
fn a_file_that_anyone_can_write_is_refused() {
    let home = Home::new("", "Host a");
    fs::set_permissions(home.path(SSH_CONFIG), Permissions::from_mode(0o666)).unwrap();
    assert_says(&home.error("a"), &["chmod o-w"]);
}

#[test]
fn paths_come_from_the_clients_environment() {
    let mut home = Home::new(
        "",
        "Host a\nIdentityFile ~/%r\nIdentityFile %d/${KEY}\nIdentityFile here\nIdentityAgent $AGENT
         Host b\nIdentityFile none\nIdentityAgent none\nUserKnownHostsFile none",
    );
    home.environment.set("KEY", "%h");
    home.environment.set("AGENT", "/run/agent");
    let [a, b, c] = ["me@a", "b", "c"].map(|name| home.host(name).ssh);
    assert_eq!(a.identity_files, ["me", "%h", "here"].map(|name| home.path(name)));
    assert_eq!(a.identity_agent, Agent::Socket("/run/agent".into()));
    assert_eq!(
        (b.identity_files.len(), b.user_known_hosts.len(), b.identity_agent),
        (0, 0, Agent::None)
    );
    assert!(c.identity_files.contains(&home.path(".ssh/id_ed25519")));
    assert_eq!(c.user_known_hosts[0], home.path(".ssh/known_hosts"));
}

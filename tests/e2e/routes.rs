use sessmux_harness::{ProxyServer, Sshd};

use crate::user::{User, assert_has};

#[test]
fn trace_follows_a_chain_from_ssh_config() {
    let user = User::new();
    let key = user.key();
    let servers = [(); 3].map(|()| Sshd::builder().authorize(&key).start());
    // The chain stands in a wildcard block, before its hops are defined.
    user.append(".ssh/config", "Host web*\n ProxyJump outer,inner\n");
    for (name, sshd) in ["outer", "inner", "web1"].into_iter().zip(&servers) {
        user.append(".ssh/known_hosts", &sshd.known_hosts_line());
        let (port, account) = (sshd.port(), Sshd::USER);
        let block = format!("Host {name}\n HostName 127.0.0.1\n Port {port}\n User {account}\n");
        user.append(".ssh/config", &block);
    }
    let output = user.run(&["trace", "web1"]).split_whitespace().collect::<Vec<_>>().join(" ");
    let mut rest = &output[..];
    for part in [
        "jump outer, inner",
        ".ssh/config:2",
        "outer lookup",
        "outer TCP",
        "outer key exchange",
        "cipher",
        &servers[0].host_key().fingerprint(),
        "outer login publickey accepted",
        "inner jump outer reached",
        "web1 jump inner reached",
        "web1 login publickey accepted",
        "web1 first byte",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in {output}")).1;
    }
}

#[test]
fn trace_names_the_stage_that_failed_and_no_secret() {
    let user = User::new();
    let proxy = ProxyServer::socks5(Some(("ann", "sesame")));
    user.config(&format!(
        "[hosts.web1]\naddress = '127.0.0.1'\nport = {0}\nproxy = 'socks5://ann@127.0.0.1:{0}'\n\
         proxy_password = {{ command = 'echo hunter2' }}\n",
        proxy.port()
    ));
    let output = user.output(&["trace", "web1"]);
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{text}");
    assert_has(&text, &["config.toml:5", "FAILED", "proxy failed: web1:", "refused the login"]);
    assert!(!text.contains("hunter2"));
}

#[test]
fn a_proxy_command_through_a_busy_bastion_loses_no_host() {
    let user = User::new();
    let sshd =
        user.serve("web[1-40]", Sshd::builder().authorize(&user.key()).config("MaxStartups 3"));
    user.append(".ssh/config", "Host web*\n ProxyCommand env HOST=%n nc %h %p\n");
    let output = user.run(&["exec", "web*", "--", "echo pong"]);
    assert_eq!(output.matches("pong").count(), 40, "{}", sshd.log());
}

#[test]
fn a_jump_host_that_needs_the_systems_ssh_is_not_dialled_natively() {
    let user = User::new();
    let sshd = user.serve("inner", Sshd::builder().authorize(&user.key()));
    user.add_hosts("gate", sshd.port(), "client = 'openssh'");
    user.add_hosts("web1", sshd.port(), "jump = 'gate'");
    assert_has(&user.fail(255, &["exec", "web1", "--", "true"]), &["gate", "use ProxyCommand"]);
}

use sessmux_harness::{Keepass, ProxyServer, Relay, Sshd, wait_until};

use crate::user::{User, assert_has, wait_for_count};

const MASTER: &str = "open sesame";
const QUESTION: &str = "Password of vault work:";
const FROM_VARIABLE: &str = "password = { env = 'VAULT_PW' }";

/// A vault whose group `Servers` has an entry for each of `names`, with the password `hunter2`.
fn vault(user: &User, names: &[&str], more: &str) -> Keepass {
    user.config(&format!("[vaults.work]\npath = '~/vault.kdbx'\n{more}\n"));
    let entries = names.iter().map(|name| Keepass::entry(name, &[("Password", "hunter2")]));
    let group = Keepass::group("Servers", &String::from_iter(entries));
    Keepass::create(&user.home, Some(MASTER), None, &group)
}

/// Hosts `web1` to `web3`, whose passwords are in the vault.
fn three_hosts(more: &str, sshd: &str) -> (User, Keepass, Sshd) {
    let user = User::new();
    let vault = vault(&user, &["web1", "web2", "web3"], more);
    add(&user, "[defaults]\npassword = { keepass = 'Servers/{name}' }");
    let sshd = user.serve("web[1-3]", Sshd::builder().password("hunter2").config(sshd));
    (user, vault, sshd)
}

fn add(user: &User, lines: &str) {
    user.append(".config/sessmux/config.toml", &format!("{lines}\n"));
}

#[test]
fn a_stored_password_logs_in_and_no_pane_inherits_the_vaults_own() {
    let (mut user, vault, sshd) = three_hosts(FROM_VARIABLE, "");
    let before = std::fs::read(vault.path()).unwrap();
    user.set("VAULT_PW", MASTER);
    assert_eq!(user.run(&["exec", "web*", "--", "echo pong"]).matches("pong").count(), 3);
    user.add_hosts("web4", sshd.port(), "");
    let fault = user.fail(255, &["exec", "web4", "--", "true"]);
    assert_has(&fault, &["vault work", "no entry \"Servers/web4\"", "did you mean"]);
    let terminal = user.shell();
    terminal.send("echo \"[$VAULT_PW]\"\r");
    terminal.wait_for("[]");
    assert!(std::fs::read(vault.path()).unwrap() == before);
}

#[test]
fn a_batch_tries_to_unlock_once_and_says_what_it_needed() {
    let (unattended, _vault, _sshd) = three_hosts("", "");
    let fault = unattended.fail(255, &["exec", "web1", "--", "true"]);
    assert_has(&fault, &["vault work: its password is needed, but nobody can be asked"]);

    let wrong = "password = { command = 'echo x >> runs; echo wrong' }";
    let (user, _vault, _sshd) = three_hosts(wrong, "");
    let output = user.output(&["exec", "--fanout", "1", "--json", "web*", "--", "true"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.matches("vault work: the password is wrong").count(), 3, "{text}");
    assert_eq!(user.home.read("runs"), "x\n");
}

#[test]
fn a_cluster_asks_once_until_the_vault_is_locked_and_follows_the_file() {
    let (user, vault, sshd) = three_hosts("", "");
    let terminal = user.terminal(&["cluster", "web*"]);
    wait_for_count(&terminal, QUESTION, 3);
    terminal.send("a guess\r");
    wait_for_count(&terminal, "Wrong password.", 3);
    terminal.send(format!("{MASTER}\r"));
    assert!(!wait_for_count(&terminal, Sshd::PROMPT, 3).contains("sesame"));
    assert!(!sshd.log().contains("Failed password"));

    vault.cli("add", &["-p", "Servers/db1"], "hunter2\n");
    user.add_hosts("db1", sshd.port(), "");
    user.run(&["connect", "-d", "db1"]);
    user.wait_in("db1", Sshd::PROMPT);

    user.run(&["lock"]);
    user.add_hosts("db2", sshd.port(), "");
    user.run(&["connect", "-d", "db2"]);
    user.wait_in("db2", QUESTION);
}

#[test]
fn three_wrong_answers_end_the_login_and_none_reaches_the_host() {
    let (user, _vault, sshd) = three_hosts("", "");
    let terminal = user.terminal(&["connect", "web1"]);
    for count in 1..=3 {
        wait_for_count(&terminal, QUESTION, count);
        terminal.send("a guess\r");
    }
    assert_has(&terminal.wait_for("ended"), &["vault work: the password is wrong"]);
    assert!(!sshd.log().contains("Failed password"));
}

#[test]
fn a_slow_answer_outlasts_the_hosts_patience() {
    let (user, _vault, sshd) = three_hosts("", "LoginGraceTime 3");
    let relay = Relay::to(sshd.port());
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line_at(relay.port()));
    user.add_hosts("web1", relay.port(), "");
    user.home.write(".ssh/config", "ConnectTimeout 2\n");
    let terminal = user.terminal(&["exec", "web1", "--", "echo", "in-$((1+1))"]);
    terminal.wait_for(QUESTION);
    wait_until("sshd to give up", || relay.ended() == 1);
    terminal.send(format!("{MASTER}\r"));
    assert_eq!(terminal.wait_for("in-2").matches(QUESTION).count(), 1);
}

#[test]
fn keys_come_from_attachments() {
    let mut user = User::new();
    user.set("VAULT_PW", MASTER);
    let vault = vault(&user, &["one", "many"], FROM_VARIABLE);
    let mut sshd = Sshd::builder();
    for (entry, name, passphrase) in
        [("one", "plain", ""), ("many", "own", "hunter2"), ("many", "other", "let me in")]
    {
        let key = user.home.key_with(name, "ed25519", passphrase);
        for file in [name, &format!("{name}.pub")] {
            let path = user.home.path().join(file);
            let arguments = [&format!("Servers/{entry}"), file, path.to_str().unwrap()];
            vault.cli("attachment-import", &arguments, "");
        }
        sshd = sshd.authorize(&key);
        std::fs::remove_file(key.path()).unwrap();
    }
    let sshd = sshd.start();
    user.append(".ssh/known_hosts", &sshd.known_hosts_line());
    add(&user, "[defaults]\nidentity = { keepass = 'one' }");
    user.add_hosts("plain", sshd.port(), "");
    let identity = "identity = ['~/none', { keepass = 'many', attachment = '{}' }]";
    for name in ["own", "other"] {
        user.add_hosts(name, sshd.port(), &identity.replace("{}", name));
    }
    user.add_hosts("vague", sshd.port(), "identity = { keepass = 'many' }");

    assert_eq!(user.run(&["exec", "plain,own", "--", "echo pong"]).matches("pong").count(), 2);
    assert_has(&user.run(&["trace", "plain"]), &["\"one\" in vault work"]);
    let fault = user.fail(255, &["exec", "vague", "--", "true"]);
    assert_has(&fault, &["set `attachment` to one of \"other\", \"own\""]);
    let stranger = format!("{}@127.0.0.1:{}", Sshd::USER, sshd.port());
    assert_has(&user.fail(255, &["exec", &stranger, "--", "true"]), &["was refused"]);
    let terminal = user.terminal(&["connect", "other"]);
    assert_has(&terminal.wait_for("Passphrase:"), &["other of \"many\" in vault work"]);
    terminal.send("let me in\r");
    terminal.wait_for(Sshd::PROMPT);
}

#[test]
fn a_proxys_password_comes_from_the_vault() {
    let (mut user, _vault, sshd) = three_hosts(FROM_VARIABLE, "");
    user.set("VAULT_PW", MASTER);
    let proxy = ProxyServer::socks5(Some(("ann", "hunter2")));
    let route = format!(
        "proxy = 'socks5://ann@127.0.0.1:{}'\nproxy_password = {{ keepass = 'web2' }}\n\
         password = {{ keepass = 'web3' }}",
        proxy.port()
    );
    user.add_hosts("far", sshd.port(), &route);
    assert_eq!(user.run(&["exec", "far", "--", "echo pong"]), "pong\n");
}

#[test]
fn check_finds_faults_in_vaults_and_their_uses() {
    let user = User::new();
    let work = "[vaults.work]\npath = 'a.kdbx'\n";
    let unused = "[groups.g]\npassword = { keepass = 'a' }";
    for (config, line, fault) in [
        (unused.into(), 2, "no vault is defined"),
        (format!("{work}[vaults.home]\npath = 'b'\n{unused}"), 6, "one of: home, work"),
        (
            format!("{work}[hosts.a]\nidentity = {{ keepass = 'a', vault = 'wrok' }}"),
            4,
            "\"work\"?",
        ),
        (
            format!("{work}[hosts.a]\nidentity = {{ keepass = 'a' }}\nclient = 'openssh'"),
            4,
            "native",
        ),
        (format!("{work}[hosts.a]\npassword = {{ keepas = 'a' }}"), 4, "\"keepass\"?"),
        (format!("{work}password = {{ keepass = 'a' }}"), 3, "cannot be in a vault"),
        (format!("{work}key_only = true"), 1, "set `keyfile`"),
        ("[vaults.work]".into(), 1, "needs a `path`"),
    ] {
        user.config(&config);
        let output = user.output(&["check"]);
        assert!(!output.status.success(), "{config}");
        let text = String::from_utf8_lossy(&output.stderr);
        assert_has(&text, &[&format!("config.toml:{line}:"), fault]);
    }
    user.config(&format!("{work}password = 'hunter2'"));
    let output = user.output(&["check"]);
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_has(&text, &["toml:3: the password is in plain text", "toml:2: there is no file"]);
}

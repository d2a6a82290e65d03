//! The ssh_config reader against `ssh -G`, which prints its settings and connects to nothing.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use proptest::prelude::*;
use sessmux_inventory::{Authentication, Host, HostKeyChecking, Purpose};

use crate::home::{Home, SSH_CONFIG, seeded};

/// The values of each keyword, or `None` if ssh rejects the file.
fn ask_ssh(home: &Home, name: &str) -> Option<HashMap<String, Vec<String>>> {
    let mut command = Command::new("ssh");
    command.env("SHELL", "/bin/sh").arg("-GF").arg(home.path(SSH_CONFIG)).arg(name);
    let output = command.output().expect("OpenSSH's ssh is installed");
    let mut settings = HashMap::<_, Vec<_>>::new();
    for (key, value) in
        str::from_utf8(&output.stdout).unwrap().lines().filter_map(|it| it.split_once(' '))
    {
        settings.entry(key.into()).or_default().push(value.into());
    }
    output.status.success().then_some(settings)
}

/// The settings of `host` in the words of `ssh -G`.
fn describe(host: &Host) -> Vec<(&'static str, String)> {
    let ssh = &host.ssh;
    let flag = |on| if on { "yes" } else { "no" }.to_string();
    let seconds = |time: Option<Duration>, none: &str| {
        time.map_or(none.into(), |it| it.as_secs().to_string())
    };
    let checking = match ssh.host_key_checking {
        HostKeyChecking::Ask => "ask",
        HostKeyChecking::Yes => "true",
        HostKeyChecking::AcceptNew => "accept-new",
        HostKeyChecking::No => "false",
        other => panic!("ssh has no word for {other:?}"),
    };
    let allows = |method| flag(ssh.authentications.contains(&method));
    vec![
        ("hostname", host.address.clone()),
        ("user", host.user.clone()),
        ("port", host.port.to_string()),
        ("proxyjump", host.jump.join(",")),
        ("hostkeyalias", ssh.host_key_alias.clone().unwrap_or_default()),
        ("identitiesonly", flag(ssh.identities_only)),
        ("hashknownhosts", flag(ssh.hash_known_hosts)),
        ("stricthostkeychecking", checking.into()),
        ("connecttimeout", seconds(ssh.connect_timeout, "none")),
        ("serveraliveinterval", seconds(ssh.server_alive_interval, "0")),
        ("serveralivecountmax", ssh.server_alive_count.to_string()),
        ("numberofpasswordprompts", ssh.password_prompts.to_string()),
        ("passwordauthentication", allows(Authentication::Password)),
        ("kbdinteractiveauthentication", allows(Authentication::KeyboardInteractive)),
    ]
}

fn join(paths: &[PathBuf]) -> String {
    Vec::from_iter(paths.iter().map(|path| path.to_str().unwrap())).join(" ")
}

fn assert_agrees(home: &Home, name: &str) {
    let text = fs::read_to_string(home.path(SSH_CONFIG)).unwrap();
    let settings = ask_ssh(home, name).unwrap_or_else(|| panic!("ssh rejects {name} in\n{text}"));
    let theirs = |key: &str| settings.get(key).map(|values| values.join(" ")).unwrap_or_default();
    let host = home.host(name);
    let mut ours = describe(&host);
    let is_set = |key| host.origins().any(|(name, at)| name == key && at.to_string().contains(':'));
    if is_set("UserKnownHostsFile") {
        ours.push(("userknownhostsfile", join(&host.ssh.user_known_hosts)));
    }
    for (key, value) in ours {
        assert_eq!(value, theirs(key), "{key} of {name} in\n{text}");
    }
    // ssh prints these two before it expands them.
    let command =
        theirs("proxycommand").replace("%h", &host.address).replace("%p", &host.port.to_string());
    assert_eq!(host.ssh.proxy_command.clone().unwrap_or_default(), command, "{name} in\n{text}");
    if is_set("identity") || !theirs("identityfile").contains("~/.ssh/id_rsa") {
        let files =
            settings["identityfile"].iter().map(|it| home.path(it.trim_start_matches("~/")));
        assert_eq!(host.ssh.identity_files, Vec::from_iter(files), "{name} in\n{text}");
    }
}

#[test]
fn tokens_expand_alike() {
    let home = Home::new(
        "",
        "Host a\nHostName %h.Example.com\nHostKeyAlias Alias\nUser me\nPort 2222
         Host *\nUserKnownHostsFile /%C/%h/%i/%k /%L/%l/%n/%p/%r/%u/%%",
    );
    for name in ["a", "Other", "root@2001:DB8:0::1"] {
        assert_agrees(&home, name);
    }
}

#[test]
fn jump_hosts_are_found_wherever_they_are_set() {
    let home = Home::new(
        "",
        "Host late\nProxyJump gate\nHost chain\nProxyJump me@gate:2222,[::1]:22 # two hops
         Host gate\nHostName 127.0.0.1\nProxyJump none\nHost *\nProxyJump gate",
    );
    for name in ["late", "chain", "gate", "wild"] {
        assert_agrees(&home, name);
    }
}

const LINE: &str = "Host( (a|b|B|a\\.lan|\\*|\\?|\\*\\.lan|!a|!\\*\\.lan)){1,3}\
    |Host[ =](a|b|\\*)\
    |Match (all|final|final all|canonical)\
    |Match( !?((host|originalhost) (a|B|\\*\\.lan|\\*,!b)|user (u|v,w)|localuser (\\*|u)\
        |exec (true|false|\"test %h = a\"|\"test %p%r = 1u\"))){1,2}\
    |(HostName |hostname=)(a|b|%h\\.lan|\"A\\.LAN\")\
    |User( |\t| = )(u|v|'w')( # note)?\
    |Port [12]\
    |ProxyJump (none|gate|u@gate:2,other)|ProxyCommand (none|nc '%h' %p)\
    |IdentityFile (~/k1|/k2|\"/k 3\")\
    |(IdentitiesOnly|HashKnownHosts|(Password|KbdInteractive|ChallengeResponse)Authentication) (yes|No)\
    |StrictHostKeyChecking (yes|no|off|ask|accept-new)\
    |(ConnectTimeout|ServerAliveInterval) (5|1m30s)|(ServerAliveCountMax|NumberOfPasswordPrompts) [0-2]\
    |HostKeyAlias [kK]|UserKnownHostsFile /%h-%n /%r";

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn generated_files_resolve_alike(
        [before, included, after] in prop::array::uniform3(prop::collection::vec(LINE, 0..12)),
    ) {
        let home = Home::new("", "");
        let path = home.write("included", included.join("\r\n"));
        let (before, after) = (before.join("\n"), after.join("\n  "));
        home.write(SSH_CONFIG, format!("Host gate\nProxyJump none\nMatch all\n{before}\nInclude {}\n{after}", path.display()));
        for name in ["a", "B", "u@b"] {
            assert_agrees(&home, name);
        }
    }
}

#[test]
#[ignore = "needs SESSMUX_CORPUS"]
fn the_corpus_resolves_alike() {
    let corpus = PathBuf::from(std::env::var_os("SESSMUX_CORPUS").expect("SESSMUX_CORPUS is set"));
    let probes = "other dhcp-01 10.1.1.1 a.example.com a.prod.example.com a.dialup.example.com";
    let (mut compared, mut refused) = (0, 0);
    for entry in fs::read_dir(corpus.join("ssh_config")).unwrap().map(Result::unwrap) {
        if entry.file_name() == "LICENSE" {
            continue;
        }
        let home = Home::new("", &fs::read_to_string(entry.path()).unwrap());
        if ask_ssh(&home, "other").is_some() {
            for name in format!("{} {probes}", home.names("")).split_whitespace() {
                assert_agrees(&home, name);
                compared += 1;
            }
        } else if entry.file_name() == "config3" {
            // Only UseKeychain, from macOS, stops ssh here.
            assert_eq!(home.list("10.1.1.1").hosts[0].port, 23);
        } else {
            let outcome = home.select("", Purpose::List);
            assert!(outcome.map_or(true, |it| !it.warnings.is_empty()), "{entry:?}");
            refused += 1;
        }
    }
    assert!(compared > 0 && refused > 0);
}

#[test]
fn forwards_variables_and_lists_resolve_alike() {
    let mut home = Home::new(
        "defaults.password.env = 'LC_PW'",
        "Host a\nCiphers ^aes256-ctr\nRekeyLimit 1.5M 1h\nSetEnv A=1 \"LC_B=2 3\" A=4\nSendEnv LC_* X
         Host b\nCiphers -*-ctr,chacha*\nClearAllForwardings yes\nRemoteCommand echo %h '%%'
         Host c\nCiphers +3des-cbc,aes128-ctr\nCompression yes\nRekeyLimit default 30
         Host *\nCiphers aes256-cbc\nSetEnv C=5\nSendEnv -X\nCertificateFile /c1\nCertificateFile /c2
         LocalForward 1 [::1]:2\nLocalForward /%h /b\nRemoteForward *:3 b:4\nRemoteForward 5
         DynamicForward 6",
    );
    let ciphers = |home: &Home, name| ask_ssh(home, name).unwrap()["ciphers"].concat();
    let usual = ciphers(&Home::new("", "#"), "a");
    let usual = Vec::from_iter(usual.split(','));
    let known = [&usual[..], &["3des-cbc", "aes256-cbc"]].concat();
    for name in ["a", "b", "c", "d"] {
        let (settings, host) = (ask_ssh(&home, name).unwrap(), home.host(name));
        let theirs = |key: &str| settings.get(key).map(|it| it.join(" ")).unwrap_or_default();
        let ssh = &host.ssh;
        assert_eq!(ssh.algorithms.ciphers.apply(&usual, &known).join(","), theirs("ciphers"));
        let (bytes, time) = (ssh.rekey_bytes.unwrap_or(0), ssh.rekey_time.unwrap_or_default());
        assert_eq!(format!("{bytes} {}", time.as_secs()), theirs("rekeylimit"));
        assert_eq!(ssh.remote_command.clone().unwrap_or_default(), theirs("remotecommand"));
        assert_eq!(ssh.compression, theirs("compression") == "yes");
        assert_eq!(join(&ssh.certificate_files), theirs("certificatefile"));
        let forwards = [("localforward", 'L'), ("remoteforward", 'R'), ("dynamicforward", 'D')]
            .into_iter()
            .flat_map(|(key, kind)| {
                settings.get(key).into_iter().flatten().map(move |it| (kind, it))
            })
            // ssh lists a forward between sockets as dynamic too.
            .filter(|(kind, it)| !(*kind == 'D' && it.starts_with('/')))
            .map(|(kind, it)| format!("{kind} {}", it.replace(" [socks]:0", "").replace(' ', ":")));
        assert_eq!(host.forwards, Vec::from_iter(forwards.map(|it| it.parse().unwrap())));
    }
    for name in ["LC_A", "LC_B", "LC_PW", "X"] {
        home.environment.set(name, "local");
    }
    let variables = home.host("a").ssh.variables.into_iter().map(|(a, b)| format!("{a}={b}"));
    assert_eq!(Vec::from_iter(variables), ["A=1", "LC_A=local", "LC_B=2 3"]);
}

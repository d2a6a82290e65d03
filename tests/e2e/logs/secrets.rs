use sessmux_harness::Sshd;

use super::{body, devices, played, wait_in_file};
use crate::user::{User, assert_has};

/// Echoes a password a byte at a time and in colour, and then as if it had been edited.
const ECHOING: &str = r#"stty -echo -icanon; printf 'Password: '
for n in 1 2 3 4 5 6 7 8 9; do printf '\033[1m'; dd bs=1 count=1 2>/dev/null; done
read -r line; printf '\nsesamx\be-77\nsw1# '; exec cat"#;
const LOGIN: &str = "login = [{ expect = 'Password:', secret = { env = 'ENABLE_PW' } }]";

#[test]
fn a_secret_that_is_echoed_byte_by_byte_is_in_no_format() {
    let more = format!(
        "{LOGIN}\n[hosts.sw1]\nlog = '~/text'\n[hosts.sw2]\nlog = '~/a.cast'\n\
         [hosts.sw3]\nlog = {{ file = '~/raw', format = 'raw' }}"
    );
    let mut user = devices("sw[1-3]", ECHOING, &more);
    user.set("ENABLE_PW", "sesame-77");
    user.run(&["connect", "-d", "sw[1-3]"]);
    for host in ["sw1", "sw2", "sw3"] {
        assert_has(&user.wait_in(host, "sw1#"), &["Password: sesame-77"]);
    }
    user.run(&["kill-server"]);
    assert_eq!(body(&user.home.read("text")), ["Password: ***", "***", "sw1#"]);
    for log in [played(&user, "a.cast"), user.home.read("raw")] {
        assert!(log.starts_with("Password: \x1b[1m***\r\n"), "{log:?}");
    }
}

#[test]
fn a_script_with_no_server_is_logged_from_its_first_byte_to_its_last() {
    let mut user = devices("sw[1-2]", ECHOING, &format!("{LOGIN}\nlog = '~/logs/{{name}}'"));
    user.set("ENABLE_PW", "sesame-77");
    user.home.write("s.lua", "session:expect('sw1# ')");
    user.run(&["run", "s.lua", "sw*"]);
    for file in ["logs/sw1", "logs/sw2"] {
        assert_eq!(body(&user.home.read(file)), ["Password: ***", "***", "sw1#"]);
    }

    user.append(".config/sessmux/config.toml", "[hosts.sw1]\nlog = '~/s.lua/log'\n");
    let output = user.output(&["run", "s.lua", "sw1"]);
    assert!(output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), &["warning: cannot write the log"]);
}

#[test]
fn the_password_of_an_ssh_login_is_masked_when_the_host_prints_it() {
    let user = User::new();
    let sshd = user.serve("web1", Sshd::builder().password_without_pam("sesame-77"));
    sshd.home().write("running", "username ann password sesame-77\n");
    user.append(".config/sessmux/config.toml", "log = '~/a.log'\n");
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for("Password for");
    terminal.send("sesame-77\r");
    terminal.wait_for(Sshd::PROMPT);
    terminal.send("cat running\r");
    assert!(!wait_in_file(&user, "a.log", "username ann password ***\n").contains("sesame"));
}

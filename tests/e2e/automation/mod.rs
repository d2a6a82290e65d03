//! Login steps, triggers and macros in panes.

mod login;
mod macros;
mod recording;
mod triggers;

use sessmux_harness::{Sshd, wait_until};

use crate::user::User;

/// A real server whose sessions run `script`. Its `ask PROMPT` logs each answer in the file `heard`.
fn device(user: &User, script: &str) -> Sshd {
    let sshd = Sshd::builder().authorize(&user.key()).config("ForceCommand sh device").start();
    let ask = r#"ask() { printf %s "$1"; read -r line || exit; echo "$1$line" >> heard; }
        hush() { stty -echo; ask "$1"; stty echo; echo; }
        console() { while :; do ask 'sw1# '; [ "$line" = exit ] && exit; done; }"#;
    sshd.home().write("device", format!("{ask}\n{script}\n"));
    user.append(".ssh/known_hosts", &sshd.known_hosts_line());
    sshd
}

fn wait_until_heard(sshd: &Sshd, expected: &str) {
    wait_until(&format!("the device to hear {expected:?}"), || {
        let heard = sshd.home().read("heard");
        assert!(expected.starts_with(&heard), "it heard {heard:?}, and not {expected:?}");
        heard == expected
    });
}

fn wait_for_activity(user: &User, text: &str) {
    wait_until(&format!("a pane to show {text:?}"), || {
        user.panes("activity").iter().any(|it| it.as_str().is_some_and(|it| it.contains(text)))
    });
}

//! Paced pastes and macros, and keepalives.

mod answers;
mod device;
mod files;
mod keepalive;
mod keys;
mod macros;
mod serial;
mod ssh;

use sessmux_harness::wait_until;

use crate::user::User;

const CAREFUL: &str = "wait_for_prompt = true\nstop_on = '% Invalid'";

/// Opens the hosts in one detached tab, and waits for their prompts.
fn open(user: &User, names: &[&str]) {
    user.run(&["cluster", "-d", &names.join(",")]);
    names.iter().for_each(|name| _ = user.wait_in(name, "sw#"));
}

fn numbered(count: usize, ending: &str) -> String {
    (1..=count).map(|number| format!("v{number}{ending}")).collect()
}

fn wait_for_activity(user: &User, text: &str) {
    wait_until(&format!("a pane to show {text:?}"), || {
        user.panes("activity").iter().any(|it| it.as_str().is_some_and(|it| it.contains(text)))
    });
}

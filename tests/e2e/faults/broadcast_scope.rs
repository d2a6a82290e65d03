//! The count on the screen is the number of panes that get the keys.

use sessmux_harness::{Sshd, Terminal, wait_until};

use super::sink;
use crate::user::User;

#[test]
fn the_count_agrees_with_the_receivers_through_zoom_tabs_splits_reconnects_and_attaches() {
    let user = User::new();
    let sshd = user.serve("web[1-3]", Sshd::builder().authorize(&user.key()));
    sshd.home().write("sink", sink("$1"));
    user.append(".ssh/config", "Host web*\n RemoteCommand sh sink %n\n");
    // The guard would ask before the reconnected host gets keys.
    user.append(".config/sessmux/config.toml", "[cluster]\nguard = false\n");
    let mut terminal = user.terminal(&["cluster", "web*"]);
    terminal.wait_for("web3");
    let wait_for_sink = |pane: &str, times| {
        wait_until("the sink", || {
            user.run(&["capture", "--history", "-t", pane]).matches("ready").count() == times
        });
    };
    ["%0", "%1", "%2"].iter().for_each(|pane| wait_for_sink(pane, 1));
    let broadcast = |terminal: &Terminal, count: &str, word: &str| {
        terminal.wait_for(&format!("BROADCAST {count}"));
        terminal.send(format!("{word}\r"));
        wait_until(word, || sshd.home().read("web1").contains(word));
    };

    broadcast(&terminal, "3/3", "tiled");
    terminal.send("\x02z");
    terminal.wait_for("ZOOM 2 hidden");
    broadcast(&terminal, "3/3", "zoomed");

    user.run(&["tab", "--", "sh", "-c", &sink("tab")]);
    terminal.wait_until("the other tab", |it| it.contains("ready") && !it.contains("BROADCAST"));
    terminal.send("alone\r\x020");
    broadcast(&terminal, "3/3", "back");

    user.run(&["split", "-d", "--down", "--", "sh", "-c", &sink("added")]);
    wait_for_sink("%4", 1);
    broadcast(&terminal, "3/4", "split");

    wait_until("web3 to catch up", || sshd.home().read("web3").contains("split"));
    user.run(&["reconnect", "-t", "web3", "--force"]);
    wait_for_sink("%2", 2);
    broadcast(&terminal, "3/4", "reconnected");

    terminal.send("\x02d");
    terminal.wait_exit();
    broadcast(&user.terminal(&["attach"]), "3/4", "attached");

    // A last byte for each by itself shows that nothing more is on its way.
    (0..5).for_each(|pane| drop(user.run(&["send", "-t", &format!("%{pane}"), "."])));
    let got = || {
        let [a, b, c] = ["web1", "web2", "web3"].map(|host| sshd.home().read(host));
        [a, b, c, user.home.read("tab"), user.home.read("added")]
    };
    wait_until("the last bytes", || got().iter().all(|text| text.ends_with('.')));
    let all = "tiled\rzoomed\rback\rsplit\rreconnected\rattached\r.";
    assert_eq!(got(), [all, all, all, "alone\r.", "."]);
}

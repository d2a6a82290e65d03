use serde_json::json;

use super::Sinks;
use crate::user::{User, assert_has};

#[test]
fn a_large_cluster_folds_by_itself_and_marks_what_differs() {
    let user = User::new();
    let terminal = user.terminal(&["demo", "--hosts", "12"]);
    terminal.wait_until("one group at its prompt", |screen| {
        screen.contains("web[1-12] (12)") && screen.contains("web1$")
    });
    assert!(user.panes("columns").iter().all(|columns| columns == 78));
    terminal.send(
        "echo same $SESSMUX_HOST; case $SESSMUX_HOST in *7) echo full;; *) echo fine;; esac\r",
    );
    let screen = terminal.wait_until("two groups", |screen| {
        screen.contains("web[1-6,8-12] (11)") && screen.contains("+full")
    });
    assert_has(&screen, &["web7 (1)", "-fine", "║same web7", "BROADCAST 12/12"]);
    let groups = user.json(&["groups", "--json"]);
    assert_eq!(
        [&groups[1]["hosts"], &groups[1]["panes"], &groups[1]["differing"]],
        [&json!("web7"), &json!(["%6"]), &json!([2])]
    );

    terminal.send("\x02j");
    terminal.wait_until("the outlier, live", |screen| {
        screen.contains("+full") && !screen.contains("-fine")
    });
    terminal.send("\x02z");
    assert_has(&terminal.wait_for("ZOOM 11 hidden get keys too"), &["web7"]);
    terminal.send("\x02zecho again\r");
    terminal.wait_for("web[1-12] (12)");
    terminal.send("\x02f");
    terminal.wait_until("tiles", |screen| screen.contains("web12") && !screen.contains("(12)"));
}

#[test]
fn a_fold_that_is_refused_does_not_fold_later_splits() {
    let user = User::new();
    user.run(&["new", "-d"]);
    assert_has(&user.fail(1, &["fold"]), &["one pane"]);
    user.run(&["split", "--right"]);
    assert_eq!(user.panes("columns"), [98, 98]);
}

#[test]
fn banners_and_masked_times_split_nothing_and_a_dead_host_stands_apart() {
    let sinks = Sinks::new(6);
    sinks.user.append(".config/sessmux/config.toml", "[cluster]\nmasks = '\\d\\d:\\d\\d'\n");
    let terminal = sinks.cluster();
    terminal.wait_for("web[1-6] (6)");
    terminal.send("\r");
    for host in 1..=6 {
        sinks.wait_until_got(host, "\r");
        sinks.show(host, &format!("\nup 10:0{host} load 0.{}\nweb{host}$ ", host / 6), "load");
    }
    terminal.wait_for("web[1-5] (5)");
    sinks.user.run(&["fold", "--mask", r"load \S+"]);
    terminal.wait_for("web[1-6] (6)");

    sinks.user.add_hosts("db[1-2]", 1, "");
    let terminal = sinks.user.terminal(&["cluster", "web*,db*"]);
    let screen = terminal.wait_until("both groups", |screen| {
        screen.contains("db[1-2] (2)  ended") && screen.contains("web[1-6] (6)")
    });
    assert_has(&screen, &["refused", "not receiving", "BROADCAST 6/8"]);
}

#[test]
fn a_difference_that_has_scrolled_off_the_screen_still_counts() {
    let user = User::new();
    let terminal = user.terminal(&["demo", "--hosts", "6"]);
    terminal.wait_until("one group at its prompt", |screen| {
        screen.contains("web[1-6] (6)") && screen.contains("web1$")
    });
    terminal.send("[ $SESSMUX_HOST = web4 ] && echo warning; seq 100\r");
    assert_has(&terminal.wait_for("⋯ 101 lines are the same"), &["web4 (1)", "+warning"]);
}

#[test]
fn narrowing_reaches_exactly_one_group_and_widening_spares_who_was_out() {
    let sinks = Sinks::new(6);
    let terminal = sinks.cluster();
    sinks.user.run(&["member", "-t", "web6", "out"]);
    terminal.send("one\r");
    for host in [4, 5, 6] {
        sinks.wait_until_got(host.min(5), "one\r");
        sinks.show(host, "\nodd$ ", "odd");
    }
    terminal.wait_for("web[4-5] (2)");
    terminal.send("\x02j\x02N");
    assert_has(&terminal.wait_for("NARROWED"), &["BROADCAST 2/6", " out "]);
    terminal.send("two\r\x02Wthree\r");
    sinks.wait_until_got(1, "three\r");
    let (all, wide) = ("one\rtwo\rthree\r", "one\rthree\r");
    sinks.finish(&[wide, wide, wide, all, all, ""]);
}

#[test]
fn every_member_of_a_crowd_gets_exactly_what_was_typed() {
    let sinks = Sinks::new(40);
    let terminal = sinks.cluster();
    let text: String = (0..300).map(|number| format!("{number}é\r")).collect();
    text.as_bytes().chunks(7).for_each(|keys| terminal.send(keys));
    sinks.wait_until_got(40, "299é\r");
    sinks.finish(&[text.as_str(); 40]);
}

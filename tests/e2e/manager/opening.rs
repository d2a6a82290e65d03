use sessmux_harness::Sshd;

use super::{CONFIG, HOSTS, pick, user, wait_closed, wait_on};
use crate::user::{PROGRAM, PROMPT, User, assert_has, wait_for_count};

#[test]
fn from_a_plain_terminal_typing_filters_and_enter_opens() {
    let user = User::new();
    let _sshd = user.serve("web[1-2],db", Sshd::builder().authorize(&user.key()));
    let terminal = pick(&user);
    terminal.send("wb2");
    assert_has(&terminal.wait_for("1/3"), &["127.0.0.1", Sshd::USER, "config.toml:1"]);
    terminal.send("\r");
    terminal.wait_for(Sshd::PROMPT);
    assert_eq!(user.panes("host"), ["web2"]);

    terminal.send("\x02s");
    terminal.wait_for("Recent 1");
    wait_on(&terminal, "web2");
}

#[test]
fn leaving_it_leaves_no_workspace_and_no_server() {
    let user = user();
    let mut terminal = pick(&user);
    terminal.send("\x03");
    assert_eq!(terminal.wait_exit(), 0);
    assert!(user.json(&["ls", "--json"]).is_empty());
    assert_has(&user.fail(1, &["pick"]), &["needs a terminal"]);
}

#[test]
fn leaving_it_spares_a_shell_that_someone_has_used() {
    let user = user();
    let first = pick(&user);
    let mut second = user.terminal(&[]);
    second.wait_for(PROMPT);
    second.send("kept=4; echo set-$kept\r");
    second.wait_for("set-4");
    second.send("\x02d");
    assert_eq!(second.wait_exit(), 0);
    first.send("\x03");
    wait_closed(&first);
    first.send("echo still-$kept\r");
    first.wait_for("still-4");
}

#[test]
fn the_panel_keeps_a_line_number_with_its_file() {
    let user = User::new();
    user.config(&format!("{}[hosts.a]\n", "\n".repeat(14)));
    pick(&user).wait_for("config.toml:15");
}

#[test]
fn it_opens_from_inside_a_pane_and_keys_typed_ahead_reach_the_host() {
    let user = user();
    let terminal = user.shell();
    terminal.send(format!("{PROGRAM} pick @front\r"));
    terminal.wait_for("3/5");
    terminal.send("\x03");
    wait_closed(&terminal);
    terminal.send("\x02sweb1\recho typed-$((1+1))\r");
    user.wait_for_panes("host", &[serde_json::Value::Null, "web1".into()]);
    user.wait_in("web1", "typed-2");
}

#[test]
fn marks_outlast_a_search_and_open_as_a_cluster_splits_or_tabs() {
    let user = user();
    let terminal = pick(&user);
    terminal.send("db\t\x15web[1-2]\x01");
    terminal.wait_for("3 marked: db,web[1-2]");
    terminal.send("\x18");
    terminal.wait_for("BROADCAST 3/3");
    assert_eq!(user.panes("host"), ["db", "web1", "web2"]);

    terminal.send("\x02sweb3,web10\x01\x16");
    user.wait_for_panes("broadcast", &[true, true, true, false, false]);
    assert_eq!(user.panes("tab"), [0; 5]);
    terminal.send("\x02s@prod/eu\x01\r");
    user.wait_for_panes("tab", &[0, 0, 0, 0, 0, 1, 2, 3]);
}

#[test]
fn enter_opens_nothing_that_was_not_shown() {
    let user = user();
    let terminal = pick(&user);
    terminal.send("web\r");
    terminal.wait_for("before this list was shown");

    user.config(&HOSTS.replace("web[1-3]", "web[2-3]"));
    wait_on(&terminal, "web1 ");
    terminal.send("\r");
    terminal.wait_for("web1 has changed in the config");
    terminal.wait_for("3/4");
    assert_eq!(user.panes("host"), [serde_json::Value::Null]);
}

#[test]
fn an_address_comes_before_hosts_that_resemble_it_and_can_be_saved() {
    let user = User::new();
    let sshd = Sshd::builder().authorize(&user.key()).start();
    user.home.write(".ssh/known_hosts", sshd.known_hosts_line());
    let terminal = pick(&user);
    assert_has(&terminal.screen(), &["There are no hosts yet", "~/.ssh/config"]);
    let address = format!("{}@127.0.0.1:{}", Sshd::USER, sshd.port());
    terminal.send(format!("{address}\r"));
    terminal.wait_for(Sshd::PROMPT);

    terminal.send("\x02s");
    wait_on(&terminal, &address);
    terminal.send("\x13\x15lab\r");
    terminal.wait_for("Saved lab");
    let [host] = &user.json(&["hosts", "--json"])[..] else { panic!("{}", user.home.read(CONFIG)) };
    assert_eq!((&host["address"], &host["port"]), (&"127.0.0.1".into(), &sshd.port().into()));
    terminal.send("127.0.0.1");
    terminal.wait_for("1/1");
    wait_on(&terminal, "Connect to 127.0.0.1");
}

#[test]
fn the_tree_folds_and_takes_favourites_and_the_mouse() {
    let user = user();
    let terminal = pick(&user);
    wait_on(&terminal, "web1 ");
    terminal.send("\x1b[D\x1b[D");
    assert!(!wait_on(&terminal, "▸ eu 3").contains("   web2"));
    terminal.send("\x1b[<65;5;5M");
    wait_on(&terminal, "db");
    terminal.send("\x06");
    terminal.wait_for("Favourites 1");
    let screen = wait_for_count(&terminal, "db ★", 2);
    let row = screen.lines().position(|line| line.contains("web10")).unwrap() + 1;
    let click = format!("\x1b[<0;9;{row}M\x1b[<0;9;{row}m");
    terminal.send(&click);
    wait_on(&terminal, "web10");
    terminal.send(&click);
    user.wait_for_panes("host", &["web10"]);
    assert_eq!(user.home.read(".local/state/sessmux/favourites"), "db\n");
}

#[test]
fn browsing_ten_thousand_hosts_runs_nothing_and_a_crowd_is_asked_about() {
    let user = User::new();
    user.config("[hosts.'n[00001-10000]']\naddress = '127.0.0.1'\nport = 1\ngroup = 'fleet'\n");
    user.home.write(".ssh/config", "Match exec \"touch ~/ran\"\n User other\n");
    let terminal = pick(&user);
    wait_on(&terminal, "▸ fleet 10000");
    terminal.send("\x18");
    terminal.wait_for("Connect to 10000 hosts: n[00001-10000]");
    terminal.send("no\rn09876");
    assert_has(&wait_on(&terminal, "n09876"), &["Match exec"]);
    assert!(!user.home.path().join("ran").exists());
    assert_eq!(user.panes("host").len(), 1);
}

#[test]
fn a_broken_config_is_explained_and_tiny_screens_do_no_harm() {
    let user = user();
    let terminal = user.shell();
    user.config("[hosts.a]\nprot = 1\n");
    terminal.send("\x02s");
    terminal.wait_for("config.toml:2");
    user.config(HOSTS);
    terminal.send("\x12");
    terminal.wait_for("5 hosts");
    for (keys, text) in [("", "5 hosts"), ("\x04", "Are you sure"), ("\x03\x05", "Edit web1")] {
        terminal.send(keys);
        terminal.wait_for(text);
        for (columns, rows) in [(2, 2), (66, 3), (5, 4), (20, 8), (9, 7), (66, 6)] {
            terminal.resize(columns, rows);
            user.wait_for_panes("columns", &[columns.max(10)]);
        }
        terminal.resize(80, 24);
        terminal.wait_for(text);
    }
    terminal.send("\x03\x03");
    wait_closed(&terminal);
    terminal.send("\r");
    terminal.wait_for(PROMPT);
}

use serde_json::json;

use crate::user::{PROMPT, User, assert_has};

#[test]
fn hosts_come_from_the_config_and_from_ssh_config() {
    let user = User::new();
    user.config("[defaults]\nuser = 'deploy'\n[hosts.'web[9-10]']\naddress = '{name}.example.com'\ntags = ['front']\n");
    user.home
        .write(".ssh/config", "Host db1\n  HostName 192.0.2.1\n  Port 2222\n  ProxyJump gate\n");
    assert_eq!(user.run(&["hosts"]), "db1\nweb9\nweb10\n");
    assert_eq!(user.run(&["hosts", "@front", "-x", "web9"]), "web10\n");
    let db = &user.json(&["hosts", "--json", "db*"])[0];
    assert_eq!(
        [&db["address"], &db["port"], &db["user"], &db["jump"]],
        [&json!("192.0.2.1"), &json!(2222), &json!("deploy"), &json!(["gate"])]
    );
    assert_has(&user.fail(2, &["cluster", "-d", "wbe*"]), &["wbe*"]);
    assert_has(&user.run(&["check"]), &["3 hosts"]);
}

#[test]
fn a_config_error_names_its_place_and_locks_nobody_out() {
    let user = User::new();
    user.config("[ui]\nprefix = 'C-a'\n");
    user.run(&["new", "-d"]);
    user.config("[ui]\nprefix = 'C-a'\n[hosts.web1]\nadress = 'x'\n");
    for command in [&["check"][..], &["hosts"], &["connect", "-d", "web1"]] {
        assert_has(&user.fail(2, command), &["config.toml:4", "address"]);
    }
    let terminal = user.terminal(&["attach"]);
    assert_has(&terminal.wait_for("adress"), &[PROMPT.trim_end()]);
    terminal.send("\x01%");
    user.wait_for_panes("state", &["live", "live"]);
}

#[test]
fn keys_can_be_rebound_and_a_bad_binding_is_found() {
    let user = User::new();
    user.config(
        "[ui]\nprefix = '`'\n[keys]\ng = 'send --enter \"echo bound-$((6*7))\"'\nd = 'none'\n",
    );
    let terminal = user.shell();
    terminal.send("`g");
    terminal.wait_for("bound-42");
    terminal.send("`d");
    terminal.wait_for("` d does nothing");
    terminal.send("echo '<``>'\r");
    terminal.wait_for("\n<`>");

    user.config("[keys]\ng = 'splt --right'\n");
    assert_has(&user.fail(2, &["check"]), &["config.toml:2", "split"]);
}

#[test]
fn a_variable_that_holds_a_password_stays_out_of_panes() {
    let mut user = User::new();
    user.set("DB_PASSWORD", "hunter2");
    user.config("[hosts.db]\npassword = { env = 'DB_PASSWORD' }\n");
    user.run(&["new", "-d", "--", "sh", "-c", "echo \"<$DB_PASSWORD>\"; cat"]);
    user.wait_in("0", "<>");
}

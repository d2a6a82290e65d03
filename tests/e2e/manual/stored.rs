//! What a user stored with release 0.1. Never edit these samples: a later release adds its own.
//!
//! That release wrote all but the configs' first tables and the sources of hosts. Only the home
//! folder in them was changed, to `/home/user`. The vault's password is `sesame`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::page::{entries, root};
use crate::user::{User, assert_has};

const WORKSPACE: &str = ".config/sessmux/workspaces/work.toml";

fn upgraded() -> User {
    let (user, samples) = (User::new(), root().join("tests/e2e/manual/stored/0.1"));
    let home = user.home.path();
    for (from, to) in [
        ("home", home.into()),
        ("config", home.join(".config/sessmux")),
        ("state", home.join(".local/state/sessmux")),
        ("layouts", user.socket().with_added_extension("layouts")),
    ] {
        copy(&samples.join(from), &to, home.to_str().unwrap());
    }
    user
}

fn copy(from: &Path, to: &Path, home: &str) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        fs::set_permissions(to, Permissions::from_mode(0o700)).unwrap();
        entries(from).iter().for_each(|it| copy(it, &to.join(it.file_name().unwrap()), home));
    } else if let Ok(text) = fs::read_to_string(from) {
        fs::write(to, text.replace("/home/user", home)).unwrap();
    } else {
        fs::copy(from, to).unwrap();
    }
}

#[track_caller]
fn assert_work_is_open(user: &User) {
    user.wait_for_panes("state", &["live"; 4]);
    assert_eq!(user.panes("workspace"), ["work"; 4]);
    assert_eq!(user.panes("tab"), [0, 0, 1, 1]);
    assert_eq!(user.panes("host"), [json!(null), json!(null), json!("lab1"), json!("lab2")]);
    assert_eq!(user.panes("focused"), [false, true, false, false]);
    assert_eq!(user.panes("broadcast"), [false, false, true, true]);
}

#[test]
fn the_configs_load_without_a_warning() {
    let user = upgraded();
    assert_eq!(user.fail(0, &["check"]), "");
    assert_eq!(user.run(&["hosts"]), "db1\nlab1\nlab2\nweb1\n");
    let web1 = &user.json(&["hosts", "--json", "@web"])[0];
    assert_eq!((&web1["address"], &web1["user"]), (&json!("192.0.2.11"), &json!("deploy")));

    assert_eq!(user.fail(0, &["check", "--config", "every-key.toml"]), "");
    let hosts = user.run(&["hosts", "--config", "every-key.toml"]).replace('\n', " ");
    assert_eq!(hosts, "cloud-db1 console db1 gate kiosk pc pod switch web1 web2 ");
}

#[test]
fn the_workspace_opens_and_still_counts_as_unedited() {
    let user = upgraded();
    user.run(&["open", "-d", "work"]);
    assert_work_is_open(&user);
    user.run(&["rename-tab", "-t", "work", "renamed"]);
    user.run(&["save", "-t", "work"]);
    assert_has(&user.home.read(WORKSPACE), &["renamed", "[\"cat\"]"]);
}

#[test]
fn the_layout_of_a_killed_server_is_restored() {
    let user = upgraded();
    user.run(&["restore", "-d", "--run"]);
    assert_work_is_open(&user);
}

#[test]
fn the_recorded_macro_plays_from_its_key_and_the_recorded_script_runs() {
    let user = upgraded();
    let terminal = user.terminal(&["connect", "lab1"]);
    terminal.wait_for("lab$ ");
    terminal.send("\x01g");
    terminal.wait_for("\n42\n");

    user.run(&["connect", "-d", "lab2"]);
    user.wait_in("lab2", "lab$ ");
    user.run(&["run", "-t", "lab2", "answer.lua"]);
    user.wait_in("lab2", "\n42\nlab$");
}

#[test]
fn the_ledger_lets_a_new_import_update_its_host() {
    let user = upgraded();
    user.home.write("hosts.csv", user.home.read("hosts.csv").replace("2.11", "2.12"));
    assert_has(&user.run(&["import", "csv", "hosts.csv"]), &["1 updated: web1"]);
    let imported = user.home.read(".config/sessmux/conf.d/csv-hosts.toml");
    assert_has(&imported, &["192.0.2.12", "keepass = \"/web1\""]);
}

#[test]
fn the_imported_password_comes_out_of_its_vault() {
    let user = upgraded();
    let script = r#"local s = spawn{"sh", "-c", "read word; echo $word > received"}
        s:sendline(secret{ keepass = "/web1" })
        s:wait()"#;
    user.home.write("vault.lua", script);
    let mut terminal = user.terminal(&["run", "vault.lua"]);
    terminal.wait_for("assword");
    terminal.send("sesame\r");
    assert_eq!(terminal.wait_exit(), 0, "{}", terminal.screen());
    assert_eq!(user.home.read("received"), "stored-77\n");
}

#[test]
fn the_recording_plays() {
    let twice = "lab$ echo $((6 * 7))\n42\n".repeat(2);
    assert_eq!(upgraded().run(&["replay", "lab.cast"]), twice + "lab$\n");
}

#[test]
fn the_favourite_and_recent_hosts_are_listed() {
    let user = upgraded();
    let terminal = user.terminal(&["pick"]);
    ["Favourites 1", "lab2 ★", "Recent 2"].iter().for_each(|text| _ = terminal.wait_for(text));
}

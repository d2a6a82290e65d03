//! The code blocks of the manual, each given to the part of the program that reads its language.

use serde_json::json;

use super::page::{Page, blocks, pages, root};
use super::{assert_none, program, reader, sh};
use crate::user::{User, assert_has};

/// `text` is output, and `usage` takes the commands of `sh`, `console` and `ini`.
const LANGUAGES: [&str; 7] = ["console", "csv", "ini", "lua", "sh", "text", "toml"];

/// A user with the files and programs that the configs name.
fn well_equipped() -> User {
    let user = reader();
    user.home.write("work.kdbx", "");
    user.home.write("infra/inventory/hosts", "web1\n");
    program(&user, "ansible-inventory", r#"echo '{"all": {"hosts": ["ec2-1"]}}'"#);
    user
}

/// What `check` has against a config, be it only a warning.
fn objection(config: &str) -> Option<String> {
    let user = well_equipped();
    user.config(config);
    if config.contains("keepass =") && !config.contains("[vaults.") {
        user.home.write(".config/sessmux/conf.d/vault.toml", "vaults.work.path = '~/work.kdbx'");
    }
    let output = user.output(&["check"]);
    let is_clean = output.status.success() && output.stderr.is_empty();
    (!is_clean).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn is_workspace(toml: &str) -> bool {
    toml.contains("[[tabs]]")
}

#[test]
fn every_block_is_in_a_language_that_is_tested() {
    let all = pages().into_iter().flat_map(|page| page.blocks);
    let other = all.filter(|block| !LANGUAGES.contains(&&*block.language));
    assert_none("blocks are in no such language", other.map(|block| block.place).collect());
}

#[test]
fn every_config_passes_the_check_without_a_warning() {
    let configs = blocks("toml").into_iter().filter(|block| !is_workspace(&block.code));
    let configs = configs.map(|block| (block.place, block.code));
    let whole = "examples/config.toml";
    let whole = (whole.into(), std::fs::read_to_string(root().join(whole)).unwrap());
    let refused = configs
        .chain([whole])
        .filter_map(|(place, config)| Some(format!("{place}: {}", objection(&config)?)));
    assert_none("configs are refused", refused.collect());
    assert!(objection("[hosts.a]\nadress = 'b'").is_some());
}

#[test]
fn every_workspace_would_open() {
    let user = User::new();
    user.config("[hosts.'db1,web[1-3]']\n");
    user.home.write("src/shop/README", "");
    let files = Vec::from_iter(blocks("toml").into_iter().filter(|it| is_workspace(&it.code)));
    assert!(!files.is_empty());
    for block in files {
        user.home.write("example.toml", &block.code);
        let tabs = format!("{} tab", block.code.matches("[[tabs]]").count());
        assert_has(&user.run(&["open", "--dry-run", "example.toml"]), &[&tabs]);
    }
}

#[test]
fn every_script_runs_on_a_switch() {
    let mut user = User::new();
    user.home.write("switch.sh", include_str!("switch.sh"));
    user.config(
        "[hosts.switch1]\nprotocol = 'command'\ncommand = 'sh ~/switch.sh'\nprompt = '[>#]$'",
    );
    user.set("ENABLE_PW", "sesame-77");
    let mut printed = String::new();
    for block in blocks("lua") {
        user.home.write("example.lua", &block.code);
        printed += &user.run(&["run", "example.lua", "switch1"]);
    }
    assert_has(&printed, &["saved, on version 15.2\n", "15.2\nhostname sw1\nend\n"]);
}

#[test]
fn every_table_of_hosts_is_imported_whole() {
    for block in blocks("csv") {
        let user = User::new();
        user.home.write("hosts.csv", &block.code);
        let report = user.run(&["import", "csv", "hosts.csv"]);
        assert!(report.contains("Came over") && !report.contains("Left out"), "{report}");
        assert_eq!(user.run(&["hosts"]).lines().count(), block.code.lines().count() - 1);
    }
}

#[test]
fn the_edits_of_hosts_do_what_their_comments_say() {
    let user = reader();
    user.config("[hosts.nas]\n");
    let page = Page::read("docs/manager.md");
    let output = sh(&user, &format!("set -e\n{}", page.block_with("sessmux host add")));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let names = String::from_iter((1..20).map(|n| format!("web{n:02}\n")));
    assert_eq!(user.run(&["hosts"]), format!("backup\n{names}"));
    let web07 = &user.json(&["hosts", "--json", "web07"])[0];
    assert_eq!((&web07["address"], &web07["port"]), (&json!("web07.example.com"), &json!(22)));
}

#[test]
fn the_lines_for_bash_mark_its_prompts_and_commands() {
    let user = User::new();
    user.home.write("bashrc", Page::read("docs/emulator.md").block_with("PS0="));
    let terminal = user.terminal_of(&["bash", "--rcfile", "bashrc"], 80, 24);
    terminal.send("echo $((6 * 7))x\r");
    terminal.wait_for("42x");
    let output = String::from_utf8_lossy(&terminal.output()).into_owned();
    assert_has(&output, &["\x1b]133;A\x07", "\x1b]133;C\x07"]);
}

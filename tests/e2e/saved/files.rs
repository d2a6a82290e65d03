use std::os::unix::fs::{PermissionsExt, symlink};

use sessmux_harness::Sshd;

use super::{enter, file, outline, write};
use crate::user::{PROMPT, User, assert_has};

#[test]
fn a_workspace_comes_back_as_it_was_saved() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "work"]);
    enter(&user, "work", "a \"b\" é");
    user.run(&["split", "--right", "--", "sh", "-c", "echo 'it''s' $0; cat", "again"]);
    user.run(&["split", "--down"]);
    user.run(&["resize", "left", "17"]);
    user.run(&["resize", "up", "4"]);
    user.run(&["broadcast", "on"]);
    user.run(&["member", "out"]);
    user.run(&["rename-tab", "first"]);
    user.run(&["tab", "-d"]);
    assert_has(&user.run(&["save", "-t", "work", "copy"]), &["workspaces/copy.toml"]);
    let before = outline(&user, "work");
    assert_eq!(before, ["0 - 81x48 B", "0 - 115x19 B", "0 - 115x27 *", "1 - 200x50"]);
    let mode = user.home.path().join(file("copy")).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    user.run(&["kill-server"]);

    assert_eq!(user.run(&["saved"]), "copy\n");
    user.run(&["open", "-d", "copy"]);
    assert_eq!(outline(&user, "copy"), before);
    user.run(&["send", "-t", "%0", "--enter", "pwd"]);
    user.wait_in("%0", "/a \"b\" é");
    assert_has(&user.terminal(&["attach"]).wait_for("its again"), &["first", "BROADCAST 2/3"]);
}

#[test]
fn version_1_is_read_and_written_as_it_always_was() {
    let user = User::new();
    let _sshd = user.serve("web[1-3]", Sshd::builder().authorize(&user.key()));
    user.home.write("lab.toml", user.home.read(".config/sessmux/config.toml"));
    user.config("");
    user.home.write("project/sub/file", "");
    // As an editor on Windows would leave it.
    let text = include_str!("version1.toml").replace('\n', "\r\n");
    user.home.write("v1.toml", format!("\u{feff}{text}"));
    user.run(&["open", "-d", "v1.toml"]);
    let expected = [
        "0 - 200x50",
        "1 - 48x48",
        "1 - 98x11",
        "1 web1 98x35 *",
        "1 - 48x28",
        "1 - 23x18",
        "1 - 23x18",
        "2 web1 118x48 B",
        "2 web3 78x15 B",
        "2 web2 78x14",
        "2 toy 78x15 B",
        "3 web1 200x50 B",
        "3 web2 98x48 B",
    ];
    assert_eq!(outline(&user, "pinned"), expected);
    user.wait_in("%1", "project/sub");
    user.wait_in("%2", "$HOME; one word");
    user.wait_in("%3", "remote-2");
    user.run(&["save"]);
    let saved = user.home.read(file("pinned"));
    assert_eq!(saved.split_once('\n').unwrap().1, include_str!("version1.saved.toml"));
}

#[test]
fn the_example_opens() {
    let user = User::new();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/workspace.toml");
    let terminal = user.terminal(&["open", example]);
    terminal.wait_until("each pane", |screen| {
        ["config.toml", "# ]", PROMPT, "example"].iter().all(|text| screen.contains(text))
    });
    terminal.send("\x02n");
    terminal.wait_for("BROADCAST 2/3");

    // So does the part that is commented out.
    user.add_hosts("web[1-3]", 1, "tags = ['canary']");
    user.add_hosts("db1", 1, "");
    let text = std::fs::read_to_string(example).unwrap();
    write(
        &user,
        "rest",
        &text.split_once("hosts:\n#").unwrap().1.replace("\n# ", "\n").replace("\n#", ""),
    );
    let holds = user.run(&["open", "--dry-run", "rest"]);
    assert_has(&holds, &["web[1-2]  BROADCAST 2/2", "on db1: journalctl", "deploy@192.0.2.7:2222"]);
}

#[test]
fn nothing_opens_if_any_part_is_wrong() {
    let user = User::new();
    user.add_hosts("web[1-2]", 1, "");
    user.run(&["new", "-d"]);
    for (fault, says) in [
        ("comand = 'top'", "did you mean \"command\"?"),
        ("panes = [{}, { host = 'wbe1' }]", "wbe1 is not in the inventory; did you mean web1?"),
        ("panes = [{ host = 'web*' }]", "write \"hosts\""),
        ("panes = [{ hosts = 'db*' }]", "no host matches"),
        ("panes = [{ host = 'web1', folder = '/' }]", "for local panes"),
        ("panes = [{ folder = 'nowhere' }]", "there is no folder"),
        ("panes = [{ command = ['no-such-program'] }]", "there is no program"),
        ("panes = [{ hosts = 'ssh://127.0.0.1:[1-10000]' }]", "over 10000 panes"),
        ("name = 'unended", "correct the TOML"),
    ] {
        write(&user, "bad", &format!("[[tabs]]\ncommand = 'touch ran'\n[[tabs]]\n{fault}\n"));
        let dry_run = fault.contains("127.0.0.1").then_some("--dry-run");
        let error = user.fail(2, &["open", dry_run.unwrap_or("-d"), "bad"]);
        assert_has(&error, &["bad.toml:5: ", says]);
    }
    assert_has(&user.fail(2, &["open", "-d", "bda"]), &["did you mean bad?"]);
    assert_has(user.json(&["saved", "--json"])[0]["error"].as_str().unwrap(), &["bad.toml:5"]);
    write(&user, "good", "[[tabs]]\ncommand = 'touch ran'");
    assert_has(&user.fail(1, &["open", "good"]), &["needs a terminal", "-d"]);
    assert_eq!(user.panes("id"), ["%0"]);
    assert!(!user.home.path().join("ran").exists());
}

#[test]
fn it_opens_under_another_name_or_into_a_workspace_but_never_twice_by_mistake() {
    let user = User::new();
    write(&user, "pair", "[[tabs]]\n[[tabs]]\nfocus = true\ncommand = 'echo second; cat'");
    user.run(&["open", "-d", "pair"]);
    assert_has(&user.fail(1, &["open", "-d", "pair"]), &["already", "-s NAME"]);
    user.run(&["open", "-d", "-s", "other", "pair"]);
    user.run(&["open", "-d", "-t", "other", "pair"]);
    assert_eq!(user.panes("focused"), [false, true, false, true, false, false]);

    let terminal = user.terminal(&["new", "-s", "own"]);
    terminal.wait_for(PROMPT);
    terminal.send("\x02:open -t own pair\r");
    terminal.wait_for("second");
    assert_eq!(outline(&user, "own"), ["0 - 80x23", "1 - 80x23", "2 - 80x23 *"]);
}

#[test]
fn what_a_person_wrote_is_never_lost_by_saving() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "work"]);
    user.run(&["save"]);
    user.run(&["tab"]);
    user.run(&["save"]);
    assert_eq!(user.json(&["saved", "--json"])[0]["tabs"], 2);

    for copy in [".1.bak", ".2.bak"] {
        user.append(&file("work"), &format!("# my note{copy}\n"));
        let edited = user.home.read(file("work"));
        assert_has(&user.fail(1, &["save"]), &["by hand", "--force"]);
        assert_eq!(user.home.read(file("work")), edited);
        user.run(&["save", "--force"]);
        assert_eq!(user.home.read(file("work") + copy), edited);
    }
    user.config("# no workspace at all\n");
    user.fail(1, &["save", ".config/sessmux/config.toml"]);

    user.run(&["save", "./real.toml"]);
    let link = user.home.path().join(file("link"));
    symlink(user.home.path().join("real.toml"), &link).unwrap();
    user.run(&["rename-tab", "linked"]);
    user.run(&["save", "link"]);
    assert!(link.is_symlink() && user.home.read("real.toml").contains("linked"));
}

#[test]
fn a_command_runs_again_in_its_own_folder() {
    let user = User::new();
    user.home.write("deep/file", "");
    write(&user, "job", "[[tabs]]\nfolder = '~/deep'\ncommand = 'echo >> runs; exit 1'");
    user.run(&["open", "-d", "job"]);
    user.wait_for_panes("state", &["ended"]);
    user.run(&["reconnect"]);
    sessmux_harness::wait_until("the second run", || user.home.read("deep/runs") == "\n\n");
}

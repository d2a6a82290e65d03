use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::Signal;
use sessmux_harness::{Sshd, wait_until};

use super::{enter, outline, write};
use crate::user::{PROMPT, User, assert_has, signal};

const QUESTION: &str = "Restore them?";

fn live(user: &User) -> PathBuf {
    user.socket().with_added_extension("layouts").join("live.toml")
}

fn wait_until_kept(user: &User, text: &str) {
    wait_until(&format!("{text:?} in the kept layout"), || {
        std::fs::read_to_string(live(user)).is_ok_and(|layout| layout.contains(text))
    });
}

fn wait_for_the_end(user: &User) {
    let lock = std::fs::File::open(user.socket().with_added_extension("lock")).unwrap();
    wait_until("the server to end", || lock.try_lock_shared().is_ok());
}

fn kill(user: &User, with: Signal) {
    signal(user.server_pid(), with);
    wait_for_the_end(user);
}

/// A killed server had a shell, and a command that counts its runs.
fn after_a_crash() -> User {
    let user = User::new();
    user.run(&["new", "-d", "-s", "work"]);
    user.run(&["split", "--right", "--", "sh", "-c", "echo >> runs; echo running; cat"]);
    user.run(&["broadcast", "on"]);
    user.wait_in("work", "running");
    wait_until_kept(&user, "broadcast = true");
    kill(&user, Signal::KILL);
    user
}

#[test]
fn the_offer_shows_what_it_holds_and_asks_before_running_a_command() {
    for (answer, runs, broadcast) in [("y\r", "\n\n", "BROADCAST 2/2"), ("\r", "\n", "1/2")] {
        let user = after_a_crash();
        let terminal = user.terminal(&[]);
        let holds = ["work: 1 tab, 2 panes", "shell in ~, sh  BROADCAST 2/2"];
        assert_has(&terminal.wait_for(QUESTION), &holds);
        terminal.send("what\r");
        crate::user::wait_for_count(&terminal, QUESTION, 2);
        terminal.send("\r");
        assert_has(&terminal.wait_for("Run these again?"), &["in ~: sh -c 'echo >> runs;"]);
        assert_eq!(user.home.read("runs"), "\n");
        terminal.send(answer);
        terminal.wait_until("both panes", |screen| {
            screen.matches(PROMPT).count() + screen.matches("running").count() == 2
                && screen.contains(broadcast)
                && !screen.contains(QUESTION)
        });
        assert_eq!(user.home.read("runs"), runs);
        assert_has(&user.fail(1, &["restore", "--dry-run"]), &["no killed server"]);
    }
}

#[test]
fn the_offer_stands_until_it_is_answered() {
    let user = after_a_crash();
    // As a script would at each boot.
    for _ in 0..2 {
        user.run(&["new", "-d", "-s", "cron"]);
        kill(&user, Signal::TERM);
    }
    user.run(&["new", "-d"]);
    user.run(&["kill-server"]);
    let mut terminal = user.terminal(&[]);
    terminal.wait_for(QUESTION);
    terminal.send("\x03");
    terminal.wait_exit();

    for answer in ["l\r", "n\r"] {
        let terminal = user.terminal(&[]);
        let offer = terminal.wait_for(QUESTION);
        assert_eq!((offer.matches("work:").count(), offer.matches("cron:").count()), (1, 1));
        terminal.send(answer);
        terminal.wait_for(PROMPT);
    }
    user.shell();
    assert_eq!(user.panes("workspace"), ["0"]);
}

#[test]
fn a_script_says_whether_commands_run() {
    let user = after_a_crash();
    assert_has(&user.run(&["restore", "--dry-run"]), &["work: 1 tab", "Commands:", "echo >> runs"]);
    assert_has(&user.fail(2, &["restore", "-d"]), &["--run", "--no-run", "echo >> runs"]);
    user.run(&["new", "-d", "-s", "work"]);
    let racing = [(); 3]
        .map(|()| user.command(&["restore", "-d", "--run"]).stderr(Stdio::null()).spawn().unwrap());
    assert_eq!(
        racing.map(|mut it| it.wait().unwrap().success()).iter().filter(|it| **it).count(),
        1
    );
    assert_eq!(user.panes("workspace"), ["work", "work-2", "work-2"]);

    // What was restored is kept at once.
    kill(&user, Signal::KILL);
    assert_has(&user.run(&["restore", "--dry-run"]), &["work-2: 1 tab"]);
    user.run(&["restore", "--discard"]);
    user.fail(1, &["restore", "--dry-run"]);
}

#[test]
fn a_terminated_server_leaves_its_very_last_state() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "old"]);
    user.run(&["new", "-d", "-s", "new"]);
    wait_until_kept(&user, "new");
    user.run(&["split", "-t", "new", "--down"]);
    enter(&user, "new", "deep");
    let before = outline(&user, "new");
    kill(&user, Signal::TERM);

    user.run(&["restore", "-d"]);
    assert_eq!(outline(&user, "new"), before);
    let terminal = user.terminal(&[]);
    crate::user::wait_for_count(&terminal, PROMPT, 2);
    terminal.send("pwd\r");
    terminal.wait_for("/deep");
}

#[test]
fn what_was_closed_on_purpose_is_not_offered() {
    let user = User::new();
    let ends: [&[&str]; 3] =
        [&["kill-server"], &["kill", "work"], &["send", "-t", "work", "--enter", "exit"]];
    for end in ends {
        user.run(&["new", "-d", "-s", "work"]);
        wait_until_kept(&user, "work");
        user.run(end);
        wait_for_the_end(&user);
        user.fail(1, &["restore", "--dry-run"]);
    }
    user.shell();
}

#[test]
fn what_is_gone_is_named_and_the_rest_restored() {
    let user = User::new();
    let sshd = user.serve("web[1-3]", Sshd::builder().authorize(&user.key()));
    user.home.write("gone/file", "");
    let tabs = "[[tabs]]\ncluster = true\nhosts = 'web*'\n[[tabs]]\nhost = 'web2'\n\
                [[tabs]]\nfolder = '~/gone'\ncommand = 'touch ran; cat'";
    write(&user, "work", tabs);
    user.run(&["open", "-d", "work"]);
    wait_until("the command", || user.home.path().join("gone/ran").exists());
    kill(&user, Signal::TERM);
    std::fs::remove_dir_all(user.home.path().join("gone")).unwrap();

    user.config("[hosts.typo]\nadress = ''\n");
    assert_has(&user.fail(2, &["restore", "-d", "--run"]), &["config.toml:2"]);
    user.config("");
    user.add_hosts("web[1,3]", sshd.port(), "");
    let warnings = user.fail(1, &["restore", "-d", "--run"]);
    assert_has(&warnings, &["web2 is not in the inventory, so it is left out", "no folder"]);
    assert_eq!(outline(&user, "work"), ["0 web1 98x48 * B", "0 web3 98x48 B", "1 - 200x50"]);
    user.wait_in("%2", PROMPT);
    assert!(!user.home.path().join("ran").exists());
}

#[test]
fn a_damaged_layout_locks_nobody_out() {
    let user = after_a_crash();
    std::fs::write(live(&user), "version = 1\n[[workspaces").unwrap();
    let terminal = user.terminal(&[]);
    assert_has(&terminal.wait_for("Forget them?"), &["cannot restore"]);
    terminal.send("y\r");
    terminal.wait_for(PROMPT);
    user.shell();
}

#[test]
fn the_layout_is_private_and_belongs_to_its_socket() {
    let mut user = after_a_crash();
    let (file, folder) = (live(&user), live(&user).parent().unwrap().to_owned());
    assert_eq!([&file, &folder].map(|it| it.metadata().unwrap().mode() & 0o777), [0o600, 0o700]);
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    assert_has(&user.fail(1, &["restore", "-d", "--run"]), &["mode 700"]);
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o700)).unwrap();
    user.set("SESSMUX_SOCKET", "other.sock");
    user.shell();
}

#[test]
fn a_thousand_panes_are_kept_in_a_few_lines_and_only_when_they_change() {
    let user = User::new();
    user.add_hosts("web[1-1000]", 1, "");
    user.run(&["cluster", "-d", "-s", "big", "web*"]);
    user.run(&["member", "out", "web500"]);
    wait_until_kept(&user, "member = false");
    let kept = live(&user).metadata().unwrap();
    assert!(kept.len() < 600);
    // An open file keeps its inode from being used again.
    let _held = std::fs::File::open(live(&user)).unwrap();
    user.run(&["member", "out", "web500"]);
    kill(&user, Signal::TERM);
    assert_eq!(live(&user).metadata().unwrap().ino(), kept.ino());

    user.run(&["restore", "-d"]);
    let members = user.panes("broadcast");
    assert_eq!((members.len(), members.iter().position(|it| it == false)), (1000, Some(499)));
}

#[test]
fn the_history_editor_is_neither_saved_nor_kept() {
    let mut user = User::new();
    user.set("EDITOR", "tail -f");
    let saved = || {
        user.run(&["save", "-t", "work"]);
        user.run(&["open", "--dry-run", "work"])
    };
    user.run(&["new", "-d", "-s", "work"]);
    let alone = saved();
    user.run(&["edit-history"]);
    assert_eq!(saved(), alone);
    user.run(&["split", "-t", "%1", "--down", "-d"]);
    user.run(&["zoom", "-t", "%1"]);
    assert_has(&saved(), &["2 tabs, 2 panes"]);
    assert!(!user.home.read(super::file("work")).contains("zoom"));
    user.run(&["close", "-t", "%2"]);
    user.run(&["move", "-t", "%1", "--to", "%0"]);
    assert_eq!(saved(), alone);

    user.run(&["close", "-t", "%0"]);
    assert_has(&user.fail(1, &["save", "-t", "work"]), &["only a history editor"]);
    user.run(&["new", "-d", "-s", "other"]);
    user.run(&["edit-history", "-t", "other"]);
    user.run(&["rename-workspace", "-t", "other", "last"]);
    wait_until_kept(&user, "\"last\"");
    kill(&user, Signal::KILL);
    assert_eq!(user.run(&["restore", "--dry-run"]), alone.replace("work", "last"));
}

#[test]
fn the_shell_behind_the_manager_is_kept_only_once_it_is_used() {
    for is_used in [false, true] {
        let user = User::new();
        user.add_hosts("web1", 1, "");
        let terminal = user.terminal(&["pick", "-s", "picking"]);
        terminal.wait_for("web1");
        terminal.send("we");
        if is_used {
            enter(&user, "picking", "deep");
        }
        user.run(&["new", "-d", "-s", "other"]);
        wait_until_kept(&user, "\"other\"");
        kill(&user, Signal::KILL);
        assert_eq!(user.run(&["restore", "--dry-run"]).contains("picking"), is_used);
    }
}

#[test]
fn a_command_cannot_hide_a_part_of_itself() {
    let user = User::new();
    let command = r"cat; : é中 \u202E \u2066 \u200B \u00AD \uFEFF \U000E0041 \u2028 a\u00A0# b";
    let shown = r"é中 \u{202e} \u{2066} \u{200b} \u{ad} \u{feff} \u{e0041} \u{2028} a\u{a0}# b";
    write(&user, "work", &format!("[[tabs]]\ncommand = \"{command}\""));
    assert_has(&user.run(&["open", "--dry-run", "work"]), &[shown]);
    user.run(&["open", "-d", "work"]);
    kill(&user, Signal::TERM);
    assert_has(&user.run(&["restore", "--dry-run"]), &[shown]);
}

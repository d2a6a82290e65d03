//! An import that is killed leaves the config as it was, and can be run again.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rustix::process::Signal;

use crate::user::{PROGRAM, User, assert_has};

const CONFIG: &str = "# Mine\n[hosts.nas]\naddress = '192.0.2.7'\n";
const FILE: &str = ".config/sessmux/conf.d/csv-hosts.toml";
const IMPORT: [&str; 3] = ["import", "csv", "hosts.csv"];

fn set_rows(user: &User, count: usize, domain: &str) {
    let rows = String::from_iter((1..=count).map(|n| format!("web{n},web{n}.{domain}\n")));
    user.home.write("hosts.csv", format!("name,address\n{rows}"));
}

/// Imports until it succeeds. The kernel kills each try in the middle of a write, a little later
/// than the one before.
fn import_through_kills(user: &User) -> String {
    let (file, hosts) = (user.home.read(FILE), user.run(&["hosts", "--json"]));
    for blocks in 0.. {
        let mut import = Command::new("sh");
        import.args([
            "-c",
            &format!("ulimit -c 0; ulimit -f {blocks}; exec \"$@\""),
            "sh",
            PROGRAM,
        ]);
        import.args(IMPORT).env_clear().envs(user.env.clone()).current_dir(user.home.path());
        let output = import.output().unwrap();
        if output.status.success() {
            assert!(blocks > 2);
            return String::from_utf8(output.stdout).unwrap();
        }
        assert_eq!(output.status.signal(), Some(Signal::XFSZ.as_raw()), "{output:?}");
        assert_eq!(user.home.read(".config/sessmux/config.toml"), CONFIG);
        assert_eq!(user.home.read(FILE), file, "killed after {blocks} blocks");
        assert_eq!(user.run(&["hosts", "--json"]), hosts);
    }
    unreachable!()
}

#[test]
fn an_import_that_is_killed_in_any_write_changes_nothing_and_the_next_does_it_all() {
    // One makes the hosts the larger file, and the other the record that is kept of them.
    for domain in ["test".into(), format!("{}test", "a-long-name.".repeat(15))] {
        let user = User::new();
        user.config(CONFIG);
        set_rows(&user, 30, &domain);
        assert_has(&import_through_kills(&user), &["30 new"]);
        set_rows(&user, 35, &format!("new.{domain}"));
        assert_has(&import_through_kills(&user), &["5 new", "30 updated"]);
        assert_has(&user.run(&IMPORT), &["35 unchanged"]);
        assert_eq!(user.run(&["hosts"]).lines().count(), 36);
    }
}

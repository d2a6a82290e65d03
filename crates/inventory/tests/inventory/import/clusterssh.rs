use proptest::prelude::*;

use super::csv::{mangled, survives, tables};
use crate::home::{Home, assert_says, seeded};

const CLUSTERS: &str = include_str!("../../samples/clusterssh/clusters");
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/clusterssh");

fn home(files: &[(&str, &str)]) -> Home {
    let home = Home::new("", "");
    files.iter().for_each(|(name, text)| _ = home.write(&format!(".clusterssh/{name}"), text));
    home
}

#[test]
fn each_tag_opens_what_it_opened() {
    let home = Home::new("", "");
    let imported = home.import("clusterssh", SAMPLE);
    let logins = |tag| {
        let hosts = home.list(tag).hosts.into_iter();
        let mut all =
            Vec::from_iter(hosts.map(|it| format!("{}@{}:{}", it.user, it.address, it.port)));
        all.sort();
        all
    };
    assert_eq!(
        home.names("@web"),
        "2001:db8::7 web08.example.com web09.example.com web10.example.com"
    );
    assert_eq!(home.host("2001:db8::7").port, 2200);
    assert_eq!(logins("@asroot"), ["root@db1.example.com:2222", "root@db2.example.com:22"]);
    assert!(logins("@db").contains(&"postgres@db1.example.com:2222".into()));
    assert_eq!(logins("@shop").len(), 7);
    assert_eq!(home.names("@rack2"), "web08.example.com");
    assert_says(&imported.toml, &["[macros.whoami]", r#"send = "echo {user} at {name}\r""#]);
    assert_says(&imported.report, &["\"version\"", "several users"]);
    assert!(!imported.report.contains("ConnectTimeout"));
}

#[test]
fn a_file_is_read_by_its_name() {
    let home = home(&[
        ("work.tags", "web1 a b\r\nlonely\r\n"),
        ("work", "\u{feff}c db{a..b} \\\r\n db{4..5,9}\r\n"),
    ]);
    home.import("clusterssh", ".clusterssh/work.tags");
    home.import("clusterssh", ".clusterssh/work");
    assert_eq!(home.names("@b"), "web1");
    assert_eq!(home.names("*"), "db4 db5 db9 dba dbb lonely web1");
    assert_says(&home.import_error("clusterssh", ".config"), &["no clusters"]);
}

#[test]
fn the_config_beside_the_file_gives_the_route() {
    let config = "user=ann\nssh_args=-J gate\nextra_cluster_file=~/.clusterssh/more\n\
                  external_cluster_command=/bin/false\nclusters = old\nold = db1\n";
    let home =
        home(&[("config", config), ("clusters", "all gate web1\nb x\n"), ("more", "b root@y")]);
    let imported = home.import("clusterssh", ".clusterssh/clusters");
    assert_eq!(home.names("*"), "db1 gate web1 y");
    assert_eq!((home.host("web1").jump, home.host("gate").jump), (vec!["gate".into()], vec![]));
    assert_eq!((home.host("web1").user, home.host("y").user), ("ann".into(), "root".into()));
    assert_says(&imported.report, &["external_cluster_command"]);

    let home = self::home(&[("config", "command_pre=proxychains"), ("clusters", "all web1")]);
    assert_says(&home.import("clusterssh", ".clusterssh").report, &["command_pre", "No hosts"]);
}

#[test]
fn a_second_user_keeps_the_route_of_ssh_config() {
    let ssh_config = "Host db\n HostName 192.0.2.9\n ProxyJump gate\n IdentityFile /k\n\
                      Host odd\n ProxyCommand dial %h\n";
    let home = Home::new("", ssh_config);
    home.write("list", "a db odd\nb root@a\n");
    let imported = tables(home.import("clusterssh", "list"));
    let host = home.host("db-root");
    assert_eq!((&*host.address, &*host.user, &*host.jump[0]), ("192.0.2.9", "root", "gate"));
    assert_says(&imported.toml, &["identity = \"/k\""]);
    assert_says(&imported.report, &["odd-root: it needs a name of its own"]);
}

#[test]
fn loops_end_and_bad_members_stop_no_others() {
    let home = home(&[("clusters", "a b web1=80x24+0+0\nb a web* x{3..1} `id`\ndb db ::1/2200\n")]);
    let report = home.import("clusterssh", ".clusterssh").report;
    assert_eq!((home.names("@b"), home.names("@db")), ("web1".into(), "::1 db".into()));
    assert_says(&report, &["line 2 of clusters: a range", "pattern", "window", "3 not imported"]);
}

#[test]
fn an_explosion_is_refused() {
    let chain = String::from_iter((0..2000).map(|n| format!("t{n} t{}\n", n + 1)));
    for text in ["a h{1..99999999999}", "a {1..999}{1..999}{1..999}", &chain] {
        let error = home(&[("clusters", text)]).import_error("clusterssh", ".clusterssh");
        assert_says(&error, &["100,000 hosts"]);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn mangled_files_do_no_harm(text in mangled(CLUSTERS)) {
        survives("clusterssh", &text);
    }
}

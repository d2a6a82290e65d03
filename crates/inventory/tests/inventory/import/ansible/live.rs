//! `[sources.NAME]`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use sessmux_inventory::Catalog;

use super::INI;
use crate::home::{CONFIG, Home, assert_says};

const HOSTS: &str = ".config/sessmux/hosts";
const COUNTED: &str = "[sources.cloud]\ncommand = 'echo >> runs; cat hosts'\ncache = '1h'\n";
const OWN: &str = "[hosts.nas]\naddress = '192.0.2.7'\njump = 'gate.example.org'\n";

fn home(config: &str) -> Home {
    let mut home = Home::new(config, "");
    home.environment.set("PATH", std::env::var_os("PATH").unwrap());
    home.write(HOSTS, INI);
    home
}

fn runs(home: &Home) -> usize {
    fs::read(home.path(".config/sessmux/runs")).map_or(0, |it| it.len())
}

#[test]
fn a_file_is_followed_and_the_users_tables_come_first() {
    let home = home(
        "[sources.shop]\nansible = 'hosts'\n[hosts.db-a]\nuser = 'me'\ntags = 'mine'\n[defaults]\nprotocol = 'telnet'\n",
    );
    let db = home.host("@mine");
    assert_eq!((&*db.address, db.port, &*db.user), ("db-a.example.net", 2200, "me"));
    assert_eq!((db.protocol.to_string(), db.jump), ("ssh".into(), vec!["gate.example.com".into()]));
    home.write(".config/sessmux/group_vars/db.yml", "ansible_port: 2201");
    assert_eq!(home.host("db-b").port, 2201);

    home.write(HOSTS, "[web\n");
    assert_says(
        &home.list("db-b").warnings.join("\n"),
        &["source shop", "hosts:1", "using its hosts of"],
    );
    assert_eq!(home.host("db-b").port, 2201);
    home.write(HOSTS, "other\n");
    assert_says(&home.error("db-a"), &["no longer has that host"]);
}

#[test]
fn a_command_runs_once_for_many_loads_and_its_cache_is_private() {
    let home = home(COUNTED);
    home.load().unwrap();
    assert_eq!(runs(&home), 0);
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(home.names("@db"), "db-a db-b")))
    });
    assert_eq!(runs(&home), 1);
    let files =
        Vec::from_iter(fs::read_dir(home.path(".local/state/sessmux/sources")).unwrap().flatten());
    assert_eq!(files.len(), 2);
    for file in files {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!fs::read_to_string(file.path()).unwrap().contains("hunter2"));
    }
    home.write(HOSTS, "[db]\ndb-c\n");
    assert_eq!(home.names("@db"), "db-a db-b");
    home.load().unwrap().refresh().unwrap();
    assert_eq!((&*home.names("@db"), runs(&home)), ("db-c", 2));
}

#[test]
fn a_failing_command_leaves_the_old_hosts_and_does_not_nag() {
    let home = home(&format!("{COUNTED}[hosts.plain]\n"));
    home.host("db-a");
    // As ansible-inventory answers when it can read nothing.
    home.write(HOSTS, r#"{"_meta": {"hostvars": {}}, "all": {"children": ["ungrouped"]}}"#);
    assert_says(&home.load().unwrap().refresh().unwrap_err().to_string(), &["no usable hosts"]);
    fs::remove_file(home.path(HOSTS)).unwrap();
    let error = home.load().unwrap().refresh().unwrap_err().to_string();
    assert_says(&error, &["source cloud", "exit status: 1", "cat: hosts", "using its hosts of"]);
    assert_eq!(home.list("@db").warnings, [""; 0]);
    assert_eq!(home.host("db-a").jump, ["gate.example.com"]);
    assert_eq!(home.host("plain").address, "plain");
    assert_says(&home.error("db-new"), &["is not dialled"]);
    assert_says(&home.load().unwrap().check().unwrap().warnings.join("\n"), &["exit status: 1"]);
    assert_eq!(runs(&home), 3);
}

#[test]
fn a_source_that_never_answered_stops_only_the_names_that_may_be_its_own() {
    let source = "[sources.cloud]\ncommand = 'sleep 600'\ntimeout = '1s'\ncache = '1h'\n";
    let home =
        home(&format!("{source}{OWN}[hosts.db-a]\nuser = 'me'\n[hosts.far]\njump = 'db-b'\n"));
    assert_says(&home.list("nas").warnings.join("\n"), &["`timeout` of 1s", "hosts are missing"]);
    assert_eq!(home.list("nas").warnings, [""; 0]);
    assert_eq!(home.list("n*").warnings.len(), 1);
    assert_eq!(home.host("nas").address, "192.0.2.7");
    assert_eq!(home.host("ssh://db-b").address, "db-b");
    for name in ["db-a", "db-b", "192.0.2.9", "far"] {
        assert_says(&home.error(name), &["is not dialled", "source cloud", "--refresh"]);
    }
    assert_says(&home.error("@db"), &["no host matches", "source cloud"]);
    assert_says(&home.load().unwrap().check().unwrap_err().to_string(), &["source cloud"]);
}

#[test]
fn a_name_that_is_left_out_or_in_dispute_is_not_dialled() {
    let sources = "[sources.a]\nansible = 'hosts'\n[sources.b]\nansible = '~/other'\n";
    let home = home(sources);
    home.write("other", "canary ansible_host=192.0.2.99\nodd ansible_host='{{ x }}'\nfar ansible_ssh_args='-J canary'\n");
    assert_says(&home.list("db-a").warnings.join("\n"), &["1 host left out"]);
    assert_eq!(home.list("db-a").warnings, [""; 0]);
    assert_says(&home.error("odd"), &["ansible_host refers"]);
    assert_says(&home.error("canary"), &["`prefix`"]);
    assert_says(&home.error("far"), &["canary is not dialled"]);
    home.write(CONFIG, format!("{sources}prefix = 'b-'\n"));
    assert_eq!(home.host("canary").address, "192.0.2.9");
    let far = home.host("b-far");
    assert_eq!((&*far.address, &*far.via[0].address), ("far", "192.0.2.99"));
}

#[test]
fn editing_a_live_host_writes_only_what_differs() {
    let home = home(COUNTED);
    let catalog = || Catalog::load(None, &home.environment).unwrap();
    let (db, value) = (["db-a".to_owned()], |key: &str, text: &str| [(key.into(), text.into())]);
    for refused in [
        catalog().remove(&db),
        catalog().set(&db, &value("name", "x")),
        catalog().set(&db, &value("jump", "")),
    ] {
        assert_says(&refused.err().unwrap().to_string(), &["the source cloud"]);
    }
    catalog().set(&db, &value("user", "me")).unwrap();
    assert!(
        fs::read_to_string(home.path(CONFIG)).unwrap().ends_with("[hosts.db-a]\nuser = \"me\"\n")
    );
    catalog().add("twin", Some("db-a"), &[]).unwrap();
    let twin = home.host("twin");
    assert_eq!((&*twin.address, &*twin.user, twin.jump.len()), ("db-a.example.net", "me", 1));
    assert_says(&catalog().remove(&db).unwrap().warnings.join("\n"), &["still a host"]);
    assert_eq!((&*home.host("db-a").user, runs(&home)), ("deploy", 1));
}

//! What holds for every source, tried with the simplest.

use std::path::Path;

use sessmux_inventory::Import;

use crate::home::{CONFIG, Home, assert_says};

const FILE: &str = ".config/sessmux/conf.d/csv-hosts.toml";

fn home(config: &str, ssh_config: &str, rows: &str) -> Home {
    let home = Home::new(config, ssh_config);
    set_rows(&home, rows);
    home
}

fn set_rows(home: &Home, rows: &str) {
    home.write("hosts.csv", format!("name,address,group,jump,password\n{rows}"));
}

fn read(home: &Home) -> String {
    std::fs::read_to_string(home.path(FILE)).unwrap()
}

fn addresses(home: &Home) -> String {
    let hosts = home.list("").hosts.into_iter();
    Vec::from_iter(hosts.map(|host| format!("{}={}", host.name, host.address))).join(" ")
}

#[test]
fn importing_again_follows_the_source_and_keeps_what_the_user_did() {
    let home = home("", "", "a,a1\nb,b1\nc,c1\nd,d1\ne,e1\n");
    home.import("csv", "hosts.csv");
    let first = read(&home);
    assert_says(&home.import("csv", "hosts.csv").report, &["5 unchanged: a,b,c,d,e"]);
    assert_eq!(read(&home), first);

    let edited = (first.replace("[hosts.a]", "# mine\n[hosts.a]"))
        .replace("\"b1\"", "\"b9\"")
        .replace("[hosts.c]", "[hosts.renamed]");
    home.write(FILE, format!("{edited}\n[hosts.own] # too\n").replace('\n', "\r\n"));
    set_rows(&home, "f,f2\na,a2\nb,b2\nc,c2\nd,d1\n");
    let report = home.import("csv", "hosts.csv").report;
    assert_says(&report, &["1 new: f", "1 updated: a", "1 unchanged: d", "b: you have edited"]);
    assert_says(&report, &["c: you have removed or renamed", "e: no longer in the source"]);
    assert_eq!(addresses(&home), "a=a2 b=b9 d=d1 e=e1 f=f2 own=own renamed=c1");
    assert_says(&read(&home), &["# mine\r\n[hosts.a]\r\n", "[hosts.own] # too\r\n"]);

    let mut forced = Import::new("csv", Path::new("hosts.csv"));
    forced.force = true;
    home.try_import(&forced, None).unwrap();
    assert_eq!(addresses(&home), "a=a2 b=b2 c=c2 d=d1 e=e1 f=f2 own=own renamed=c1");
}

#[test]
fn a_copy_of_the_source_adds_only_what_is_new() {
    let home = home("", "", "web,w1,eu\nweb,w2,us\ngate,g\ndb,d,,gate\n");
    home.import("csv", "hosts.csv");
    let copy = std::fs::read_to_string(home.path("hosts.csv")).unwrap() + "new,n,,gate\n";
    home.write("other/hosts.csv", copy);
    let report = home.import("csv", "other/hosts.csv").report;
    assert_says(&report, &["1 new: new", "csv-hosts-2.toml", "has a host of this name already"]);
    assert_eq!(addresses(&home), "db=d eu-web=w1 gate=g new=n us-web=w2");
}

#[test]
fn no_name_comes_to_mean_another_machine() {
    let config = "[hosts.web]\naddress = 'mine'\n[hosts.far]\njump = 'gate'\n\
                  [groups.prod]\nuser = 'ops'";
    let ssh_config = "Host db\n HostName theirs\nHost same\n HostName s\n Port 2222\n";
    let rows = "web,w,prod\ndb,d\ngate,g\nsame,,lab\nMy NAS (old),n\nbehind,b,,db\n";
    let home = home(config, ssh_config, rows);
    let report = home.import("csv", "hosts.csv").report;
    assert_eq!(
        addresses(&home),
        "behind=b db=theirs db-2=d far=far gate-2=g My-NAS-old=n prod-web=w same=s web=mine"
    );
    assert_eq!(home.host("behind").via[0].address, "d");
    assert_eq!((home.host("same").port, home.names("@lab")), (2222, "same".into()));
    assert_says(&report, &["prod-web: was \"web\"", "another machine", "your routes dials"]);
    assert_says(&report, &["prod-web: also gets the settings of your group prod"]);
}

#[test]
fn a_host_never_loses_its_route() {
    let rows = "gate,10.0.0.010\nmid,m,,gate\nend,e,,mid\nx,x,,y\ny,y,,x\n\
                twin,t1,eu\ntwin,t2,us\nunsure,u,,twin\nfine,f\n";
    let home = home("", "", rows);
    let report = home.import("csv", "hosts.csv").report;
    assert_eq!(home.names(""), "eu-twin fine us-twin");
    assert_says(&report, &["octal", "jump host gate is not", "jump host mid is not"]);
    assert_says(&report, &["through itself", "several rows", "6 not imported"]);
}

#[test]
fn passwords_move_into_a_vault_and_stay_there() {
    let config = "[vaults.new]\npath = 'own.kdbx'\n[hosts.own]\npassword = { keepass = 'x' }";
    let home = home(config, "", "a,a1,prod/eu,,hunter2\nb,b1\n");
    let plain = home.import("csv", "hosts.csv");
    assert_says(&plain.report, &["1 password became { ask = true }", "--secrets"]);

    let (stored, vault) = home.import_secrets("csv", "hosts.csv", None);
    assert_says(&stored.toml, &[r#"password = { keepass = "/prod/eu/a", vault = "new-2" }"#]);
    assert_eq!(vault.field("/prod/eu/a", None).unwrap().expose(), "hunter2");

    let bytes = std::fs::read(home.path("new.kdbx")).unwrap();
    assert_eq!(home.import("csv", "hosts.csv").toml, stored.toml);
    assert_eq!(home.import_secrets("csv", "hosts.csv", None).0.toml, stored.toml);
    assert_eq!(std::fs::read(home.path("new.kdbx")).unwrap(), bytes);
    assert!(!format!("{plain:?}{stored:?}").contains("hunter2"));
}

#[test]
fn nothing_is_written_over_a_change_or_into_a_broken_config() {
    let home = home("", "", "a,a1,,,hunter2\n");
    let mut import = Import::new("csv", Path::new("hosts.csv"));
    let prepared = import.prepare(&home.environment, &|_| None).unwrap();
    home.write(CONFIG, "[hosts.a]\n");
    assert_says(&prepared.write(None).unwrap_err().to_string(), &["changed meanwhile"]);

    import.secrets = Some(home.write("mine.kdbx", "precious"));
    assert_says(&home.try_import(&import, None).unwrap_err().to_string(), &["mine.kdbx exists"]);
    home.write(CONFIG, "[hosts.a]\nprot = 1\n");
    assert_says(&home.import_error("csv", "hosts.csv"), &["config.toml:2"]);
    assert!(!home.path(FILE).exists());
}

#[test]
fn text_of_the_source_stays_text() {
    let home = home("", "", "");
    let rows =
        "name,address,rack\n\"a\u{1b}[2J]\n[hosts.b\",a1,\"\u{9b}{name}'\"\"\"\nc\u{202e},{name}\n";
    home.write("hosts.csv", rows);
    let imported = home.import("csv", "hosts.csv");
    assert_eq!(home.names(""), "a-2J-hosts.b");
    let all = imported.toml + &imported.report;
    assert!(!all.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{all:?}");
}

#[test]
fn a_host_that_is_refused_later_is_said_to_stay() {
    let home = home("", "", "a,a1\n");
    home.import("csv", "hosts.csv");
    set_rows(&home, "a,a2,,a\n");
    let report = home.import("csv", "hosts.csv").report;
    assert_says(&report, &["a: not imported this time", "its own jump host"]);
    assert_eq!(addresses(&home), "a=a1");
}

#[test]
fn a_report_of_many_hosts_fits_a_screen_and_is_whole_in_a_file() {
    let rows = String::from_iter((0..600).map(|n| format!("rack {n}{n:x}z{n},h{n}\n")));
    let home = home("", "", &format!("{rows}bad,10.0.0.999\n"));
    let import = Import::new("csv", Path::new("hosts.csv"));
    let prepared = import.prepare(&home.environment, &|_| None).unwrap();
    let screen = prepared.report().fitted(true, 80);
    assert!(screen.lines().count() < 24, "{screen}");
    assert!(screen.lines().all(|line| line.len() <= 80 || !line.contains(' ')), "{screen}");
    assert_says(&screen, &["600 new:\n", "600 of them: blanks", "bad (row 602)", "whole lists"]);
    assert_eq!(prepared.report().text(true).matches("rack-599257z599").count(), 2);
}

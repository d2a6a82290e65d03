//! SecureCRT's session folders and XML exports.

use std::path::Path;

use proptest::prelude::*;
use sessmux_inventory::Import;

use crate::home::{Home, assert_says, seeded};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/securecrt");
const EXPORT: &str = include_str!("../../samples/securecrt.xml");
const SWITCH: &str = include_str!("../../samples/securecrt/Sessions/Lab/switch.ini");
const WITH_PASSPHRASE: &str = include_str!("../../samples/securecrt-passphrase.ini");

fn home_with(path: &str, bytes: impl AsRef<[u8]>) -> Home {
    let home = Home::new("", "");
    home.write(path, bytes);
    home
}

fn hosts(toml: &str) -> &str {
    toml.split_once("\n\n").unwrap().1
}

#[test]
fn a_config_folder_comes_over() {
    let home = Home::new("", "");
    let imported = home.import("securecrt", FOLDER);
    assert_eq!(home.names("*"), "console db gate pc switch web");
    assert_says(
        &imported.toml,
        &[
            "# The way in\n# Rack 4\n[hosts.gate]\naddress = \"gate.example.com\"\nport = 2222",
            "proxy = \"socks5://ada%40corp@proxy.example.com:1081\"",
            "before = \"vpn-up\"\nidentity = \"~/.ssh/ada\"\nforward_agent = true",
            "baud = 115200\ndata_bits = 7\nparity = \"even\"\nstop_bits = 2\nflow_control = \"hardware\"",
            "protocol = \"rdp\"\naddress = \"192.0.2.30\"\nuser = 'CORP\\ada'",
            "{ expect = \"ogin:\", send = \"admin\\r\" },\n  { expect = \"assword:\", secret = { ask = true } }",
            "{ expect = \"sw1>\" },\n  { sleep = \"1s\" },\n  { send = \"enable\\r\" }",
            "send = \"echo {{name}}\\r\"",
            "auto_login = false\nline_delay = \"50ms\"\nchar_delay = \"2ms\"\nwait_for_prompt = true",
            "keepalive = { every = \"120s\", send = \" \\u0008\" }\nencoding = \"gbk\"",
            "group = \"Prod/EU\"\njump = [\"gate\"]",
            r#"["L 5432:localhost:5432", "L 8080:[2001:db8::1]:80", "D 1080", "R 2200:192.0.2.9:22"]"#,
            "log = { file = \"~/logs/{name}-{date}.log\", timestamps = true }",
            "user = \"deploy\"\ngroup = \"Prod\"\njump = [\"db\"]",
        ],
    );
    assert_eq!(imported.toml.matches("line_delay").count(), 1);
    assert!(!format!("{imported:?}").contains("unhidden"));
    assert_says(
        &imported.report,
        &[
            "vax: sessmux has no protocol RLogin",
            "hidden: its firewall \"Helper\"",
            r"db: the key C:\Users\ada\db",
            "db: a forward listens on loopback only",
            "console: a COM port",
            "switch: the keyword set \"Cisco\"",
        ],
    );
}

#[test]
fn an_export_gives_what_its_folder_gives() {
    let folder = Home::new("", "").import("securecrt", FOLDER);
    let export = home_with("all.xml", EXPORT).import("securecrt", "all.xml");
    assert_eq!(hosts(&export.toml), hosts(&folder.toml));
}

#[test]
fn passwords_of_each_form_reach_the_vault() {
    let (_, vault) = Home::new("", "").import_secrets("securecrt", FOLDER, None);
    for (entry, password) in [
        ("Prod/EU/db", "pä55 {word}"),
        ("Prod/web", "shared"),
        ("Lab/pc", "old förm"),
        ("Edge/gate (proxy_password)", "proxied"),
        ("Lab/switch (login)", "unhidden"),
        ("Lab/switch (login-2)", "hidden"),
    ] {
        assert_eq!(vault.field(entry, None).unwrap().expose(), password);
    }
}

#[test]
fn a_config_passphrase_is_asked_for_only_with_secrets() {
    let plain = Import::new("securecrt", Path::new("db.ini"));
    let home = home_with("db.ini", WITH_PASSPHRASE);
    let prepared = plain.prepare(&home.environment, &|_| panic!("it asked")).unwrap();
    assert_says(&prepared.report().text(true), &["logon actions", "import with --secrets"]);

    let mut import = plain.clone();
    import.secrets = Some(home.path("new.kdbx"));
    let wrong = home.try_import(&import, Some("wrong")).unwrap_err();
    assert_says(&wrong.to_string(), &["passphrase is wrong"]);
    assert_says(&home.try_import(&import, None).unwrap().report, &["SESSMUX_IMPORT_PASSWORD"]);

    let (imported, vault) = home.import_secrets("securecrt", "db.ini", Some("sesame"));
    assert_eq!(vault.field("db", None).unwrap().expose(), "hunter2");
    assert_says(&imported.toml, &["{ expect = \"again:\", password = true }"]);
}

#[test]
fn a_session_whose_route_is_in_doubt_is_refused_alone() {
    let home = home_with("Sessions/good.ini", "S:\"Hostname\"=192.0.2.1\n");
    for (name, line) in [
        ("orphan", "S:\"Firewall Name\"=Session:gone"),
        ("proxied", "S:\"Firewall Name\"=Office"),
        ("torn", "Firewall Name\"=Office"),
        ("port", "D:\"[SSH2] Port\"=ssh"),
        ("hen", "S:\"Firewall Name\"=Session:egg"),
        ("egg", "S:\"Firewall Name\"=Session:hen"),
    ] {
        home.write(&format!("Sessions/{name}.ini"), format!("S:\"Hostname\"=192.0.2.2\n{line}\n"));
    }
    std::os::unix::fs::symlink(".", home.path("Sessions/loop")).unwrap();
    let report = home.import("securecrt", "Sessions").report;
    assert_eq!(home.names("*"), "good");
    assert_says(
        &report,
        &[
            "\"gone\" is not in the source",
            "\"Office\" was not found",
            "torn: line 2",
            "port: its port",
        ],
    );
}

#[test]
fn logon_actions_come_over_whole_or_not_at_all() {
    let session = "S:\"Hostname\"=192.0.2.1\nD:\"Use Login Script\"=00000001\n\
                   Z:\"Login Script V3\"=00000002\n 0\x1f$\x1f\\v\x1f\n 0\x1f$\x1fy\x1f\n";
    let imported = home_with("a.ini", session).import("securecrt", "a.ini");
    assert!(!imported.toml.contains("login"));
    assert_says(&imported.report, &["logon actions: one is of an unknown form"]);
}

#[test]
fn other_line_ends_and_encodings_give_the_same() {
    let clean = home_with("switch.ini", SWITCH).import("securecrt", "switch.ini");
    let text = format!("\u{feff}{}\r\n", SWITCH.replace('\n', "\r\n"));
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), wide, SWITCH.replace('\n', "\r").into_bytes()] {
        let saved = home_with("switch.ini", bytes).import("securecrt", "switch.ini");
        assert_eq!(hosts(&saved.toml), hosts(&clean.toml));
    }
}

#[test]
fn a_password_in_a_description_stays_out() {
    let session = "S:\"Hostname\"=a\nZ:\"Description\"=00000002\n Root password:\n hunter2\n";
    let imported = home_with("a.ini", session).import("securecrt", "a.ini");
    assert_eq!(hosts(&imported.toml).trim(), "[hosts.a]");
    assert_says(&imported.report, &["a: its description"]);
}

#[test]
fn another_file_is_named_as_such() {
    assert_says(&home_with("a", "").import_error("securecrt", "a"), &["it is empty"]);
    assert_says(
        &home_with("a", "<Connections/>").import_error("securecrt", "a"),
        &["not a SecureCRT export"],
    );
    assert_says(&home_with("a", "<VanDyke/>").import_error("securecrt", "a"), &["no sessions"]);
    assert_says(
        &home_with("a", "\nHost web").import_error("securecrt", "a"),
        &["a:2", "not a SecureCRT setting"],
    );
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn mangled_input_never_panics(
        sample in prop::sample::select(&[EXPORT, SWITCH][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..8_usize, "[<>\"/=|,\\\\ \n0-9a-fé]{0,3}"), 1..4),
    ) {
        let mut text = Vec::from_iter(sample.chars());
        for (at, length, new) in edits {
            let at = at.index(text.len() - length);
            text.splice(at..at + length, new.chars());
        }
        let home = home_with("a.ini", String::from_iter(text));
        _ = home.try_import(&Import::new("securecrt", Path::new("a.ini")), None);
    }
}

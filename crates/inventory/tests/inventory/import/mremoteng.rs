//! mRemoteNG's connection files.

use std::path::Path;

use proptest::prelude::*;
use sessmux_inventory::Import;

use crate::home::{Home, assert_says, seeded};

const FILE: &str = "confCons.xml";
const SAMPLE: &str = include_str!("../../samples/mremoteng.xml");
const WITH_MASTER: &str = include_str!("../../samples/mremoteng-master.xml");
const WHOLE: &str = include_str!("../../samples/mremoteng-whole.xml");
const OLD_WHOLE: &str = include_str!("../../samples/mremoteng-old-whole.xml");
const MASTER: &str = "sésame";

fn home_with(text: &str) -> Home {
    let home = Home::new("", "");
    home.write(FILE, text);
    home
}

fn error(text: &str) -> String {
    home_with(text).import_error("mremoteng", FILE)
}

#[test]
fn connections_come_over_with_what_they_inherit() {
    let home = home_with(SAMPLE);
    let imported = home.import("mremoteng", ".");
    assert_eq!(home.names("*"), "db gate kiosk pc switch");
    assert_says(
        &imported.toml,
        &[
            "user = \"ada\"\ngroup = \"Prod\"\nforward_agent = true\nforward = \"L 8080:localhost:80\"",
            "# Production\n[hosts.db]\naddress = \"192.0.2.10\"\nport = 2222\nuser = \"deploy\"",
            "group = \"Prod/EU\"\ntags = [\"favorite\"]\njump = [\"gate\"]",
            "send = \"cd /srv/{{name}}\\r\"",
            "mac = \"02-00-5E-10-00-01\"\nvars = { user_field = \"rack 4\" }",
            r#"{ size = "1600x900", depth = 32, domain = "CORP", admin = true, options = ["/g:rd.example.com", "/gu:gw"] }"#,
            "desktop = { view_only = true }\nproxy = \"socks5://ada@proxy.example.com:1081\"",
            "auto_login = false",
        ],
    );
    assert_says(
        &imported.report,
        &[
            "wiki: sessmux has no protocol HTTPS",
            "stray: its SSH tunnel \"pc\"",
            "vault: its RD gateway takes a smart card",
            "db: the external tool \"VPN\"",
            "switch: the PuTTY session \"Serif\"",
        ],
    );
}

#[test]
fn passwords_reach_the_vault_and_a_damaged_one_is_named() {
    let (imported, vault) = home_with(SAMPLE).import_secrets("mremoteng", FILE, None);
    assert_eq!(vault.field("Prod/EU/db", None).unwrap().expose(), "pä55 {word}");
    assert_eq!(vault.field("kiosk (proxy_password)", None).unwrap().expose(), "proxied");
    assert_says(&imported.report, &["switch: a stored password: it is damaged"]);
    assert_says(&imported.toml, &["user = \"admin\"\npassword = { ask = true }"]);
}

#[test]
fn a_master_password_opens_each_form_and_is_asked_for_once() {
    for text in [WITH_MASTER, WHOLE, OLD_WHOLE] {
        let home = home_with(text);
        let mut import = Import::new("mremoteng", Path::new(FILE));
        import.secrets = Some(home.path("new.kdbx"));
        let wrong = home.try_import(&import, Some("wrong")).unwrap_err();
        assert_says(&wrong.to_string(), &["master password is wrong"]);

        let answer = std::cell::Cell::new(Some(sessmux_secrets::Secret::new(MASTER.into())));
        import
            .prepare(&home.environment, &|_| Some(answer.take().expect("it asked twice")))
            .unwrap();
        let (_, vault) = home.import_secrets("mremoteng", FILE, Some(MASTER));
        assert_eq!(vault.field("web", None).unwrap().expose(), "hunter2");
    }
}

#[test]
fn without_secrets_only_an_encrypted_file_needs_its_password() {
    let import = Import::new("mremoteng", Path::new(FILE));
    let prepared = import.prepare(&home_with(WITH_MASTER).environment, &|_| panic!("it asked"));
    assert_says(prepared.unwrap().text(), &["password = { ask = true }"]);
    for text in [WHOLE, OLD_WHOLE] {
        assert_says(&error(text), &["master password", "SESSMUX_IMPORT_PASSWORD"]);
    }
    assert_says(
        &error(&WHOLE.replace("\"AES\"", "\"Serpent\"")),
        &["Serpent-GCM is not supported"],
    );
}

#[test]
fn ssh_options_are_read_as_putty_reads_them() {
    let import = |options: &str| {
        let node =
            format!("<Node Name='a' Hostname='192.0.2.1' Protocol='SSH2' SSHOptions='{options}'/>");
        home_with(&format!("<Connections>{node}</Connections>")).import("mremoteng", FILE)
    };
    let imported = import(r#"-pw hunter2 -P 2200 -i "C:\My Keys\a.ppk" -m run.txt -noagent"#);
    assert_says(&imported.toml, &["port = 2200\npassword = { ask = true }"]);
    assert_says(&imported.report, &[r"C:\My Keys\a.ppk", "PuTTY's option -m", "no key for"]);
    assert!(!format!("{imported:?}").contains("hunter2"));
    assert_says(&import("-proxycmd nc").report, &["its route is PuTTY's -proxycmd"]);
}

#[test]
fn a_password_in_a_description_or_a_user_field_stays_out() {
    let node = "<Node Name='a' Hostname='a' Protocol='SSH2' Descr='Password: hunter2' UserField='pw=hunter2'/>";
    let imported =
        home_with(&format!("<Connections>{node}</Connections>")).import("mremoteng", FILE);
    assert!(!format!("{imported:?}").contains("hunter2"));
    assert_says(&imported.report, &["1 new: a", "its description", "its user field"]);

    let (_, vault) = home_with(SAMPLE).import_secrets("mremoteng", FILE, None);
    let password = vault.field("/Prod/EU/db", None).unwrap();
    let text = SAMPLE.replace("rack 4", &format!("deploy / {}", password.expose()));
    assert_says(&home_with(&text).import("mremoteng", FILE).report, &["db: its user field"]);
}

#[test]
fn bad_xml_and_limits_are_named() {
    assert_says(&error("\n<Connections>\n<Node a=b/>"), &["confCons.xml:3", "bad XML"]);
    assert_says(&error("<Connections>\n<Node/>\n"), &["confCons.xml:2", "cut short"]);
    assert_says(&error("<!DOCTYPE a [<!ENTITY b 'c'>]><Connections/>"), &["DOCTYPE"]);
    assert_says(&error(&"<Node a='/>'>".repeat(100_000)), &["limit of 64"]);
    assert_says(
        &error(&format!("<Node {}/>", "a='' ".repeat(100_000))),
        &["limit of 1000 attributes"],
    );
    assert_says(&error(&SAMPLE.replace("\"1000\"", "\"2000000000\"")), &["limit of 1000000"]);
    assert_says(&error("Name;Id;Parent\n"), &["import csv"]);
}

#[test]
fn an_error_quotes_no_control_character() {
    for control in ['\x1b', '\x7f'] {
        let error = error(&format!("<Connections Name{control}'a'/>"));
        assert_says(&error, &["bad XML", "not '?'"]);
    }
}

#[test]
fn too_many_key_rounds_in_all_are_refused_before_any_is_done() {
    let nodes = String::from_iter((0..501).map(|n| format!("<Node Password='{n}'/>")));
    let home = home_with(&format!(
        "<Connections ConfVersion='2.6' KdfIterations='1000000'>{nodes}</Connections>"
    ));
    let mut import = Import::new("mremoteng", Path::new(FILE));
    import.secrets = Some(home.path("new.kdbx"));
    assert_says(&home.try_import(&import, None).unwrap_err().to_string(), &["limit of 500000000"]);
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn mangled_input_never_panics(
        sample in prop::sample::select(&[SAMPLE, SAMPLE, WHOLE, OLD_WHOLE][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, "[<>\"'/=&!? \n0-9a-fé]{0,3}"), 1..3),
    ) {
        let mut text = Vec::from_iter(sample.chars());
        for (at, length, new) in edits {
            let at = at.index(text.len() - length);
            text.splice(at..at + length, new.chars());
        }
        let import = Import::new("mremoteng", Path::new(FILE));
        _ = home_with(&String::from_iter(text)).try_import(&import, Some(MASTER));
    }
}

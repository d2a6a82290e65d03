//! Passwords, wherever a connection may hold one.

use super::{FILE, PARTIAL, SAMPLE, assert_refused, file, home_with, import};
use crate::home::assert_says;

#[test]
fn each_secret_of_the_sample_reaches_the_vault_and_nothing_else() {
    let home = home_with(SAMPLE);
    let (imported, vault) = home.import_secrets("asbru", FILE, None);
    for (entry, secret) in [
        ("web-1", "pä55 {web}"),
        ("web-1 (macros)", "mysql -pvar-s3cret shop"),
        ("db1 (passphrase)", "key-s3cret"),
        ("files", "global-s3cret"),
        ("files (proxy_password)", "socks-s3cret"),
        ("jump-gate.example.com", "gate-s3cret"),
        ("switch1 (login)", "en-s3cret"),
        ("kiosk", "vnc-s3cret"),
    ] {
        assert_eq!(vault.field(entry, None).unwrap().expose(), secret);
    }
    let mut written = format!("{imported:?}{:?}", home_with(SAMPLE).import("asbru", FILE));
    for file in home.path(".config/sessmux/conf.d").read_dir().unwrap() {
        written += &std::fs::read_to_string(file.unwrap().path()).unwrap();
    }
    for secret in ["s3cret", "pä55", "53616c7465645f5f"] {
        assert!(!written.contains(secret), "{secret} is in {written}");
    }
}

#[test]
fn an_export_that_is_not_ciphered_is_read_as_it_is() {
    let (_, vault) = home_with(PARTIAL).import_secrets("asbru", FILE, None);
    assert_eq!(vault.field("Lab/build", None).unwrap().expose(), "plain-s3cret");
}

#[test]
fn a_mask_for_a_password_becomes_its_source() {
    let keepass = "keepass: { use_keepass: 1, database: /dev/null, password: s3cret }";
    for (mask, source) in [
        ("<<ASK_PASS>>", "{ ask = true }"),
        ("<ENV:WEB_PW>", "{ env = \"WEB_PW\" }"),
        ("<CMD:pass show <IP>>", "{ command = \"pass show {address}\" }"),
        ("<password|/Web/a>", "{ keepass = \"/Web/a\", vault = \"work\" }"),
    ] {
        let home = home_with("");
        let database = home.write("work.kdbx", "");
        let defaults = keepass.replace("/dev/null", database.to_str().unwrap());
        home.write(FILE, file(&defaults, &format!("pass: '{mask}'")));
        let toml = home.import("asbru", FILE).toml;
        assert_says(&toml, &[&format!("password = {source}")]);
        assert!(!toml.contains("s3cret"));
    }
}

#[test]
fn a_password_in_any_other_text_is_not_written() {
    let globals = "sudo password: sudo-s3cret, global variables: \
        { hid: { hidden: 1, value: hid-s3cret }, db_password: { value: db-s3cret } }";
    for keys in [
        "pass: s3cret, macros: [{ txt: 'echo s3cret | sudo -S id', description: s3cret }]",
        "pass: s3cret, macros: [{ txt: '<PASS>', intro: '' }]",
        "pass: s3cret, variables: [{ txt: s3cret }]",
        "pass: s3cret, title: root/s3cret, description: 'use s3cret'",
        "pass: s3cret, local before: [{ command: 'vpn <USER> <PASS>' }]",
        "pass: s3cret, send string active: 1, send string txt: '<PASS>'",
        "pass: '<V:0>', variables: [{ txt: s3cret }], macros: [{ txt: '<V:0>' }]",
        "send string active: 1, send string txt: 'mysql -ps3cret'",
        "local connected: [{ txt: 'sshpass -p s3cret scp a b' }]",
        "macros: [{ txt: '<GV:hid>' }, { txt: '<GV:db_password>' }, { txt: sudo-s3cret }]",
        "macros: [{ txt: 'login other-s3cret' }], local after: [{ command: 'out hid-s3cret' }]",
        "expect: [{ expect: '[pP]ass[wW]ord', send: s3cret }]",
        "expect: [{ expect: 'word:', send: s3cret }]",
        r"expect: [{ expect: 'Enter PIN\s*:', send: s3cret }]",
        "expect: [{ expect: '>', send: s3cret, hidden: 1 }]",
        "expect: [{ send: x }, { expect: 'other-s3cret(?=x)' }]",
        "method: RDP (xfreerdp), options: '/p:s3cret'",
    ] {
        let other = "  u2: { name: b, ip: 192.0.2.2, pass: other-s3cret }\n";
        let imported = home_with(file(globals, keys) + other).import("asbru", FILE);
        assert_says(&imported.toml, &["[hosts.a]"]);
        assert!(!format!("{imported:?}").contains("s3cret"), "{keys}: {imported:?}");
    }
    assert_refused("", "ip: 'me:s3cret@host'", "holds a password");
    assert_refused("", "ip: 'tool <PASS>', method: Generic Command, pass: s3cret", "a password");
}

#[test]
fn a_weak_password_of_one_connection_is_a_plain_word_in_another() {
    let other = "  u2: { name: b, ip: 192.0.2.2, pass: postgres }\n";
    let home = home_with(file("", "macros: [{ txt: su postgres }]") + other);
    assert_says(&home.import("asbru", FILE).toml, &[r#"send = "su postgres\r""#]);
}

#[test]
fn a_damaged_password_is_asked_for() {
    for damaged in ["53616c7465645f5f4e61bc000000000037971cfaef6ed862", "53616c7465645f5fzz"] {
        let imported = import("", &format!("pass: {damaged}"));
        assert_says(&imported.toml, &["password = { ask = true }"]);
        assert_says(&imported.report, &["a: its password, as it cannot be decoded"]);
    }
}

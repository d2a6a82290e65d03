//! Databases that keepassxc-cli makes, and those of the corpus.

use std::path::{Path, PathBuf};

use sessmux_harness::{Home, Keepass, wait_until};
use sessmux_secrets::{Database, Sealed, Secret, Vault, VaultError};

fn open(path: &Path, password: Option<&str>, key: Option<&Path>) -> Result<Database, VaultError> {
    let mut vault = Vault::new("test", path.into());
    vault.keyfile = key.map(Into::into);
    Sealed::read(&vault)?.unlock(password.map(|it| Secret::new(it.into())).as_ref())
}

fn login(title: &str, password: &str) -> String {
    Keepass::entry(title, &[("Password", password)])
}

/// The value, or else the error.
fn show(database: &Database, entry: &str, field: Option<&str>) -> String {
    database.field(entry, field).map_or_else(|it| it.to_string(), |it| it.expose().into())
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in {:?}", text.to_string());
}

#[test]
fn entries_are_found_by_path_or_title_but_not_in_the_bin() {
    let home = Home::new();
    let eu = Keepass::group("EU", &(login("web1", "eu") + &login("Gi0/1", "port")));
    let twins = login("twin", "a") + &login("twin", "b");
    let servers = Keepass::group("Servers", &(eu + &login("switch", "s") + &twins));
    let xml = servers + &login("web1", "top") + &login("gone", "g");
    let file = Keepass::create(&home, Some("pw"), None, &xml);
    file.cli("rm", &["gone"], "");
    assert_has(file.cli("ls", &["-R"], ""), "gone");
    let database = open(file.path(), Some("pw"), None).unwrap();
    for (name, expected) in [
        ("switch", "s"),
        ("Servers/EU/web1", "eu"),
        ("/Servers/EU/web1", "eu"),
        ("Root/Servers/EU/web1", "eu"),
        ("/Root/web1", "top"),
        ("/web1", "top"),
        ("Gi0/1", "port"),
        ("Servers/EU/Gi0/1", "port"),
    ] {
        assert_eq!(show(&database, name, None), expected, "{name}");
    }
    for (name, fault) in [
        ("web1", r#""/Servers/EU/web1", "/web1"; write one"#),
        ("twin", "rename one"),
        ("swich", r#"did you mean "/Servers/switch""#),
        ("Network/switch", r#"did you mean "/Servers/switch""#),
        ("gone", "no entry"),
        ("Recycle Bin/gone", "no entry"),
        ("", "no entry"),
    ] {
        assert_has(show(&database, name, None), fault);
    }
    assert_eq!(format!("{database:?}"), "Database(6 entries)");
}

#[test]
fn fields_and_placeholders_are_filled_in() {
    let home = Home::new();
    let base = [("UserName", "ann"), ("Password", "{username}-é{x}{"), ("Pin", "1"), ("PIN", "2")];
    let more = [("Enable", "{S:Pin}{TITLE}"), ("Loop", "{S:Loop}"), ("Lost", "x{REF:P@T:hush}")];
    let wide = "{S:Wide}".repeat(50);
    let xml = Keepass::entry("base", &[&base[..], &more, &[("Wide", &wide)]].concat())
        + &login("titled", "({REF:P@T:base})");
    let file = Keepass::create(&home, Some("pw"), None, &xml);
    let uuid = file.cli("show", &["-a", "Uuid", "titled"], "").replace(['{', '-', '}'], "");
    file.cli("add", &["-p", "clone"], &format!("{{REF:P@I:{}}}\n", uuid.to_uppercase()));
    let database = open(file.path(), Some("pw"), None).unwrap();
    assert_eq!(show(&database, "clone", None), "(ann-é{x}{)");
    for (field, expected) in [("username", "ann"), ("enable", "1base"), ("PIN", "2")] {
        assert_eq!(show(&database, "base", Some(field)), expected);
    }
    for (field, fault) in [
        ("pin", r#"use one of "PIN", "Pin""#),
        ("colour", r#"no field "colour""#),
        ("notes", "is empty"),
        ("loop", "form a loop"),
        ("wide", "form a loop"),
        ("lost", "leads to no entry"),
        ("totp", "not set up"),
    ] {
        assert_has(show(&database, "base", Some(field)), fault);
    }
    assert!(!show(&database, "base", Some("lost")).contains("hush"));
}

#[test]
fn codes_agree_with_keepassxc() {
    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    let home = Home::new();
    let uri = format!("otpauth://totp/a?secret={SEED}");
    let long = format!("{uri}&amp;digits=8&amp;period=60&amp;algorithm=SHA256");
    let keepass = [("TimeOtp-Secret", "12345678901234567890"), ("TimeOtp-Length", "8")];
    let more = [("TimeOtp-Period", "60"), ("TimeOtp-Algorithm", "HMAC-SHA-256")];
    let xml = [
        Keepass::entry("uri", &[("otp", &uri)]),
        Keepass::entry("long", &[("otp", &long)]),
        Keepass::entry("seed", &[("TOTP Seed", SEED), ("TOTP Settings", "45;8")]),
        Keepass::entry("base32", &[("TimeOtp-Secret-Base32", &SEED.to_lowercase())]),
        Keepass::entry("text", &[keepass, more].concat()),
    ];
    let file = Keepass::create(&home, Some("pw"), None, &xml.concat());
    let database = open(file.path(), Some("pw"), None).unwrap();
    let pairs = [("uri", "uri"), ("long", "long"), ("seed", "seed")];
    for (ours, theirs) in pairs.into_iter().chain([("base32", "uri"), ("text", "long")]) {
        // The period may end between the two.
        wait_until(&format!("the codes of {ours} to agree"), || {
            file.cli("show", &["-t", theirs], "") == show(&database, ours, Some("totp"))
        });
    }
}

#[test]
fn each_fault_of_a_file_or_key_has_its_own_message() {
    let home = Home::new();
    let (key, other) = (home.path().join("new.keyx"), home.write("other.key", "other"));
    let file = Keepass::create(&home, Some("pw"), Some(&key), &login("a", "b"));
    let fault = |path: &Path, password, key| open(path, password, key).unwrap_err();
    assert_eq!(show(&open(file.path(), Some("pw"), Some(&key)).unwrap(), "a", None), "b");
    assert_has(fault(file.path(), Some("pw"), None), "the password is wrong");
    assert_has(fault(file.path(), None, Some(&other)), "the key file is wrong");
    assert_has(fault(file.path(), Some("pw"), Some(&other)), "the password or the key file");
    assert_has(fault(file.path(), Some("pw"), Some(Path::new("/none"))), "read the key file /none");
    assert_has(fault(&other, Some("pw"), None), "not a KeePass database");
    assert_has(fault(home.path(), Some("pw"), None), "not a regular file");

    let mut bytes = std::fs::read(file.path()).unwrap();
    assert_has(fault(&home.write("cut", &bytes[..60]), Some("pw"), None), "is damaged");
    bytes[10] = 4;
    let costly =
        [&bytes[..12], b"\x05\x01\0\0\0M\x08\0\0\0", &(1_u64 << 40).to_le_bytes()].concat();
    assert_has(fault(&home.write("costly", costly), Some("pw"), None), "over 4 GiB");
    bytes[10] = 5;
    assert_has(fault(&home.write("new", &bytes), Some("pw"), None), "unsupported version (KDBX 5");
    let huge = home.write("huge", "");
    std::fs::File::create(&huge).unwrap().set_len(1 << 30).unwrap();
    assert_has(fault(&huge, Some("pw"), None), "128 MiB");

    let file = Keepass::create(&home, None, Some(&other), &login("a", "c"));
    for password in [None, Some("")] {
        assert_eq!(show(&open(file.path(), password, Some(&other)).unwrap(), "a", None), "c");
    }
}

fn corpus(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("SESSMUX_CORPUS").expect("it is set")).join("keepass").join(name)
}

#[test]
#[ignore = "needs SESSMUX_CORPUS"]
fn every_database_of_the_corpus_opens() {
    // Name, password, key file, entry, and its password or a part of the error.
    let table = "\
        with_password.kdbx|demopass||General/Subgroup/test entry|nWuu5AtqsxqNhnYgLwoB
        kdbx4_with_password_aes.kdbx|demopass||ASDF|klmno
        kdbx4_with_password_argon2.kdbx|demopass||Test|pass
        kdbx4_with_password_argon2id.kdbx|demopass||Test|pass
        kdbx4_with_password_argon2_chacha20.kdbx|demopass||test|test
        kdbx4_with_password_argon2_twofish.kdbx|demopass||test|test
        kdbx4_with_password_argon2id_chacha20.kdbx|demopass||test|test
        kdbx4_with_password_argon2id_twofish.kdbx|demopass||test|test
        kdbx41_with_password_aes.kdbx|demopass||entry with no quality check|hunter2
        with_keyfile.kdbx||test_key.key|Test key|1234
        with_keyfile_xml.kdbx||test_key_xml.key|Test|testing
        kdbx4_with_keyfile.kdbx||test_key.key|Test|pass
        kdbx4_with_keyfile_v2.kdbx|demopass|test_db_kdbx4_with_keyfile_v2.keyx|secret|secret
        kdbx4_with_keyfile_v2_alt.kdbx|demopass|test_db_kdbx4_with_keyfile_v2_alt.keyx|Sample Entry #2|12345
        kdbx4_with_password_deleted_entry.kdbx|demopass||deleted entry|there is no entry
        kdb_with_password.kdb|foobar||Meta-Info|there is no entry
        kdb_with_password.kdb|foobar||depth0/depth1.1/depth2/title|password
        kdbx3_with_chacha20_protected_fields.kdbx|password||IntelliJ Platform DB — 7c2d7f7f-81a9-418a-8ecf-9b2687c21daa|admin
        kdbx41_features.kdbx|demopass||ayyyyo|fromavolcano
        kdbx4_with_totp_entry.kdbx|test||this entry has totp|is empty
        kdbx4_with_totp_sha512_entry.kdbx|test||sha512 totp|is empty";
    for row in table.lines() {
        let [name, password, key, entry, expected] = Vec::from_iter(row.trim().split('|'))[..]
        else {
            panic!("{row}");
        };
        let (path, key) =
            (corpus(&format!("test_db_{name}")), (!key.is_empty()).then(|| corpus(key)));
        let password = Some(password).filter(|it| !it.is_empty());
        let database =
            open(&path, password, key.as_deref()).unwrap_or_else(|it| panic!("{name}: {it}"));
        let found = show(&database, entry, None);
        assert!(
            found == expected || expected.contains(' ') && found.contains(expected),
            "{name}: {found}"
        );
        assert!(open(&path, Some("wrong"), key.as_deref()).unwrap_err().is_wrong_key(), "{name}");
    }
}

#[test]
#[ignore = "needs SESSMUX_CORPUS"]
fn a_key_that_makes_the_library_panic_is_only_wrong() {
    let home = Home::new();
    let key = home.write("short.key", "<KeyFile><Key><Data>AAAA</Data></Key></KeyFile>");
    let fault = open(&corpus("test_db_kdb_with_password.kdb"), None, Some(&key)).unwrap_err();
    assert_has(fault, "the key file is wrong");
}

//! Finding and reading the TOML files.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use proptest::prelude::*;
use sessmux_inventory::{Config, Error};

use crate::home::{CONFIG, Home, assert_says, seeded};

#[test]
fn no_config_is_needed_but_a_named_one_must_exist() {
    fn shareable<T: Send + Sync>(it: T) -> T {
        it
    }
    let mut home = Home::new("", "");
    let config = shareable(home.load()).unwrap();
    assert_eq!((&*config.ui().prefix.value, config.ui().history), ("C-b", 10_000));
    assert!(config.files().is_empty() && config.check().unwrap().hosts.is_empty());
    home.environment.set("SESSMUX_CONFIG", "gone.toml");
    assert_says(&home.error(""), &["cannot read", "gone.toml"]);
}

#[test]
fn the_argument_beats_the_variable_which_beats_xdg() {
    let mut home = Home::new("[hosts.home]", "");
    home.write("xdg/sessmux/config.toml", "[hosts.xdg]");
    home.write("variable.toml", "[hosts.variable]");
    let named = home.write("named.toml", "");
    home.environment.set("XDG_CONFIG_HOME", "xdg");
    assert_eq!(home.names(""), "home", "a relative XDG path is invalid");
    home.environment.set("XDG_CONFIG_HOME", home.path("xdg"));
    assert_eq!(home.names(""), "xdg");
    home.environment.set("SESSMUX_CONFIG", "variable.toml");
    assert_eq!(home.names(""), "variable");
    let config = Config::load(Some(Path::new("named.toml")), &home.environment).unwrap();
    assert_eq!(config.files(), [named]);
}

#[test]
fn drop_ins_add_in_name_order() {
    let home = Home::new("ui.history = 1\ndefaults = { user = 'main', port = 1 }\n[hosts.a]", "");
    let last = home.write(".config/sessmux/conf.d/2.toml", "ui.history = 3\ndefaults.user = 'two'");
    home.write(".config/sessmux/conf.d/1.toml", "ui.history = 2\n[hosts.b]");
    home.write(".config/sessmux/conf.d/.#1.toml", "not TOML");
    home.write(".config/sessmux/conf.d/1.toml~", "not TOML");
    assert_eq!(home.load().unwrap().ui().history, 3);
    assert_eq!((&*home.host("b").user, home.host("b").port), ("two", 1));

    fs::write(&last, "\n[hosts.a]").unwrap();
    assert_says(&home.error(""), &["2.toml:2: ", "already defined at", "config.toml:3"]);
    fs::set_permissions(last, Permissions::from_mode(0o666)).unwrap();
    assert_says(&home.error(""), &["2.toml", "anyone may write"]);
}

#[test]
fn files_saved_on_windows_work() {
    let home =
        Home::new("\u{feff}[ui]\r\nprefix = 'C-a'\r\n[keys]\r\nz = 'zoom'\r\na = 'x'\r\n", "");
    let config = home.load().unwrap();
    assert_eq!(config.ui().prefix.value, "C-a");
    let [z, a] = config.keys() else { panic!("two bindings") };
    assert_eq!((&*z.key.value, &*z.command.value), ("z", "zoom"));
    assert_says(
        &a.command.error("no such command").to_string(),
        &["config.toml:5: no such command"],
    );
}

#[test]
fn files_that_are_not_config_text_are_refused() {
    let home = Home::new("", "");
    let path = home.write(CONFIG, b"\xff\xfe[\0u\0i\0]\0");
    assert_says(&home.error(""), &["UTF-16"]);
    home.write(CONFIG, b"\n# caf\xe9");
    assert_says(&home.error(""), &["config.toml:2: ", "UTF-8"]);
    fs::File::create(&path).unwrap().set_len(17 << 20).unwrap();
    assert_says(&home.error(""), &["16 MiB"]);
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert_says(&home.error(""), &["not a regular file"]);
}

#[test]
fn a_mistake_gives_its_line_and_the_way_out() {
    for (text, advice) in [
        ("\n[host.a]", "did you mean \"hosts\""),
        ("[ui]\nhistroy = 1", "did you mean \"history\""),
        ("[hosts.a]\nadress = 'x'", "did you mean \"address\""),
        ("[hosts.a]\nwallpaper = 'x'", "use one of: protocol, address"),
        ("[hosts.a]\nport = '22'", "from 1 to 65535, not a string"),
        ("[hosts.a]\nport = 65536", "from 1 to 65535"),
        ("hosts.a.tags = ['x',\n1]", "list of strings, not an integer"),
        ("[hosts.a]\nprotocol = 'shh'", "did you mean \"ssh\""),
        ("[hosts.a]\npassword = { env = 'A', file = 'b' }", "exactly one"),
        ("[hosts.a]\npassword = { ask = false }", "exactly one"),
        ("[hosts.a]\ngroup = 'a//b'", "empty part"),
        ("[groups.a]\ngroup = 'b'", "parent/child"),
        ("\n[hosts.db.example.com]", "needs quotes"),
        ("\n[hosts.web[1-3]]", "quote its name"),
        ("\n[hosts.'web*']", "use a range"),
        ("\n[hosts.'a b']", "may not contain"),
        ("[hosts.'a[1-50000]']\n[hosts.'b[0-50000]']", "over 100000"),
        ("\n[[hosts]]", "must be a table"),
        ("[hosts.a]\nuser\u{a0}= 'b'", "no-break space"),
    ] {
        assert_says(&Home::new(text, "").error(""), &["config.toml:2: ", advice]);
    }
}

#[test]
fn no_message_shows_a_password() {
    for line in [
        "password = 731942",
        "password = 731942x",
        "password = \"731942",
        "password = \"731942\\q\"",
        "pasword = '731942'",
        "password = ['731942']",
        "password = { env = '731942!' }",
        "jump = 'me:731942@gate'",
    ] {
        let home = Home::new(&format!("[hosts.a]\n{line}"), "");
        assert!(!home.error("").contains("731942"), "{line}");
    }
    let home =
        Home::new("hosts.a.password = '731942'\nhosts.b.password.command = 'echo 731942'", "");
    let config = home.load().unwrap();
    let checked = config.check().unwrap();
    assert!(!format!("{config:?} {checked:?}").contains("731942"));
    assert_says(&checked.warnings.concat(), &["config.toml:1: ", "plain text"]);
}

#[test]
fn lists_the_variables_that_hold_secrets() {
    let text =
        "defaults.password.env = 'B'\ngroups.g.password.env = 'A'\nhosts.h.password.env = 'B'";
    assert_eq!(Home::new(text, "").load().unwrap().secret_variables(), ["A", "B"]);
}

#[test]
fn warns_of_a_group_that_looks_misspelt() {
    let text = "groups.'prod/eu'.jump = 'gate'\nhosts.a.group = 'prod/ue'\nhosts.b.group = 'lab'";
    let config = Home::new(text, "").load().unwrap();
    let warnings = config.check().unwrap().warnings;
    let [warning] = &warnings[..] else { panic!("one warning") };
    assert_says(warning, &["config.toml:2: ", "did you mean \"prod/eu\""]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_config_loads_or_fails_at_one_of_its_lines(
        table in r"\[(ui|keys|defaults|groups\.g|hosts\.'é\[1-2\]'|hosts\.é|hosts\.a\.b)\]",
        lines in prop::collection::vec(
            "(address|port|user|group|tags|identity|password|jump|vars|é) = \
             (1|true|'[aé{}/~]{0,3}'|'\\{(name|user|var.a)\\}'|\\['a'\\]|\\{ env = 'a' \\}|[ -~]{0,3})",
            0..3,
        ),
    ) {
        let home = Home::new(&format!("{table}\n{}", lines.join("\n")), "");
        if let Err(error) = home.load().and_then(|config| config.check()) {
            let is_located = (1..=3).any(|line| error.to_string().contains(&format!("toml:{line}: ")));
            prop_assert!(matches!(error, Error::Invalid { .. }) && is_located, "{error}");
        }
    }
}

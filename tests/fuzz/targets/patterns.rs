//! Any HOSTS argument gives safe hosts or a printable error. Their names, folded into ranges, stand
//! for the same hosts again.

#![no_main]

use std::collections::BTreeSet;
use std::sync::LazyLock;

use sessmux_fuzz::{Home, assert_plain_word, assert_printable};
use sessmux_inventory::{Config, Host, Protocol, Selection, fold_names, spell_out};

const HOSTS: &str = r#"
[hosts."web[01-03]"]
tags = ["prod"]

[hosts.db1]
address = "2001:db8::7"
user = "postgres"
port = 2222
"#;

/// More take longer to resolve, and show nothing new.
const MOST_HOSTS: usize = 30;

static CONFIG: LazyLock<(Config, Home)> = LazyLock::new(|| {
    let home = Home::default();
    home.write(".config/sessmux/config.toml", HOSTS.as_bytes()).unwrap();
    (home.config(), home)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let arguments = [text.to_owned()];
    let count = |items: Vec<(_, Vec<_>)>| items.iter().map(|(_, names)| names.len()).sum();
    if spell_out(&arguments).map_or(0, count) > MOST_HOSTS {
        return;
    }
    let hosts = match CONFIG.0.select(&Selection::new(&arguments)) {
        Ok(selected) => {
            selected.warnings.iter().for_each(|warning| assert_printable(warning));
            selected.hosts
        }
        Err(error) => return assert_printable(&error.to_string()),
    };
    for host in hosts.iter().filter(|host| host.protocol != Protocol::Serial) {
        assert_plain_word(&host.address);
    }
    assert!(CONFIG.0.select(&Selection::new(&arguments).exclude(&arguments)).is_err());

    let folded = [fold_names(hosts.iter().map(|host| host.name.as_str()))];
    let again = CONFIG.0.select(&Selection::new(&folded)).expect(&folded[0]);
    assert_eq!(logins(&hosts), logins(&again.hosts), "{folded:?}");
});

fn logins(hosts: &[Host]) -> BTreeSet<String> {
    let login = |it: &Host| format!("{:?}", (it.protocol, &it.user, &it.address, it.port));
    hosts.iter().map(login).collect()
}

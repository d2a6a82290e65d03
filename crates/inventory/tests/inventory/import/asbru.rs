//! The files of Ásbrú and PAC. The samples were written by Perl's YAML and Crypt::CBC, as theirs are.

mod automation;
mod secrets;

use std::path::Path;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use sessmux_inventory::Import;

use super::Imported;
use crate::home::{Home, assert_says, seeded};

const FILE: &str = "asbru.yml";
const SAMPLE: &str = include_str!("../../samples/asbru.yml");
const PARTIAL: &str = include_str!("../../samples/asbru_export.yml");

fn home_with(bytes: impl AsRef<[u8]>) -> Home {
    let home = Home::new("", "");
    home.write(FILE, bytes);
    home
}

/// A file with the connection `a`. Both arguments are the insides of flow maps.
fn file(defaults: &str, keys: &str) -> String {
    let address = if keys.starts_with("ip:") { "" } else { "ip: 192.0.2.1," };
    format!("defaults: {{ {defaults} }}\nenvironments:\n  u1: {{ name: a, {address} {keys} }}\n")
}

#[track_caller]
fn import(defaults: &str, keys: &str) -> Imported {
    home_with(file(defaults, keys)).import("asbru", FILE)
}

#[track_caller]
fn assert_refused(defaults: &str, keys: &str, why: &str) {
    let imported = import(defaults, keys);
    assert!(!imported.toml.contains("[hosts."), "{}", imported.toml);
    assert_says(&imported.report, &["Not imported:\n  a: ", why]);
    assert!(!imported.report.contains("s3cret"), "{}", imported.report);
}

#[test]
fn the_tree_becomes_groups_and_clusters_become_tags() {
    let home = home_with(SAMPLE);
    let imported = home.import("asbru", ".");
    assert_eq!(home.names("@Production"), "db1 files pod roaming web-1");
    assert_eq!(home.names("@Production/Zürich"), "web-1");
    assert_eq!(home.names("@Night-shift"), "db1 web-1");
    assert_eq!(home.names("@lab"), "router1 switch1");
    assert_eq!(home.host("db1").address, "db1.example.com");
    assert_says(
        &imported.report,
        &["16 new", "the auto-cluster \"odd\", as the pattern `^(?!web)`", "nothing uses: spare"],
    );
}

#[test]
fn ssh_keeps_its_key_route_forwards_and_the_rest() {
    let imported = home_with(SAMPLE).import("asbru", FILE);
    assert_says(
        &imported.toml,
        &[
            "port = 2222\nuser = \"postgres\"",
            "jump = [\"jump-gate.example.com\"]\nidentity = \"/etc/keys/db_ed25519\"",
            "address = \"gate.example.com\"\nport = 2200\nuser = \"hop\"",
            "forward = \"L 127.0.0.1:5433:localhost:5432\"",
            r#"forward = ["D 1080", "L 8080:localhost:80", "R 9000:localhost:9000"]"#,
            "compression = true\nforward_agent = true",
            "user = \"007\"",
            "proxy = \"socks5://ops@socks.example.com:1080\"",
            "reconnect = true\nmac = \"02:00:5e:10:00:01\"",
            r#"keepalive = { every = "120s", send = " " }"#,
            r#"log = { file = "~/logs/{name}_{date}.txt", timestamps = true, keep = 5 }"#,
            "# Shop front, rack 4.\n",
        ],
    );
    assert_says(&imported.report, &["db1: X11", "web-1: the ssh option ServerAliveInterval"]);
}

#[test]
fn each_method_comes_over_and_each_local_command_is_listed() {
    let imported = home_with(SAMPLE).import("asbru", FILE);
    assert_says(
        &imported.toml,
        &[
            "[hosts.switch1]\nprotocol = \"telnet\"",
            "color = \"#cc0000\"",
            "char_delay = \"20ms\"\nencoding = \"iso-8859-1\"\nbackspace = \"ctrl-h\"",
            "protocol = \"serial\"\naddress = \"/dev/ttyUSB0\"\ngroup = \"Network\"\nbaud = 115200",
            r#"{ depth = 16, size = "1600x900", domain = "CORP", share = { docs = "/srv/docs" } }"#,
            "desktop = { fullscreen = true, sound = true }",
            "protocol = \"vnc\"\naddress = \"192.0.2.33\"\nport = 5901\ngroup = \"Office\"\njump = ",
        ],
    );
    assert_says(
        imported.report.split_once("Local commands").unwrap().1,
        &[
            "ping -c1 {address}",
            "c3270 -model 3279-2 \"L:[{address}]:992\"",
            "remote-tty -l {user} rack4",
            "cadaver https://dav.example.com/team",
            "ftp -p {address} 2121",
            "kubectl exec -it {ask.Pod} -- sh",
            "pass show roaming",
            "mosh -a {user}@{address}",
            "knock {address} 7000",
            "vpn-down",
            "xdg-open http://{address}:8080",
        ],
    );
    assert_refused("", "method: Gopher", "\"Gopher\" is unknown");
}

#[test]
fn the_global_route_applies_unless_a_connection_is_direct() {
    let global = "jump ip: gate.example.com, proxy ip: 192.0.2.9, proxy port: 1080, proxy:";
    let toml = |kind, own| import(&format!("{global} {kind}"), &format!("use proxy: {own}")).toml;
    assert_says(&toml("Jump", 0), &["jump = [\"jump-gate.example.com\"]"]);
    assert_says(&toml("Proxy", 0), &["proxy = \"socks5://192.0.2.9:1080\""]);
    for direct in [toml("Jump", 2), toml("No", 0)] {
        assert!(direct.ends_with("[hosts.a]\naddress = \"192.0.2.1\"\n"), "{direct}");
    }
}

#[test]
fn a_route_that_cannot_be_carried_is_never_a_direct_one() {
    for (defaults, keys, why) in [
        ("", "use proxy: 3, jump ip: ''", "its jump host: it has no address"),
        ("", "use proxy: 3, jump ip: '<CMD:pick-gate>'", "its jump host: <CMD:>"),
        ("", "use proxy: 1, proxy ip: p, proxy port: 70000", "its proxy: the port"),
        ("", "use proxy: 4", "route is unknown"),
        ("", "use proxy: 3, jump ip: g, options: -J other", "two routes"),
        ("", "use proxy: 3, jump ip: g, method: MOSH", "takes no jump host"),
        ("", "options: '-o \"ProxyCommand=cloud %h\"'", "its proxy command"),
        ("proxy: Jump, jump ip: g", "use sudo: 1", "takes no jump host"),
        ("", "method: RDP (xfreerdp), options: '/g:gate /size:big'", "\"size\""),
        ("use proxy: 1, use system proxy: 1", "", "the desktop's proxy"),
        ("", "method: RDP (xfreerdp), options: '/proxy:socks5://me:s3cret@p:1080'", "a password"),
        (
            "",
            "expect: [{ send: ssh inner }, { expect: '(?=x)' }]",
            "further machine, and the pattern",
        ),
    ] {
        assert_refused(defaults, keys, why);
    }
}

#[test]
fn the_port_is_the_one_that_asbru_would_dial() {
    let port = |keys| {
        let home = home_with(file("", &format!("{keys}, options: '-o \"Port=2200\"'")));
        home.import("asbru", FILE);
        home.host("a").port
    };
    assert_eq!(port("port: 22"), 22);
    assert_eq!(port("port: 2222"), 2222);
    assert_eq!(port("port: 22, use proxy: 3, jump ip: g"), 2200);
}

#[test]
fn a_partial_export_loses_its_suffixes_and_a_new_one_makes_no_duplicates() {
    let home = home_with(PARTIAL);
    assert_says(&home.import("asbru", FILE).report, &["1 new: build", "a partial export has no"]);
    home.write(FILE, PARTIAL.replace("-7c1e-", "-0000-"));
    assert_says(&home.import("asbru", FILE).report, &["1 unchanged: build"]);
    assert_eq!(home.names("@Lab"), "build");
}

#[test]
fn the_old_shape_and_a_broken_tree_lose_no_connection() {
    let home = home_with(
        "environments:
  PuTTY: { old: { method: ssh, ip: 192.0.2.1 } }
  g1: { _is_group: 1, name: loop, parent: g1 }
  u1: { name: looped, ip: 192.0.2.2, parent: g1 }
  u2: { name: orphan, ip: 192.0.2.3, parent: gone }
  u3: words
  _tmp_1: { name: scratch, ip: 192.0.2.4 }\n",
    );
    let imported = home.import("asbru", FILE);
    assert_eq!(home.names("*"), "looped old orphan");
    assert_says(
        &imported.report,
        &["looped: its groups, which loop", "line 6: it is no connection"],
    );
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let body = |bytes: Vec<u8>| {
        let toml = home_with(bytes).import("asbru", FILE).toml;
        toml.split_once('\n').unwrap().1.to_owned()
    };
    let (clean, windows) =
        (body(SAMPLE.into()), format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")));
    assert_eq!(body(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), clean);
    assert_eq!(body(format!("\u{feff}{SAMPLE}").into()), clean);
    assert_eq!(body(SAMPLE.replace('\n', "\r\n").into()), clean);
}

#[test]
fn a_newer_store_beside_the_yaml_is_named() {
    let home = home_with(SAMPLE);
    let store = std::fs::File::open(home.write("asbru.nfreeze", "pst0")).unwrap();
    store.set_modified(SystemTime::now() + Duration::from_secs(3600)).unwrap();
    assert_says(&home.import("asbru", ".").report, &["asbru.nfreeze, which is newer"]);
    assert_says(&home.import_error("asbru", "asbru.nfreeze"), &["only the YAML", "quit Ásbrú"]);
}

#[test]
fn other_files_and_explosions_are_refused_with_the_cause() {
    let error = |text: &str| home_with(text).import_error("asbru", FILE);
    assert_says(&error("all:\n  hosts:\n"), &["no file of Ásbrú or PAC"]);
    assert_says(&error("environments:\n  a: 'b\n"), &["asbru.yml:2", "mend the YAML"]);
    let level = |n: usize| format!("  l{}: &l{0} [{}]\n", n + 1, format!("*l{n}, ").repeat(9));
    let aliases = format!("environments:\n  l0: &l0 x\n{}", String::from_iter((0..30).map(level)));
    assert_says(&error(&aliases), &["asbru.yml:", "limit of 1,000,000 values"]);

    let variable =
        |n: usize| format!("g{n}: {{ value: '{}' }},", format!("<GV:g{}>", n + 1).repeat(9));
    let masks = String::from_iter((0..8).map(variable));
    let masks = format!("global variables: {{ {masks} g8: {{ value: x }} }}");
    assert_refused(&masks, "user: '<GV:g0>'", "limit of 1,000 masks");
    assert_refused("", "user: '<V:0>', variables: [{ txt: '<V:0>' }]", "limit of 10 levels");
}

proptest! {
    #![proptest_config(seeded(48))]

    /// `try_import` also checks what is written.
    #[test]
    fn a_mangled_value_gives_a_valid_config_or_an_error(
        edits in prop::collection::vec(
            (any::<prop::sample::Index>(), r#"(<[A-Z]{1,3}:?|<PASS>|<V:1>|[-<>{}\[\]()\\"$@ 0-3é]){0,5}"#),
            1..40,
        ),
    ) {
        let mut lines = Vec::from_iter(SAMPLE.lines().map(String::from));
        for (at, new) in edits {
            let line = at.get_mut(&mut lines);
            if let Some((key, _)) = line.split_once(": ") {
                *line = format!("{key}: '{new}'");
            }
        }
        let import = Import::new("asbru", Path::new(FILE));
        if let Ok(imported) = home_with(lines.join("\n")).try_import(&import, None) {
            let text = format!("{imported:?}");
            prop_assert!(!text.contains("s3cret"), "{text}");
        }
    }
}

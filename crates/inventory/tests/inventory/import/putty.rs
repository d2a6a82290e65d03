use proptest::prelude::*;

use super::Imported;
use super::csv::{mangled, survives, tables};
use crate::home::{Home, assert_says, seeded};

const REGISTRY: &str = include_str!("../../samples/putty.reg");
const SESSION: &str = include_str!("../../samples/putty/sessions/Main%20gate");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/putty");

/// The lines of each session are joined by `|`.
fn import(sessions: &[(&str, &str)]) -> Imported {
    let home = Home::new("", "");
    for (name, lines) in sessions {
        home.write(&format!(".putty/sessions/{name}"), lines.replace('|', "\n"));
    }
    tables(home.import("putty", ".putty"))
}

#[test]
fn a_folder_of_sessions_becomes_hosts() {
    let wanted = r#"[hosts.Main-gate]
address = "gate.example.com"
port = 2222
user = "ann"
identity = "/home/ann/.ssh/gate.ppk"
forward_agent = true
forward = ["L 8080:intranet:80", "R 127.0.0.2:2200:localhost:22", "D 1080"]
[hosts.console]
protocol = "serial"
address = "/dev/ttyUSB0"
baud = 115200
data_bits = 7
stop_bits = 2
parity = "even"
backspace = "ctrl-h"
[hosts.web1]
address = "192.0.2.11"
user = "deploy"
jump = ["Main-gate"]
encoding = "iso-8859-2"
log = "/var/log/putty/{address}-{date}.log"
"#;
    assert_eq!(tables(Home::new("", "").import("putty", FOLDER)).toml, wanted);
}

#[test]
fn a_registry_export_becomes_hosts() {
    let home = Home::new("", "");
    let text = format!("\u{feff}{}", REGISTRY.replace('\n', "\r\n"));
    home.write("putty.reg", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let (imported, _) = home.import_secrets("putty", "putty.reg", None);
    let (db, switch) = (home.host("db1"), home.host("switch-1"));
    assert_eq!((db.port, &*db.user, switch.port), (2222, r"CORP\ann", 23));
    assert_eq!(switch.jump, ["ops@edge.example.com:2200"]);
    assert_says(
        &imported.toml,
        &["socks5://ann@socks.example.com:1080", "proxy_password = { keepass"],
    );
    assert_says(
        &imported.report,
        &[r"C:\Users\ann\db.ppk", "X11", "known host keys", "Imported 2"],
    );
    assert!(!(imported.toml + &imported.report).contains("s3cret"));
}

#[test]
fn each_kind_of_proxy_keeps_its_route() {
    for (lines, keys) in [
        ("ProxyMethod=3|ProxyHost=p", "proxy = \"http://p:80\"\n"),
        ("ProxyType=2|ProxySOCKSVersion=4|ProxyHost=p|ProxyPort=1", "proxy = \"socks4://p:1\"\n"),
        ("ProxyMethod=6|ProxyHost=g|ProxyPort=22|ProxyUsername=me", "jump = [\"me@g\"]\n"),
        (
            "ProxyMethod=5|ProxyHost=g|ProxyTelnetCommand=ssh -W %host:%port %proxyhost",
            "jump = [\"g\"]\n",
        ),
        ("ProxyMethod=2|ProxyHost=p|ProxyExcludeList=*.example.com, we*", ""),
    ] {
        let imported = import(&[("web", &format!("HostName=web|{lines}"))]);
        assert_eq!(imported.toml, format!("[hosts.web]\n{keys}"));
    }
    let local = import(&[("localhost", "HostName=localhost|ProxyMethod=2|ProxyHost=p")]);
    assert_eq!(local.toml, "[hosts.localhost]\n");
}

#[test]
fn a_jump_host_with_its_own_login_is_one_host() {
    let proxy = "ProxyMethod=6|ProxyHost=g|ProxyPort=22|ProxyUsername=me|ProxyPassword=hunter2";
    let imported = import(&[
        ("Default%20Settings", "HostName=|PublicKeyFile=/k.ppk|PortForwardings=D1"),
        ("a", &format!("HostName=a|{proxy}")),
        ("b", &format!("HostName=b|{proxy}")),
    ]);
    let wanted = "[hosts.a]\njump = [\"jump-g\"]\n[hosts.b]\njump = [\"jump-g\"]\n[hosts.jump-g]\n\
                  address = \"g\"\nuser = \"me\"\nidentity = \"/k.ppk\"\npassword = { ask = true }\n";
    assert_eq!(imported.toml, wanted);
}

#[test]
fn what_cannot_be_reached_the_same_way_is_refused() {
    for (lines, why) in [
        ("ProxyMethod=4|ProxyHost=p", "not SOCKS"),
        ("ProxyMethod=x", "not SOCKS"),
        ("ProxyMethod=5|ProxyTelnetCommand=dial %host", "proxy command"),
        ("ProxyMethod=5|ProxyTelnetCommand=plink -pw hunter2 g nc %host %port", "plink"),
        ("ProxyMethod=6|ProxyHost=bad|ProxyUsername=other", "loop"),
        ("ProxyMethod 2", "line 2"),
        ("PortNumber=0", "port"),
        ("Protocol=rlogin", "rlogin"),
        ("Protocol=serial|SerialLine=COM3", "COM3"),
    ] {
        let imported =
            import(&[("bad", &format!("HostName=h|{lines}")), ("good", "HostName=good")]);
        assert_eq!(imported.toml, "[hosts.good]\n", "{lines}");
        assert_says(&imported.report, &[why, "1 not imported"]);
        assert!(!imported.report.contains("hunter2"));
    }
    let home = Home::new("", "");
    let alone = home.import("putty", &format!("{FOLDER}/sessions/web1"));
    assert_says(&alone.report, &["import the whole folder", "No hosts"]);
    home.write("other.reg", "REGEDIT4\n[HKEY_CURRENT_USER\\Software\\Other]\n\"a\"=\"b\"\n");
    assert_says(&home.import_error("putty", "other.reg"), &["no PuTTY sessions", "SimonTatham"]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn mangled_sessions_do_no_harm(text in prop_oneof![mangled(REGISTRY), mangled(SESSION)]) {
        survives("putty", &text);
    }
}

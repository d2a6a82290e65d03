//! RDP and VNC hosts, with scripts in the place of the viewers.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use sessmux_harness::{ProxyServer, Sshd, wait_until};

use super::{NOTED, add, wait_for_end, wait_for_trail};
use crate::user::{User, assert_has};

const PASSWORD: &str = "hunter2 'é$x";
const READS_STDIN: &str = "IFS= read -r secret";

/// A user on a desktop, whose `PATH` has no viewer.
fn at_a_desktop(table: &str) -> User {
    let mut user = User::new();
    let folder = user.home.path().join("bin").display().to_string();
    user.set("PATH", &folder);
    user.set("DISPLAY", "unused");
    user.set("PW", PASSWORD);
    add(&user, &format!("[hosts.pc]\npassword = {{ env = 'PW' }}\n{table}"));
    user
}

/// Installs a viewer that notes its arguments and what `take` sets `secret` to, and then echoes.
fn install(user: &User, name: &str, version: &str, take: &str) {
    let script = format!(
        "case $1 in --version|-help) echo '{version}' >&2; exit 1;; esac\n\
         echo $$ >pid; echo \"$*\" >argv; {take}; printf %s \"$secret$PW\" >secret\n\
         echo viewer is up; while read -r line; do echo \"got $line\"; done\n"
    );
    crate::desktop::install(user, name, &script);
}

fn open(user: &User, expected: &str) -> String {
    user.run(&["connect", "-d", "-s", "desk", "pc"]);
    user.wait_in("desk", expected)
}

#[test]
fn each_viewer_gets_its_own_flags_and_the_password_in_no_argument() {
    let rdp = "protocol = 'rdp'\nuser = 'me'\naddress = '::1'\n[hosts.pc.desktop]\ndomain = 'CORP'\n\
               size = '80%'\nfullscreen = true\nclipboard = false\nshare = { docs = '/my docs' }\n\
               depth = 24\nsound = true\nadmin = true\noptions = '-x {name}'";
    let vnc = "protocol = 'vnc'\naddress = '127.0.0.1'\n\
               desktop = { size = '800x600', fullscreen = true, view_only = true }";
    let freerdp = "/u:me /d:CORP /t:pc /size:80% /f /bpp:24 -clipboard /sound /admin \
                   /drive:docs,/my docs";
    let from_descriptor = "while IFS= read -r line; do case $line in /p:*) secret=${line#/p:};; \
                           *) all=\"$all $line\";; esac; done </dev/fd/${1##*:}; echo $all $# >argv";
    for (table, name, version, take, expected) in [
        (
            rdp,
            "xfreerdp",
            "This is FreeRDP version 2.11.7",
            "read -r line <$1; secret=${line#password:s:}; shift; echo \"$*\" >argv",
            &*format!("{freerdp} -x pc /v:[::1]:3389"),
        ),
        (
            rdp,
            "xfreerdp",
            "no version",
            READS_STDIN,
            &*format!("{freerdp} /from-stdin:force -x pc /v:[::1]:3389"),
        ),
        (
            rdp,
            "xfreerdp",
            "This is FreeRDP version 3.5.1",
            from_descriptor,
            &*format!("{freerdp} -x pc /v:[::1]:3389 1"),
        ),
        (
            rdp,
            "rdesktop",
            "",
            READS_STDIN,
            "-u me -d CORP -T pc -g 80% -f -a 24 -r clipboard:off -r sound:local -0 \
             -r disk:docs=/my docs -p - -x pc [::1]:3389",
        ),
        (
            vnc,
            "vncviewer",
            "TigerVNC Viewer",
            "secret=$VNC_PASSWORD",
            "-geometry 800x600 -FullScreen -ViewOnly 127.0.0.1::5900",
        ),
        (
            vnc,
            "vncviewer",
            "TightVNC Viewer",
            READS_STDIN,
            "-geometry 800x600 -fullscreen -viewonly -autopass 127.0.0.1::5900",
        ),
        (
            "protocol = 'vnc'\ndesktop.command = ['~/bin/mine', 'vnc://{address}:{port}']",
            "mine",
            "",
            READS_STDIN,
            "vnc://pc:5900",
        ),
    ] {
        let user = at_a_desktop(table);
        install(&user, name, version, take);
        open(&user, "viewer is up");
        assert_eq!(user.home.read("argv").trim_end(), expected);
        assert_eq!(user.home.read("secret"), PASSWORD, "{name} {version}");
        // As for a question about a certificate.
        user.run(&["send", "-t", "pc", "--enter", "yes"]);
        let screen = user.wait_in("pc", "got yes");
        assert!(screen.contains("Running `") && !screen.contains("hunter2"), "{screen}");
    }
}

#[test]
fn a_missing_screen_or_viewer_or_flag_is_explained() {
    for (table, expected) in [
        ("protocol = 'rdp'\ndesktop.viewer = 'xfreerdp'", "xfreerdp is not installed"),
        ("protocol = 'vnc'", "install TigerVNC"),
        ("protocol = 'rdp'\ndesktop.view_only = true", "`view_only = true`"),
        ("protocol = 'rdp'\ndesktop.share.all = '/home,me'", "cannot share /home,me"),
    ] {
        let user = at_a_desktop(table);
        install(&user, "rdesktop", "", READS_STDIN);
        open(&user, expected);
        assert_eq!(user.home.read("argv"), "");
    }
    open(&at_a_desktop("protocol = 'rdp'"), "install FreeRDP");
    let mut user = at_a_desktop("protocol = 'rdp'");
    user.set("DISPLAY", "");
    open(&user, "DISPLAY is not set");
}

#[test]
fn trace_dials_the_port_and_starts_no_viewer() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let user = at_a_desktop(&format!("protocol = 'vnc'\naddress = '127.0.0.1'\nport = {port}"));
    install(&user, "vncviewer", "TigerVNC", "true");
    std::thread::spawn(move || server.accept().unwrap().0.write_all(b"RFB 003.008\n"));
    assert_has(&user.run(&["trace", "pc"]), &["vnc", "first byte"]);
    assert_eq!(user.home.read("pid"), "");
}

/// Passes a line each way through the port that the viewer was given.
fn talk(user: &User, server: &TcpListener) -> (String, TcpStream) {
    let near = user.home.read("argv").split_whitespace().last().unwrap().to_owned();
    assert!(near.starts_with("127.") && near != server.local_addr().unwrap().to_string());
    let mut viewer = TcpStream::connect(&near).unwrap();
    viewer.write_all(b"hello\n").unwrap();
    let (mut far, mut heard) = (server.accept().unwrap().0, String::new());
    far.write_all(b"welcome\n").unwrap();
    BufReader::new(&far).read_line(&mut heard).unwrap();
    BufReader::new(&viewer).read_line(&mut heard).unwrap();
    assert_eq!(heard, "hello\nwelcome\n");
    (near, viewer)
}

#[test]
fn a_route_gives_a_tunnel_that_keeps_its_address_and_ends_with_the_pane() {
    let proxy = ProxyServer::socks5(None);
    for route in ["jump = 'gate'".into(), format!("proxy = 'socks5://127.0.0.1:{}'", proxy.port())]
    {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = server.local_addr().unwrap().port();
        let mut user = at_a_desktop(&format!(
            "protocol = 'rdp'\naddress = '127.0.0.1'\nport = {port}\n{route}"
        ));
        let sshd = user.serve("gate", Sshd::builder().authorize(&user.key()));
        user.set("https_proxy", "http://unused.invalid");
        install(&user, "rdesktop", "", "echo \"<$https_proxy>\" >proxy");
        user.run(&["new", "-d"]);
        let ports = [(); 2].map(|()| {
            open(&user, "viewer is up");
            drop(talk(&user, &server));
            let (near, _viewer) = talk(&user, &server);
            user.run(&["kill", "desk"]);
            wait_for_end(&user, "pid");
            wait_until("the port to be free", || TcpListener::bind(&near).is_ok());
            near
        });
        assert_eq!(ports[0], ports[1]);
        assert_eq!(user.home.read("proxy"), "<>\n");
        let logins = sshd.log().matches("Accepted publickey").count();
        assert_eq!(logins, if route.starts_with("jump") { 2 } else { 0 });
    }
}

#[test]
fn a_viewer_takes_no_broadcast_and_no_login_step_and_ends_its_session() {
    let steps = "login = [{ expect = 'is up', send = \"step\\r\" }]";
    let user = at_a_desktop(&format!("protocol = 'rdp'\n{NOTED}{steps}"));
    add(&user, "[hosts.cat]\nprotocol = 'command'\ncommand = ['/bin/cat']");
    install(&user, "rdesktop", "", READS_STDIN);
    let terminal = user.terminal(&["cluster", "cat", "pc"]);
    terminal.wait_for("viewer is up");
    terminal.wait_for("BROADCAST 1/2");
    assert_has(&user.fail(1, &["member", "-t", "pc", "in"]), &["takes no broadcast"]);
    user.run(&["member", "-t", "cat", "in", "*"]);
    terminal.send("typed\r");
    user.wait_in("cat", "typed\ntyped");
    user.run(&["send", "-t", "cat", "--broadcast", "--enter", "sent"]);
    user.run(&["send", "-t", "pc", "--enter", "own"]);
    assert_eq!(user.wait_in("pc", "got own").matches("got ").count(), 1);
    user.run(&["send", "-t", "pc", "--key", "C-c"]);
    user.wait_in("pc", "signal INT");
    wait_for_trail(&user, &["up pc", "down pc"]);
}

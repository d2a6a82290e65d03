//! The settings of one session, all but its route.

use super::store::Session;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::import::{prose, ssh_options};
use crate::template;

/// A setting of SSH, and the note if it is neither empty nor 0.
const WITHOUT_MATCH: [(&str, &str); 10] = [
    ("X11Forward", ssh_options::X11),
    ("RemoteCommand", "its remote command; set RemoteCommand in ~/.ssh/config"),
    ("SshNoShell", "\"no shell\"; `sessmux tunnel` opens forwards without one"),
    ("NoPTY", "\"no pseudo-terminal\"; `sessmux exec` runs commands without one"),
    ("SSHManualHostKeys", "its pinned host keys; compare the fingerprint when you are asked"),
    ("LogHost", "its logical host name; set HostKeyAlias in ~/.ssh/config"),
    ("DetachedCertificate", "its certificate; set CertificateFile in ~/.ssh/config"),
    ("GssapiFwd", "GSSAPI delegation; it needs `client = \"openssh\"`"),
    ("AuthPlugin", "its authentication plugin"),
    ("Environment", "its environment variables; set SetEnv in ~/.ssh/config"),
];
/// A list of algorithms, and the old ones that a user moves to its top for an old device.
const OLD_ALGORITHMS: [(&str, &[&str]); 3] =
    [("KEX", &["dh-group1-sha1", "dh-group14-sha1"]), ("Cipher", &["3des"]), ("HostKey", &["dsa"])];

/// PuTTY takes a user from before the host, and ignores a port after it.
pub(super) fn user_and_host(session: &Session) -> (&str, &str) {
    let place = session.text("HostName");
    let (user, host) = place.rsplit_once('@').unwrap_or((session.text("UserName"), place));
    let bare = match host.strip_prefix('[') {
        Some(rest) => rest.split_once(']'),
        None => host.split_once(':').filter(|(_, port)| !port.contains(':')),
    };
    (user, bare.map_or(host, |(host, _)| host))
}

pub(super) fn entry(session: &Session) -> Entry {
    let folders =
        session.text("Folder").split(['\\', '/']).filter(|it| !["", "Default"].contains(it));
    let mut entry = Entry {
        id: session.name.clone(),
        ..Entry::new(folders.map(String::from).collect(), &session.name)
    };
    session.fault.iter().for_each(|fault| entry.refuse(fault));
    match &*session.text("Protocol").to_lowercase() {
        "ssh" | "" => {
            place(session, &mut entry, Some(22));
            ssh(session, &mut entry);
        }
        "telnet" => {
            entry.settings.set("protocol", "telnet");
            place(session, &mut entry, Some(23));
        }
        "raw" => {
            entry.settings.set("protocol", "tcp");
            place(session, &mut entry, None);
        }
        "serial" => serial(session, &mut entry),
        other => entry.refuse(format!("sessmux has no protocol {other}")),
    }
    terminal(session, &mut entry);
    log(session, &mut entry);
    for (key, note) in
        [("Password", "KiTTY's stored password"), ("Autocommand", "KiTTY's automatic command")]
    {
        if !session.text(key).is_empty() {
            entry.lost(note);
        }
    }
    entry
}

fn place(session: &Session, entry: &mut Entry, usual_port: Option<u16>) {
    let (user, host) = user_and_host(session);
    if host.is_empty() {
        entry.refuse("it has no host name");
    } else if host != session.name {
        entry.settings.set("address", Value::literal(host));
    }
    match session.port("PortNumber", usual_port.unwrap_or(0)) {
        None => entry.refuse("its port is no number from 1 to 65535"),
        Some(port) if Some(port) != usual_port => entry.settings.set("port", port),
        Some(_) => {}
    }
    if !session.text("HostName").trim_end_matches(']').ends_with(host) {
        entry.changed("what follows the colon in its host name was left out, as PuTTY does");
    }
    prose::check_user(entry, user);
    entry.settings.set_literal("user", user);
}

fn ssh(session: &Session, entry: &mut Entry) {
    ssh_options::identity(entry, session.text("PublicKeyFile"));
    for (own, key) in [("AgentFwd", "forward_agent"), ("Compression", "compression")] {
        if session.is_on(own) {
            entry.settings.set(key, true);
        }
    }
    let first = |key| session.text(key).split(',').next().unwrap_or_default();
    if OLD_ALGORITHMS.iter().any(|(key, old)| old.contains(&first(key))) {
        entry.settings.set("legacy", true);
    }
    if session.number("SshProt", 3) < 2 {
        entry.changed("SSH-1 became SSH-2");
    }
    for (key, note) in WITHOUT_MATCH {
        if !["", "0"].contains(&session.text(key)) {
            entry.lost(note);
        }
    }
    for item in session.text("PortForwardings").split(',').filter(|it| !it.is_empty()) {
        forward(session, entry, item);
    }
}

/// `item` is `[4|6]L|R|D[address:]port[=host:port]`.
fn forward(session: &Session, entry: &mut Entry, item: &str) {
    let (source, target) = item.split_once('=').unwrap_or((item, ""));
    let mut source = source.trim_start_matches(['4', '6']).chars();
    let (letter, listen) = (source.next().unwrap_or('?'), source.as_str());
    let is_open =
        session.is_on(if letter == 'R' { "RemotePortAcceptAll" } else { "LocalPortAcceptAll" });
    let everywhere = if is_open && !listen.contains(':') { "*:" } else { "" };
    match letter {
        'D' => ssh_options::forward(entry, 'D', &format!("{everywhere}{listen}")),
        _ => ssh_options::forward(entry, letter, &format!("{everywhere}{listen}:{target}")),
    }
}

fn serial(session: &Session, entry: &mut Entry) {
    let device = session.text("SerialLine");
    if !device.starts_with('/') {
        entry.refuse(format!(
            "its port {device} is no device here; change it to one such as /dev/ttyUSB0"
        ));
    }
    entry.settings.set("protocol", "serial");
    entry.settings.set("address", Value::literal(device));
    for (own, key, usual) in [("SerialSpeed", "baud", 9600), ("SerialDataBits", "data_bits", 8)] {
        if session.number(own, usual) != usual {
            entry.settings.set(key, session.number(own, usual));
        }
    }
    match session.number("SerialStopHalfbits", 2) {
        2 => {}
        4 => entry.settings.set("stop_bits", 2_u16),
        _ => entry.lost("its stop bits, which are neither 1 nor 2"),
    }
    match session.number("SerialParity", 0) {
        0 => {}
        at @ 1..=4 => {
            entry.settings.set("parity", ["odd", "even", "mark", "space"][at as usize - 1])
        }
        _ => entry.lost("its parity"),
    }
    match session.number("SerialFlowControl", 1) {
        0 => {}
        1 => entry.settings.set("flow_control", "software"),
        2 => entry.settings.set("flow_control", "hardware"),
        _ => entry.lost("DSR/DTR flow control"),
    }
}

fn terminal(session: &Session, entry: &mut Entry) {
    let term = session.text("TerminalType");
    // The emulator is an xterm, and no PuTTY.
    if !["", "xterm", "xterm-256color"].contains(&term) && !term.starts_with("putty") {
        entry.settings.set("term", term);
    }
    // As in "ISO-8859-1:1998 (Latin-1, West Europe)" or "Win1251 (Cyrillic)".
    let page =
        session.text("LineCodePage").split([':', ' ']).next().unwrap_or_default().to_lowercase();
    if !["", "utf-8", "use"].contains(&&*page) {
        entry.settings.set("encoding", page.replace("win12", "windows-12"));
    }
    if session.number("BackspaceIsDelete", 1) == 0 {
        entry.settings.set("backspace", "ctrl-h");
    }
    if let echo @ 0..=1 = session.number("LocalEcho", 2) {
        entry.settings.set("local_echo", echo == 0);
    }
    if session.is_on("LFImpliesCR") {
        entry.settings.set("implicit_cr", true);
    }
    if session.number("LocalEdit", 2) == 0 {
        entry.lost("local line editing; the compose line does that");
    }
    let seconds = session
        .number("PingInterval", 0)
        .saturating_mul(60)
        .saturating_add(session.number("PingIntervalSecs", 0));
    if seconds > 0 && seconds != 30 {
        entry.changed("its keepalives come every 30 s, as for all hosts");
    }
}

fn log(session: &Session, entry: &mut Entry) {
    let mut log = match session.number("LogType", 0) {
        0 => return,
        1 => Table::default(),
        2 => Table::default().with("format", "raw"),
        _ => return entry.lost("its log of SSH packets"),
    };
    let fields = [
        ("&Y-&M-&D", "{date}"),
        ("&Y&M&D", "{date}"),
        ("&T", "{time}"),
        ("&H", "{address}"),
        ("&P", "{port}"),
    ];
    let fill = |name: String, (mark, field): (&str, &str)| {
        name.replace(mark, field).replace(&mark.to_lowercase(), field)
    };
    let file = fields.into_iter().fold(template::escape(session.text("LogFileName")), fill);
    if file.starts_with('/') && !file.contains('&') {
        log.set("file", file);
    } else {
        log.set("auto", true);
        entry.changed("its log goes to sessmux's usual folder; set `log` for another");
    }
    match &log.0[..] {
        [(_, alone)] => entry.settings.set("log", alone.clone()),
        _ => entry.settings.set("log", log),
    }
}

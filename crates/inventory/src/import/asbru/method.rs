//! Each connection method, as one of our protocols or as the command that Ásbrú would run.

use super::expect::Start;
use super::scope::Scope;
use super::{desktop, login, route};
use crate::import::harvest::Entry;
use crate::import::ssh_options;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Ssh,
    Sftp,
    Mosh,
    Telnet,
    Ftp,
    WebDav,
    Cu,
    RemoteTty,
    Ibm,
    Rdesktop,
    FreeRdp,
    Vnc,
    Generic,
}

/// The first word that a method's name holds decides, as in Ásbrú.
const METHODS: [(&str, Method, u16); 15] = [
    ("generic", Method::Generic, 0),
    ("ssh", Method::Ssh, 22),
    ("sftp", Method::Sftp, 22),
    ("mosh", Method::Mosh, 22),
    ("telnet", Method::Telnet, 23),
    ("ftp", Method::Ftp, 21),
    ("webdav", Method::WebDav, 0),
    ("cadaver", Method::WebDav, 0),
    ("remote-tty", Method::RemoteTty, 0),
    ("3270", Method::Ibm, 23),
    ("freerdp", Method::FreeRdp, 3389),
    ("rdp", Method::Rdesktop, 3389),
    ("rdesktop", Method::Rdesktop, 3389),
    ("vnc", Method::Vnc, 5900),
    ("cu", Method::Cu, 0),
];

pub(super) const SFTP_COMMANDS: &str = "they are commands of sftp, which a shell must not get";

/// Gives the method, if it is known.
pub(super) fn apply(entry: &mut Entry, scope: &mut Scope) -> Option<Method> {
    let name = scope.record.get("method").unwrap_or("SSH");
    let lower = name.to_lowercase();
    let is_named = |word: &str| {
        lower.contains(word) && (word != "cu" || lower == "cu" || lower == "serial (cu)")
    };
    let Some(&(_, method, usual)) = METHODS.iter().find(|(word, ..)| is_named(word)) else {
        entry.refuse(format!("its method {name:?} is unknown"));
        return None;
    };
    if usual != 0 {
        login::target(entry, scope, usual);
    }
    login::credentials(entry, scope);
    let record = scope.record;
    let is_wrapped = wrapper(scope, "prepend").or(wrapper(scope, "postpend")).is_some();
    let is_wrapped = is_wrapped || record.flag("use sudo") && method != Method::Cu;
    let options =
        || scope.fixed(record.text("options")).map_err(|why| format!("its options: {why}"));
    let applied = match method {
        Method::Rdesktop | Method::FreeRdp | Method::Vnc if is_wrapped => {
            Err("its viewer runs inside another command; set `desktop.command`".into())
        }
        _ if is_wrapped => program(entry, scope, method, usual),
        Method::Rdesktop | Method::FreeRdp | Method::Vnc => {
            route::apply(entry, scope);
            options().and_then(|it| desktop::apply(entry, scope, method, &it))
        }
        Method::Ssh | Method::Sftp => options().map(|it| ssh(entry, scope, method, &it)),
        Method::Telnet => options().map(|it| telnet(entry, scope, &it)),
        Method::Cu if options().is_ok_and(|it| serial(entry, scope, &it).is_some()) => Ok(()),
        _ => program(entry, scope, method, usual),
    };
    applied.unwrap_or_else(|why| entry.refuse(why));
    Some(method)
}

pub(super) fn start(entry: &Entry, scope: &Scope, method: Method) -> Start {
    match method {
        Method::Generic | Method::Ibm => Start::AtOnce,
        Method::Sftp if entry.settings.get("command").is_none() => Start::Never(SFTP_COMMANDS),
        _ if login::is_manual(scope) => Start::Never("Ásbrú runs none after a manual login"),
        _ => Start::AtPrompt,
    }
}

fn ssh(entry: &mut Entry, scope: &Scope, method: Method, options: &str) {
    route::apply(entry, scope);
    let (port, is_jumping) = (entry.settings.get("port").cloned(), !entry.jump.is_empty());
    ssh_options::apply(entry, options);
    // Ásbrú puts its `-p` ahead of the options, and ssh keeps the first port that it is given.
    let is_first = method == Method::Ssh && !is_jumping && scope.record.number("port") > Some(0);
    if is_first && entry.settings.get("port") != port.as_ref() {
        entry.settings.set("port", port.unwrap_or(22_u16.into()));
        entry.lost("the port in its ssh options, which its own port overrides");
    }
    if method == Method::Sftp {
        entry.changed("SFTP became an SSH host; copy files with `sessmux cp`");
    }
    if !scope.record.flag_or("auth fallback", true) {
        entry.changed("it is no longer held to one way of logging in");
    }
    if scope.record.child("connection options").flag("randomSocksTunnel") {
        entry.lost("the SOCKS tunnel on a random port; set forward = \"D PORT\"");
    }
}

fn telnet(entry: &mut Entry, scope: &Scope, options: &str) {
    entry.settings.set("protocol", "telnet");
    login::questions(entry, scope);
    if route::is_own(scope) {
        route::apply(entry, scope);
        entry.changed("it now takes its jump host or proxy, which Ásbrú ignores for telnet");
    }
    if !options.trim().is_empty() {
        entry.lost("the options of the telnet program");
    }
}

/// `None` if cu has more to do than open a line, such as dial.
fn serial(entry: &mut Entry, scope: &Scope, options: &str) -> Option<()> {
    let system = scope.fixed(scope.record.text("ip").trim()).ok()?;
    let mut line = system.starts_with("/dev/").then(|| system.clone());
    if line.is_none() && !["", "dir"].contains(&&*system) {
        return None;
    }
    let mut settings =
        entry.settings.clone().with("protocol", "serial").with("flow_control", "software");
    let mut words = shlex::split(options)?.into_iter();
    while let Some(word) = words.next() {
        match &*word {
            "-l" => line = Some(words.next()?),
            "-s" => settings.set("baud", words.next()?.parse::<u32>().ok()?),
            "--parity=none" => {}
            "--parity=even" | "--parity=odd" => settings.set("parity", &word["--parity=".len()..]),
            "--halfduplex" => settings.set("local_echo", true),
            "--nostop" => drop(settings.remove("flow_control")),
            _ => return None,
        }
    }
    let line = line?;
    settings
        .set_literal("address", &if line.starts_with('/') { line } else { format!("/dev/{line}") });
    entry.settings = settings;
    login::questions(entry, scope);
    if scope.record.flag("use sudo") {
        entry.lost("sudo for a serial port; join the group that owns the device");
    }
    Some(())
}

fn wrapper<'a>(scope: &Scope<'a>, which: &str) -> Option<&'a str> {
    let text = scope.record.text(&format!("{which} command")).trim();
    (!text.is_empty() && scope.record.flag(&format!("use {which} command"))).then_some(text)
}

fn program(entry: &mut Entry, scope: &Scope, method: Method, usual: u16) -> Result<(), String> {
    let record = scope.record;
    let is_routed = match method {
        Method::Ssh | Method::Sftp => route::chosen(scope)?.is_some(),
        _ => usual != 0 && route::is_own(scope),
    };
    if is_routed {
        return Err("it runs as a local command, which takes no jump host or proxy".into());
    }
    let mut line = command_line(entry, scope, method, usual);
    let quote =
        |text: &str, key| if record.flag(key) { format!("\"{text}\"") } else { text.into() };
    if let Some(prefix) = wrapper(scope, "prepend") {
        line = format!("{prefix} {}", quote(&line, "quote command"));
    }
    if let Some(suffix) = wrapper(scope, "postpend") {
        line = format!("{line} {}", quote(suffix, "quotepost command"));
    }
    let sudo = if record.flag("use sudo") { "sudo " } else { "" };
    let command =
        scope.command(&format!("{sudo}{line}")).map_err(|why| format!("its command: {why}"))?;
    entry.settings.set("protocol", "command");
    entry.settings.set("command", command);
    entry.settings.remove("identity");
    if entry.settings.remove("passphrase").is_some() {
        entry.lost("the passphrase of a key that another program reads; use an agent");
    }
    let logs_in = ![Method::Generic, Method::Ibm].contains(&method) && scope.password.is_some();
    if !sudo.is_empty() {
        entry.lost("answers to sudo and the login behind it; you type those passwords");
    } else if logs_in {
        entry.settings.set("auto_login", true);
        if method == Method::Ftp {
            entry.settings.set("user_prompt", r"^Name \(.*\):");
        }
        login::questions(entry, scope);
    }
    if method != Method::Generic {
        entry.changed("it runs as a local command, so `exec`, `cp` and `tunnel` do not apply");
    }
    Ok(())
}

/// With masks still in it.
fn command_line(entry: &Entry, scope: &Scope, method: Method, usual: u16) -> String {
    let (record, has) = (scope.record, |key| entry.settings.get(key).is_some());
    let (options, ip) = (record.text("options").trim(), record.text("ip").trim());
    let when = |is_on: bool, text: &str| if is_on { text.into() } else { String::new() };
    let key = entry.settings.get("identity").map(|_| record.text("public key"));
    let key =
        key.and_then(|it| Some(format!("-i {}", shlex::try_quote(it).ok()?))).unwrap_or_default();
    let (port, target) = (when(has("port"), "<PORT>"), when(has("user"), "<USER>@") + "<IP>");
    let flag = |name| when(has("port"), &format!("{name} <PORT>"));
    let words = |words: &[&str]| {
        Vec::from_iter(words.iter().copied().filter(|it| !it.is_empty())).join(" ")
    };
    match method {
        Method::Ssh => words(&["ssh", &flag("-p"), &key, options, &target]),
        Method::Sftp => words(&["sftp", &flag("-P"), &key, options, &target]),
        Method::Mosh => {
            let ssh = words(&["ssh", &flag("-p"), &key]);
            words(&["mosh", options, &when(ssh != "ssh", &format!("--ssh=\"{ssh}\"")), &target])
        }
        Method::Telnet => words(&["telnet", options, "<IP>", &port]),
        Method::Ftp => words(&["ftp", options, "<IP>", &port]),
        Method::WebDav => words(&["cadaver", options, ip]),
        Method::Cu => words(&["cu", options, ip]),
        Method::RemoteTty => words(&["remote-tty", options, &when(has("user"), "-l <USER>"), ip]),
        Method::Ibm => {
            let (prefixes, flags): (Vec<_>, Vec<_>) =
                options.split(' ').partition(|it| it.starts_with("-prepend_"));
            let prefix = prefixes.first().map(|it| format!("{}:", &it["-prepend_".len()..]));
            let port = if has("port") { port } else { usual.to_string() };
            words(&[
                "c3270",
                &words(&flags),
                &format!("\"{}[<IP>]:{port}\"", prefix.unwrap_or_default()),
            ])
        }
        Method::Generic | Method::Rdesktop | Method::FreeRdp | Method::Vnc => ip.into(),
    }
}

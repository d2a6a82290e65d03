//! Keys, forwards and the other options of SSH.

use super::fields::Fields;
use crate::import::carry::bracketed;
use crate::import::harvest::Entry;
use crate::import::ssh_options;

/// `login` is the session or its named credential.
pub(super) fn convert(entry: &mut Entry, fields: &Fields, login: &Fields, global: &Fields) {
    let methods = fields.text("SSH2 Authentications V2");
    if methods.is_empty() || methods.contains("publickey") {
        identity(entry, login, global);
    } else if methods.split(',').all(|method| method.starts_with("gss")) {
        entry.lost("the GSSAPI login; `client = \"openssh\"` can do it");
    }
    if fields.is_on_under("Enable Agent Forwarding", global) {
        entry.settings.set("forward_agent", true);
    }
    if fields.text("Compression List").starts_with("zlib") {
        entry.settings.set("compression", true);
    }
    // SecureCRT's own lists end in old algorithms. One at the start was put there for this host.
    let first = |key| fields.text(key).split(',').next().unwrap_or_default();
    let exchange = first("Key Exchange Algorithms");
    if exchange.starts_with("diffie") && exchange.ends_with("sha1")
        || first("Cipher List").ends_with("-cbc")
    {
        entry.settings.set("legacy", true);
    }
    if fields.is_on("Forward X11") {
        entry.lost(ssh_options::X11);
    }
    forwards(entry, fields, "Port");
    forwards(entry, fields, "Reverse");
}

fn identity(entry: &mut Entry, login: &Fields, global: &Fields) {
    let holder = if login.is_on("Use Global Public Key") { global } else { login };
    let path = holder.newest(&["Identity Filename V2", "Identity Filename"]);
    let path = path.split("::").next().unwrap_or_default();
    ssh_options::identity(entry, path.strip_suffix(".pub").unwrap_or(path));
}

fn forwards(entry: &mut Entry, fields: &Fields, side: &str) {
    let newest = format!("{side} Forward Table V3");
    let rows = match fields.has(&newest) {
        true => Vec::from_iter(
            fields.list(&newest).into_iter().map(|row| row.split_once('|').unwrap_or_default()),
        ),
        false => Vec::from_iter(
            fields.list(&format!("{side} Forward Table V2")).into_iter().map(|row| ("1", row)),
        ),
    };
    let filter = fields.text(&format!("{side} Forward Filter"));
    let is_filtered = filter.is_empty() || filter.contains("deny");
    for (enabled, row) in rows {
        let columns = Vec::from_iter(row.split('|').map(str::trim));
        let [name, listen, is_elsewhere, host, port, ref program @ ..] = columns[..] else {
            entry.lost("a forward that cannot be read; add it to `forward`");
            continue;
        };
        if enabled.trim() == "0" {
            entry.lost(format!("the forward {name:?}, which was turned off"));
            continue;
        }
        let (mut bind, listen) = listen.rsplit_once(',').unwrap_or(("", listen));
        let is_loopback = bind.starts_with("127.") || ["", "localhost", "::1"].contains(&bind);
        if !is_loopback && is_filtered {
            entry.changed(
                "a forward listens on loopback only, as there is no filter for its clients",
            );
            bind = "";
        }
        let listen = match bind {
            "" | "127.0.0.1" | "localhost" => listen.into(),
            _ => format!("{}:{listen}", bracketed(bind)),
        };
        let target = if is_elsewhere == "1" { bracketed(host) } else { "localhost".into() };
        let letter = if side == "Port" { 'L' } else { 'R' };
        match host.starts_with("socks,") {
            true => ssh_options::forward(entry, if letter == 'L' { 'D' } else { 'R' }, &listen),
            false => ssh_options::forward(entry, letter, &format!("{listen}:{target}:{port}")),
        }
        if program.iter().any(|column| !column.is_empty()) {
            entry.lost("the program that a forward starts; start it yourself");
        }
    }
}

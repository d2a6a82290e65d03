//! Firewalls, which are proxies or jump sessions.

use std::collections::{HashMap, HashSet};

use super::Shared;
use super::fields::Fields;
use super::keyring::Keyring;
use crate::import::carry;
use crate::import::harvest::{Entry, Hop};

pub(super) fn firewall(entry: &mut Entry, fields: &Fields, shared: &Shared, keyring: &mut Keyring) {
    let name = fields.text("Firewall Name");
    if is_none(name) {
        return;
    } else if let Some(path) = name.strip_prefix("Session:") {
        return entry.jump.push(Hop::Entry(path.replace('\\', "/").trim_matches('/').into()));
    }
    let Some(firewall) = shared.firewalls.get(&name.to_lowercase()) else {
        return entry.refuse(format!(
            "its firewall {name:?} was not found; import the whole Config folder"
        ));
    };
    let kind = firewall.text("Firewall Type").to_ascii_lowercase();
    let scheme = match (kind.starts_with("socks"), kind.contains('4'), kind.contains('5')) {
        (true, true, false) => Some("socks4"),
        (true, false, true) => Some("socks5"),
        _ => (kind.starts_with("http") && !kind.starts_with("https")).then_some("http"),
    };
    let scheme = scheme.filter(|_| is_none(firewall.text("Firewall Name")));
    let Some(scheme) = scheme else {
        return entry.refuse(format!(
            "its firewall {name:?} is no plain SOCKS or HTTP proxy; add it by hand"
        ));
    };
    let user = if kind.contains("no auth") { "" } else { firewall.text("Firewall User") };
    carry::proxy(
        entry,
        scheme,
        user,
        firewall.text("Firewall Address"),
        firewall.number("Firewall Port"),
    );
    let stored = firewall.newest(&["Firewall Password V2", "Firewall Password"]);
    if !user.is_empty()
        && scheme != "socks4"
        && let Some(password) = keyring.password(stored, entry)
    {
        entry.settings.set("proxy_password", password);
    }
}

fn is_none(firewall: &str) -> bool {
    firewall.is_empty() || firewall.eq_ignore_ascii_case("None")
}

/// A jump session's path is a file's, so on Windows its case may differ.
pub(super) fn link_jumps(entries: &mut [Entry]) {
    let ids = HashSet::<_>::from_iter(entries.iter().map(|entry| entry.id.clone()));
    let mut folded = HashMap::<_, Vec<_>>::new();
    ids.iter().for_each(|id| folded.entry(id.to_lowercase()).or_default().push(id));
    for hop in entries.iter_mut().flat_map(|entry| &mut entry.jump) {
        if let Hop::Entry(path) = hop
            && let Some([id]) = folded.get(&path.to_lowercase()).map(Vec::as_slice)
        {
            path.clone_from(id);
        }
    }
}

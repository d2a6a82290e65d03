//! Where a connection leads, and who logs in there.

use super::perl::{self, Subject};
use super::scope::Scope;
use crate::import::harvest::Entry;
use crate::import::ssh_options;
use crate::import::table::Value;
use crate::{names, template};

/// Their key, ours, and how the pattern that Ásbrú comes with starts and ends in all versions.
const QUESTIONS: [[&str; 4]; 2] = [
    ["username prompt", "user_prompt", "([lL]ogin|[uU]suario|", "|[uU]ser)"],
    ["password prompt", "password_prompt", "([pP]ass|[pP]ass[wW]or[dt]", "for key '.+')"],
];

/// Empty and 0 mean the usual one.
pub(super) fn port(text: &str) -> Result<Option<u16>, String> {
    match text.trim() {
        "" | "0" => Ok(None),
        text => names::parse_port(text)
            .map(Some)
            .ok_or_else(|| "the port is no number from 1 to 65535".into()),
    }
}

/// Sets the address, and the port unless it is `usual`.
pub(super) fn target(entry: &mut Entry, scope: &mut Scope, usual: u16) {
    let record = scope.record;
    // ssh takes `user@host` for an address.
    let address = record.text("ip").trim();
    let (user, address) =
        address.rsplit_once('@').filter(|_| !address.contains('<')).unwrap_or(("", address));
    if user.contains(':') {
        return entry.refuse("its address holds a password or a URL; leave only the host there");
    }
    setting(entry, scope, "user", user);
    setting(entry, scope, "address", address);
    if entry.settings.get("address").is_none() {
        entry.refuse("it has no address");
    }
    match scope.fixed(record.text("port")).and_then(|text| port(&text)) {
        Ok(Some(port)) if port != usual => entry.settings.set("port", port),
        Ok(_) => {}
        Err(why) => entry.refuse(format!("its port: {why}")),
    }
}

fn setting(entry: &mut Entry, scope: &mut Scope, key: &'static str, text: &str) {
    match scope.template(text.trim()) {
        Ok(text) if text.is_empty() => {}
        Ok(text) if !template::questions(&text).is_empty() => {
            entry.refuse(format!(
                "its {key} is asked for each time; give that to `sessmux connect`"
            ));
        }
        Ok(template) => {
            entry.settings.set(key, template);
            let value = scope.fixed(text.trim()).ok();
            scope.fields.insert(0, (key, value));
        }
        Err(why) => entry.refuse(format!("its {key}: {why}")),
    }
}

pub(super) fn is_manual(scope: &Scope) -> bool {
    scope.record.get("auth type").map_or(scope.record.flag("manual"), |it| it == "manual")
}

/// The user, and the password or key.
pub(super) fn credentials(entry: &mut Entry, scope: &mut Scope) {
    let (record, (user, stored)) = (scope.record, scope.login_keys());
    setting(entry, scope, "user", record.text(user));
    if stored == "passphrase" {
        let key = Some(record.text("public key")).filter(|it| super::is_chosen_file(it));
        match key.map(|it| scope.fixed(&it.replace("<ENV:HOME>", "~"))) {
            Some(Ok(path)) => ssh_options::identity(entry, &path),
            Some(Err(why)) => entry.lost(format!("its key, as {why}; set `identity`")),
            None => {}
        }
        secret(entry, scope, "passphrase", record.text(stored));
    } else if record.flag("search pass on KPX") {
        entry
            .lost("the search for its password in KeePass; set password = { keepass = \"ENTRY\" }");
    } else if !is_manual(scope) {
        secret(entry, scope, "password", record.text(stored));
        scope.password = entry.settings.get("password").cloned();
    }
}

pub(super) fn secret(entry: &mut Entry, scope: &Scope, key: &str, stored: &str) {
    match scope.stored_secret(stored) {
        Ok(Some(value)) => entry.settings.set(key, value),
        Ok(None) => {}
        Err(why) => {
            entry.settings.set(key, Value::ask());
            entry.lost(format!("its {}, as {why}; it is asked for", key.replace('_', " ")));
        }
    }
}

/// For a login that is typed into the session.
pub(super) fn questions(entry: &mut Entry, scope: &Scope) {
    if is_manual(scope) && entry.settings.text("protocol") == Some("telnet") {
        return entry.settings.set("auto_login", false);
    }
    for [theirs, ours, start, end] in QUESTIONS {
        let own = scope.terminal().text(theirs);
        let words = own.trim_end_matches(['\\', 's', '*', ':', '$']);
        let is_stock = words.starts_with(start) && words.ends_with(end);
        if !own.is_empty() && !is_stock {
            match perl::pattern(own, Subject::Output) {
                Ok(pattern) => entry.settings.set(ours, pattern),
                Err(why) => entry.lost(format!("its {theirs}, as {why}; set `{ours}`")),
            }
        }
    }
}

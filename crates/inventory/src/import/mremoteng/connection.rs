//! One connection, but for its SSH tunnel.

use sessmux_secrets::Secret;

use super::keyring::Keyring;
use super::node::Connection;
use super::{desktop, options};
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::import::{carry, prose};

pub(super) fn convert(connection: &Connection, keyring: &mut Keyring) -> Entry {
    let mut entry = Entry::new(connection.group(), connection.text("Name"));
    if !connection.text("Id").is_empty() {
        entry.id = connection.text("Id").into();
    }
    let name = connection.text("Protocol");
    let protocol = match name.to_ascii_lowercase().as_str() {
        "ssh2" | "ssh1" => "ssh",
        "telnet" => "telnet",
        "raw" => "tcp",
        "rdp" => "rdp",
        "vnc" | "ard" => "vnc",
        other => {
            entry.refuse(match other {
                "" => "it names no protocol".into(),
                "intapp" => "it is an external tool; add it with `protocol = \"command\"`".into(),
                _ => format!("sessmux has no protocol {name}"),
            });
            return entry;
        }
    };
    if connection.is("Protocol", "SSH1") {
        entry.changed("SSH1 became SSH2, which the host must support");
    }
    login(&mut entry, connection, protocol, keyring);
    match protocol {
        "rdp" => desktop::rdp(&mut entry, connection),
        "vnc" => desktop::vnc(&mut entry, connection, keyring),
        _ => terminal(&mut entry, connection, keyring),
    }
    labels(&mut entry, connection, keyring);
    losses(&mut entry, connection);
    entry
}

fn login(entry: &mut Entry, connection: &Connection, protocol: &str, keyring: &mut Keyring) {
    let (mut user, mut address) = (connection.text("Username"), connection.text("Hostname"));
    // PuTTY is given the host name as it stands, and takes a user from it.
    if let Some((own, host)) =
        address.rsplit_once('@').filter(|(own, _)| protocol == "ssh" && !own.contains(':'))
    {
        (user, address) = (if user.is_empty() { own } else { user }, host);
    }
    carry::endpoint(entry, protocol, address, connection.port("Port"));
    entry.settings.set_literal("user", user);
    if let Some(password) = keyring.password(connection.text("Password"), entry) {
        entry.settings.set("password", password);
    }
}

fn terminal(entry: &mut Entry, connection: &Connection, keyring: &mut Keyring) {
    let command = connection.text("OpeningCommand");
    if !command.is_empty() {
        let password = keyring.open(connection.text("Password"));
        let holds_password =
            password.is_ok_and(|it| !it.expose().is_empty() && command.contains(it.expose()));
        carry::type_at_prompt(entry, command, holds_password);
    }
    carry::withhold_login(entry);
    if connection.is_ssh() {
        options::apply(entry, connection.text("SSHOptions"));
    }
    if connection.is_set("PuttySession", "Default Settings") {
        let name = connection.text("PuttySession");
        entry.lost(format!(
            "the PuTTY session {name:?} is not in this file; copy any key or proxy that it has"
        ));
    }
}

fn labels(entry: &mut Entry, connection: &Connection, keyring: &mut Keyring) {
    let (description, field) = (connection.text("Descr"), connection.text("UserField"));
    let has_text = !description.is_empty() || !field.is_empty();
    let password = has_text.then(|| keyring.open_if_quick(connection.text("Password"))).flatten();
    let password = password.as_ref().map_or("", Secret::expose);
    prose::describe(entry, description, password);
    entry.settings.set_literal("mac", connection.text("MacAddress"));
    entry.tags.extend(connection.is_on("Favorite").then(|| "favorite".into()));
    let tags = connection.text("EnvironmentTags").split(',').map(str::trim);
    entry.tags.extend(tags.filter(|tag| !tag.is_empty()).map(String::from));
    if prose::holds_password(field, password) {
        entry.lost("its user field, which seems to hold a password");
    } else if !field.is_empty() {
        entry.settings.set("vars", Table::default().with("user_field", Value::from(field)));
    }
}

fn losses(entry: &mut Entry, connection: &Connection) {
    for (own, key) in [("PreExtApp", "before"), ("PostExtApp", "after")] {
        if connection.is_set(own, "") {
            entry
                .lost(format!("the external tool {:?}; write it as `{key}`", connection.text(own)));
        }
    }
    if connection.is_set("ExternalCredentialProvider", "None") {
        let name = connection.text("ExternalCredentialProvider");
        entry.lost(format!(
            "the login from {name}; fetch it with `password = {{ command = \"...\" }}`"
        ));
    }
    if connection.is_set("EC2InstanceId", "") {
        entry.refuse(
            "its address is looked up in EC2, and the stored one may be another machine's by now",
        );
    }
}

//! One session: its protocol, where it leads, and who logs in.

use sessmux_secrets::Secret;

use super::fields::Fields;
use super::keyring::Keyring;
use super::{Shared, logon, route, ssh, terminal};
use crate::import::harvest::Entry;
use crate::import::table::Table;
use crate::import::{carry, prose};

pub(super) fn convert(entry: &mut Entry, fields: &Fields, shared: &Shared, keyring: &mut Keyring) {
    let name = fields.text("Protocol Name");
    let (protocol, port) = match name.to_ascii_lowercase().as_str() {
        // Scripts write sessions with few fields. Those are SSH2, unless the port says otherwise.
        "" if fields.has("Port") && !fields.has("[SSH2] Port") => {
            return entry.refuse("it names no protocol");
        }
        "ssh2" | "" => ("ssh", "[SSH2] Port"),
        "ssh1" => {
            entry.changed("SSH1 became SSH2, which the host must support");
            ("ssh", "[SSH1] Port")
        }
        "telnet" => ("telnet", "Port"),
        "raw" => ("tcp", "Port"),
        "rdp" => ("rdp", "Port"),
        "serial" => ("serial", ""),
        "local shell" => ("local", ""),
        _ => return entry.refuse(format!("sessmux has no protocol {name}")),
    };
    match protocol {
        "serial" => serial(entry, fields),
        "local" => entry.settings.set("protocol", protocol),
        _ => {
            carry::endpoint(entry, protocol, fields.text("Hostname"), fields.checked(port));
            route::firewall(entry, fields, shared, keyring);
        }
    }
    if entry.refusal.is_some() {
        return;
    }

    let login = credential(entry, fields, shared);
    let is_saved = login.number("Session Password Saved") != Some(0);
    let stored = login.newest(&["Password V2", "Password"]);
    let description = fields.list("Description").join("\n");
    if !description.is_empty() {
        let password = keyring.open(stored);
        prose::describe(entry, &description, password.as_ref().map_or("", Secret::expose));
    }
    if protocol != "local" {
        entry.settings.set_literal("user", login.text("Username"));
        if let Some(password) = keyring.password(if is_saved { stored } else { "" }, entry) {
            entry.settings.set("password", password);
        }
    }
    logon::before(entry, fields, stored, keyring);
    if protocol == "rdp" {
        return desktop(entry, fields);
    } else if protocol == "ssh" {
        ssh::convert(entry, fields, login, &shared.ssh2);
    }
    logon::steps(entry, fields, stored, keyring);
    carry::withhold_login(entry);
    terminal::convert(entry, fields, &shared.global);
}

/// The named credential that stands in for the session's own login, or else the session.
fn credential<'a>(
    entry: &mut Entry,
    fields: &'a Fields<'a>,
    shared: &'a Shared<'a>,
) -> &'a Fields<'a> {
    let title = fields.text("Credential Title");
    let found = shared.credentials.get(&title.to_lowercase());
    if found.is_none() && !title.is_empty() {
        entry.lost(format!(
            "the credential {title:?} was not found; import the whole Config folder"
        ));
    }
    found.unwrap_or(fields)
}

/// The numbers are those of Windows' `DCB`.
fn serial(entry: &mut Entry, fields: &Fields) {
    let systems = ["Linux ", "Mac ", ""];
    let system = systems.into_iter().find(|it| !fields.text(&format!("{it}Com Port")).is_empty());
    let Some(system) = system else { return entry.refuse("it has no serial port") };
    let number = |key| fields.number(&format!("{system}{key}"));
    entry.settings.set("protocol", "serial");
    match fields.text(&format!("{system}Com Port")) {
        device if device.starts_with('/') => entry.settings.set_literal("address", device),
        // No guess at a device that exists, which could be another machine's console.
        device => {
            entry.settings.set_literal("address", &format!("/dev/{device}"));
            entry.changed("a COM port has another name here; set `address` to its device");
        }
    }
    for (key, own, usual) in [("baud", "Baud Rate", 9600), ("data_bits", "Data Bits", 8)] {
        if let Some(number) = number(own).filter(|it| *it != usual) {
            entry.settings.set(key, number);
        }
    }
    if let Some(parity @ 1..=4) = number("Parity") {
        entry.settings.set("parity", ["odd", "even", "mark", "space"][parity as usize - 1]);
    }
    match number("Stop Bits") {
        Some(1) => entry.lost("1.5 stop bits; set `stop_bits` to 1 or 2"),
        Some(2) => entry.settings.set("stop_bits", 2_u32),
        _ => {}
    }
    match ["CTS Flow", "XON Flow", "DSR Flow"].map(|key| number(key) == Some(1)) {
        [true, ..] => entry.settings.set("flow_control", "hardware"),
        [_, true, _] => entry.settings.set("flow_control", "software"),
        [.., true] => entry.lost("DTR/DSR flow control; choose another `flow_control`"),
        _ => {}
    }
}

fn desktop(entry: &mut Entry, fields: &Fields) {
    if fields.number("RDP Redirect Clipboard") == Some(0) {
        entry.settings.set("desktop", Table::default().with("clipboard", false));
    }
    if fields.is_on("RDP Redirect Drives") {
        entry.lost("shared drives; name folders in `desktop.share`");
    }
}

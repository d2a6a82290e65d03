//! The settings of RDP and VNC.

use super::keyring::Keyring;
use super::node::Connection;
use crate::import::carry;
use crate::import::harvest::Entry;
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;

pub(super) fn rdp(entry: &mut Entry, connection: &Connection) {
    if connection.is_on("UseVmId") {
        return entry.refuse(
            "it is a Hyper-V console; add it by hand, with /vmconnect in `desktop.options`",
        );
    }
    let mut desktop = display(connection);
    desktop.set_literal("domain", connection.text("Domain"));
    let switches = [
        ("admin", true, connection.is_on("ConnectToConsole")),
        ("sound", true, connection.is("RedirectSound", "BringToThisComputer")),
        ("clipboard", false, connection.is("RedirectClipboard", "false")),
    ];
    for (key, value, _) in switches.into_iter().filter(|(.., is_chosen)| *is_chosen) {
        desktop.set(key, value);
    }

    let mut options = gateway(entry, connection);
    let is_routed = !options.is_empty();
    for (own, flag) in [("LoadBalanceInfo", "/load-balance-info:"), ("StartProgram", "/shell:")] {
        options
            .extend(connection.is_set(own, "").then(|| format!("{flag}{}", connection.text(own))));
    }
    options.extend(connection.is_on("UseRestrictedAdmin").then(|| "/restricted-admin".into()));
    // A `desktop` that the config would not take is dropped, and the gateway with it.
    let line = options.join(" ");
    if is_routed
        && (looks_secret(&line) || (line + connection.text("Domain")).contains(char::is_control))
    {
        entry.refuse("the options of its RD gateway cannot be written; add it by hand");
    }
    options.iter().for_each(|option| desktop.push("options", Value::literal(option)));
    if !desktop.0.is_empty() {
        entry.settings.set("desktop", desktop);
    }

    if connection.is_set("RedirectDiskDrives", "None")
        && !connection.is("RedirectDiskDrives", "false")
    {
        entry.lost("shared drives; name folders in `desktop.share`");
    }
    let devices =
        ["RedirectPrinters", "RedirectPorts", "RedirectSmartCards", "RedirectAudioCapture"];
    if devices.into_iter().any(|key| connection.is_on(key)) {
        entry.lost(
            "shared printers, ports, smart cards or microphones; add them to `desktop.options`",
        );
    }
    if connection.is_on("UseRCG") {
        entry.lost("Remote Credential Guard; the host will get your password");
    }
}

fn display(connection: &Connection) -> Table {
    let mut desktop = Table::default();
    let size = connection.text("Resolution").strip_prefix("Res").and_then(|it| it.split_once('x'));
    match size.map(|(width, height)| (width.parse(), height.parse())) {
        Some((Ok(width @ 200..=8192_u32), Ok(height @ 200..=8192_u32))) => {
            desktop.set("size", format!("{width}x{height}"))
        }
        _ if connection.is("Resolution", "Fullscreen") => desktop.set("fullscreen", true),
        _ => {}
    }
    // 16 bits is mRemoteNG's default, and not a choice.
    let depths =
        [("Colors256", 8_u32), ("Colors15Bit", 15), ("Colors24Bit", 24), ("Colors32Bit", 32)];
    if let Some((_, depth)) = depths.into_iter().find(|(name, _)| connection.is("Colors", name)) {
        desktop.set("depth", depth);
    }
    desktop
}

/// FreeRDP's options for the RD gateway. A viewer that does not know them will not start.
fn gateway(entry: &mut Entry, connection: &Connection) -> Vec<String> {
    let address = connection.text("RDGatewayHostname");
    if !connection.is_set("RDGatewayUsageMethod", "Never") || address.is_empty() {
        return Vec::new();
    }
    let mut options = vec![format!("/g:{address}")];
    if connection.is_set("SSHTunnelConnectionName", "") {
        entry.refuse("it has both an RD gateway and an SSH tunnel; remove one");
    } else if connection.is("RDGatewayUseConnectionCredentials", "No") {
        for (own, flag) in [("RDGatewayUsername", "/gu:"), ("RDGatewayDomain", "/gd:")] {
            options.extend(
                connection.is_set(own, "").then(|| format!("{flag}{}", connection.text(own))),
            );
        }
        if !connection.is_set("RDGatewayUsername", "") {
            entry.refuse("its RD gateway has a login of its own, but no user; set one");
        } else if connection.is_set("RDGatewayPassword", "") {
            entry.lost("the RD gateway's own password, which the viewer asks for");
        }
    } else if connection.is_set("RDGatewayUseConnectionCredentials", "Yes") {
        entry.refuse("its RD gateway takes a smart card, token or provider; add it by hand");
    }
    entry.changed(
        "the RD gateway is always used, by FreeRDP's /g:; version 3 may need /gateway:g: instead",
    );
    options
}

pub(super) fn vnc(entry: &mut Entry, connection: &Connection, keyring: &mut Keyring) {
    if connection.is_on("VNCViewOnly") {
        entry.settings.set("desktop", Table::default().with("view_only", true));
    }
    let scheme = match connection.text("VNCProxyType").to_ascii_lowercase().as_str() {
        "" | "proxynone" => return,
        "proxyhttp" => "http",
        "proxysocks5" => "socks5",
        _ => return entry.refuse("its VNC proxy is neither SOCKS5 nor HTTP"),
    };
    let (user, port) = (connection.text("VNCProxyUsername"), connection.text("VNCProxyPort"));
    carry::proxy(entry, scheme, user, connection.text("VNCProxyIP"), port.parse().ok());
    if !user.is_empty()
        && let Some(password) = keyring.password(connection.text("VNCProxyPassword"), entry)
    {
        entry.settings.set("proxy_password", password);
    }
}

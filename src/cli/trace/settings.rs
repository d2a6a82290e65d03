//! Each setting of a host, with its value and its origin.

use anyhow::Result;
use sessmux_inventory::Host;

use super::print;

/// Shows the host and its jump hosts, and gives the length of the longest name.
pub(super) fn show(host: &Host, role: &str) -> Result<usize> {
    print(&format!("{}{role}", host.name))?;
    let mut rows: Vec<(&str, String, String)> = Vec::new();
    for (setting, origin) in host.origins() {
        let nth = rows.iter().filter(|(earlier, ..)| *earlier == setting).count();
        rows.push((
            setting,
            value(host, setting, nth).unwrap_or("(set)".into()),
            origin.to_string(),
        ));
    }
    let names = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let values = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0).min(40);
    for (setting, value, origin) in rows {
        print(&format!("  {setting:names$}  {value:values$}  {origin}"))?;
    }
    print("")?;
    let role = format!(", jump host of {}", host.name);
    host.via
        .iter()
        .try_fold(host.name.chars().count(), |width, hop| Ok(width.max(show(hop, &role)?)))
}

/// The `nth` value of a setting. Commands and variables are left out: they may hold a secret.
fn value(host: &Host, setting: &str, nth: usize) -> Option<String> {
    let (ssh, yes) = (&host.ssh, |on| if on { "yes" } else { "no" }.to_owned());
    let terminal = &host.terminal;
    let paths = |paths: &[std::path::PathBuf]| {
        paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(" ")
    };
    Some(match setting {
        "protocol" => host.protocol.to_string(),
        "address" => host.address.clone(),
        "port" => host.port.to_string(),
        "user" => host.user.clone(),
        "group" => host.group.clone()?,
        "tags" => host.tags.join(", "),
        "jump" if host.jump.is_empty() => "none".into(),
        "jump" => host.jump.join(", "),
        "proxy" => host.proxy.as_ref().map(|proxy| {
            let kind = format!("{:?}", proxy.kind).to_lowercase();
            format!("{kind} at {} port {}", proxy.address, proxy.port)
        })?,
        "forward" => host.forwards.get(nth)?.to_string(),
        "term" => terminal.term.clone()?,
        "encoding" => terminal.encoding.unwrap_or("UTF-8").into(),
        "backspace" => terminal.backspace.unwrap_or(b"\x7f").escape_ascii().to_string(),
        "enter" => terminal.enter.map_or("auto".into(), |it| it.escape_ascii().to_string()),
        "local_echo" => terminal.local_echo.map_or("auto".into(), yes),
        "implicit_cr" => yes(terminal.implicit_cr),
        "auto_login" => yes(host.auto_login.is_some()),
        "reconnect" => yes(host.reconnect),
        "legacy" => yes(ssh.algorithms.legacy),
        "compression" => yes(ssh.compression),
        "forward_agent" => yes(ssh.forward_agent != sessmux_inventory::Agent::None),
        "client" => if ssh.openssh.is_some() { "openssh" } else { "native" }.into(),
        "identity" if !ssh.stored_keys.is_empty() => {
            let stored = ssh.stored_keys.iter().map(ToString::to_string);
            let files = ssh.identity_files.iter().map(|file| file.display().to_string());
            (nth == 0).then(|| Vec::from_iter(stored.chain(files)).join(", "))?
        }
        // The default files share one origin.
        "identity" if host.origins().filter(|(name, _)| *name == setting).count() == 1 => {
            let present = ssh.identity_files.iter().filter(|file| file.exists());
            Some(paths(&present.cloned().collect::<Vec<_>>()))
                .filter(|present| !present.is_empty())
                .unwrap_or_else(|| format!("{} (missing)", paths(&ssh.identity_files)))
        }
        "identity" => ssh.identity_files.get(nth)?.display().to_string(),
        "CertificateFile" => ssh.certificate_files.get(nth)?.display().to_string(),
        "IdentitiesOnly" => yes(ssh.identities_only),
        "BatchMode" => yes(ssh.batch_mode),
        "HashKnownHosts" => yes(ssh.hash_known_hosts),
        "HostKeyAlias" => ssh.host_key_alias.clone()?,
        "UserKnownHostsFile" => paths(&ssh.user_known_hosts),
        "GlobalKnownHostsFile" => paths(&ssh.global_known_hosts),
        "StrictHostKeyChecking" => format!("{:?}", ssh.host_key_checking),
        "ConnectTimeout" => format!("{:?}", ssh.connect_timeout?),
        "ServerAliveInterval" => format!("{:?}", ssh.server_alive_interval?),
        "ServerAliveCountMax" => ssh.server_alive_count.to_string(),
        _ => host.serial.entries().find(|(key, _)| *key == setting)?.1,
    })
}

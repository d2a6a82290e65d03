//! From Ansible's connection variables to the keys of a host.

use std::path::PathBuf;

use super::data::Data;
use super::jinja::{Scope, Unknown};
use crate::import::harvest::{Entry, Hop};
use crate::import::ssh_options;
use crate::import::table::Value;
use crate::{names, pattern};

/// The spellings of one setting. As in Ansible, the last that is set wins, wherever it is set.
type Spellings = &'static [&'static str];

const CONNECTION: Spellings = &["ansible_connection"];
const ADDRESS: Spellings = &["ansible_host", "ansible_ssh_host"];
const PORT: Spellings = &["ansible_port", "ansible_ssh_port"];
const USER: Spellings = &["ansible_user", "ansible_ssh_user"];
const KEY: Spellings = &["ansible_private_key_file", "ansible_ssh_private_key_file"];
const PASSWORD: Spellings = &["ansible_password", "ansible_ssh_pass", "ansible_ssh_password"];
const PASSPHRASE: Spellings =
    &["ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"];
const PROGRAM: Spellings = &["ansible_ssh_executable"];
const PROXY_COMMAND: Spellings =
    &["ansible_paramiko_proxy_command", "ansible_libssh_proxy_command"];
const WEB_PROXY: Spellings = &["ansible_winrm_proxy", "ansible_psrp_proxy"];
/// In the order of ssh's command line. The port and the user come after the first.
const OPTIONS: [Spellings; 3] =
    [&["ansible_ssh_args"], &["ansible_ssh_common_args"], &["ansible_ssh_extra_args"]];

const ALL: [Spellings; 10] =
    [CONNECTION, ADDRESS, PORT, USER, KEY, PASSWORD, PASSPHRASE, PROGRAM, PROXY_COMMAND, WEB_PROXY];

/// Whether [`apply`] deals with this variable.
pub(super) fn takes(name: &str) -> bool {
    ALL.iter().chain(&OPTIONS).any(|spellings| spellings.contains(&name))
}

struct Reader<'a, 'e> {
    scope: Scope<'a>,
    entry: &'e mut Entry,
}

pub(super) fn apply(entry: &mut Entry, scope: &Scope) {
    let mut reader = Reader { scope: *scope, entry };
    let address = reader.vital(ADDRESS);
    let own = &scope.model.hosts[scope.model.find_host(scope.member.name).unwrap_or_default()];
    if address.is_none() && own.layers.iter().any(|it| !it.encrypted.is_empty()) {
        reader.entry.refuse("its host_vars are encrypted and may hold its address; import `ansible-inventory --list`");
    }
    let dialled = address.as_deref().unwrap_or(scope.member.name);
    let connection = reader.vital(CONNECTION).unwrap_or_else(|| "ssh".into());
    match connection.rsplit('.').next().unwrap_or_default() {
        "ssh" | "smart" | "paramiko" | "paramiko_ssh" | "libssh" | "network_cli" => {
            reader.ssh(dialled, true)
        }
        "local" if ["localhost", "127.0.0.1", "::1"].contains(&dialled) => {
            reader.entry.settings.set("protocol", "local")
        }
        // Older modules for network devices ran here and made their own connection.
        "local" if scope.member.get("ansible_network_os").is_some() => reader.ssh(dialled, true),
        "local" => reader.entry.refuse(
            "its connection is `local`, which does not tell how to reach it; add it by hand",
        ),
        kind @ ("netconf" | "httpapi") => {
            reader.entry.changed(format!("{kind} became SSH on the usual port"));
            reader.ssh(dialled, false);
        }
        kind @ ("winrm" | "psrp") => reader.windows(dialled, kind),
        kind => reader.entry.refuse(format!(
            "its connection is {kind:?}; add it by hand, with protocol = \"command\""
        )),
    }
}

impl Reader<'_, '_> {
    fn find(&self, spellings: Spellings) -> Option<(&'static str, Result<String, Unknown>)> {
        let set = |&name: &&'static str| {
            Some(name).zip(self.scope.member.get(name).filter(|it| !matches!(it, Data::Null)))
        };
        let (name, data) = spellings.iter().rev().find_map(set)?;
        Some((name, self.scope.render(data, &mut Vec::new())))
            .filter(|it| it.1.as_deref() != Ok(""))
    }

    /// One that decides where the host is.
    fn vital(&mut self, spellings: Spellings) -> Option<String> {
        let (name, text) = self.find(spellings)?;
        text.inspect_err(|why| self.entry.refuse(format!("{name} {why}; write the value out"))).ok()
    }

    fn optional(&mut self, spellings: Spellings, key: &str) -> Option<String> {
        let (name, text) = self.find(spellings)?;
        text.inspect_err(|why| self.entry.lost(format!("{name} {why}; set `{key}`"))).ok()
    }

    fn login(&mut self, address: &str) {
        if address != self.entry.name {
            self.entry.settings.set_literal("address", address);
        }
        let user = self.optional(USER, "user");
        self.entry.settings.set_literal("user", &user.unwrap_or_default());
        self.secret(PASSWORD, "password");
    }

    fn secret(&mut self, spellings: Spellings, key: &str) {
        if let Some(text) = self.optional(spellings, key) {
            self.entry.settings.set(key, Value::password(text));
        }
    }

    fn windows(&mut self, address: &str, kind: &str) {
        self.entry.settings.set("protocol", "rdp");
        self.entry.changed(format!("{kind} became RDP on the usual port"));
        self.login(address);
        if let Some((name, _)) = self.find(WEB_PROXY) {
            self.entry.refuse(format!("it is behind {name}; add it by hand, with `proxy`"));
        }
    }

    fn ssh(&mut self, address: &str, has_port: bool) {
        self.login(address);
        self.secret(PASSPHRASE, "passphrase");
        if let Some(path) = self.optional(KEY, "identity") {
            ssh_options::identity(self.entry, &anchor(&path, &self.scope.model.folders));
        }
        if self.vital(PROGRAM).is_some_and(|it| it.rsplit('/').next() != Some("ssh")) {
            self.entry.refuse(
                "another program than ssh reaches it; add it by hand, with protocol = \"command\"",
            );
        }
        let port = has_port.then(|| self.vital(PORT)).flatten();
        let port = port.map(|it| names::parse_port(it.trim()));
        match port {
            Some(Some(port)) => self.entry.settings.set("port", port),
            Some(None) => self.entry.refuse("its port is no number from 1 to 65535; mend it"),
            None => {}
        }
        let [first, common, extra] = OPTIONS.map(|it| self.vital(it).unwrap_or_default());
        if [&first, &common, &extra].iter().any(|it| !it.is_empty()) {
            let port = port.flatten().map(|it| format!("-o Port={it}")).unwrap_or_default();
            let user = self.find(USER).and_then(|it| {
                shlex::try_quote(it.1.ok()?.trim()).ok().map(|it| format!("-l {it}"))
            });
            // On lines of their own, so that a comment after one does not hide the others.
            ssh_options::apply(
                self.entry,
                &[first, port, user.unwrap_or_default(), common, extra].join("\n"),
            );
        }
        if let Some(command) = self.vital(PROXY_COMMAND) {
            ssh_options::proxy_command(self.entry, &command);
        }
        self.shorten_own_route(address);
    }

    /// A jump host is often in the group whose route it is, and needs only the hops before itself.
    fn shorten_own_route(&mut self, address: &str) {
        let port = match self.entry.settings.get("port") {
            Some(Value::Number(port)) => *port,
            _ => 22,
        };
        // Behind a jump host, a loopback address is another machine.
        let is_loopback = address == "localhost" || address.starts_with("127.") || address == "::1";
        let is_itself = |hop: &Hop| {
            let Hop::Named(hop) = hop else { return false };
            pattern::parse_hop(hop).is_ok_and(|hop| {
                let given = hop.overrides.port.map(i64::from);
                hop.name == self.entry.name && given.unwrap_or(port) == port
                    || hop.name == address && given.unwrap_or(22) == port && !is_loopback
            })
        };
        if let Some(place) = self.entry.jump.iter().position(is_itself) {
            self.entry.jump.truncate(place);
        }
    }
}

/// Ansible starts a relative path where it is run, so this looks for the file.
fn anchor(path: &str, folders: &[PathBuf]) -> String {
    if path.starts_with(['/', '~', '$']) || path.contains(['\\', ':', '\n']) {
        return path.into();
    }
    let mut places = folders.iter().map(|it| it.join(path.trim_start_matches("./")));
    places.find(|it| it.is_file()).map_or(path.into(), |it| it.display().to_string())
}

//! What each column means, by its header.

use crate::config::settings;

/// Headers as [`simple`] gives them. An earlier one is preferred.
const NAMES: &str = "name label title alias sessionname session connectionname connection \
    displayname devicename servername vmname nom nombre nome";
const ADDRESSES: &str = "hostnameip hostnameipaddress hostnameorip hostip ipaddress ip ipaddr \
    primaryip managementip mgmtip primaryipv4 ipv4address ipv4 primaryipv6 ipv6address ipv6 \
    managementipaddress mgmtipaddress managementaddress serverip serveripaddress hostipaddress \
    deviceip address addr hostaddress serveraddress sshhost remotehost ansiblehost ipadresse adresseip adresse publicip publicipaddress \
    publicipv4address privateip privateipaddress internalip";
/// Each is a name, or an address, or both, as the other columns leave open.
const HOSTS: &str = "hostname host fqdn dnsname hosts server device computername computer machine";
const URLS: &str = "url website loginuri uri";

const ALIASES: [(&str, &str); 12] = [
    ("port", "sshport portnumber ansibleport puerto"),
    (
        "user",
        "username loginname login sshuser loginusername ansibleuser account benutzer \
        benutzername utilisateur usuario",
    ),
    (
        "password",
        "pass passwd pwd pw sshpassword loginpassword passwort kennwort motdepasse contraseña \
        ansiblepassword ansiblesshpass",
    ),
    ("group", "groups folder grouppath grouping gruppe groupe grupo"),
    ("tags", "tag labels environmenttags"),
    (
        "jump",
        "jumphost jumpserver jumpbox proxyjump bastion bastionhost via sshgateway \
        sshtunnelconnectionname",
    ),
    ("identity", "identityfile keyfile keypath sshkey privatekey privatekeypath"),
    ("protocol", "proto connectiontype protokoll"),
    ("mac", "macaddress"),
    ("description", "notes note comments comment remarks beschreibung"),
    ("options", "sshoptions sshargs ansiblesshcommonargs ansiblesshextraargs ansiblesshargs"),
    ("proxy_command", ""),
];

/// A header that holds one of these is that of a secret.
const SECRET_PARTS: &str = "pass pwd secret token credential community apikey privatekey accesskey \
    kennwort contrase senha wachtwoord hasło lösenord пароль 密码 密碼 パスワード 비밀번호";
const SECRET_WORDS: &str = "pw key keys pin otp totp psk auth enable cred creds clave";
const ROUTE_PARTS: [&str; 7] =
    ["jump", "proxy", "bastion", "tunnel", "ssh_args", "ssh_common_args", "ssh_extra_args"];
const TABLES: [(&str, &str); 4] =
    [("vars", "vars"), ("var", "vars"), ("desktop", "desktop"), ("log", "log")];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    /// A name or an address. One that a row does not use is kept like a [`Meaning::Var`].
    Place,
    /// A key of a host, or one of [`ALIASES`].
    Key(&'static str),
    /// As in `desktop.size`.
    Part(&'static str, String),
    Var,
    Secret,
    /// Perhaps part of the way to the host.
    Route,
    Unnamed,
    Ignored,
}

pub(super) struct Columns {
    pub(super) headers: Vec<String>,
    pub(super) meanings: Vec<Meaning>,
    /// A row takes the first that it fills.
    pub(super) names: Vec<usize>,
    pub(super) addresses: Vec<usize>,
    /// The file is a password manager's, in which most rows may be no hosts.
    pub(super) has_only_urls: bool,
    /// The header has blanks around its separators, so those around a password are no part of it.
    pub(super) is_padded: bool,
}

/// In lower case, without blanks, punctuation or a remark in brackets.
pub(super) fn simple(header: &str) -> String {
    let header = header.split_once('(').map_or(header, |(before, _)| before);
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The name of the variable for a header.
pub(super) fn variable(header: &str) -> String {
    let words = header.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_").to_lowercase()
}

pub(super) fn is_secret(header: &str) -> bool {
    let name = variable(header);
    let joined = name.replace('_', "");
    SECRET_PARTS.split(' ').any(|part| joined.contains(part))
        || name.split('_').any(|word| SECRET_WORDS.split(' ').any(|it| it == word))
}

/// How many of the cells are known headers, if any of them says where a host is.
pub(super) fn known(cells: &[String]) -> usize {
    let columns = Columns::new(cells);
    let is_known = |it: &&Meaning| matches!(it, Meaning::Place | Meaning::Key(_));
    let has_place = columns.meanings.contains(&Meaning::Place);
    if has_place { columns.meanings.iter().filter(is_known).count() } else { 0 }
}

impl Columns {
    pub(super) fn new(headers: &[String]) -> Self {
        let mut simples = Vec::from_iter(headers.iter().map(|it| simple(it)));
        for (simple, header) in simples.iter_mut().zip(headers) {
            // "Host (jump)" is no address, nor "Name (password)" a name.
            let remark = header.split_once('(').map_or("", |(_, remark)| remark).to_lowercase();
            if is_secret(&remark) || ROUTE_PARTS.iter().any(|it| remark.contains(it)) {
                simple.clear();
            }
        }
        if simples.starts_with(&["account".into(), "loginname".into()]) {
            simples[0] = "name".into(); // KeePass 1
        }
        let find = |lists: &[&str]| {
            let words = lists.iter().flat_map(|list| list.split_whitespace());
            Vec::from_iter(words.filter_map(|word| simples.iter().position(|it| it == word)))
        };
        let (names, mut addresses) = (find(&[NAMES, HOSTS]), find(&[ADDRESSES, HOSTS]));
        let has_only_urls = addresses.is_empty() && !find(&[URLS]).is_empty();
        if has_only_urls {
            addresses = find(&[URLS]);
        }
        let mut meanings = Vec::from_iter(headers.iter().map(|it| unknown(it)));
        // Such keys hold steps or tables, which no cell can.
        let keys = settings::keys().filter(|key| !["address", "login", "vars"].contains(key));
        let own = keys.filter(|key| ALIASES.iter().all(|(it, _)| it != key)).map(|key| (key, ""));
        for (key, aliases) in own.chain(ALIASES) {
            if let Some(&at) = find(&[&simple(key), aliases]).first() {
                meanings[at] = Meaning::Key(key);
            }
        }
        names.iter().chain(&addresses).for_each(|&at| meanings[at] = Meaning::Place);
        let is_padded = headers.iter().skip(1).all(|it| it.trim() != it);
        let headers = headers.iter().map(|it| it.trim().into()).collect();
        Self { headers, meanings, names, addresses, has_only_urls, is_padded }
    }

    pub(super) fn of(&self, key: &'static str) -> Option<usize> {
        self.meanings.iter().position(|it| *it == Meaning::Key(key))
    }

    /// The first header that stands twice, where it is not clear which column counts.
    pub(super) fn repeated(&self) -> Option<&str> {
        let names = Vec::from_iter(self.headers.iter().map(|it| variable(it)));
        let is_twice = |&at: &usize| {
            matches!(self.meanings[at], Meaning::Place | Meaning::Key(_) | Meaning::Var)
                && names[at + 1..].contains(&names[at])
        };
        (0..names.len()).find(is_twice).map(|at| &*self.headers[at])
    }
}

fn unknown(header: &str) -> Meaning {
    let name = variable(header);
    let part = header.trim().split_once('.').and_then(|(table, key)| {
        let (_, table) = TABLES.iter().find(|(it, _)| it.eq_ignore_ascii_case(table))?;
        Some(Meaning::Part(table, key.into()))
    });
    match part {
        _ if name.is_empty() => Meaning::Unnamed,
        _ if is_secret(header) => Meaning::Secret,
        Some(part) => part,
        None if ROUTE_PARTS.iter().any(|it| name.contains(it)) => Meaning::Route,
        None => Meaning::Var,
    }
}

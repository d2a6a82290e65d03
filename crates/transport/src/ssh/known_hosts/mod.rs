//! What the known_hosts files say about one host.

mod certificate;
mod file;
mod index;
mod line;
mod revoked;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use russh::keys::Algorithm;
use russh::keys::ssh_key::public::KeyData;
use sessmux_inventory::Host;
use tokio::task::spawn_blocking;

pub(super) use self::file::File;
use self::index::Index;
use self::line::{Line, Role};
use super::host_key::HostKey;
use crate::{Error, ErrorKind};

#[derive(Clone)]
pub(super) struct KnownHosts {
    /// The host as it is recorded, with its port unless that is 22.
    name: String,
    bare_name: String,
    entries: Vec<Entry>,
    /// Where a new key goes.
    own_file: Option<Arc<File>>,
}

#[derive(Clone)]
struct Entry {
    role: Role,
    key: KeyData,
    place: Place,
    /// False if the line names the host but not its port. As in OpenSSH, such a line can vouch
    /// for a key, but a different key on another port is not a change.
    exact: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) file: PathBuf,
    pub(super) line: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Trusted,
    Unknown,
    Changed(Place),
    Revoked(Place),
    /// The authority recorded here signed the certificate, but it has this flaw.
    BadCertificate(Place, String),
}

impl KnownHosts {
    fn new(address: &str, port: u16) -> Self {
        let bare_name = address.to_ascii_lowercase();
        let name = if port == 22 { bare_name.clone() } else { format!("[{bare_name}]:{port}") };
        Self { name, bare_name, entries: Vec::new(), own_file: None }
    }

    /// The paths of a host's files, its user's first.
    pub(super) fn paths(host: &Host) -> impl Iterator<Item = &PathBuf> {
        host.ssh.user_known_hosts.iter().chain(&host.ssh.global_known_hosts)
    }

    /// `files` are those at [`paths`](Self::paths).
    /// A file that exists but cannot be read is an error: it may revoke the key.
    pub(super) async fn read(host: &Host, files: Vec<Arc<File>>) -> Result<Self, Error> {
        let mut known = match &host.ssh.host_key_alias {
            Some(alias) => Self::new(alias, 22),
            None => Self::new(&host.address, host.port),
        };
        known.own_file = files.first().filter(|_| !host.ssh.user_known_hosts.is_empty()).cloned();
        let revocations = host.ssh.revoked_host_keys.clone();
        let unreadable = |path: &Path, cause| {
            let message = format!("cannot read {}: {cause}; mend the file", path.display());
            Error::new(ErrorKind::HostKey, message)
        };
        let read = spawn_blocking(move || {
            if let Some(file) = revocations {
                for (key, line) in revoked::read(&file).map_err(|it| unreadable(&file, it))? {
                    let place = Place { file: file.clone(), line };
                    known.entries.push(Entry { role: Role::Revoked, key, place, exact: true });
                }
            }
            for file in files {
                if let Some(index) = file.read().map_err(|cause| unreadable(&file.path, cause))? {
                    known.add(&file.path, &index);
                }
            }
            Ok(known)
        });
        read.await.map_err(Error::other)?
    }

    fn add(&mut self, file: &Path, index: &Index) {
        let names = [self.name.as_str(), &self.bare_name];
        let count = if self.name == self.bare_name { 1 } else { 2 };
        for (number, text) in index.candidates(&names[..count]) {
            let Some(line) = Line::parse(text) else { continue };
            let exact = line.names(&self.name);
            if (exact || self.name != self.bare_name && line.names(&self.bare_name))
                && let Some(key) = line.key()
            {
                let place = Place { file: file.into(), line: number };
                self.entries.push(Entry { role: line.role, key, place, exact });
            }
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The types of the keys on record.
    pub(super) fn algorithms(&self) -> Vec<Algorithm> {
        self.host_keys().map(|entry| entry.key.algorithm()).collect()
    }

    pub(super) fn has_authority(&self) -> bool {
        self.with(Role::Authority).next().is_some()
    }

    pub(super) fn judge(&self, shown: &HostKey) -> Verdict {
        let key = &shown.key;
        let signer = shown.certificate.as_ref().map(|certificate| certificate.signature_key());
        if let Some(entry) =
            self.with(Role::Revoked).find(|e| e.key == *key || Some(&e.key) == signer)
        {
            return Verdict::Revoked(entry.place.clone());
        }
        if self.host_keys().any(|entry| entry.key == *key) {
            return Verdict::Trusted;
        }
        if let Some(shown) = &shown.certificate
            && let Some(entry) = self.with(Role::Authority).find(|entry| Some(&entry.key) == signer)
        {
            return match certificate::flaw(shown, &self.bare_name) {
                Some(flaw) => Verdict::BadCertificate(entry.place.clone(), flaw),
                None => Verdict::Trusted,
            };
        }
        // A key of another type is a change too, or an impostor would only have to pick one.
        let recorded = self.host_keys().filter(|entry| entry.exact);
        match recorded.min_by_key(|entry| entry.key.algorithm() != key.algorithm()) {
            Some(entry) => Verdict::Changed(entry.place.clone()),
            None => Verdict::Unknown,
        }
    }

    /// Appends the key to the user's file and gives `Trusted`, unless that has gained a word on it.
    pub(super) async fn record(&self, shown: &HostKey, hash: bool) -> io::Result<Verdict> {
        let Some(file) = self.own_file.clone() else { return Ok(Verdict::Trusted) };
        let (mut known, shown) = (self.clone(), shown.clone());
        spawn_blocking(move || {
            let locked = file.lock()?;
            known.add(&file.path, &locked.index);
            match known.judge(&shown) {
                Verdict::Unknown => {
                    let line = line::compose(&known.name, &shown.key, hash);
                    locked.append(&known.name, &line.ok_or(io::ErrorKind::InvalidData)?)?;
                    Ok(Verdict::Trusted)
                }
                verdict => Ok(verdict),
            }
        })
        .await?
    }

    fn with(&self, role: Role) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.role == role)
    }

    /// The keys recorded for this port or, if there are none, for the host.
    fn host_keys(&self) -> impl Iterator<Item = &Entry> {
        let exact = self.with(Role::Host).any(|entry| entry.exact);
        self.with(Role::Host).filter(move |entry| entry.exact == exact)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

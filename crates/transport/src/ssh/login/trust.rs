//! Decides whether to trust the key that a host shows.

use sessmux_inventory::HostKeyChecking;

use super::Login;
use super::strangers::Stranger;
use crate::printable::quoted;
use crate::ssh::count::Counted;
use crate::ssh::host_key::HostKey;
use crate::ssh::known_hosts::{KnownHosts, Verdict};
use crate::{Error, ErrorKind};

impl Login<'_> {
    pub(super) async fn verify(
        &mut self,
        shown: &HostKey,
        known: &KnownHosts,
        expected: Counted,
    ) -> Result<(), Error> {
        let stage = self.user.dialogue.stage(&self.host.name, "host key");
        let mut verdict = known.judge(shown);
        let standing = if verdict == Verdict::Unknown { "new and accepted" } else { "known" };
        if verdict == Verdict::Unknown {
            if self.accepted_host_key.as_ref() == Some(shown) {
                verdict = Verdict::Trusted;
            } else if self.consents(shown, known, expected).await? {
                self.accepted_host_key = Some(shown.clone());
                verdict = self.record(shown, known).await;
            }
        }
        let message = match verdict {
            Verdict::Trusted => {
                stage.done(|| format!("{shown} is {standing}"));
                return Ok(());
            }
            Verdict::Unknown => format!(
                "the host key {shown} is unknown and was not accepted; check it, then add \
                 it to known_hosts"
            ),
            Verdict::Changed(place) => format!(
                "the host key has changed, so this may be another machine. It is now \
                 {shown}, and the old one is at \
                 {place}. If the change is expected, run: ssh-keygen -R {} -f {}",
                quoted(known.name()),
                quoted(&place.file.to_string_lossy()),
            ),
            Verdict::Revoked(place) => {
                format!(
                    "the host key {shown} is revoked at {place}; the host needs a new key, \
                     so tell its administrator"
                )
            }
            Verdict::BadCertificate(place, flaw) => format!(
                "the certificate of host key {shown} {flaw}; ask for a new one from the \
                 authority at {place}"
            ),
        };
        Err(Error::new(ErrorKind::HostKey, message))
    }

    async fn consents(
        &mut self,
        shown: &HostKey,
        known: &KnownHosts,
        expected: Counted,
    ) -> Result<bool, Error> {
        match self.host.ssh.host_key_checking {
            HostKeyChecking::AcceptNew | HostKeyChecking::No => return Ok(true),
            HostKeyChecking::Ask if self.user.is_present() => {}
            _ => return Ok(false),
        }
        let stranger = Stranger {
            name: self.host.name.clone(),
            address: known.name().into(),
            algorithm: shown.key.algorithm().to_string(),
            fingerprint: shown.fingerprint(),
            unsigned: known.has_authority(),
        };
        self.user.make_way();
        self.strangers.consent(stranger, expected, self.user.dialogue).await
    }

    async fn record(&self, shown: &HostKey, known: &KnownHosts) -> Verdict {
        let Some(path) = self.host.ssh.user_known_hosts.first() else { return Verdict::Trusted };
        known.record(shown, self.host.ssh.hash_known_hosts).await.unwrap_or_else(|cause| {
            self.user
                .dialogue
                .notify(&format!("The host key was not saved in\n{}:\n{cause}", path.display()));
            Verdict::Trusted
        })
    }
}

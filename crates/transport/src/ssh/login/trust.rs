//! Decides whether to trust the key that a host shows.

use sessmux_inventory::HostKeyChecking;

use super::Login;
use crate::ssh::host_key::HostKey;
use crate::ssh::known_hosts::{KnownHosts, Verdict};
use crate::{Error, ErrorKind, Question, QuestionKind};

/// How many answers may be neither yes nor no.
const TRIES: usize = 3;

impl Login<'_> {
    pub(super) async fn verify(
        &mut self,
        shown: &HostKey,
        known: &KnownHosts,
    ) -> Result<(), Error> {
        let mut verdict = known.judge(shown);
        if verdict == Verdict::Unknown {
            if self.accepted_host_key.as_ref() == Some(shown) {
                return Ok(());
            }
            if self.consents(shown, known).await? {
                self.accepted_host_key = Some(shown.clone());
                verdict = self.record(shown, known).await;
            }
        }
        let message = match verdict {
            Verdict::Trusted => return Ok(()),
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

    async fn consents(&mut self, shown: &HostKey, known: &KnownHosts) -> Result<bool, Error> {
        match self.host.ssh.host_key_checking {
            HostKeyChecking::AcceptNew | HostKeyChecking::No => return Ok(true),
            HostKeyChecking::Ask if self.user.is_present() => {}
            HostKeyChecking::Ask | HostKeyChecking::Yes => return Ok(false),
        }
        let (name, fingerprint) = (&self.host.name, shown.fingerprint());
        let address = if known.name() == name {
            String::new()
        } else {
            format!("Address: {}\n", known.name())
        };
        let algorithm = shown.key.algorithm();
        let mut preamble =
            format!("Unknown host key for {name}.\n{address}Key: {algorithm}\n{fingerprint}");
        if known.has_authority() {
            preamble.push_str("\nYour authority did not sign it.");
        }
        for _ in 0..TRIES {
            let question =
                Question::new(QuestionKind::HostKey, &preamble, "Trust this key? (yes/no) ", true);
            match self.user.ask(question).await?.expose().trim() {
                answer if answer.eq_ignore_ascii_case("yes") || answer == fingerprint => {
                    return Ok(true);
                }
                answer if answer.eq_ignore_ascii_case("no") || answer.starts_with("SHA256:") => {
                    break;
                }
                _ => preamble = "Type yes or no.".into(),
            }
        }
        Ok(false)
    }

    async fn record(&self, shown: &HostKey, known: &KnownHosts) -> Verdict {
        let Some(path) = self.host.ssh.user_known_hosts.first() else { return Verdict::Trusted };
        known.record(path, shown, self.host.ssh.hash_known_hosts).await.unwrap_or_else(|cause| {
            self.user
                .dialogue
                .notify(&format!("The host key was not saved in\n{}:\n{cause}", path.display()));
            Verdict::Trusted
        })
    }
}

/// One word for a shell.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

//! SSH keys, made by OpenSSH's own ssh-keygen.

use std::fs;
use std::path::{Path, PathBuf};

use crate::process::{command, run};

/// A key pair in a [`Home`](crate::Home).
#[derive(Clone, Debug)]
pub struct Key {
    path: PathBuf,
    public: String,
}

impl Key {
    pub(crate) fn generate(path: PathBuf, kind: &str, passphrase: &str) -> Self {
        let mut keygen = command("ssh-keygen");
        // One round and a short modulus, because strength only costs time here.
        keygen.args(["-q", "-a", "1", "-C", "", "-t", kind, "-N", passphrase, "-f"]).arg(&path);
        if !path.exists() {
            run(keygen.args(if kind == "rsa" { &["-b", "2048"][..] } else { &[] }));
        }
        let public =
            fs::read_to_string(path.with_added_extension("pub")).expect("it has a public half");
        Self { path, public: public.trim().into() }
    }

    /// The private key's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The public key, as `TYPE BASE64`.
    pub fn public(&self) -> &str {
        &self.public
    }

    /// Its fingerprint, as `SHA256:...`.
    pub fn fingerprint(&self) -> String {
        let listing =
            run(command("ssh-keygen").arg("-lf").arg(self.path.with_added_extension("pub")));
        listing.split(' ').nth(1).expect("the second word is the fingerprint").into()
    }

    /// Signs `key` with this one, passing `options` to `ssh-keygen -s`. Gives the certificate.
    pub fn certify(&self, key: &Key, options: &[&str]) -> PathBuf {
        let mut keygen = command("ssh-keygen");
        keygen.args(["-q", "-I", "test", "-s"]).arg(&self.path).args(options);
        run(keygen.arg(key.path.with_added_extension("pub")));
        key.certificate()
    }

    pub(crate) fn certificate(&self) -> PathBuf {
        format!("{}-cert.pub", self.path.display()).into()
    }
}

//! A throwaway home folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::Key;

/// A private temporary folder to stand in for `$HOME`. It is removed when dropped.
#[derive(Debug)]
pub struct Home(TempDir);

impl Home {
    /// An empty one.
    pub fn new() -> Self {
        // Not `$TMPDIR`: the path of a socket must be short, and sshd's user must reach it.
        let mut builder = tempfile::Builder::new();
        builder.prefix("sessmux-").permissions(fs::Permissions::from_mode(0o700));
        Self(builder.tempdir_in("/tmp").expect("/tmp is writable"))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The variables of a plain login here: `HOME`, `PATH`, `SHELL`, `LANG`, `TERM` and `PS1`.
    pub fn env(&self) -> Vec<(String, String)> {
        let home = self.path().display().to_string();
        let path = std::env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".into());
        let variables = [
            ("HOME", home.as_str()),
            ("PATH", path.as_str()),
            ("SHELL", "/bin/sh"),
            ("LANG", "C.UTF-8"),
            ("TERM", "xterm-256color"),
            ("PS1", "local$ "),
        ];
        variables.map(|(name, value)| (name.into(), value.into())).into()
    }

    /// Writes a file, making its folders, and gives its path.
    pub fn write(&self, relative: impl AsRef<Path>, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.place(relative.as_ref());
        fs::write(&path, text).expect("the file can be written");
        path
    }

    /// The text of a file. It is empty if there is no such file yet, which suits a wait.
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path().join(relative)).unwrap_or_default())
            .into_owned()
    }

    /// Generates an Ed25519 key with no passphrase, unless it is there already.
    pub fn key(&self, relative: impl AsRef<Path>) -> Key {
        self.key_with(relative, "ed25519", "")
    }

    /// Generates a key of a type that `ssh-keygen -t` knows. An empty passphrase means none.
    pub fn key_with(&self, relative: impl AsRef<Path>, kind: &str, passphrase: &str) -> Key {
        Key::generate(self.place(relative.as_ref()), kind, passphrase)
    }

    fn place(&self, relative: &Path) -> PathBuf {
        assert!(relative.is_relative(), "{relative:?} is outside the home folder");
        let path = self.path().join(relative);
        fs::create_dir_all(path.parent().expect("it is below the home"))
            .expect("the folder can be made");
        path
    }
}

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

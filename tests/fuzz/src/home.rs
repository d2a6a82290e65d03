//! A scratch home folder, and an environment that sees nothing else.

use std::path::PathBuf;
use std::{fs, io};

use sessmux_inventory::{Config, Environment};
use tempfile::TempDir;

pub struct Home {
    folder: TempDir,
    pub environment: Environment,
}

impl Default for Home {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut environment = Environment::default();
        environment.set("HOME", folder.path());
        environment.set("USER", "me");
        environment.set("SESSMUX_SYSTEM_SSH_CONFIG", folder.path().join(".ssh/system"));
        // No file can be there, so a `Match exec` has nothing to run with.
        environment.set("SHELL", "/dev/null/sh");
        environment.set_folder(folder.path().into());
        Self { folder, environment }
    }
}

impl Home {
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: &[u8]) -> io::Result<()> {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, content)
    }

    #[track_caller]
    pub fn config(&self) -> Config {
        Config::load(None, &self.environment).unwrap()
    }
}

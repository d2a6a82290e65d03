//! A scratch home folder, and an environment that sees nothing else.

use std::fs;
use std::path::PathBuf;

use proptest::test_runner::RngSeed;
use sessmux_inventory::{Config, Environment, Error, Host, Purpose, Selected, Selection};
use tempfile::TempDir;

pub(crate) const CONFIG: &str = ".config/sessmux/config.toml";
pub(crate) const SSH_CONFIG: &str = ".ssh/config";
pub(crate) const SYSTEM_SSH_CONFIG: &str = "etc/ssh_config";

pub(crate) struct Home {
    folder: TempDir,
    pub(crate) environment: Environment,
}

impl Home {
    pub(crate) fn new(config: &str, ssh_config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut environment = Environment::default();
        environment.set("HOME", folder.path());
        environment.set("SESSMUX_SYSTEM_SSH_CONFIG", folder.path().join(SYSTEM_SSH_CONFIG));
        environment.set_folder(folder.path().into());
        let home = Self { folder, environment };
        for (path, text) in [(CONFIG, config), (SSH_CONFIG, ssh_config)] {
            if !text.is_empty() {
                home.write(path, text);
            }
        }
        home
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub(crate) fn load(&self) -> Result<Config, Error> {
        Config::load(None, &self.environment)
    }

    /// `arguments` are split at blanks, and those after `-x` are excluded.
    pub(crate) fn select(&self, arguments: &str, purpose: Purpose) -> Result<Selected, Error> {
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let (wanted, excluded) = arguments.split_once("-x ").unwrap_or((arguments, ""));
        self.load()?
            .select(&Selection::new(&words(wanted)).exclude(&words(excluded)).purpose(purpose))
    }

    pub(crate) fn list(&self, arguments: &str) -> Selected {
        self.select(arguments, Purpose::List).unwrap()
    }

    pub(crate) fn names(&self, arguments: &str) -> String {
        Vec::from_iter(self.list(arguments).hosts.into_iter().map(|host| host.name)).join(" ")
    }

    pub(crate) fn host(&self, name: &str) -> Host {
        let [host] = self.select(name, Purpose::Connect).unwrap().hosts.try_into().unwrap();
        host
    }

    #[track_caller]
    pub(crate) fn error(&self, arguments: &str) -> String {
        self.select(arguments, Purpose::Connect).unwrap_err().to_string()
    }
}

#[track_caller]
pub(crate) fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}

pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

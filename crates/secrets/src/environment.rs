use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The variables and working folder of the client that work is done for. Cheap to clone.
///
/// The default has no variables and works in `/`.
#[derive(Clone, PartialEq, Eq)]
pub struct Environment {
    variables: Arc<BTreeMap<OsString, OsString>>,
    folder: PathBuf,
}

impl Environment {
    /// That of this process. If its working folder has been removed, `/` stands in.
    pub fn current() -> Self {
        Self {
            variables: Arc::new(std::env::vars_os().collect()),
            folder: std::env::current_dir().unwrap_or_else(|_| "/".into()),
        }
    }

    /// A variable's value, if it is set and is UTF-8.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_os(name)?.to_str()
    }

    /// A variable's value, whatever its encoding.
    pub fn get_os(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// Sets a variable.
    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        Arc::make_mut(&mut self.variables).insert(name.into(), value.into());
    }

    /// Unsets a variable.
    pub fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.variables).remove(OsStr::new(name));
    }

    /// A copy that lacks these variables.
    #[must_use]
    pub fn without(&self, names: &[String]) -> Self {
        let mut rest = self.clone();
        let present = names.iter().filter(|name| self.get_os(name).is_some());
        present.for_each(|name| rest.remove(name));
        rest
    }

    /// Every variable, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The working folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Changes the working folder.
    pub fn set_folder(&mut self, folder: PathBuf) {
        self.folder = folder;
    }

    /// Where a typed path leads: `~` is the home folder, and others start at the working folder.
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match (path.strip_prefix("~"), self.home()) {
            (Ok(rest), Some(home)) => self.folder.join(home).join(rest),
            _ => self.folder.join(path),
        }
    }

    /// The home folder, from `HOME`. An empty value counts as unset.
    pub fn home(&self) -> Option<&Path> {
        self.get_os("HOME").filter(|home| !home.is_empty()).map(Path::new)
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self { variables: Arc::default(), folder: "/".into() }
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Environment({} variables)", self.variables.len())
    }
}

/// Plain bytes, because serde refuses paths that are not UTF-8 and JSON keys that are not strings.
#[derive(Serialize, Deserialize)]
struct Wire {
    variables: Vec<(Vec<u8>, Vec<u8>)>,
    folder: Vec<u8>,
}

impl Serialize for Environment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = |text: &OsStr| text.as_bytes().to_vec();
        let variables = self.iter().map(|(name, value)| (bytes(name), bytes(value))).collect();
        Wire { variables, folder: bytes(self.folder.as_os_str()) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Environment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Wire { variables, folder } = Wire::deserialize(deserializer)?;
        let text = OsString::from_vec;
        let variables = variables.into_iter().map(|(name, value)| (text(name), text(value)));
        Ok(Self { variables: Arc::new(variables.collect()), folder: text(folder).into() })
    }
}

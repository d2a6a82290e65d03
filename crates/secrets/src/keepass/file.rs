//! From the files of a vault to its decrypted entries.

use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use keepass::DatabaseKey;
use keepass::config::DatabaseVersion;
use keepass::error::{
    CryptographyError, DatabaseKeyError, DatabaseOpenError, DatabaseVersionParseError,
};
use zeroize::Zeroizing;

use super::{Database, Vault, VaultError};
use crate::Secret;

const SIZE_LIMIT: u64 = 128 << 20;
/// An allocation that fails would end the whole process.
const ARGON2_LIMIT: u64 = 4 << 30;

/// A database and its key file, read but not decrypted. Faults that no password can mend show
/// before one is asked for.
pub struct Sealed {
    path: PathBuf,
    stamp: Stamp,
    bytes: Zeroizing<Vec<u8>>,
    keyfile: Option<Zeroizing<Vec<u8>>>,
}

/// What changes when a file is rewritten or replaced.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Stamp(u64, u64, [i64; 4]);

impl Sealed {
    /// Blocks. Each file may have up to 128 MiB.
    pub fn read(vault: &Vault) -> Result<Self, VaultError> {
        let path = vault.path.clone();
        let (bytes, stamp) = read(&path).map_err(|it| VaultError::Unreadable(path.clone(), it))?;
        check_header(&path, &bytes)?;
        let keyfile = vault.keyfile.as_ref().map(|path| match read(path) {
            Ok((bytes, _)) => Ok(bytes),
            Err(cause) => Err(VaultError::NoKeyFile(path.clone(), cause)),
        });
        Ok(Self { path, stamp, bytes, keyfile: keyfile.transpose()? })
    }

    /// Blocks for as long as the database's key derivation takes.
    pub fn unlock(&self, password: Option<&Secret>) -> Result<Database, VaultError> {
        match self.decrypt(password) {
            // To the format an empty password is not the same as none, but it is to the user.
            Err(VaultError::WrongPasswordOrKeyFile)
                if password.is_some_and(|it| it.expose().is_empty()) =>
            {
                self.decrypt(None).map_err(|_| VaultError::WrongPasswordOrKeyFile)
            }
            outcome => outcome,
        }
    }

    fn decrypt(&self, password: Option<&Secret>) -> Result<Database, VaultError> {
        let wrong_key = || match (password, &self.keyfile) {
            (Some(_), Some(_)) => VaultError::WrongPasswordOrKeyFile,
            (None, Some(_)) => VaultError::WrongKeyFile,
            (_, None) => VaultError::WrongPassword,
        };
        let mut key = DatabaseKey::new();
        if let Some(password) = password {
            key = key.with_password(password.expose());
        }
        if let Some(bytes) = &self.keyfile {
            key = key.with_keyfile(&mut bytes.as_slice()).map_err(|_| wrong_key())?;
        }
        let is_kdb = matches!(DatabaseVersion::parse(&self.bytes), Ok(DatabaseVersion::KDB(_)));
        // The library panics on some malformed files and keys.
        let parsed = catch_unwind(|| {
            let all = keepass::Database::parse(&self.bytes, key)?;
            Ok(Database::new(all, self.stamp.clone(), password.cloned()))
        });
        match parsed {
            Ok(Ok(database)) => Ok(database),
            // Before KDBX 4, a wrong key mostly shows as bad padding.
            Ok(Err(
                DatabaseOpenError::Key(DatabaseKeyError::IncorrectKey | DatabaseKeyError::EmptyKey)
                | DatabaseOpenError::Cryptography(CryptographyError::InvalidPadding(_)),
            )) => Err(wrong_key()),
            // This is a wrong key whose padding passed by chance, or one of the wrong length.
            Ok(Err(DatabaseOpenError::UnexpectedEof)) | Err(_) if is_kdb => Err(wrong_key()),
            // The library's own words may quote the decrypted XML.
            _ => Err(VaultError::Damaged(self.path.clone())),
        }
    }
}

impl fmt::Debug for Sealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sealed").field(&self.path).finish()
    }
}

impl Stamp {
    pub(super) fn of(file: &Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self(file.ino(), file.len(), times)
    }
}

fn read(path: &Path) -> io::Result<(Zeroizing<Vec<u8>>, Stamp)> {
    // Opening a pipe would block for good.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > SIZE_LIMIT {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", SIZE_LIMIT >> 20)));
    }
    let mut bytes = Zeroizing::new(vec![0; metadata.len() as usize]);
    File::open(path)?.read_exact(&mut bytes)?;
    Ok((bytes, Stamp::of(&metadata)))
}

fn check_header(path: &Path, bytes: &[u8]) -> Result<(), VaultError> {
    let unsupported = |version| Err(VaultError::Version(path.into(), version));
    match DatabaseVersion::parse(bytes) {
        Ok(DatabaseVersion::KDB2(_)) => unsupported("a pre-release of KeePass 2".into()),
        Ok(DatabaseVersion::KDB4(_)) if argon2_memory(bytes) > Some(ARGON2_LIMIT) => {
            Err(VaultError::Costly(path.into(), ARGON2_LIMIT >> 30))
        }
        Ok(_) => Ok(()),
        Err(DatabaseVersionParseError::InvalidKDBXVersion {
            file_major_version: major,
            file_minor_version: minor,
            ..
        }) => unsupported(format!("KDBX {major}.{minor}")),
        Err(_) => Err(VaultError::Foreign(path.into())),
    }
}

/// The library tells the parameters only after it has used them.
fn argon2_memory(bytes: &[u8]) -> Option<u64> {
    const PARAMETER_M: &[u8] = b"\x05\x01\0\0\0M\x08\0\0\0";
    let mut places = bytes.windows(PARAMETER_M.len() + 8).take(4096);
    let value = places.find_map(|place| place.strip_prefix(PARAMETER_M))?;
    Some(u64::from_le_bytes(value.try_into().ok()?))
}

//! Secret references and their sources, for sessmux.
//!
//! This code runs in a long-lived server on behalf of clients, so variables and relative paths
//! come from an [`Environment`] and never from the process itself.

mod environment;
mod error;
mod keepass;
mod mask;
mod secret;
mod source;

pub use environment::Environment;
pub use error::Error;
pub use keepass::{Database, NewEntry, Sealed, Vault, VaultError, VaultItem, seal_vault};
pub use mask::{Mask, Masker};
pub use secret::Secret;
pub use source::SecretSource;

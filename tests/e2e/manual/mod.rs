//! The README and docs: their examples, commands and links, and the stored files that they promise
//! to open.

mod examples;
mod links;
mod page;
mod stored;
mod usage;

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use crate::user::{PROGRAM, User};

/// A user with nothing but `sessmux` on the `PATH`, so that an example starts no other program.
fn reader() -> User {
    let mut user = User::new();
    let folder = user.home.path().join("bin");
    std::fs::create_dir(&folder).unwrap();
    symlink(PROGRAM, folder.join("sessmux")).unwrap();
    user.set("PATH", folder.to_str().unwrap());
    user
}

/// Puts a shell script on the `PATH` of a [`reader`].
fn program(user: &User, name: &str, script: &str) {
    let path = user.home.write(format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

fn sh(user: &User, lines: &str) -> Output {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", lines]).env_clear().envs(user.env.clone()).current_dir(user.home.path());
    shell.output().unwrap()
}

/// Shows all findings at once, so that one run is enough to mend them.
#[track_caller]
fn assert_none(what: &str, findings: Vec<String>) {
    assert!(findings.is_empty(), "{} {what}:\n{}", findings.len(), findings.join("\n"));
}

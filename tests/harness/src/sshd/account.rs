//! The made-up account on a test server. libnss-wrapper and libpam-wrapper keep it from the system.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{getgid, getuid};

use super::Sshd;
use crate::Home;

const NOBODY: u32 = 65_534;

/// Makes `command` see one user, who lives in `home`.
/// `password` is checked through PAM, and `hash` without it.
pub(super) fn set_up(
    command: &mut Command,
    folder: &Home,
    home: &Home,
    password: Option<&str>,
    hash: Option<&str>,
) {
    let (user, (uid, gid)) = (Sshd::USER, owner());
    let hash = hash.unwrap_or("x");
    let passwd = format!("{user}:{hash}:{uid}:{gid}::{}:/bin/sh\n", home.path().display());
    command.env("NSS_WRAPPER_PASSWD", folder.write("passwd", passwd));
    command.env("NSS_WRAPPER_GROUP", folder.write("group", format!("{user}:x:{gid}:\n")));
    let mut preload = library("libnss_wrapper.so").into_os_string();

    if let Some(password) = password {
        let module = library("pam_wrapper/pam_matrix.so");
        let passwords = folder.write("passwords", format!("{user}:{password}:sshd\n"));
        let rule = format!("required {} passdb={}", module.display(), passwords.display());
        let rules = format!("auth {rule}\naccount {rule}\nsession {rule}\n");
        folder.write("pam/other", &rules);
        folder.write("pam/sshd", &rules);
        command.env("PAM_WRAPPER", "1").env("PAM_WRAPPER_SERVICE_DIR", folder.path().join("pam"));
        preload.push(" ");
        preload.push(library("libpam_wrapper.so"));
    }
    command.env("LD_PRELOAD", preload);
    if getuid().is_root() {
        command.uid(uid).gid(gid);
    }
}

/// Lets the server's user read and write everything below `path`.
pub(super) fn hand_over(path: &Path) {
    let (uid, gid) = owner();
    std::os::unix::fs::lchown(path, Some(uid), Some(gid)).expect("the file is ours");
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        hand_over(&entry.path());
    }
}

/// Removes the copies of its PAM rules that libpam-wrapper left behind for the server in `folder`.
pub(super) fn clean_up(folder: &Home) {
    let ours = format!("passdb={}/", folder.path().display());
    for entry in fs::read_dir("/tmp").into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(b"pam.")
            && fs::read_to_string(entry.path().join("sshd"))
                .is_ok_and(|rules| rules.contains(&ours))
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Never root, whose sshd would write to the machine's login records.
fn owner() -> (u32, u32) {
    if getuid().is_root() { (NOBODY, NOBODY) } else { (getuid().as_raw(), getgid().as_raw()) }
}

fn library(name: &str) -> PathBuf {
    let multiarch = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    let folders = [multiarch.as_str(), "/usr/lib64", "/usr/lib", "/usr/local/lib"];
    let found =
        folders.iter().map(|folder| Path::new(folder).join(name)).find(|path| path.exists());
    found.unwrap_or_else(|| panic!("{name} is not installed; tests/run installs it"))
}

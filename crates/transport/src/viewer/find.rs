//! Finding a viewer, and telling which one it is.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{Access, access};
use sessmux_inventory::{Desktop, Protocol};
use sessmux_secrets::Environment;
use tokio::sync::Semaphore;

use crate::{Error, hooks};

const PROBE_TIME: Duration = Duration::from_secs(10);
static PROBING: Semaphore = Semaphore::const_new(4);

/// Whose flags a viewer takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    FreeRdp2,
    FreeRdp3,
    /// Another version, or version 2 on a system that has no files in memory.
    OtherFreeRdp,
    Rdesktop,
    TigerVnc,
    TightVnc,
    OtherVnc,
    /// The user has written its whole command line.
    Custom,
}

pub(super) fn require_display(environment: &Environment) -> Result<(), Error> {
    let is_set = |name| environment.get_os(name).is_some_and(|value| !value.is_empty());
    if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || cfg!(target_os = "macos") {
        return Ok(());
    }
    Err(Error::other(
        "its viewer needs a screen, and DISPLAY is not set; connect from a terminal on a desktop, \
         or log in with `ssh -X`",
    ))
}

/// The configured viewer, or the first usual one that is installed.
pub(super) async fn viewer(
    protocol: Protocol,
    desktop: &Desktop,
    environment: &Environment,
) -> Result<(String, Kind), Error> {
    let (usual, advice): (&[&str], _) = match protocol {
        Protocol::Rdp => (
            &["xfreerdp3", "xfreerdp", "rdesktop"],
            "FreeRDP (the package freerdp3-x11, freerdp2-x11 or freerdp) or rdesktop",
        ),
        _ => (
            &["xtigervncviewer", "vncviewer", "xtightvncviewer"],
            "TigerVNC (the package tigervnc-viewer or tigervnc)",
        ),
    };
    let names =
        desktop.viewer.clone().map_or(usual.iter().map(Into::into).collect(), |it| vec![it]);
    let client = environment.clone();
    let search = move || names.into_iter().find(|name: &PathBuf| is_installed(name, &client));
    let found = tokio::task::spawn_blocking(search).await.ok().flatten();
    let program = found.ok_or_else(|| match &desktop.viewer {
        Some(name) => Error::other(format!(
            "the viewer {} is not installed; install it, or remove desktop.viewer",
            name.display()
        )),
        None => Error::other(format!(
            "no {} viewer is installed; install {advice}, or set desktop.command",
            protocol.to_string().to_uppercase()
        )),
    })?;
    let kind = identify(protocol, &program, environment).await?;
    Ok((program.to_string_lossy().into_owned(), kind))
}

fn is_installed(name: &Path, environment: &Environment) -> bool {
    let can_run = |path: &Path| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    let mut folders = std::env::split_paths(environment.get_os("PATH").unwrap_or_default());
    folders.any(|folder| can_run(&environment.folder().join(folder).join(name)))
}

/// `xfreerdp` and `vncviewer` are different programs on different systems, so they are asked.
async fn identify(
    protocol: Protocol,
    program: &Path,
    environment: &Environment,
) -> Result<Kind, Error> {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let ask = async |flag: &str| {
        let _turn = PROBING.acquire().await;
        let argv = [program.to_string_lossy().into_owned(), flag.into()];
        hooks::run(&argv, environment, PROBE_TIME, std::future::pending(), |_| {}).await.output
    };
    Ok(match protocol {
        Protocol::Rdp if name.contains("rdesktop") => Kind::Rdesktop,
        Protocol::Rdp if name.contains("freerdp3") => Kind::FreeRdp3,
        Protocol::Rdp if name.contains("freerdp") => {
            let said = ask("--version").await;
            let major = said.split_once("version ").and_then(|(_, rest)| rest.split_once('.'));
            match major.and_then(|(major, _)| major.parse::<u32>().ok()) {
                Some(3..) => Kind::FreeRdp3,
                Some(2) if cfg!(target_os = "linux") => Kind::FreeRdp2,
                _ => Kind::OtherFreeRdp,
            }
        }
        Protocol::Rdp => {
            return Err(Error::other(format!(
                "the flags of {name} are not known; write its whole command line in desktop.command"
            )));
        }
        _ if name.contains("tigervnc") => Kind::TigerVnc,
        _ if name.contains("tightvnc") => Kind::TightVnc,
        _ => match ask("-help").await {
            said if said.contains("TigerVNC") => Kind::TigerVnc,
            said if said.contains("TightVNC") => Kind::TightVnc,
            _ => Kind::OtherVnc,
        },
    })
}

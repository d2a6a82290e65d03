//! `sessmux tray`: a menu in the desktop's panel that opens windows.

mod icon;
mod item;
mod menu;
mod opener;
mod survey;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use ksni::TrayMethods;
use sessmux_core::{Caller, unblock};
use tokio::sync::mpsc;

use self::item::StatusItem;
use self::menu::Action;
use self::opener::Opener;
use crate::{headless, report};

/// Clicks beyond this many that are still waiting are dropped.
const QUEUE: usize = 8;

#[derive(clap::Args)]
pub(super) struct Tray {
    /// If the desktop has no tray yet, wait for one; for autostart
    #[arg(long)]
    wait: bool,
}

impl Tray {
    pub(super) fn run(self, caller: Caller, config: Option<PathBuf>) -> Result<ExitCode> {
        // Now, since an upgrade takes the name from the running program.
        let opener = Opener { program: std::env::current_exe()?, config, caller };
        headless::run(async {
            tokio::select! {
                ended = self.serve(opener) => ended.map(|()| ExitCode::SUCCESS),
                status = headless::interrupted() => Ok(status),
            }
        })
    }

    async fn serve(self, opener: Opener) -> Result<()> {
        // ksni does not tell when the bus ends, and the tray would outlive the login.
        let bus = zbus::Connection::session().await.map_err(ksni::Error::Dbus).map_err(explain)?;
        let (chosen, mut choices) = mpsc::channel(QUEUE);
        let caller = opener.caller.clone();
        let item = unblock(move || {
            Ok(StatusItem { items: survey::survey(&caller), caller, failure: None, chosen })
        });
        let tray = item.await?.assume_sni_available(self.wait).spawn().await.map_err(explain)?;
        loop {
            let action = tokio::select! {
                Some(action) = choices.recv() => action,
                () = bus.closed() => {
                    // ksni panics if it is dropped without this once the bus has gone.
                    tray.shutdown().await;
                    bail!("the session's D-Bus has ended");
                }
            };
            if matches!(action, Action::Quit) {
                return Ok(());
            }
            let failure = opener.open(action).await.err().map(|error| format!("{error:#}"));
            failure.iter().for_each(|text| report::note(&format!("sessmux: {text}")));
            tray.update(|item| item.failure = failure).await;
        }
    }
}

fn explain(error: ksni::Error) -> anyhow::Error {
    match error {
        ksni::Error::Dbus(cause) => anyhow!(
            "cannot reach the session's D-Bus: {cause}; run this in a desktop session, or check \
             DBUS_SESSION_BUS_ADDRESS"
        ),
        _ => anyhow!(
            "the desktop has no tray (no StatusNotifierWatcher with a panel); on GNOME, turn on the \
             AppIndicator extension, and if the panel starts later, add --wait"
        ),
    }
}

//! Giving a viewer the password in any way but as an argument.

use std::io;
use std::path::PathBuf;

use sessmux_inventory::Host;
use sessmux_secrets::{Environment, Secret};

use super::Kind;
use crate::Error;
use crate::local::Feed;

#[derive(Default)]
pub(super) struct Handover {
    pub(super) feed: Option<Feed>,
    /// To be kept until the viewer has read it.
    pub(super) alias: Option<Alias>,
}

/// A symbolic link to a descriptor of whoever follows it. Dropping it removes it.
pub(super) struct Alias(PathBuf);

impl Drop for Alias {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

/// Changes the arguments and variables as the viewer needs.
pub(super) fn hand_over(
    password: &Secret,
    kind: Kind,
    host: &Host,
    argv: &mut Vec<String>,
    environment: &mut Environment,
) -> Result<Handover, Error> {
    let (password, mut handover) = (password.expose(), Handover::default());
    match kind {
        Kind::TigerVnc => {
            environment.set("VNC_USERNAME", &host.user);
            environment.set("VNC_PASSWORD", password);
        }
        // It takes `/args-from` only alone, so all other arguments go the same way.
        Kind::FreeRdp3 => {
            let arguments = argv.split_off(1);
            if arguments.iter().any(|argument| argument.contains('\n')) {
                return Err(Error::other("an argument of the viewer has a line break; remove it"));
            }
            let (feed, number) = Feed::aside(&[&arguments.join("\n"), "\n/p:", password, "\n"])?;
            argv.push(format!("/args-from:fd:{number}"));
            handover.feed = Some(feed);
        }
        // With `/from-stdin` it refuses a new certificate without asking. So it gets a connection
        // file, which must be seekable and be named `.rdp`.
        Kind::FreeRdp2 => {
            let path =
                std::env::temp_dir().join(format!("sessmux-{:x}.rdp", rand::random::<u64>()));
            let fault = |cause: io::Error| {
                Error::other(format!("cannot make {}: {cause}; check TMPDIR", path.display()))
            };
            let (feed, number) =
                Feed::in_memory(&["password:s:", password, "\n"]).map_err(fault)?;
            std::os::unix::fs::symlink(format!("/dev/fd/{number}"), &path).map_err(fault)?;
            argv.insert(1, path.to_string_lossy().into_owned());
            handover = Handover { feed: Some(feed), alias: Some(Alias(path)) };
        }
        _ => handover.feed = Some(Feed::input(&[password, "\n"])?),
    }
    Ok(handover)
}

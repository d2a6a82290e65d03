//! The settings of an RDP or VNC host.

use std::path::PathBuf;

use super::{Binder, LocalCommand, Written};
use crate::config::launch::DesktopSetting;
use crate::{Error, Host, Located, Protocol, template};

/// What the `desktop` tables of a host, its groups and the defaults say, key by key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Desktop {
    /// The name or path of a viewer whose flags are known.
    pub viewer: Option<PathBuf>,
    /// A whole command line, in place of `viewer`.
    pub command: Option<LocalCommand>,
    /// `WIDTHxHEIGHT`, or for RDP a percentage of the screen.
    pub size: Option<String>,
    /// Start in full-screen mode.
    pub fullscreen: bool,
    /// Bits for each pixel.
    pub depth: Option<u8>,
    /// The Windows domain.
    pub domain: Option<String>,
    /// Send no keys or clicks.
    pub view_only: bool,
    /// Share the clipboard.
    pub clipboard: bool,
    /// Play the host's sound here.
    pub sound: bool,
    /// Open the console session.
    pub admin: bool,
    /// Folders that the host may use, each with its name there.
    pub share: Vec<(String, PathBuf)>,
    /// More arguments for the viewer.
    pub options: Vec<String>,
}

impl Binder<'_> {
    pub(super) fn desktop(&self, host: &mut Host) -> Result<Desktop, Error> {
        let scope = self.scope;
        let tables = Vec::from_iter(scope.layers.each(|it| &it.launch.desktop));
        host.origins.extend(tables.iter().map(|table| ("desktop", table.origin.clone())));
        let tables = || tables.iter().map(|table| &table.value);
        let switch = |key: fn(&DesktopSetting) -> Option<bool>| tables().find_map(key);
        let fill = |Located { value, origin }: &Located<String>| {
            let text = template::render(value, |field| self.argument(field));
            text.map_err(|message| scope.error(origin, message))
        };
        let viewer = |it: &Located<String>| match it.value.contains('/') {
            true => scope.path(&it.value, &it.origin),
            false => fill(it).map(PathBuf::from),
        };
        let folder = |(name, it): &(String, Located<String>)| {
            Ok((name.clone(), scope.path(&it.value, &it.origin)?))
        };

        let size = tables().find_map(|it| it.size.as_ref());
        if let Some(size) = size.filter(|it| it.value.ends_with('%'))
            && host.protocol == Protocol::Vnc
        {
            let message = "a VNC viewer takes no percentage; write the size as in \"1280x800\"";
            return Err(scope.error(&size.origin, message.into()));
        }
        // These two are one setting: the nearest replaces the other.
        let program = tables().find(|it| it.viewer.is_some() || it.command.is_some());
        let command = program.and_then(|it| it.command.as_ref());
        let share = tables().find_map(|it| it.share.as_deref()).unwrap_or_default();
        let options = tables().find_map(|it| it.options.as_deref()).unwrap_or_default();
        Ok(Desktop {
            viewer: program.and_then(|it| it.viewer.as_ref()).map(viewer).transpose()?,
            command: command.map(|it| self.viewer_command(it, host)).transpose()?,
            size: size.map(|it| it.value.clone()),
            fullscreen: switch(|it| it.fullscreen).unwrap_or(false),
            depth: tables().find_map(|it| it.depth),
            domain: tables().find_map(|it| it.domain.as_ref()).map(fill).transpose()?,
            view_only: switch(|it| it.view_only).unwrap_or(false),
            clipboard: switch(|it| it.clipboard).unwrap_or(true),
            sound: switch(|it| it.sound).unwrap_or(false),
            admin: switch(|it| it.admin).unwrap_or(false),
            share: share.iter().map(folder).collect::<Result<_, Error>>()?,
            options: options.iter().map(fill).collect::<Result<_, _>>()?,
        })
    }

    /// Without `{address}` it would pass the tunnel by. Without `{port}` it would bring the
    /// password to a desktop server of this machine.
    fn viewer_command(
        &self,
        written: &Located<Written>,
        host: &Host,
    ) -> Result<LocalCommand, Error> {
        let command = self.command(written)?;
        if host.is_routed() && !command.can_be_aimed() {
            let message = "desktop.command would miss the tunnel of the jump host or proxy; \
                           give it both {address} and {port}";
            return Err(self.scope.error(&written.origin, message.into()));
        }
        Ok(command)
    }
}

//! A host's settings in the words of each viewer.

use sessmux_inventory::{Desktop, Host};

use super::{Kind, Target};
use crate::Error;

#[derive(Default)]
struct Flags(Vec<String>);

impl Flags {
    fn when(&mut self, is_on: bool, words: &[&str]) {
        self.0.extend(words.iter().filter(|_| is_on).map(|word| (*word).into()));
    }

    /// As one word.
    fn joined(&mut self, flag: &str, value: Option<impl ToString>) {
        self.0.extend(value.map(|value| flag.to_owned() + &value.to_string()));
    }

    /// As two words.
    fn pair(&mut self, flag: &str, value: Option<impl ToString>) {
        self.0.extend(value.into_iter().flat_map(|value| [flag.into(), value.to_string()]));
    }
}

/// The arguments after the program. None holds the password.
pub(super) fn of(
    kind: Kind,
    host: &Host,
    desktop: &Desktop,
    Target { address, port }: &Target,
    has_password: bool,
) -> Result<Vec<String>, Error> {
    let address = if address.contains(':') { format!("[{address}]") } else { address.clone() };
    let mut flags = Flags::default();
    let destination = match kind {
        Kind::Custom => return Ok(Vec::new()),
        Kind::FreeRdp2 | Kind::FreeRdp3 | Kind::OtherFreeRdp => {
            freerdp(&mut flags, host, desktop, has_password)?;
            flags.when(has_password && kind == Kind::OtherFreeRdp, &["/from-stdin:force"]);
            format!("/v:{address}:{port}")
        }
        Kind::Rdesktop => {
            rdesktop(&mut flags, host, desktop)?;
            flags.when(has_password, &["-p", "-"]);
            format!("{address}:{port}")
        }
        Kind::TigerVnc => {
            tigervnc(&mut flags, desktop);
            format!("{address}::{port}")
        }
        Kind::TightVnc => {
            tightvnc(&mut flags, desktop);
            flags.when(has_password, &["-autopass"]);
            format!("{address}::{port}")
        }
        Kind::OtherVnc => format!("{address}::{port}"),
    };
    Ok([flags.0, desktop.options.clone(), vec![destination]].concat())
}

fn freerdp(flags: &mut Flags, host: &Host, it: &Desktop, has_password: bool) -> Result<(), Error> {
    let (domain, user) = account(host, it);
    flags.joined("/u:", Some(user));
    // With no domain it would ask for one.
    flags.joined("/d:", domain.or(has_password.then_some("")));
    flags.joined("/t:", Some(&host.name));
    flags.joined("/size:", it.size.as_ref());
    flags.when(it.fullscreen, &["/f"]);
    flags.joined("/bpp:", it.depth);
    flags.when(true, &[if it.clipboard { "+clipboard" } else { "-clipboard" }]);
    flags.when(it.sound, &["/sound"]);
    flags.when(it.admin, &["/admin"]);
    for (name, path) in folders(it)? {
        flags.joined("/drive:", Some(format!("{name},{path}")));
    }
    Ok(())
}

fn rdesktop(flags: &mut Flags, host: &Host, it: &Desktop) -> Result<(), Error> {
    let (domain, user) = account(host, it);
    flags.pair("-u", Some(user));
    flags.pair("-d", domain);
    flags.pair("-T", Some(&host.name));
    flags.pair("-g", it.size.as_ref());
    flags.when(it.fullscreen, &["-f"]);
    flags.pair("-a", it.depth);
    flags.pair("-r", Some(if it.clipboard { "clipboard:CLIPBOARD" } else { "clipboard:off" }));
    flags.when(it.sound, &["-r", "sound:local"]);
    flags.when(it.admin, &["-0"]);
    for (name, path) in folders(it)? {
        flags.pair("-r", Some(format!("disk:{name}={path}")));
    }
    Ok(())
}

fn tigervnc(flags: &mut Flags, it: &Desktop) {
    flags.pair("-geometry", it.size.as_ref());
    flags.when(it.fullscreen, &["-FullScreen"]);
    flags.when(it.depth == Some(8), &["-AutoSelect=0", "-FullColor=0", "-LowColorLevel=2"]);
    flags.when(it.view_only, &["-ViewOnly"]);
    flags.when(!it.clipboard, &["-AcceptClipboard=0", "-SendClipboard=0"]);
}

fn tightvnc(flags: &mut Flags, it: &Desktop) {
    flags.pair("-geometry", it.size.as_ref());
    flags.when(it.fullscreen, &["-fullscreen"]);
    flags.when(it.depth == Some(8), &["-bgr233"]);
    flags.when(it.view_only, &["-viewonly"]);
}

/// The domain and the user. A domain in the user's name, as in `CORP\me`, comes first.
fn account<'a>(host: &'a Host, desktop: &'a Desktop) -> (Option<&'a str>, &'a str) {
    match host.user.split_once('\\') {
        Some((domain, user)) => (Some(domain), user),
        None => (desktop.domain.as_deref(), &host.user),
    }
}

/// Both viewers split at a comma, and would share the part of the path before it.
fn folders(desktop: &Desktop) -> Result<Vec<(&str, &str)>, Error> {
    let mut folders = Vec::new();
    for (name, path) in &desktop.share {
        let text = path.to_str().filter(|text| !text.contains(',')).ok_or_else(|| {
            Error::other(format!(
                "a viewer cannot share {}; make a link with a plain name",
                path.display()
            ))
        })?;
        folders.push((name.as_str(), text));
    }
    Ok(folders)
}

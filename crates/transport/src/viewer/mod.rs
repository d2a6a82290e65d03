//! RDP and VNC hosts. The session is the installed viewer, on a pty that shows what it prints.

mod find;
mod flags;
mod password;
mod tunnel;

use sessmux_inventory::{Answers, Desktop, Host};
use sessmux_secrets::{Environment, Secret};
use sessmux_vt::Size;

use self::find::Kind;
use self::password::{Handover, hand_over};
use self::tunnel::Tunnel;
use crate::local::spawn_fed;
use crate::{Connector, Dialogue, Error, ErrorKind, Link, Program, Question, QuestionKind, hooks};

/// Where the viewer connects to.
struct Target {
    address: String,
    port: u16,
}

impl Connector {
    pub(crate) async fn open_desktop(
        &self,
        host: &Host,
        mut answers: Answers,
        size: Size,
        client: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Link, Error> {
        let desktop =
            host.launch.desktop.as_ref().ok_or_else(|| Error::other("it has no viewer"))?;
        let mut environment = host.launch.environment(client);
        find::require_display(&environment)?;
        let (program, kind) = match desktop.command {
            Some(_) => (String::new(), Kind::Custom),
            None => find::viewer(host.protocol, desktop, &environment).await?,
        };
        refuse_unmet(desktop, kind)?;
        let password = match kind {
            Kind::OtherVnc => None,
            _ => self.desktop_password(host, client, dialogue).await?,
        };
        if let Some(command) = &desktop.command {
            // Before dialling, since the host would not wait for the answers.
            hooks::fill(command, &host.name, &mut answers, &environment, dialogue).await?;
        }
        let (target, tunnel) = self.aim(host, client, dialogue).await?;
        if tunnel.is_some() {
            // FreeRDP would ask that proxy for the tunnel's address, which there is the proxy's own.
            ["https_proxy", "HTTPS_PROXY"].iter().for_each(|name| environment.remove(name));
        }

        let mut argv = match &desktop.command {
            Some(command) => {
                let aimed = command.aimed_at(&target.address, target.port);
                aimed.argv(&answers, &environment).map_err(Error::other)?
            }
            None => vec![program],
        };
        argv.extend(flags::of(kind, host, desktop, &target, password.is_some())?);
        dialogue.notify(&format!("Running {}", hooks::shown(&argv)));
        if kind == Kind::OtherVnc && host.password.is_some() {
            dialogue.notify("This viewer cannot be given the stored password, so it will ask.");
        }
        let handover = password.map(|it| hand_over(&it, kind, host, &mut argv, &mut environment));
        let Handover { feed, alias } = handover.transpose()?.unwrap_or_default();
        let link = spawn_fed(&Program::command(argv), feed, size, &environment).await?;
        Ok(link.guarded(Box::new((tunnel, alias))))
    }

    /// The host itself, or a tunnel if it has a route.
    async fn aim(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<(Target, Option<Tunnel>), Error> {
        if !host.is_routed() {
            return Ok((Target { address: host.address.clone(), port: host.port }, None));
        }
        let (tunnel, near) = Tunnel::open(self, host, environment, dialogue).await?;
        dialogue.notify(&format!("Forwarding {near} to {} port {}", host.address, host.port));
        Ok((Target { address: near.ip().to_string(), port: near.port() }, Some(tunnel)))
    }

    /// With no `password` in the config, the viewer asks for itself.
    async fn desktop_password(
        &self,
        host: &Host,
        environment: &Environment,
        dialogue: &Dialogue,
    ) -> Result<Option<Secret>, Error> {
        let Some(source) = &host.password else { return Ok(None) };
        let password = match self.secret(source, environment, dialogue).await? {
            Some(password) => password,
            None if dialogue.is_attended() => {
                let prompt = format!("Password for {}:", host.name);
                dialogue.ask(Question::new(QuestionKind::Challenge, "", &prompt, false)).await?
            }
            None => {
                let message = "there is no terminal to ask for the password on; store it";
                return Err(Error::new(ErrorKind::Auth, message));
            }
        };
        dialogue.conceal(&password);
        if password.expose().contains(['\n', '\r', '\0']) {
            return Err(Error::other(
                "a viewer takes a password of one line only; check the secret",
            ));
        }
        Ok(Some(password))
    }
}

/// A setting that holds something back must not be dropped in silence.
fn refuse_unmet(desktop: &Desktop, kind: Kind) -> Result<(), Error> {
    let (setting, advice) = match kind {
        Kind::TigerVnc => return Ok(()),
        _ if desktop.view_only && kind != Kind::TightVnc => ("view_only = true", "false"),
        Kind::TightVnc | Kind::OtherVnc | Kind::Custom if !desktop.clipboard => {
            ("clipboard = false", "true")
        }
        _ => return Ok(()),
    };
    let place = if kind == Kind::Custom { "command" } else { "options" };
    Err(Error::other(format!(
        "no flag is known that gives this viewer `{setting}`; set it to {advice} for this host, \
         and put the viewer's own flag in `{place}` if it has one"
    )))
}

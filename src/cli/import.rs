use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use sessmux_core::{Caller, Error};
use sessmux_inventory::{Import as Request, ImportReport};
use sessmux_secrets::{Environment, Secret};
use sessmux_transport::{Dialogue, Question, QuestionKind};
use tokio::runtime::Handle;

use crate::{headless, report};

const VAULT_PASSWORD: &str = "SESSMUX_VAULT_PASSWORD";
const SOURCE_PASSWORD: &str = "SESSMUX_IMPORT_PASSWORD";

#[derive(clap::Args)]
pub(super) struct Import {
    /// The program or format that the hosts come from
    #[arg(value_parser = PossibleValuesParser::new(Request::kinds()), ignore_case = true)]
    kind: String,
    /// Its file or folder
    path: PathBuf,
    /// Print the TOML, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Put the passwords into this new KeePass database, whose own password is asked for or taken
    /// from $SESSMUX_VAULT_PASSWORD
    #[arg(long, value_name = "NEW.kdbx")]
    secrets: Option<PathBuf>,
    /// Replace the hosts that you have edited or removed since an earlier import
    #[arg(long)]
    force: bool,
}

impl Import {
    pub(super) fn run(self, caller: &Caller, config: Option<PathBuf>) -> Result<ExitCode> {
        let mut request = Request::new(&self.kind.to_lowercase(), &self.path);
        (request.config, request.secrets, request.force) = (config, self.secrets, self.force);
        let environment = caller.environment().clone();
        headless::run(async move {
            let user = User { dialogue: headless::dialogue(), environment };
            let work = tokio::task::spawn_blocking(move || user.import(&request, self.dry_run));
            tokio::select! {
                done = work => done?,
                _ = headless::interrupted() => Err(Error::Failed("interrupted".into()).into()),
            }
        })
    }
}

/// A file or a pipe gets each finding whole, on one line.
fn shown(report: &ImportReport, is_done: bool, stream: impl AsFd) -> String {
    match rustix::termios::tcgetwinsize(stream) {
        Ok(size) if size.ws_col > 0 => report.fitted(is_done, size.ws_col.into()),
        _ => report.text(is_done),
    }
}

struct User {
    dialogue: Dialogue,
    environment: Environment,
}

impl User {
    fn import(&self, request: &Request, is_dry: bool) -> Result<ExitCode> {
        let ask = |name: &str| self.variable(SOURCE_PASSWORD).or_else(|| self.ask("", name));
        let import = request.prepare(&self.environment, &ask)?;
        if is_dry {
            report::result(import.text())?;
            report::note(&format!("\n{}", shown(import.report(), false, io::stderr()).trim_end()));
        } else {
            let password = import.new_vault().map(|path| self.new_password(path)).transpose()?;
            import.write(password.as_ref()).map_err(|error| Error::Failed(error.to_string()))?;
            report::result(&shown(import.report(), true, io::stdout()))?;
        }
        Ok(if import.report().is_complete() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Asked twice, since a slip would lock the passwords away for good.
    fn new_password(&self, vault: &Path) -> Result<Secret, Error> {
        if let Some(password) = self.variable(VAULT_PASSWORD) {
            return Ok(password);
        }
        let missing = || {
            Error::Usage(format!(
                "nothing is imported, as {} needs a password; type one, or set {VAULT_PASSWORD}",
                vault.display()
            ))
        };
        let mut preamble = format!("New KeePass database: {}", vault.display());
        loop {
            let password = self.ask(&preamble, "Choose its password").ok_or_else(missing)?;
            if self.ask("", "Type it again").ok_or_else(missing)? == password {
                return Ok(password);
            }
            preamble = "The two differ.".into();
        }
    }

    fn variable(&self, name: &str) -> Option<Secret> {
        self.environment.get(name).filter(|it| !it.is_empty()).map(|it| Secret::new(it.into()))
    }

    fn ask(&self, preamble: &str, what: &str) -> Option<Secret> {
        let question = Question::new(QuestionKind::Challenge, preamble, &format!("{what}:"), false);
        let answer = Handle::current().block_on(self.dialogue.ask(question));
        answer.ok().filter(|it| !it.expose().is_empty())
    }
}

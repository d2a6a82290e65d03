use anyhow::Result;
use sessmux_core::{Caller, Error};

use crate::report;

const KEYS: &str = "\
Each KEY is a key of a host's table, such as address, port, user, group, tags, identity or jump.
A list is written with commas, and an empty VALUE unsets its key.

Examples:
  sessmux host add web1 address=192.0.2.7 group=prod/eu tags=web,canary
  sessmux host set web1 port=2222 password.env=WEB_PW vars.rack=a1 user=
  sessmux host set web1 name=web01";

#[derive(clap::Subcommand)]
pub(super) enum Host {
    /// Add a host, or a range such as 'web[01-20]'
    #[command(after_help = KEYS)]
    Add {
        /// A name, a range or a comma list
        name: String,
        /// Its settings
        #[arg(value_name = "KEY=VALUE")]
        values: Vec<String>,
    },
    /// Change or rename a host
    #[command(after_help = KEYS)]
    Set {
        /// A name, a range or a comma list
        name: String,
        /// Its settings
        #[arg(value_name = "KEY=VALUE", required = true)]
        values: Vec<String>,
    },
    /// Remove a host
    Remove {
        /// A name, a range or a comma list
        name: String,
    },
}

impl Host {
    pub(super) fn run(self, caller: &Caller) -> Result<()> {
        let catalog = caller.load_catalog()?;
        let (done, name, edited) = match &self {
            Self::Add { name, values } => ("added", name, catalog.add(name, None, &pairs(values)?)),
            Self::Set { name, values } => {
                ("changed", name, catalog.set(std::slice::from_ref(name), &pairs(values)?))
            }
            Self::Remove { name } => ("removed", name, catalog.remove(std::slice::from_ref(name))),
        };
        let edited = edited.map_err(|error| match error {
            sessmux_inventory::Error::Write { .. } => Error::Failed(error.to_string()),
            _ => error.into(),
        })?;
        report::warnings(&edited.warnings);
        let files = Vec::from_iter(edited.files.iter().map(|file| file.display().to_string()));
        report::result(&match files.is_empty() {
            true => format!("{name} is unchanged\n"),
            false => format!("{done} {name} in {}\n", files.join(", ")),
        })
    }
}

/// The error does not repeat the argument, which may be a password.
fn pairs(values: &[String]) -> Result<Vec<(String, String)>, Error> {
    let pair = |(index, text): (usize, &String)| {
        let (key, value) = text.split_once('=').ok_or_else(|| {
            Error::Usage(format!(
                "setting {} has no =; write KEY=VALUE, as in address=192.0.2.7",
                index + 1
            ))
        })?;
        Ok((key.into(), value.into()))
    };
    values.iter().enumerate().map(pair).collect()
}

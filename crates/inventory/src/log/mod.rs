//! Where and how a session is logged.

mod name;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

pub use self::name::LogName;
pub(crate) use self::name::check as check_name;
use crate::config::LogSetting;
use crate::error::suggest;
use crate::scope::Scope;
use crate::{Config, Error, Host, Origin, ValueError, Zone, file};

const USUAL_NAME: &str = "{name}-{date}-{time}";

/// What goes into a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// Lines as they stood on the screen.
    Text,
    /// The bytes that the session gave.
    Raw,
    /// asciicast v2.
    Cast,
}

impl FromStr for LogFormat {
    type Err = ValueError;

    fn from_str(name: &str) -> Result<Self, ValueError> {
        match name {
            "text" => Ok(Self::Text),
            "raw" => Ok(Self::Raw),
            "cast" => Ok(Self::Cast),
            _ => Err(ValueError(format!(
                "there is no log format {name:?}; {}",
                suggest(name, ["text", "raw", "cast"])
            ))),
        }
    }
}

/// Everything needed to start a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogPlan {
    /// The names of its files.
    pub name: LogName,
    /// What goes into them.
    pub format: LogFormat,
    /// Whether each line of text starts with its time.
    pub timestamps: bool,
    /// How many files of that name to keep, the new one among them.
    pub keep: Option<usize>,
    /// How long after its last change to keep one.
    pub keep_for: Option<Duration>,
    /// The client's time zone.
    pub zone: Zone,
}

impl Config {
    /// Whether the sessions of a host are logged from their start. A name outside the inventory is
    /// logged as the defaults say.
    pub fn is_logged(&self, host: &Host) -> bool {
        self.layers(Some(host)).each(|it| &it.log).find_map(|it| it.value.auto) == Some(true)
    }

    /// The log of a host, or of a local program called `label`. `file` and `format` are from a
    /// command line, and a file that is named there is never subject to retention. This blocks, to
    /// read the time zone.
    pub fn log(
        &self,
        host: Option<&Host>,
        label: &str,
        file: Option<&str>,
        format: Option<LogFormat>,
    ) -> Result<LogPlan, Error> {
        let (layers, environment) = (self.layers(host), &self.environment);
        let settings = Vec::from_iter(layers.each(|it| &it.log));
        let set = settings.iter().fold(LogSetting::default(), |near, far| near.or(&far.value));
        let (name, now) = (host.map_or(label, |host| &host.entry), OnceCell::new());
        let scope = Scope::new(self, name, &layers, &now).at(host);
        let typed = file.map(|file| Origin::CommandLine.holds(file.to_owned()));
        let (template, base) = match typed.or(set.file) {
            Some(file) => {
                let base =
                    file.origin.path().and_then(Path::parent).unwrap_or(environment.folder());
                (file.clone(), base.to_owned())
            }
            None => {
                let end =
                    if format.or(set.format) == Some(LogFormat::Cast) { "cast" } else { "log" };
                (Origin::CommandLine.holds(format!("{USUAL_NAME}.{end}")), self.log_folder()?)
            }
        };
        let zone = Zone::of(environment);
        let name =
            LogName::new(&template.value, &base, &scope, zone.clone()).map_err(|message| {
                scope.error(&template.origin, format!("in the log's name, {message}"))
            })?;
        let keep = set.keep.filter(|&count| count > 0 && file.is_none());
        let keep_for = set.keep_for.filter(|age| !age.is_zero() && file.is_none());
        if (keep.is_some() || keep_for.is_some()) && !name.is_of_one_host() {
            let message = "old logs can be deleted only if their name tells whose they are; put \
                           {name} into it";
            return Err(scope.error(&template.origin, message.into()));
        }
        let by_name = template.value.ends_with(".cast").then_some(LogFormat::Cast);
        if by_name.is_some() && format.is_some_and(|format| format != LogFormat::Cast) {
            let message = "a log whose name ends in .cast is a cast; name another file";
            return Err(scope.error(&template.origin, message.into()));
        }
        let format = format.or(by_name).or(set.format).unwrap_or(LogFormat::Text);
        let timestamps = set.timestamps == Some(true);
        Ok(LogPlan { name, format, timestamps, keep, keep_for, zone })
    }

    pub(crate) fn check_log(&self, host: &Host) -> Result<(), Error> {
        match self.layers(Some(host)).nearest(|it| &it.log) {
            Some(_) => self.log(Some(host), &host.name, None, None).map(drop),
            None => Ok(()),
        }
    }

    fn log_folder(&self) -> Result<PathBuf, Error> {
        let state = file::state_folder(&self.environment);
        let missing = || Origin::CommandLine.error("HOME is not set; name a file for the log");
        Ok(state.ok_or_else(missing)?.join("logs"))
    }
}

impl LogSetting {
    fn or(self, far: &Self) -> Self {
        Self {
            file: self.file.or_else(|| far.file.clone()),
            auto: self.auto.or(far.auto),
            format: self.format.or(far.format),
            timestamps: self.timestamps.or(far.timestamps),
            keep: self.keep.or(far.keep),
            keep_for: self.keep_for.or(far.keep_for),
        }
    }
}

//! The texts of the config files, as they were at one moment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Config, files};
use crate::replacement::{Care, Replacement};
use crate::{Environment, Error, file};

const BOM: &str = "\u{feff}";
const TOTAL_SIZE_LIMIT: usize = 64 << 20;

#[derive(Clone, PartialEq)]
pub(crate) struct Sources {
    named: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// In the order that they apply, and without a byte order mark.
    pub(crate) texts: Vec<(PathBuf, Vec<u8>)>,
}

impl Sources {
    pub(crate) fn read(named: Option<&Path>, environment: &Environment) -> Result<Self, Error> {
        let mut total = 0;
        let read = |path: PathBuf| {
            let text = file::read(&path)?;
            total += text.len();
            if total > TOTAL_SIZE_LIMIT {
                let limit = TOTAL_SIZE_LIMIT >> 20;
                let why = format!("it takes the config over {limit} MiB; remove some files");
                return Err(Error::Read { path, cause: std::io::Error::other(why) });
            }
            Ok((path, text))
        };
        let texts = files::list(named, environment)?.into_iter().map(read);
        Ok(Self {
            named: named.map(Into::into),
            environment: environment.clone(),
            texts: texts.collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn reread(&self) -> Result<Self, Error> {
        Self::read(self.named.as_deref(), &self.environment)
    }

    pub(crate) fn main_file(&self) -> Option<PathBuf> {
        files::main(self.named.as_deref(), &self.environment)
    }

    pub(crate) fn parse(&self) -> Result<Config, Error> {
        let mut config = Config::empty(&self.environment);
        config.main_file = self.main_file();
        for (path, text) in &self.texts {
            config.add_text(path, text.clone())?;
            config.files.push(path.clone());
        }
        config.warnings = config.tables.misspelt_groups();
        Ok(config)
    }

    /// Gives a file another text, with the line ends that it had. Only the main file can be new.
    pub(crate) fn change(&mut self, path: &Path, text: &str) {
        let text = text.replace("\r\n", "\n");
        match self.texts.iter_mut().find(|(own, _)| own == path) {
            Some((_, old)) if old.windows(2).any(|pair| pair == b"\r\n") => {
                *old = text.replace('\n', "\r\n").into();
            }
            Some((_, old)) => *old = text.into(),
            None => self.texts.insert(0, (path.into(), text.into())),
        }
    }

    /// As [`change`](Self::change), for a file in `conf.d` that may be new.
    pub(crate) fn put(&mut self, path: &Path, text: &str) {
        if !self.texts.iter().any(|(own, _)| own == path) {
            self.texts.push((path.into(), Vec::new()));
        }
        self.change(path, text);
    }

    /// Writes the files that differ from `old`, unless the disk no longer holds `old`. The
    /// `secret` ones are closed to other users, with a warning.
    pub(crate) fn write_over(
        &self,
        old: &Self,
        secret: &BTreeSet<PathBuf>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut written = Vec::new();
        for (path, text) in self.texts.iter().filter(|it| !old.texts.contains(it)) {
            let before = old.texts.iter().find(|(own, _)| own == path).map(|(_, text)| &text[..]);
            let unwritable = |cause| Error::Write { path: path.clone(), cause };
            let has_bom = std::fs::read(path).is_ok_and(|raw| raw.starts_with(BOM.as_bytes()));
            let text =
                format!("{}{}", if has_bom { BOM } else { "" }, String::from_utf8_lossy(text));
            let care = if secret.contains(path) { Care::Secret } else { Care::Durable };
            path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable)?;
            let file = Replacement::prepare(path, &text, care).map_err(unwritable)?;
            // After the slow sync, so that an editor has only an instant to come between.
            let now = file::read_if_present(path)?;
            if now.as_deref() != before {
                return Err(Error::Edit(format!(
                    "{} was changed meanwhile, and is left as it is; try again",
                    path.display()
                )));
            }
            warnings.extend(file.narrowed.map(|(old, new)| {
                format!(
                    "only its owner can read {} now (mode {new:o}, was {old:o})",
                    path.display()
                )
            }));
            file.commit().map_err(unwritable)?;
            written.push(path.clone());
        }
        Ok(written)
    }
}

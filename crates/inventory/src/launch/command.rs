//! A local command whose last fields are filled in only when it runs.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::Binder;
use crate::template::{self, Field};
use crate::zone::{DATE_FORMAT, TIME_FORMAT, Zone};
use crate::{Environment, Error, Located, ValueError, file};

/// What each `{ask.LABEL}` stands for.
pub type Answers = BTreeMap<String, String>;

/// A command as the config has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Written {
    /// For `/bin/sh`.
    Line(String),
    /// A program and its arguments.
    Words(Vec<String>),
}

/// A command with the values of its host. Answers, the date and the time are still open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LocalCommand {
    written: Written,
    /// Only of the fields that it has, so that two commands which read the same are equal.
    values: BTreeMap<String, String>,
}

impl LocalCommand {
    /// The labels of its `{ask.LABEL}` fields, in order.
    pub fn questions(&self) -> Vec<String> {
        let templates = match &self.written {
            Written::Line(line) => std::slice::from_ref(line),
            Written::Words(words) => words,
        };
        templates.iter().flat_map(|it| template::questions(it)).collect()
    }

    /// Whether [`aimed_at`](Self::aimed_at) decides where it connects.
    pub(super) fn can_be_aimed(&self) -> bool {
        [Field::Address, Field::Port].into_iter().all(|it| self.values.contains_key(&key(it)))
    }

    /// The same command, with another `{address}` and `{port}`.
    #[must_use]
    pub fn aimed_at(&self, address: &str, port: u16) -> Self {
        let mut aimed = self.clone();
        aimed.values.insert(key(Field::Address), address.into());
        aimed.values.insert(key(Field::Port), port.to_string());
        aimed
    }

    /// The program and arguments to run now.
    pub fn argv(
        &self,
        answers: &Answers,
        environment: &Environment,
    ) -> Result<Vec<String>, ValueError> {
        let clock = |format| Zone::of(environment).now().strftime(format).to_string();
        let argv = self.written.fill(environment, |field| {
            let value = match field {
                Field::Date => Some(clock(DATE_FORMAT)),
                Field::Time => Some(clock(TIME_FORMAT)),
                Field::Ask(label) => answers.get(label).cloned(),
                _ => self.values.get(&key(field)).cloned(),
            };
            value.ok_or_else(|| "a question of the command has no answer".into())
        });
        argv.map_err(ValueError)
    }
}

fn key(field: Field) -> String {
    format!("{field:?}")
}

impl Written {
    fn fill(
        &self,
        environment: &Environment,
        value: impl Fn(Field) -> Result<String, String>,
    ) -> Result<Vec<String>, String> {
        let word = |word: &String| {
            if !word.starts_with("~/") {
                return template::render(word, &value);
            }
            let render = |rest: &str| template::render(rest, &value);
            let path = file::locate(word, environment.folder(), environment, render)?;
            Ok(path.to_string_lossy().into_owned())
        };
        match self {
            Self::Line(line) => {
                Ok(vec!["/bin/sh".into(), "-c".into(), template::render_command(line, &value)?])
            }
            Self::Words(words) => words.iter().map(word).collect(),
        }
    }
}

impl Binder<'_> {
    pub(super) fn command(&self, written: &Located<Written>) -> Result<LocalCommand, Error> {
        let values = RefCell::new(BTreeMap::new());
        let tried = written.value.fill(self.scope.environment, |field| {
            if matches!(field, Field::Date | Field::Time | Field::Ask(_)) {
                return Ok("later".into());
            }
            let value = self.argument(field)?;
            values.borrow_mut().insert(key(field), value.clone());
            Ok(value)
        });
        tried.map_err(|message| self.scope.error(&written.origin, message))?;
        Ok(LocalCommand { written: written.value.clone(), values: values.take() })
    }

    /// The value of a field, for a place that `ps` shows.
    pub(super) fn argument(&self, field: Field) -> Result<String, String> {
        match field {
            Field::Env(name) if self.secret_variables.iter().any(|it| it == name) => Err(format!(
                "{{env.{name}}} holds a secret, which every user could read in a command line; \
                 have the program fetch it itself"
            )),
            _ => self.scope.value(field),
        }
    }
}

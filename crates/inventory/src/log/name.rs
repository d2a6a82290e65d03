//! The names that a log's template gives for one host, at any time.

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::civil::{Date, Time};

use crate::file;
use crate::scope::Scope;
use crate::template::{self, Field};
use crate::zone::{DATE_FORMAT, TIME_FORMAT, Zone};

/// These stand for the fields in a pattern. Neither a template nor a value can bring them in.
const DATE: u8 = 1;
const TIME: u8 = 2;

/// A path in which only the date and the time are left to fill in.
#[derive(Clone, Debug)]
pub struct LogName {
    pattern: PathBuf,
    is_of_one_host: bool,
    zone: Zone,
}

pub(crate) fn check(template: &str) -> Result<(), String> {
    let last = template.rsplit('/').next().unwrap_or_default();
    if template.contains(char::is_control) {
        Err("a log's name cannot hold control characters; remove them".into())
    } else if ["", ".", "..", "~"].contains(&last) {
        Err("a log needs the name of a file, as in \"~/logs/{name}-{date}.log\"".into())
    } else {
        Ok(())
    }
}

impl LogName {
    pub(super) fn new(
        template: &str,
        base: &Path,
        scope: &Scope,
        zone: Zone,
    ) -> Result<Self, String> {
        check(template)?;
        // A variable that stands where ~ would is a folder.
        let (base, template) = match template.split_once("}/") {
            Some((start, rest))
                if let Some(name) = start.strip_prefix("{env.").filter(|it| !it.contains('}')) =>
            {
                (base.join(scope.value(Field::Env(name))?), format!("./{rest}"))
            }
            _ => (base.to_owned(), template.to_owned()),
        };
        let is_of_one_host = Cell::new(false);
        let value = |field: Field| {
            is_of_one_host.set(is_of_one_host.get() || field == Field::Name);
            match field {
                Field::Date => Ok(char::from(DATE).into()),
                Field::Time => Ok(char::from(TIME).into()),
                _ => scope.value(field).map(|value| one_part(&value)),
            }
        };
        let pattern = file::locate(&template, &base, scope.environment, |rest| {
            template::render(rest, value)
        })?;
        Ok(Self {
            pattern: pattern.components().collect(),
            is_of_one_host: is_of_one_host.get(),
            zone,
        })
    }

    pub(super) fn is_of_one_host(&self) -> bool {
        self.is_of_one_host
    }

    /// Whether the name changes at midnight.
    pub fn has_date(&self) -> bool {
        self.pattern.as_os_str().as_bytes().contains(&DATE)
    }

    /// The name at `time`. From 2 on, `number` gives another for when that is taken: `a~2.log`.
    pub fn at(&self, time: SystemTime, number: u32) -> PathBuf {
        let pattern = match number {
            ..2 => self.pattern.clone(),
            _ => self.numbered(format!("~{number}").as_bytes()),
        };
        let fill = |&byte: &u8| match byte {
            DATE => self.zone.format(time, DATE_FORMAT).into_bytes(),
            TIME => self.zone.format(time, TIME_FORMAT).into_bytes(),
            _ => vec![byte],
        };
        OsString::from_vec(pattern.as_os_str().as_bytes().iter().flat_map(fill).collect()).into()
    }

    /// What exists under any of its names. This blocks.
    pub fn existing(&self) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::new()];
        for part in self.pattern.parent().into_iter().flatten() {
            found = match is_timed(part) {
                true => children(&found, |name| fits(part.as_bytes(), name) == Some(&[]))
                    .into_iter()
                    // A day that was moved to an archive and linked back is no longer ours.
                    .filter(|folder| !folder.is_symlink())
                    .collect(),
                false => found.iter().map(|folder| folder.join(part)).collect(),
            };
        }
        let (stem, ending) = self.stem_and_ending();
        children(&found, |name| {
            let Some(rest) = fits(stem, name) else { return false };
            let digits = rest.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
            let is_numbered = matches!(
                rest[..rest.len().min(1 + digits)],
                [b'~', b'2'..=b'9'] | [b'~', b'1'..=b'9', _, ..]
            );
            let number = if is_numbered { 1 + digits } else { 0 };
            fits(ending, &rest[number..]) == Some(&[])
        })
    }

    /// How many of the folders around a file are for one date or time only.
    pub fn timed_folders(&self) -> usize {
        let folders = self.pattern.parent().into_iter().flatten();
        folders.skip_while(|part| !is_timed(part)).count()
    }

    fn numbered(&self, number: &[u8]) -> PathBuf {
        let (stem, ending) = self.stem_and_ending();
        self.pattern.with_file_name(OsStr::from_bytes(&[stem, number, ending].concat()))
    }

    fn stem_and_ending(&self) -> (&[u8], &[u8]) {
        let stem = self.pattern.file_stem().unwrap_or_default();
        self.pattern.file_name().unwrap_or_default().as_bytes().split_at(stem.len())
    }
}

/// Keeps a value within one part of a path, and apart from any other value.
fn one_part(value: &str) -> String {
    let mut part = String::from(if value.is_empty() { "%" } else { "" });
    for (at, character) in value.char_indices() {
        if character.is_control() || "/%~".contains(character) || (at, character) == (0, '.') {
            part += &format!("%{:02X}", u32::from(character));
        } else {
            part.push(character);
        }
    }
    part
}

fn is_timed(part: &OsStr) -> bool {
    part.as_bytes().iter().any(|byte| [DATE, TIME].contains(byte))
}

/// The rest of `name`, if it starts as `pattern` says.
fn fits<'a>(pattern: &[u8], name: &'a [u8]) -> Option<&'a [u8]> {
    pattern.iter().try_fold(name, |name, byte| {
        let shape: &[u8] = match *byte {
            DATE => b"0000-00-00",
            TIME => b"00-00-00",
            _ => return name.strip_prefix(&[*byte]),
        };
        let (start, rest) = name.split_at_checked(shape.len())?;
        let blanked = start.iter().map(|byte| if byte.is_ascii_digit() { &b'0' } else { byte });
        let is_real = || match *byte {
            DATE => Date::strptime(DATE_FORMAT, start).is_ok(),
            _ => Time::strptime(TIME_FORMAT, start).is_ok(),
        };
        (blanked.eq(shape) && is_real()).then_some(rest)
    })
}

fn children(folders: &[PathBuf], is_wanted: impl Fn(&[u8]) -> bool) -> Vec<PathBuf> {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.filter(|entry| is_wanted(entry.file_name().as_bytes())).map(|it| it.path()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_one_part_of_a_path_and_unlike_any_other(
            value in "[./%~a2F\u{1}\n]{0,4}",
            other in "[./%~a2F\u{1}\n]{0,4}",
        ) {
            let part = one_part(&value);
            prop_assert_eq!(Path::new(&part).file_name(), Some(OsStr::new(&part)));
            prop_assert!(!is_timed(OsStr::new(&part)));
            prop_assert_eq!(part == one_part(&other), value == other);
        }
    }
}

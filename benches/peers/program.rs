//! The programs that take part.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use serde::Serialize;
use sessmux_harness::Home;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Name {
    /// A pty with no multiplexer
    Bare,
    Sessmux,
    Tmux,
    Zellij,
    Screen,
    Ssh,
    Pdsh,
    Clush,
    Expect,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}

pub(crate) struct Program {
    pub(crate) name: Name,
    pub(crate) path: PathBuf,
}

impl Program {
    pub(crate) fn find(name: Name, sessmux: &Path) -> Option<Self> {
        let path = match name {
            Name::Bare => "/bin/sh".into(),
            Name::Sessmux => sessmux.into(),
            _ => std::env::split_paths(&std::env::var_os("PATH")?)
                .map(|folder| folder.join(name.to_string()))
                .find(|file| file.is_file())?,
        };
        Some(Self { name, path: std::path::absolute(path).ok()? })
    }

    pub(crate) fn version(&self) -> Option<String> {
        let flag = match self.name {
            Name::Bare => return None,
            Name::Tmux | Name::Ssh | Name::Pdsh => "-V",
            Name::Screen | Name::Expect => "-v",
            Name::Sessmux | Name::Zellij | Name::Clush => "--version",
        };
        // Even for this, zellij makes a folder for its log.
        let (scratch, mut command) = (Home::new(), Command::new(&self.path));
        let output = command.arg(flag).env("TMPDIR", scratch.path()).output().ok()?;
        let text = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
        let from_digit = &text[text.find(|c: char| c.is_ascii_digit())?..];
        from_digit.split([' ', ',', '\n']).next().map(String::from)
    }
}

use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;

pub(super) fn write(folder: &Path) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    std::fs::create_dir_all(folder)
        .and_then(|()| write_all(&command, folder))
        .with_context(|| format!("cannot write man pages to {}", folder.display()))
}

fn write_all(command: &clap::Command, folder: &Path) -> std::io::Result<()> {
    let page = clap_mangen::Man::new(command.clone());
    page.source(concat!("sessmux ", env!("CARGO_PKG_VERSION"))).generate_to(folder)?;
    command
        .get_subcommands()
        .filter(|it| !it.is_hide_set())
        .try_for_each(|it| write_all(it, folder))
}

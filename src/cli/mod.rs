//! The command line. Commands that need no server have a file here; the rest are core's.

mod bench;
mod check;
mod completions;
mod cp;
mod exec;
mod host;
mod hosts;
mod import;
mod in_window;
mod man_pages;
mod replay;
mod run;
mod saved;
mod trace;
mod tray;
mod tunnel;
mod wake;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use sessmux_core::{Caller, Command};
use sessmux_secrets::Environment;

use crate::{client, server};

/// A terminal multiplexer with native SSH and cluster broadcast
///
/// With no command, it attaches to the last workspace, or makes one with a local shell.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Start with `sessmux demo`. Inside, Ctrl-b ? lists the keys."
)]
pub(crate) struct Cli {
    /// Read this config file [default: $SESSMUX_CONFIG, or ~/.config/sessmux/config.toml]
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    config: Option<PathBuf>,
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Subcommand)]
enum Task {
    #[command(flatten)]
    Served(Command),
    /// Run a command on hosts, with no terminal and no server
    ///
    /// With one host named literally, it acts as ssh does. Otherwise each line comes after its
    /// host's name, and the exit status is 1 if any host failed.
    #[command(after_help = "Example: sessmux exec --gather 'web*' -- uname -r")]
    Exec(exec::Exec),
    /// Run a Lua expect script: once, on hosts, or on live panes
    ///
    /// With HOSTS, it runs once for each, with `session` and `host` set, and the exit status is 1
    /// if any failed. It needs no terminal, and no server unless -t is given.
    #[command(after_help = "Example: sessmux run --timeout 60 backup.lua @switches -- configs")]
    Run(run::Run),
    /// Copy files to, from or between hosts, over SFTP
    ///
    /// From a pattern of hosts, each gets a folder of its name inside DST. A file appears under its
    /// name only when it is whole.
    #[command(after_help = "Example: sessmux cp -r site 'web*:/srv/'")]
    Cp(cp::Cp),
    /// List hosts with their settings resolved, connecting to none
    #[command(after_help = "Example: sessmux hosts @prod -x 'db*' --json")]
    Hosts(hosts::Hosts),
    /// List the saved workspaces
    Saved(saved::Saved),
    /// Add, change or remove a host in the config
    ///
    /// Comments and order are kept, and nothing is written unless the result is valid.
    #[command(subcommand)]
    Host(host::Host),
    /// Import hosts from Ásbrú or PAC, Ansible, ClusterSSH, CSV, PuTTY, SecureCRT or mRemoteNG
    ///
    /// They go into a file in conf.d. The source is only read, and importing it again keeps your
    /// edits. The exit status is 1 if an entry could not be imported.
    #[command(after_help = "Example: sessmux import asbru ~/.config/asbru --secrets ~/hosts.kdbx")]
    Import(import::Import),
    /// Connect once, and show each setting's origin and each stage's time
    #[command(after_help = "Example: sessmux trace web1")]
    Trace(trace::Trace),
    /// Measure the path to a host, or to a built-in server, and say what to change
    ///
    /// It measures for under a minute unless --time is raised, and leaves nothing on the host.
    #[command(subcommand, after_help = "Example: sessmux bench ciphers web1 --compare-openssh")]
    Bench(bench::Bench),
    /// Wake hosts with Wake-on-LAN
    ///
    /// Each needs the key `mac`. The packet goes from this machine to its `wake_address`.
    #[command(after_help = "Example: sessmux wake @lab -x printer --wait")]
    Wake(wake::Wake),
    /// Play a recorded session
    ///
    /// Space pauses, . and , step, + and - change the speed, the arrows seek, and q quits.
    #[command(after_help = "Example: sessmux replay --speed 2 --idle-limit 1 web1.cast")]
    Replay(replay::Replay),
    /// Put a menu of hosts and workspaces in the desktop's tray
    Tray(tray::Tray),
    /// Check the config, and exit with 2 if it has an error
    Check,
    /// Print a script that completes commands, hosts and workspaces in a shell
    #[command(
        after_help = "Example: sessmux completions fish > ~/.config/fish/completions/sessmux.fish"
    )]
    Completions { shell: completions::Shell },
    /// Write a man page for each command into a folder
    #[command(after_help = "Example: sessmux man-pages ~/.local/share/man/man1")]
    ManPages { folder: PathBuf },
    #[command(hide = true)]
    Complete {
        shell: completions::Shell,
        #[arg(last = true, required = true)]
        words: Vec<OsString>,
    },
    #[command(hide = true)]
    Server { socket: PathBuf },
    #[command(hide = true)]
    InWindow { ticket: sessmux_core::Ticket },
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitCode> {
        self.run_in(Environment::current())
    }

    fn run_in(self, environment: Environment) -> Result<ExitCode> {
        let caller = Caller::new(environment, self.config.clone());
        let Some(task) = self.task else { return client::resume(caller) };
        match task {
            Task::Served(command) => return serve(command, caller),
            Task::Exec(exec) => return exec.run(&caller),
            Task::Run(run) => return run.run(caller),
            Task::Cp(cp) => return cp.run(&caller),
            Task::Import(import) => return import.run(&caller, self.config),
            Task::Bench(bench) => return bench.run(&caller),
            Task::Wake(wake) => return wake.run(&caller),
            Task::Replay(replay) => return replay.run(&caller),
            Task::Tray(tray) => return tray.run(caller, self.config),
            Task::InWindow { ticket } => return Ok(in_window::run(ticket)),
            Task::Host(host) => host.run(&caller)?,
            Task::Hosts(hosts) => hosts.run(&caller)?,
            Task::Saved(saved) => saved.run(&caller)?,
            Task::Trace(trace) => trace.run(&caller)?,
            Task::Completions { shell } => shell.print_script()?,
            Task::Complete { shell, words } => {
                shell.complete(words, caller.environment().clone())?
            }
            Task::ManPages { folder } => man_pages::write(&folder)?,
            Task::Check => check::run(&caller)?,
            Task::Server { socket } => server::run(socket)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Hands a command of core's to the server, but for a tunnel that stays in the foreground.
fn serve(command: Command, caller: Caller) -> Result<ExitCode> {
    if command.reloads() {
        sessmux_tui::check_bindings(&caller.load_config()?)?;
    }
    match command.foreground_tunnel()? {
        Some((host, forwards)) => tunnel::run(&caller, host, forwards),
        None => client::run(command, caller),
    }
}

#[test]
fn the_options_of_every_command_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}

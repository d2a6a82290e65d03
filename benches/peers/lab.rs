//! The home folder and the processes of one measurement.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::getpid;
use sessmux_harness::{Custody, Flood, Home, descendants};

use crate::program::Program;

/// Lines that each pane keeps.
pub(crate) const HISTORY: usize = 10_000;
/// A program that takes longer over one step has failed.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) lines: usize,
    pub(crate) keys: usize,
    pub(crate) idle: usize,
    pub(crate) full: usize,
    pub(crate) frames: usize,
    pub(crate) hosts: usize,
    pub(crate) mebibytes: usize,
    pub(crate) trips: usize,
}

impl Sizes {
    pub(crate) fn new(divisor: usize) -> Self {
        let [lines, keys, idle, full, frames, hosts, mebibytes, trips] =
            [200_000, 100, 500, 50, 600, 100, 512, 10_000].map(|size| size / divisor);
        Self { lines, keys, idle, full, frames, hosts, mebibytes, trips }
    }

    /// Puts the sizes into a label.
    pub(crate) fn fill(self, label: &str) -> String {
        let sizes = [
            ("{lines}", self.lines),
            ("{idle}", self.idle),
            ("{full}", self.full),
            ("{frames}", self.frames),
            ("{hosts}", self.hosts),
            ("{mebibytes}", self.mebibytes),
            ("{trips}", self.trips),
        ];
        sizes.into_iter().fold(label.into(), |label, (name, size)| {
            label.replace(name, &indicatif::HumanCount(size as u64).to_string())
        })
    }
}

/// Dropping it ends every process that this one has started.
pub(crate) struct Lab<'a> {
    pub(crate) program: &'a Program,
    pub(crate) sizes: Sizes,
    pub(crate) home: Home,
}

pub(crate) struct Finished {
    pub(crate) seconds: f64,
    /// Of the command and the children that it waited for.
    pub(crate) cpu_seconds: f64,
    /// The start of its output.
    pub(crate) head: String,
    pub(crate) length: usize,
}

impl<'a> Lab<'a> {
    pub(crate) fn new(program: &'a Program, sizes: Sizes) -> Self {
        Self { program, sizes, home: Home::new() }
    }

    /// With these, no program finds the user's own server or config.
    pub(crate) fn env(&self) -> Vec<(String, String)> {
        let private = ["XDG_RUNTIME_DIR", "TMPDIR", "TMUX_TMPDIR", "ZELLIJ_SOCKET_DIR"];
        let home = self.home.path().display();
        let mut env = self.home.env();
        env.extend(private.map(|name| (name.into(), home.to_string())));
        env.push(("SCREENDIR".into(), format!("{home}/screens")));
        env
    }

    /// Writes the file `flood`.
    pub(crate) fn write_flood(&self, kind: Flood, lines: usize) {
        self.home.write("flood", kind.lines(HISTORY, "\n").repeat(lines / HISTORY));
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program.path);
        command.args(arguments).env_clear().envs(self.env()).current_dir(self.home.path());
        command
    }

    /// Runs it to a successful end.
    pub(crate) fn run(&self, command: &mut Command) -> Result<Finished> {
        check_interrupt()?;
        let errors = File::create(self.home.path().join("stderr"))?;
        let (mut buffer, mut head, mut length) = (vec![0; 1 << 20], Vec::new(), 0);
        let (cpu_before, began) = (cpu_of_children(), Instant::now());
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors).spawn()?;
        let mut pipe = child.stdout.take().expect("it is piped");
        loop {
            let timeout = Timespec::try_from(PATIENCE)?;
            let ready = poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&timeout))?;
            ensure!(ready > 0, "it printed nothing for {PATIENCE:?}");
            let count @ 1.. = pipe.read(&mut buffer)? else {
                break;
            };
            head.extend(&buffer[..count.min((64 << 10) - head.len())]);
            length += count;
        }
        let (status, seconds) = (child.wait()?, began.elapsed().as_secs_f64());
        ensure!(status.success(), "{status}: {}", self.home.read("stderr").trim());
        let head = String::from_utf8_lossy(&head).into_owned();
        Ok(Finished { seconds, cpu_seconds: cpu_of_children() - cpu_before, head, length })
    }

    /// The proportional set size of the processes that run the program.
    pub(crate) fn mebibytes(&self) -> Result<f64> {
        let (program, mut kibibytes) = (self.program.path.canonicalize()?, 0.0);
        for pid in descendants(getpid().as_raw_pid()) {
            let folder = PathBuf::from(format!("/proc/{pid}"));
            if folder.join("exe").read_link().is_ok_and(|exe| exe == program) {
                let text = std::fs::read_to_string(folder.join("smaps_rollup"))?;
                let mut words = text.split_whitespace().skip_while(|word| *word != "Pss:");
                kibibytes += words.nth(1).context("the kernel gives no PSS")?.parse::<f64>()?;
            }
        }
        ensure!(kibibytes > 0.0, "its memory cannot be read; is it a script, or setgid?");
        Ok(kibibytes / 1024.0)
    }
}

impl Drop for Lab<'_> {
    fn drop(&mut self) {
        Custody::end_all();
    }
}

pub(crate) fn check_interrupt() -> Result<()> {
    ensure!(!Custody::is_interrupted(), "interrupted");
    Ok(())
}

/// /proc counts in hundredths of a second, which is too coarse.
#[allow(unsafe_code)]
fn cpu_of_children() -> f64 {
    // SAFETY: `rusage` is plain numbers, and the call only fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}

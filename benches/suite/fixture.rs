//! What several benchmarks need.

use std::sync::LazyLock;

use clap::{FromArgMatches, Subcommand};
use criterion::{Bencher, Criterion, Throughput};
use sessmux_core::{Caller, Command, Mux, Reply};
use sessmux_harness::{Flood, Home, Sshd};
use sessmux_inventory::{AlgorithmList, Host};
use sessmux_secrets::Environment;
use sessmux_vt::Size;
use tokio::runtime::{Builder, Runtime};

pub(crate) const SIZE: Size = Size { columns: 200, rows: 50 };
pub(crate) const MIB: usize = 1 << 20;
pub(crate) const ONE_MIB: Throughput = Throughput::Bytes(MIB as u64);
pub(crate) const ONCE: Throughput = Throughput::Elements(1);
/// About what one read of a busy pty gives.
pub(crate) const READ_BYTES: usize = 4096;
pub(crate) const FLOODS: [(&str, Flood); 4] = [
    ("plain", Flood::Plain),
    ("colour", Flood::Colour),
    ("true-colour", Flood::TrueColour),
    ("wide", Flood::Wide),
];

pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("a runtime starts")
});

/// Adds the benchmark `id`, which is `GROUP/NAME`. Its fixture is made once, and only if the
/// filter lets it run.
pub(crate) fn bench<F>(
    criterion: &mut Criterion,
    id: &str,
    throughput: Throughput,
    make: impl Fn() -> F,
    mut measure: impl FnMut(&mut Bencher, &mut F),
) {
    let (group, name) = id.rsplit_once('/').expect("it has a group");
    let mut fixture = None;
    criterion.benchmark_group(group).throughput(throughput).bench_function(name, |bencher| {
        measure(bencher, fixture.get_or_insert_with(&make));
    });
}

/// Exactly one MiB of whole lines. Carriage returns fill what is left after the last.
pub(crate) fn mebibyte_of(flood: Flood) -> Vec<u8> {
    let mut bytes = flood.lines(MIB / 50, "\r\n").into_bytes();
    bytes.truncate(memchr::memrchr(b'\n', &bytes[..MIB]).expect("it has lines") + 1);
    bytes.resize(MIB, b'\r');
    bytes
}

pub(crate) fn environment(home: &Home) -> Environment {
    let mut environment = Environment::default();
    home.env().into_iter().for_each(|(name, value)| environment.set(name, value));
    environment.set_folder(home.path().into());
    environment
}

/// OpenSSH's server with this one cipher, and the host that leads to it.
pub(crate) fn serve(home: &Home, cipher: &str) -> (Sshd, Host) {
    let key = home.key("id");
    let sshd = Sshd::builder().authorize(&key).config(&format!("Ciphers {cipher}")).start();
    let mut host = Host::new("bench");
    (host.address, host.port, host.user) = ("127.0.0.1".into(), sshd.port(), Sshd::USER.into());
    host.ssh.user_known_hosts = vec![home.write("known_hosts", sshd.known_hosts_line())];
    host.ssh.identity_files = vec![key.path().into()];
    host.ssh.algorithms.ciphers = AlgorithmList::new(cipher);
    (sshd, host)
}

/// The inside of a server, in this process.
pub(crate) struct Server {
    mux: Mux,
    caller: Caller,
    pub(crate) home: Home,
}

impl Server {
    pub(crate) fn new() -> Self {
        let home = Home::new();
        let caller = Caller::new(environment(&home), None).with_terminal(SIZE);
        Self { mux: Mux::new(home.path().join("socket")), caller, home }
    }

    pub(crate) fn parse(words: &[&str]) -> Command {
        let parser = Command::augment_subcommands(clap::Command::new("").no_binary_name(true));
        Command::from_arg_matches(&parser.get_matches_from(words)).expect("it is a command")
    }

    pub(crate) fn run(&self, command: Command) -> Reply {
        RUNTIME.block_on(self.mux.run(command, &self.caller)).expect("the command works")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.mux.close();
    }
}

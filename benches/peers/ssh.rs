//! One command on many hosts, and much output from one. All are one OpenSSH server on loopback.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use sessmux_harness::Sshd;

use crate::lab::Lab;
use crate::program::Name;

/// ssh looks for it in the account's home folder, whatever `$HOME` says.
const CONFIG: &str = ".ssh/config";

fn serve(lab: &Lab, hosts: usize, setting: &str) -> Sshd {
    let key = lab.home.key(".ssh/id_ed25519");
    let sshd = Sshd::builder().authorize(&key).start();
    let known_hosts = lab.home.write(".ssh/known_hosts", sshd.known_hosts_line());
    let names = String::from_iter((1..=hosts).map(|number| format!(" web{number}")));
    // Left alone, the clients would choose key exchanges of very different cost.
    let config = format!(
        "Host{names}\nHostName 127.0.0.1\nPort {}\nUser {}\nIdentityFile {}\n\
         UserKnownHostsFile {}\nKexAlgorithms curve25519-sha256\n{setting}\n",
        sshd.port(),
        Sshd::USER,
        key.path().display(),
        known_hosts.display(),
    );
    lab.home.write(CONFIG, config);
    sshd
}

pub(crate) fn fan_out(lab: &Lab) -> Result<Vec<f64>> {
    let hosts = lab.sizes.hosts;
    let _sshd = serve(lab, hosts, "");
    let (range, option) = (&format!("web[1-{hosts}]"), &format!("-F {CONFIG}"));
    let mut command = match lab.program.name {
        Name::Pdsh => lab.command(&["-R", "ssh", "-f", "32", "-w", range]),
        Name::Clush => lab.command(&["-f", "32", "-o", option, "-w", range]),
        _ => lab.command(&["exec", "--fanout", "32", "web*", "--"]),
    };
    let finished = lab.run(command.arg("echo answer").env("PDSH_SSH_ARGS_APPEND", option))?;
    let answers = finished.head.lines().filter(|line| line.ends_with("answer"));
    let answered = HashSet::<_>::from_iter(answers).len();
    ensure!(answered == hosts, "{answered} of {hosts} hosts answered: {}", lab.home.read("stderr"));
    Ok(vec![finished.seconds, finished.cpu_seconds])
}

pub(crate) fn bulk(lab: &Lab, setting: &str) -> Result<Vec<f64>> {
    let (_sshd, length) = (serve(lab, 1, setting), lab.sizes.mebibytes << 20);
    let mut command = match lab.program.name {
        Name::Ssh => lab.command(&["-F", CONFIG, "web1"]),
        _ => lab.command(&["exec", "web1", "--"]),
    };
    let finished = lab.run(command.arg(format!("head -c {length} /dev/zero")))?;
    ensure!(finished.length == length, "{} of {length} bytes arrived", finished.length);
    Ok(vec![finished.seconds])
}

//! The real server, with a client on a 200x50 terminal.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sessmux_harness::{Terminal, wait_until};

use crate::lab::{self, Lab, PROGRAM};
use crate::{median, report};

/// Long enough to hold a keep-alive of each connection.
const IDLE: Duration = Duration::from_secs(31);

pub(crate) fn measure(lab: &Lab) {
    let (count, opening, began) = (lab.count, lab.opening(), Instant::now());
    let argv = Vec::from_iter([PROGRAM].into_iter().chain(opening.iter().map(String::as_str)));
    let terminal = Terminal::spawn(&argv, &lab.home.env(), lab.home.path(), 200, 50);
    let all = format!("({count}) ═");
    terminal.wait_until("every prompt", |screen| {
        screen.contains(&all) && screen.contains("$ ") && !screen.contains("connecting")
    });
    report("connecting, s", began.elapsed().as_secs_f64());

    let ttys = hand_over_ttys(lab, &terminal);
    let print = |ttys: &[PathBuf], text: &str| {
        ttys.iter().for_each(|tty| std::fs::write(tty, text).expect("the tty is ours"))
    };
    let screenful = |round: usize| {
        let lines = (0..45).map(|line| format!("{line:2} {}\n", "the quick brown fox ".repeat(4)));
        format!("\x1b[H\x1b[J{}round {round}", lines.collect::<String>())
    };
    let settle = median(|round| {
        print(&ttys[..1], "odd");
        terminal.wait_for(&format!("({}) ═", count - 1));
        print(&ttys, &screenful(round));
        let printed = Instant::now();
        terminal.wait_until("one group", |screen| {
            screen.contains(&all) && screen.contains(&format!("round {round}"))
        });
        printed.elapsed()
    });
    report("one group after a screenful from each, ms", settle);
    let split = median(|round| {
        let printed = Instant::now();
        print(&ttys[round..=round], "odd");
        terminal.wait_for(&format!("({}) ═", count - 1 - round));
        printed.elapsed()
    });
    report("an outlier stands apart, ms", split);

    print(&ttys, &screenful(9));
    let mut typed = String::from("round 9");
    let echo = median(|_| {
        let began = Instant::now();
        terminal.send("x");
        typed.push('x');
        terminal.wait_for(&typed);
        began.elapsed()
    });
    report("echo of a broadcast key, ms", echo);

    let server = lab.server();
    report(
        "memory of the server (RSS), MiB",
        lab::mebibytes(server, "status", "VmRSS:").expect("it runs"),
    );
    std::thread::sleep(Duration::from_secs(2));
    let before = lab::cpu_seconds(server);
    std::thread::sleep(IDLE);
    report(
        "idle CPU, % of a core",
        (lab::cpu_seconds(server) - before) / IDLE.as_secs_f64() * 100.0,
    );
}

/// Parks every shell, and gives their terminals, to print on directly.
fn hand_over_ttys(lab: &Lab, terminal: &Terminal) -> Vec<PathBuf> {
    let list = lab.remote_home().path().join("ttys");
    terminal.send(format!("tty >> {}; exec cat\r", list.display()));
    let read = || Vec::from_iter(lab.remote_home().read("ttys").lines().map(PathBuf::from));
    wait_until("every tty", || read().len() == lab.count);
    read()
}

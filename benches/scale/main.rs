//! Clusters of 100 to 1,000 hosts, and `exec` and `import` on up to 10,000.
//!
//! `cargo bench --bench scale -- [sshd] [built-in] [exec] [import] [COUNT...]`

mod cluster;
mod handover;
mod import;
mod lab;

use std::time::{Duration, Instant};

use lab::Lab;

fn main() {
    sessmux_transport::raise_descriptor_limit();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let given: Vec<usize> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let wants = |part: &str| words.len() == given.len() || words.iter().any(|word| word == part);
    let counts = |usual: &[usize]| if given.is_empty() { usual.to_vec() } else { given.clone() };
    for (part, is_built_in) in [("sshd", false), ("built-in", true)] {
        for count in counts(&[100, 300, 1000]).into_iter().filter(|_| wants(part)) {
            println!("{count} panes, {part}");
            cluster::measure(&Lab::new(count, is_built_in));
            handover::measure(&Lab::new(count, is_built_in));
        }
    }
    counts(&[100, 1000, 10_000]).into_iter().filter(|_| wants("exec")).for_each(exec);
    counts(&[10_000]).into_iter().filter(|_| wants("import")).for_each(import::measure);
}

fn exec(count: usize) {
    let lab = Lab::new(count, false);
    let began = Instant::now();
    let mut child = lab.command(&["exec", "web*", "--", "true"]).spawn().expect("it is built");
    let (mut peak, mut cpu) = (0.0, 0.0);
    let status = loop {
        peak = lab::mebibytes(child.id(), "status", "VmHWM:").unwrap_or(peak);
        cpu = lab::cpu_seconds(child.id()).max(cpu);
        match child.try_wait().expect("it is our child") {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    };
    assert!(status.success());
    println!("exec on {count} hosts, 64 at a time");
    report("time, s", began.elapsed().as_secs_f64());
    report("CPU, s", cpu);
    report("peak memory, MiB", peak);
}

fn report(what: &str, figure: f64) {
    println!("  {what:44}{figure:9.2}");
}

/// The median of nine, in milliseconds, with a pause before each.
fn median(mut sample: impl FnMut(usize) -> Duration) -> f64 {
    let mut samples: [_; 9] = std::array::from_fn(|round| {
        std::thread::sleep(Duration::from_secs(1));
        sample(round)
    });
    samples.sort();
    samples[4].as_secs_f64() * 1e3
}

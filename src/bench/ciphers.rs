//! The rate of each cipher, after famzah's "OpenSSH ciphers performance benchmark".

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;
use sessmux_transport::{Remote, Traffic, WireFacts};

use super::advice::Advice;
use super::cipher_names::{find, is_old, short};
use super::findings::Findings;
use super::lab::Lab;
use super::mover::{Direction, Mover};
use super::openssh::OpenSsh;
use super::page::{CYAN, Row, YELLOW, figure, maybe, range};
use super::stats::Spread;
use super::{MIB, usage};

const OURS: &str = "sessmux";
const THEIRS: &str = "openssh";

/// Bytes and CPU time are those of one repeat, on average.
#[derive(Serialize)]
struct Rate {
    cipher: &'static str,
    client: &'static str,
    direction: Direction,
    mib_per_second: Spread,
    payload_bytes: u64,
    wire_bytes: Option<u64>,
    cpu_seconds: Option<f64>,
}

/// Chooses the size of each transfer.
struct Sizes {
    slot: Duration,
    /// What a transfer takes whatever its size, once that is known.
    fixed: Option<Duration>,
    /// The first sizes, up and down.
    first: [Option<u64>; 2],
}

impl Sizes {
    /// Where the round trip counts, a larger transfer would look like a faster cipher. So there,
    /// all get the same size, but for one that is far too slow for it.
    fn choose(&mut self, direction: Direction, own: u64) -> u64 {
        // Down follows up too, unless the path is much faster one way.
        let up = self.first[0].filter(|up| (up / 4..=up * 4).contains(&own));
        let first = *self.first[direction as usize].get_or_insert(up.unwrap_or(own));
        let is_far = self.fixed.is_some_and(|fixed| fixed * 50 >= self.slot);
        if is_far && own * 4 >= first { first } else { own }
    }
}

pub(super) async fn run(
    lab: &Lab,
    usual: &Remote,
    names: &[String],
    mut openssh: Option<OpenSsh>,
) -> Result<Findings> {
    let (usual, repeats) = (usual.wire(), lab.limits.repeats);
    let mut findings = Findings::new(lab, "Ciphers", &format!("median of {repeats}"));
    let mut ciphers = find(names, &usual.common_ciphers)?;
    if ciphers.is_empty() {
        let is_wanted =
            |it: &&str| !is_old(it) || lab.host.ssh.algorithms.legacy || *it == usual.cipher;
        let old: Vec<_>;
        (ciphers, old) = usual.common_ciphers.iter().copied().partition(is_wanted);
        if !old.is_empty() {
            findings
                .warnings
                .push(format!("Left out as weak, unless in --ciphers: {}.", old.join(", ")));
        }
    }
    ensure!(!ciphers.is_empty(), "{}: no cipher works in both directions", lab.host.name);

    let steps = 2 * (1 + repeats);
    let clients = 1 + u32::from(openssh.is_some());
    let slot = lab.plan(1 + ciphers.len() as u32 * clients * steps);
    let (mut rates, mut sizes) = (Vec::new(), Sizes { slot, fixed: None, first: [None; 2] });
    for cipher in ciphers {
        let remote = lab.connect(&lab.variant(Some(cipher), false), Traffic::Bulk).await?;
        let mut mover = Mover::on(&remote).await?;
        if sizes.fixed.is_none() {
            sizes.fixed = Some(lab.step("round trip", mover.fixed_cost(lab)).await?);
        }
        rates.extend(measure(lab, mover, cipher, Some(&remote), &mut sizes).await?);
        lab.hang_up().await;
        let Some(ssh) = &openssh else {
            lab.skip((clients - 1) * steps);
            continue;
        };
        match ssh.mover(lab, cipher).await {
            Ok(mover) => rates.extend(measure(lab, mover, cipher, None, &mut sizes).await?),
            Err(error) => {
                // Each further try could count as a failed login.
                openssh = None;
                lab.skip(steps);
                findings.warnings.push(format!(
                    "The system's ssh is left out from {} on: {error}. It needs a key that it can \
                     use without a question.",
                    short(cipher)
                ));
            }
        }
    }

    let times = rates.iter().map(|it| it.payload_bytes as f64 / MIB / it.mib_per_second.median);
    let shortest = Duration::from_secs_f64(times.fold(f64::MAX, f64::min));
    findings.check_length(sizes.fixed.unwrap_or_default(), shortest);
    show(&mut findings, &rates, &usual.cipher);
    findings.advice.push(advise(lab, &usual, &rates));
    findings.results = json!({ "cipher_in_use": usual.cipher, "rates": rates });
    Ok(findings)
}

/// With no `remote`, the mover runs through the system's ssh.
async fn measure(
    lab: &Lab,
    mut mover: Mover,
    cipher: &'static str,
    remote: Option<&Remote>,
    sizes: &mut Sizes,
) -> Result<Vec<Rate>> {
    let (repeats, process) = (lab.limits.repeats, mover.0.process_id());
    let client = if remote.is_some() { OURS } else { THEIRS };
    let counters = || match remote {
        Some(remote) => (Some(remote.wire().bytes), Some(usage::own().cpu)),
        None => (process.and_then(usage::bytes_of), process.and_then(usage::cpu_of)),
    };
    let mut rates = Vec::new();
    for direction in Direction::BOTH {
        let what = format!("{} {}, {client}", short(cipher), direction.name());
        let size = lab.step(&what, mover.size_for(lab, direction, sizes.slot)).await?;
        let size = sizes.choose(direction, size);
        let ((bytes_before, cpu_before), mut speeds) = (counters(), Vec::new());
        for _ in 0..repeats {
            let took = lab.step(&what, mover.transfer(lab, direction, size)).await?;
            speeds.push(size as f64 / MIB / took.as_secs_f64());
        }
        let (bytes, cpu) = counters();
        let bytes = bytes.zip(bytes_before).map(|(now, then)| (now - then) / u64::from(repeats));
        // ssh has also read the payload from us, or written it to us.
        let piped = if remote.is_some() { 0 } else { size };
        rates.push(Rate {
            cipher,
            client,
            direction,
            mib_per_second: Spread::of(speeds),
            payload_bytes: size,
            wire_bytes: bytes.and_then(|bytes| bytes.checked_sub(piped)),
            cpu_seconds: cpu
                .zip(cpu_before)
                .map(|(now, then)| (now.saturating_sub(then) / repeats).as_secs_f64()),
        });
    }
    mover.0.close().await;
    Ok(rates)
}

fn show(findings: &mut Findings, rates: &[Rate], usual: &str) {
    let rows = rates.iter().map(|rate| {
        let name = match (rate.direction, rate.client) {
            (Direction::Down, _) => String::new(),
            (_, THEIRS) => "  with OpenSSH".into(),
            _ if rate.cipher == usual => format!("{}*", short(rate.cipher)),
            _ => short(rate.cipher).into(),
        };
        let mebibytes = |bytes: u64| format!("{:.2}", bytes as f64 / MIB);
        let gibibytes = rate.payload_bytes as f64 / MIB / 1024.0;
        let cells = vec![
            name,
            rate.direction.name().into(),
            figure(rate.mib_per_second.median),
            range(&rate.mib_per_second),
            mebibytes(rate.payload_bytes),
            rate.wire_bytes.map_or("-".into(), mebibytes),
            maybe(rate.cpu_seconds.map(|seconds| seconds / gibibytes)),
        ];
        Row {
            cells,
            bar: (rate.mib_per_second.median, if rate.client == OURS { CYAN } else { YELLOW }),
        }
    });
    let headings = ["cipher", "way", "MiB/s", "min–max", "payload", "wire", "CPU", "MiB/s"];
    findings.page.table(2, &headings, &Vec::from_iter(rows));
    findings.legend = "* In use. Payload and wire are MiB (2^20 bytes) in one repeat. CPU is the \
                       client's, in seconds for each GiB."
        .into();
}

fn advise(lab: &Lab, usual: &WireFacts, rates: &[Rate]) -> Advice {
    // Each cipher's rates up and down.
    let ours = || rates.chunks(2).filter(|both| both[0].client == OURS);
    // The rate of sending some data and getting it back.
    let overall =
        |both: &[Rate]| 2.0 / both.iter().map(|it| 1.0 / it.mib_per_second.median).sum::<f64>();
    let best = ours()
        .filter(|both| !is_old(both[0].cipher))
        .max_by(|a, b| overall(a).total_cmp(&overall(b)));
    let (current, in_use) =
        (ours().find(|both| both[0].cipher == usual.cipher), short(&usual.cipher));
    let Some(best) = best else {
        return Advice::plain("These ciphers are weak. Use them only where a host has no other.");
    };
    let name = short(best[0].cipher);
    let Some(current) = current else {
        return Advice::plain(format!(
            "{name} was the fastest of these. Add {in_use}, which is in use, to --ciphers to see \
             whether a change would pay."
        ));
    };
    let gain = overall(best) / overall(current);
    let is_clear =
        best.iter().zip(current).any(|(a, b)| a.mib_per_second.is_clearly_above(&b.mib_per_second));
    if is_old(in_use) {
        let why = format!("{in_use} is weak, and {name} has {gain:.1} times its rate.");
        Advice::cipher(lab, usual, best[0].cipher, &why)
    } else if is_clear && gain >= 1.1 {
        let why =
            format!("{name} is {:.0}% faster than {in_use}, over both ways.", 100.0 * (gain - 1.0));
        Advice::cipher(lab, usual, best[0].cipher, &why)
    } else {
        Advice::plain(format!("Keep {in_use}: no cipher measured here is clearly faster."))
    }
}

#[test]
fn on_a_long_path_all_move_the_same_amount() {
    for (milliseconds, expected) in [(80, [96, 96, 96, 8]), (1, [96, 32, 128, 8])] {
        let fixed = Some(Duration::from_millis(milliseconds));
        let mut sizes = Sizes { slot: Duration::from_millis(400), fixed, first: [None; 2] };
        assert_eq!([96, 32, 128, 8].map(|own| sizes.choose(Direction::Up, own)), expected);
        assert_eq!(sizes.choose(Direction::Down, 64), if milliseconds == 80 { 96 } else { 64 });
    }
}

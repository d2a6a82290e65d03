use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use russh::keys::PublicKey;
use russh::keys::ssh_key::public::Ed25519PublicKey;
use sessmux_harness::Home;

use super::*;

fn key(seed: u8) -> HostKey {
    HostKey { key: KeyData::Ed25519(Ed25519PublicKey([seed; 32])), certificate: None }
}

fn written(seed: u8) -> String {
    PublicKey::from(key(seed).key).to_openssh().unwrap()
}

fn known(text: &str, address: &str, port: u16) -> KnownHosts {
    let mut known = KnownHosts::new(address, port);
    known.add(Path::new("file"), &Index::of(text));
    known
}

fn line(line: usize) -> Place {
    Place { file: "file".into(), line }
}

#[test]
fn any_recorded_key_will_do_unless_it_is_revoked() {
    let (one, two) = (written(1), written(2));
    let text =
        format!("# note\n\nWEB1\t{one} me\r\nweb? {two}\nweb1 broken AAAA\n@revoked * {two}");
    let web1 = known(&text, "Web1", 22);
    assert_eq!(web1.judge(&key(1)), Verdict::Trusted);
    assert_eq!(web1.judge(&key(2)), Verdict::Revoked(line(6)));
    assert_eq!(web1.judge(&key(3)), Verdict::Changed(line(3)));
    assert_eq!(known(&text, "db1", 22).judge(&key(1)), Verdict::Unknown);
}

#[test]
fn a_line_without_the_port_counts_only_when_none_has_it() {
    let text = format!("web1 {}\n[web1]:2200 {}\n", written(1), written(2));
    assert_eq!(known(&text, "web1", 2200).judge(&key(1)), Verdict::Changed(line(2)));
    assert_eq!(known(&text, "web1", 2201).judge(&key(1)), Verdict::Trusted);
    assert_eq!(known(&text, "web1", 2201).judge(&key(2)), Verdict::Unknown);
    assert_eq!(known(&text, "web1", 22).judge(&key(2)), Verdict::Changed(line(1)));
}

#[test]
fn an_authoritys_own_key_is_no_host_key() {
    let text = format!("@cert-authority * {}\n", written(1));
    assert_eq!(known(&text, "web1", 22).judge(&key(1)), Verdict::Unknown);
}

fn any_line() -> impl Strategy<Value = String> {
    let patterns = prop::collection::vec(r"!?([abA*?]{1,3}|\[[ab*]{1,2}\]:2?[2*])", 1..4)
        .prop_map(|patterns| format!("{} {}", patterns.join(","), written(1)));
    let hashed =
        r"[ab]{1,2}|\[[ab]\]:2".prop_map(|name| line::compose(&name, &key(1).key, true).unwrap());
    let marker = r"[ \t]?(|#|@revoked |@cert-authority |@other )";
    (marker, prop_oneof![3 => patterns, 1 => hashed]).prop_map(|(marker, rest)| marker + &rest)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn names_match_the_lines_that_ssh_keygen_finds(
        lines in prop::collection::vec(any_line(), 1..30),
        address in "[ab]{1,2}",
        port in prop::sample::select(&[2, 22][..]),
    ) {
        let (home, text) = (Home::new(), lines.join("\n") + "\n");
        let known = known(&text, &address, port);
        let ours: Vec<_> = known.entries.iter().filter(|e| e.exact).map(|e| e.place.line).collect();
        let file = home.write("file", &text);
        let output = Command::new("ssh-keygen").args(["-F", known.name(), "-f"]).arg(file).output().unwrap();
        let theirs: Vec<usize> = String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(|line| line.split_once(" found: line ")?.1.split(' ').next()?.parse().ok())
            .collect();
        prop_assert_eq!(ours, theirs);
    }

    #[test]
    fn a_recorded_name_vouches_for_itself_alone(name in r"[a-c*?,!|#@ \n.é]{0,6}", hash: bool) {
        let text = line::compose(&name, &key(1).key, hash).unwrap();
        prop_assert_eq!(known(&text, &name, 22).judge(&key(1)), Verdict::Trusted);
        for other in ["a", "b", "ab", "zzz"].into_iter().filter(|&other| other != name) {
            prop_assert_eq!(known(&text, other, 22).judge(&key(1)), Verdict::Unknown);
        }
    }

    #[test]
    fn damaged_lines_hide_no_other(damage in r"(\PC|[|1=*@ \t\n\x00]|\|1\||ssh-ed25519 |@revoked ){0,60}") {
        let text = format!("{damage}\nweb1 {}\n", written(1));
        let place = line(damage.matches('\n').count() + 2);
        prop_assert_eq!(known(&text, "web1", 22).judge(&key(2)), Verdict::Changed(place));
    }
}

//! Waiting for patterns in output, as scripts, login steps and triggers do.

use criterion::Criterion;
use sessmux_harness::Flood;

use crate::fixture::{ONCE, ONE_MIB, READ_BYTES, bench, mebibyte_of};
use crate::matcher::{Matcher, Pattern, Plain, Search, Standing};

const LAST_LINE: &[u8] = b"exit status 3\r\n";
const STATUS: &str = r"exit status (\d+)\n";
const SEVERAL: &[&str] =
    &[r"[Pp]assword: $", r"(?m)^\S+[#$] $", "--More--", r"(?i)\bdenied", STATUS];

pub(crate) fn add(criterion: &mut Criterion) {
    let waits = [
        ("literal", Flood::Plain, &["exit status"][..]),
        ("regex", Flood::Plain, &[STATUS]),
        ("five-patterns", Flood::Plain, SEVERAL),
        ("colour", Flood::Colour, &[STATUS]),
        ("wide", Flood::Wide, &[STATUS]),
    ];
    for (name, flood, sources) in waits {
        let make = || (mebibyte_of(flood), compile(sources));
        bench(criterion, &format!("match/{name}"), ONE_MIB, make, |bencher, (bytes, patterns)| {
            bencher.iter(|| wait(bytes, patterns));
        });
    }
    bench(
        criterion,
        "match/one-line",
        ONCE,
        || compile(&[STATUS]),
        |bencher, patterns| {
            bencher.iter(|| wait(b"", patterns));
        },
    );
    let make = || (mebibyte_of(Flood::Plain), compile(&[r"miss retrying in (\w+)"]).remove(0));
    bench(criterion, "match/trigger", ONE_MIB, make, |bencher, (bytes, pattern)| {
        bencher.iter(|| assert!(count_firings(bytes, pattern) > 0));
    });
}

fn compile(sources: &[&str]) -> Vec<Pattern> {
    sources.iter().map(|source| Pattern::new(source).unwrap()).collect()
}

/// Reads all of `bytes`, and then a line that the last pattern matches.
fn wait(bytes: &[u8], patterns: &[Pattern]) {
    let (mut plain, mut matcher) = (Plain::default(), Matcher::default());
    let mut search = Search::new(patterns);
    let found = bytes.chunks(READ_BYTES).chain([LAST_LINE]).find_map(|read| {
        matcher.push(&plain.convert(read));
        search.scan(&matcher).map(|sighting| matcher.take(&search, sighting))
    });
    assert_eq!(found.map(|found| found.index), Some(patterns.len() - 1));
}

fn count_firings(bytes: &[u8], pattern: &Pattern) -> usize {
    let (mut plain, mut standing) = (Plain::default(), Standing::new(pattern.clone()).unwrap());
    let firings = bytes.chunks(READ_BYTES).map(|read| {
        standing.push(&plain.convert(read));
        std::iter::from_fn(|| standing.next()).count()
    });
    firings.sum()
}

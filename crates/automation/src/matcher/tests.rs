use proptest::prelude::*;

use super::*;

fn patterns(sources: &[&str]) -> Vec<Pattern> {
    sources.iter().map(|source| Pattern::new(source).unwrap()).collect()
}

fn first_match(sources: &[&str], output: &[u8], read_size: usize) -> Option<Match> {
    let (mut plain, mut matcher) = (Plain::default(), Matcher::default());
    let mut search = Search::new(&patterns(sources));
    output.chunks(read_size).find_map(|read| {
        matcher.push(&plain.convert(read));
        search.scan(&matcher).map(|sighting| matcher.take(&search, sighting))
    })
}

#[test]
fn patterns_see_plain_text_at_any_read_size() {
    let output =
        "\x1b]0;title\x07one\r\x1b[K\r\n\x1b[?2004l\r50%\r\x1b(B\x1b[1;31m中\x1b[m v1.2\r\nrest";
    for size in 1..=output.len() {
        let found = first_match(&[r"中 v(\S+)\s"], output.as_bytes(), size).unwrap();
        assert_eq!((&*found.before, found.groups[1].as_deref()), ("one\n50%\r", Some("1.2")));
    }
}

#[test]
fn the_pattern_that_ends_first_wins_at_any_read_size() {
    let output = format!("a{}b{}z", "-".repeat(STRIDE - 2), "-".repeat(3 * STRIDE));
    for size in [1, STRIDE, output.len()] {
        assert_eq!(first_match(&["a.*z", "b", "[b]"], output.as_bytes(), size).unwrap().index, 1);
    }
}

#[test]
fn more_text_undoes_a_tentative_match() {
    let (mut matcher, mut search) = (Matcher::default(), Search::new(&patterns(&["# ?$"])));
    matcher.push("###");
    assert!(search.scan(&matcher).unwrap().is_tentative);
    matcher.push("\nLast login");
    assert!(search.scan(&matcher).is_none());
}

#[test]
fn a_pattern_with_too_many_states_for_the_dfa_still_matches() {
    let mut output: String =
        (0..12_000_u32).map(|n| format!("{:b}", n.wrapping_mul(2_654_435_761))).collect();
    output += "100000000000000000000!";
    let found = first_match(&["1[01]{20}!"], output.as_bytes(), 4096).unwrap();
    assert_eq!(found.before.len(), output.len() - 22);
}

#[test]
fn a_standing_pattern_sees_every_match_in_bounded_memory() {
    let mut standing = Standing::new(Pattern::new(r"(?m)^alarm (\d+)\n").unwrap()).unwrap();
    let noise = "no alarm 0\n".repeat(30_000);
    let output: String = (0..5).map(|number| format!("{noise}alarm {number}\n")).collect();
    let mut numbers = String::new();
    for read in output.as_bytes().chunks(1000) {
        standing.push(str::from_utf8(read).unwrap());
        numbers.extend(std::iter::from_fn(|| standing.next()?.groups.remove(1)));
        assert!(standing.matcher.text.len() < 6 * Standing::WINDOW);
    }
    assert_eq!(numbers, "01234");
    assert!(Standing::new(Pattern::new("x*").unwrap()).is_err());
}

fn output() -> impl Strategy<Value = Vec<u8>> {
    let parts: Vec<&[u8]> = vec![
        b"\x1b", b"[", b"]", b"3", b"m", b"\x07", b"\r", b"\n", b"a", b"\xe4", b"\xb8", b"\xff",
    ];
    prop::collection::vec(prop::sample::select(parts), 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_text_is_the_same_however_it_is_split(output in output(), size in 1..5_usize) {
        let mut plain = Plain::default();
        let pieces: String = output.chunks(size).map(|read| plain.convert(read)).collect();
        prop_assert_eq!(pieces, Plain::default().convert(&output));
    }

    #[test]
    fn a_match_is_sighted_as_soon_as_the_regex_crate_finds_one(
        source in r"(a|é|\\b|\\w|\\s|\\n|\^|\$|\(\?m:\$\)|\(b\|ab\)|a\*){1,4}",
        text in "[ab é\n]{1,12}",
    ) {
        let patterns = patterns(&[&source]);
        let (mut matcher, mut search) = (Matcher::default(), Search::new(&patterns));
        for character in text.chars() {
            matcher.push(&character.to_string());
            let expected = patterns[0].regex().is_match(matcher.unread());
            prop_assert_eq!(search.scan(&matcher).is_some(), expected);
        }
    }
}

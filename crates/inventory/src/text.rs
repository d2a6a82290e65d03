//! Comparing, ordering and matching names.

use std::cmp::Ordering;

/// The known word that `word` is most likely a typo of, if any is close. Case is ignored.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = length.div_ceil(3).min(4);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let other = candidate.chars().count();
        let edits = (length.abs_diff(other) <= allowed)
            .then(|| strsim::osa_distance(&word, &candidate))
            .filter(|&edits| edits <= allowed && edits < length);
        // Such as `username` for `user`, or `pass` for `password`.
        let shares_start = length.min(other) >= 3
            && (word.starts_with(&candidate) || candidate.starts_with(&word));
        edits.or(shares_start.then(|| allowed + length.abs_diff(other)))
    };
    let close = known.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    close.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// Orders runs of digits by their value, so `web2` comes before `web10`. Case and leading zeros
/// only break ties.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    let (mut a, mut b) = (left.as_bytes(), right.as_bytes());
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y) = (take_number(&mut a), take_number(&mut b));
            x.len().cmp(&y.len()).then_with(|| x.cmp(y))
        } else {
            (a, b) = (&a[1..], &b[1..]);
            x.to_ascii_lowercase().cmp(&y.to_ascii_lowercase())
        };
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len()).then_with(|| left.cmp(right))
}

/// Takes the leading digits off `text`, and returns them without leading zeros.
fn take_number<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
    *text = rest;
    &digits[digits.iter().take_while(|&&c| c == b'0').count()..]
}

/// Matches all of `text` as OpenSSH does: `*` is any run of bytes, `?` is one, and case matters.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t) = (0, 0);
    // Only the latest star is ever retried, which bounds the work by the product of the lengths.
    let mut retry = None;
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some(b'*'), _) => {
                p += 1;
                retry = Some((p, t + 1));
            }
            (Some(&c), _) if c == b'?' || c == text[t] => (p, t) = (p + 1, t + 1),
            (_, Some(next)) => {
                (p, t) = next;
                retry = Some((p, t + 1));
            }
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(|&c| c == b'*')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn suggests_only_what_is_close() {
        let suggest = |word| nearest(word, ["address", "user", "port", "password"]);
        assert_eq!(suggest("adress"), Some("address"));
        assert_eq!(suggest("PROT"), Some("port"));
        assert_eq!(suggest("username"), Some("user"));
        assert_eq!(suggest("colour"), None);
        assert_eq!(suggest(""), None);
    }

    #[test]
    fn numbers_sort_by_value() {
        let sorted = ["db", "web", "web01", "web1", "Web2", "web10", "web99999999999999999999999"];
        assert!(sorted.is_sorted_by(|a, b| natural_order(a, b).is_lt()));
    }

    fn matches_by_definition(pattern: &[u8], text: &[u8]) -> bool {
        match (pattern, text) {
            ([], _) => text.is_empty(),
            ([b'*', rest @ ..], _) => {
                (0..=text.len()).any(|at| matches_by_definition(rest, &text[at..]))
            }
            ([p, rest @ ..], [t, text @ ..]) => {
                (*p == b'?' || p == t) && matches_by_definition(rest, text)
            }
            _ => false,
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn wildcards_follow_their_definition(pattern in "[ab*?]{0,6}", text in "[ab]{0,6}") {
            let expected = matches_by_definition(pattern.as_bytes(), text.as_bytes());
            prop_assert_eq!(wildcard_match(&pattern, &text), expected);
        }

        #[test]
        fn the_order_is_total(mut names in prop::collection::vec("[aA019.-]{0,4}", 0..12)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (at, a) in names.iter().enumerate() {
                for b in &names[at..] {
                    let expected = if a == b { Ordering::Equal } else { Ordering::Less };
                    prop_assert_eq!(natural_order(a, b), expected);
                }
            }
        }
    }
}

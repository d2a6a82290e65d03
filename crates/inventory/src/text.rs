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

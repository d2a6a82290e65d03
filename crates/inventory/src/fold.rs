//! Writing many names as ranges.

use std::collections::{HashMap, HashSet};

use crate::range::DIGIT_LIMIT;

/// The text before and after a number.
type Frame<'a> = (&'a str, &'a str);

/// Writes names as a short HOSTS list, such as `web[01-17,19],db1`, that stands for the same set.
/// Each range stands where its first name did.
pub fn fold_names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let names: Vec<_> = names.into_iter().filter(|&name| seen.insert(name)).collect();
    let mut sharers = HashMap::<Frame, usize>::new();
    for (frame, _) in names.iter().flat_map(|name| numbers(name)) {
        *sharers.entry(frame).or_default() += 1;
    }
    let mut places = HashMap::new();
    let mut families = Vec::<(Frame, Vec<&str>)>::new();
    for name in names {
        // Of the numbers in `web1.dc2`, fold the one that the most names differ in.
        match numbers(name).max_by_key(|(frame, _)| sharers[frame]) {
            Some((frame, digits)) => {
                let place = *places.entry(frame).or_insert_with(|| {
                    families.push((frame, Vec::new()));
                    families.len() - 1
                });
                families[place].1.push(digits);
            }
            None => families.push(((name, ""), vec![""])),
        }
    }
    let folded = families.into_iter().map(|((before, after), numbers)| match numbers[..] {
        [only] => format!("{before}{only}{after}"),
        _ => format!("{before}[{}]{after}", runs(numbers)),
    });
    folded.collect::<Vec<_>>().join(",")
}

/// Each number in `name` that a range could stand for: none inside the brackets of IPv6.
fn numbers(name: &str) -> impl Iterator<Item = (Frame<'_>, &str)> {
    let mut end = name.rfind(']').unwrap_or(0);
    let all = std::iter::from_fn(move || {
        let start = end + name[end..].find(|c: char| c.is_ascii_digit())?;
        end = start + name[start..].bytes().take_while(u8::is_ascii_digit).count();
        Some(((&name[..start], &name[end..]), &name[start..end]))
    });
    all.filter(|(_, digits)| digits.len() <= DIGIT_LIMIT)
}

fn runs(mut numbers: Vec<&str>) -> String {
    numbers.sort_unstable_by_key(|&digits| (digits.len(), digits));
    let follows = |a: &&str, b: &&str| {
        a.parse::<u64>().is_ok_and(|number| format!("{:01$}", number + 1, a.len()) == *b)
    };
    let runs = numbers.chunk_by(follows).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.concat(),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::range::{expand, split_list};

    #[test]
    fn folds_the_number_that_differs() {
        for (names, folded) in [
            ("web01 web02 web03 web19 db1 web02", "web[01-03,19],db1"),
            ("web10 web9 web8", "web[8-10]"),
            ("web1.dc2 web2.dc2", "web[1-2].dc2"),
            ("[::1]:22 [::1]:23 [::2]:22", "[::1]:[22-23],[::2]:22"),
            ("", ""),
        ] {
            assert_eq!(fold_names(names.split_whitespace()), folded);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn parses_back_to_the_same_set(
            names in prop::collection::btree_set("[wé]([0189]{0,3}|[0-9]{17,20})(n[12])?", 1..40),
        ) {
            let folded = fold_names(names.iter().map(String::as_str));
            let mut back: Vec<_> = split_list(&folded).flat_map(|it| expand(it, 99).unwrap()).collect();
            back.sort();
            prop_assert_eq!(back, Vec::from_iter(names));
        }
    }
}

//! Spelling out lists and ranges such as `db1,r[1-2]n[1,3-5]`.

use crate::Error;
use crate::names::LENGTH_LIMIT;

/// The most hosts in one range, one config or one selection.
pub(crate) const HOST_LIMIT: usize = 100_000;
/// Any number of this many digits fits in a `u64`, with room to count past it.
pub(crate) const DIGIT_LIMIT: usize = 18;

enum Part<'a> {
    Text(&'a str),
    Numbers(Vec<Run>),
}

struct Run {
    first: u64,
    last: u64,
    width: usize,
}

/// Each item of HOSTS arguments, with the names, globs or labels that its ranges stand for.
pub fn spell_out(arguments: &[String]) -> Result<Vec<(&str, Vec<String>)>, Error> {
    let mut room = HOST_LIMIT;
    let spell = |item| {
        let names = expand(item, room).map_err(Error::Pattern)?;
        room -= names.len();
        Ok((item, names))
    };
    arguments.iter().flat_map(|list| split_list(list)).map(spell).collect()
}

/// Splits at the commas that are outside brackets.
pub(crate) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    list.split(move |c| {
        inside = c == '[' || (inside && c != ']');
        c == ',' && !inside
    })
}

/// Every name that `text` stands for. Fails, before building any, if there are over `room`.
pub(crate) fn expand(text: &str, room: usize) -> Result<Vec<String>, String> {
    let (mut count, mut length) = (1_u64, 0);
    let parts = parse(text)?;
    for part in &parts {
        match part {
            Part::Text(text) => length += text.len(),
            Part::Numbers(runs) => {
                let sizes = runs.iter().map(|run| run.last - run.first + 1);
                count = count.saturating_mul(sizes.fold(0, u64::saturating_add));
                length += runs.iter().map(|run| run.width).max().unwrap_or(0);
            }
        }
    }
    if count > room as u64 {
        return Err(format!("that makes over {HOST_LIMIT} hosts; narrow the ranges"));
    }
    // Room for a user and a name, so that the count also bounds the memory.
    if length > 2 * LENGTH_LIMIT {
        return Err(format!("a name is over {LENGTH_LIMIT} bytes; shorten it"));
    }
    let mut names = vec![String::new()];
    for part in &parts {
        match part {
            Part::Text(text) => names.iter_mut().for_each(|name| name.push_str(text)),
            Part::Numbers(runs) => {
                names = names.iter().flat_map(|name| numbered(name, runs)).collect();
            }
        }
    }
    Ok(names)
}

fn numbered(name: &str, runs: &[Run]) -> impl Iterator<Item = String> {
    runs.iter().flat_map(move |&Run { first, last, width }| {
        (first..=last).map(move |number| format!("{name}{number:0width$}"))
    })
}

fn parse(mut text: &str) -> Result<Vec<Part<'_>>, String> {
    let mut parts = Vec::new();
    while let Some(open) = text.find('[') {
        let close = open + text[open..].find(']').ok_or("a [ is not closed; add the ]")?;
        let inner = &text[open + 1..close];
        // Brackets also set an IPv6 address apart from its port.
        if inner.matches(':').count() > 1 {
            parts.push(Part::Text(&text[..=close]));
        } else {
            parts.push(Part::Text(&text[..open]));
            parts.push(Part::Numbers(inner.split(',').map(parse_run).collect::<Result<_, _>>()?));
        }
        text = &text[close + 1..];
    }
    parts.push(Part::Text(text));
    Ok(parts)
}

fn parse_run(text: &str) -> Result<Run, String> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let number = |digits: &str| {
        let is_plain = digits.len() <= DIGIT_LIMIT && digits.bytes().all(|c| c.is_ascii_digit());
        let number = digits.parse::<u64>().ok().filter(|_| is_plain);
        number.ok_or("a range takes numbers; write it as in web[01-20] or web[1,3-5]")
    };
    let run = Run { first: number(low)?, last: number(high)?, width: low.len() };
    if run.first > run.last {
        Err(format!("the range [{text}] runs backwards; write [{high}-{low}]"))
    } else if format!("{:01$}", run.last, run.width) != high {
        Err(format!("the ends of [{text}] are padded differently; give both the same width"))
    } else {
        Ok(run)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spells_out_ranges_and_keeps_zeros() {
        for (text, names) in [
            ("web[08-10]", "web08 web09 web10"),
            ("web[9-10].eu", "web9.eu web10.eu"),
            ("r[1-2]n[1,3-4]", "r1n1 r1n3 r1n4 r2n1 r2n3 r2n4"),
            ("[::1]:[22-23]", "[::1]:22 [::1]:23"),
        ] {
            assert_eq!(expand(text, 10).unwrap().join(" "), names);
        }
    }

    #[test]
    fn refuses_what_is_malformed_or_too_large() {
        for (text, fault) in [
            ("web[1-3", "not closed"),
            ("web[]", "takes numbers"),
            ("web[a-c]", "takes numbers"),
            ("web[1:3]", "takes numbers"),
            ("web[+1-3]", "takes numbers"),
            ("web[3-1]", "backwards"),
            ("web[1-03]", "padded"),
            ("web[001-20]", "padded"),
            ("web[0-100000]", "over 100000"),
            ("[1-999999999999][1-999999999999][1-999999999999]", "over 100000"),
        ] {
            assert!(expand(text, HOST_LIMIT).unwrap_err().contains(fault), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_stays_within_its_room(text in r"(é|\[|\]|,|-|:|[0-9]|\[[0-4]-[5-9]\]){0,8}") {
            prop_assert_eq!(&split_list(&text).collect::<Vec<_>>().join(","), &text);
            if let Ok(names) = expand(&text, 20) {
                prop_assert!((1..=20).contains(&names.len()));
            }
        }
    }
}

//! The lines of ClusterSSH's files, and the braces in them.

const LENGTH_LIMIT: usize = 1024;
const BRACE_LIMIT: usize = 8;

/// The lines that say something, with their numbers. Comments are gone and continuations joined.
pub(super) fn lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut is_continued) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        let (line, continues) = line.strip_suffix('\\').map_or((line, false), |it| (it, true));
        match lines.last_mut() {
            Some((_, last)) if is_continued => *last += line,
            _ => lines.push((number, line.into())),
        }
        is_continued = continues;
    }
    lines.retain(|(_, line)| !line.trim().is_empty());
    lines
}

/// Spells out `{1..3}`, `{08..10}`, `{a..c}`, `{4..6,9}` and `{a,b}`, into at most `room` words.
pub(super) fn expand(word: &str, room: usize) -> Result<Vec<String>, Fault> {
    if word.len() > LENGTH_LIMIT || word.matches('{').count() > BRACE_LIMIT {
        return Err(Fault::Bad("a name has over 1,024 bytes or 8 pairs of braces"));
    }
    let (mut words, mut rest) = (vec![String::new()], word);
    while let Some((before, after)) = rest.split_once('{') {
        let closed = after.split_once('}').filter(|(inside, _)| !inside.contains('{'));
        let (inside, after) = closed.ok_or(Fault::Bad("its braces are nested or not closed"))?;
        let mut choices = Vec::new();
        for section in inside.split(',') {
            choices.extend(range(section)?.take(room + 1));
            if choices.len() * words.len() > room {
                return Err(Fault::TooMany);
            }
        }
        let longer =
            |word: &String| Vec::from_iter(choices.iter().map(|it| format!("{word}{before}{it}")));
        (words, rest) = (words.iter().flat_map(longer).collect(), after);
    }
    if words.len() > room {
        return Err(Fault::TooMany);
    }
    Ok(words.into_iter().map(|word| word + rest).collect())
}

pub(super) enum Fault {
    TooMany,
    Bad(&'static str),
}

fn range(section: &str) -> Result<Box<dyn Iterator<Item = String>>, Fault> {
    let Some((first, last)) = section.split_once("..") else {
        return Ok(Box::new(std::iter::once(section.to_owned())));
    };
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    match (first.parse::<u64>(), last.parse::<u64>(), letter(first), letter(last)) {
        (Ok(from), Ok(to), ..) if from <= to => {
            let width = if first.starts_with('0') { first.len() } else { 0 };
            Ok(Box::new((from..=to).map(move |n| format!("{n:0width$}"))))
        }
        (.., Some(from), Some(to)) if from <= to && from.is_lowercase() == to.is_lowercase() => {
            Ok(Box::new((from..=to).map(String::from)))
        }
        _ => Err(Fault::Bad("a range must go up, by numbers or single letters")),
    }
}

//! Perl's regular expressions as those of the regex crate, where they can mean the same.

use std::iter::Peekable;
use std::str::Chars;

const LENGTH_LIMIT: usize = 4096;

/// What a pattern is matched against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Text,
    /// Ásbrú sees the raw bytes, with `^` at each line. We see no escape sequences and no CR LF.
    Output,
}

/// The error names the pattern and says why.
pub(super) fn pattern(perl: &str, subject: Subject) -> Result<String, String> {
    if perl.len() > LENGTH_LIMIT {
        return Err("a pattern passes the limit of 4 KiB".into());
    }
    let checked = translate(perl, subject).map_err(String::from).and_then(|ours| {
        let error = regex_syntax::parse(&ours).err().map(|error| error.to_string());
        let cause = error.as_ref().and_then(|it| it.lines().last()?.strip_prefix("error: "));
        match cause {
            Some(cause) if cause.starts_with("look-around") => Err("it has look-around".into()),
            Some(cause) => Err(cause.into()),
            None if ours.contains('{') && regex::Regex::new(&ours).is_err() => {
                Err("it is too large".into())
            }
            None => Ok(ours),
        }
    });
    checked.map_err(|why| format!("the pattern `{perl}` cannot be used: {why}"))
}

fn translate(perl: &str, subject: Subject) -> Result<String, &'static str> {
    let is_output = subject == Subject::Output;
    if is_output && [r"\033", r"\x1b", r"\x1B", r"\c[", "\x1b"].iter().any(|it| perl.contains(it)) {
        return Err(ESCAPES);
    }
    let (mut ours, mut rest) = (String::new(), perl.chars().peekable());
    while let Some(c) = rest.next() {
        match c {
            '\\' => match rest.next().ok_or("it ends in a backslash")? {
                'r' if is_output => {
                    let count = rest.next_if(|c| "?*+".contains(*c));
                    ours += if matches!(count, Some('*' | '+')) { r"\r*" } else { r"\r?" };
                }
                'R' => ours += r"\n",
                'Z' => ours += r"\n?\z",
                'h' => ours += r"[ \t]",
                c => escaped(c, &mut ours)?,
            },
            '[' => class(&mut rest, &mut ours)?,
            '^' if is_output => ours += "(?m:^)",
            '{' if !ends_in_braced_escape(&ours) && !is_count(rest.clone()) => ours += r"\{",
            '*' | '+' | '?' if rest.peek() == Some(&'+') => {
                return Err("it has a possessive count");
            }
            c => ours.push(c),
        }
    }
    Ok(ours)
}

const ESCAPES: &str = "patterns see no escape sequences";

fn escaped(c: char, ours: &mut String) -> Result<(), &'static str> {
    match c {
        'e' => return Err(ESCAPES),
        'g' | 'k' | '1'..='9' => return Err("it has a back-reference"),
        'v' | 'u' | 'U' => return Err("one of its escapes has another meaning here"),
        // With a backslash, these two are the edges of a word here.
        '<' | '>' | '\u{80}'.. => ours.push(c),
        c => ours.extend(['\\', c]),
    }
    Ok(())
}

/// Perl has no sets inside a class, and takes a dash as itself wherever it makes no range.
fn class(rest: &mut Peekable<Chars>, ours: &mut String) -> Result<(), &'static str> {
    ours.push('[');
    ours.extend(rest.next_if_eq(&'^'));
    ours.extend(rest.next_if_eq(&']').map(|_| r"\]"));
    let is_set = |c: Option<char>| c.is_some_and(|c| "wWdDsS".contains(c));
    let mut follows_set = false;
    loop {
        let c = rest.next().ok_or("a [ is not closed")?;
        let next = rest.peek().copied();
        let precedes_set = next == Some('\\') && is_set(rest.clone().nth(1));
        match c {
            ']' => break,
            '\\' => escaped(rest.next().ok_or("a [ is not closed")?, ours)?,
            '[' if next == Some(':') => {
                ours.push('[');
                ours.extend(rest.by_ref().take_while(|c| *c != ']').chain([']']));
            }
            '-' if follows_set || precedes_set || next == Some('-') => *ours += r"\-",
            '&' | '~' if next == Some(c) => ours.extend(['\\', c]),
            '[' => *ours += r"\[",
            c => ours.push(c),
        }
        follows_set = c == '\\' && is_set(next);
    }
    ours.push(']');
    Ok(())
}

fn ends_in_braced_escape(ours: &str) -> bool {
    [r"\x", r"\p", r"\P"].iter().any(|it| ours.ends_with(it))
}

/// Whether `rest` goes on as `{2,5}` does. `{,5}` depends on Perl's version, and is refused later.
fn is_count(mut rest: Peekable<Chars>) -> bool {
    rest.peek() != Some(&'}') && rest.find(|c| !c.is_ascii_digit() && *c != ',') == Some('}')
}

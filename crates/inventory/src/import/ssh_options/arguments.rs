//! The words of an ssh command line, sorted as its getopt sorts them.

const WITH_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";
const LIMIT: usize = 1000;

/// The flags that are short for a keyword.
const KEYWORDS: [(char, &str); 6] = [
    ('p', "Port"),
    ('l', "User"),
    ('i', "IdentityFile"),
    ('J', "ProxyJump"),
    ('c', "Ciphers"),
    ('m', "MACs"),
];

pub(super) enum Argument {
    /// With its value, if it takes one.
    Flag(char, String),
    /// From `-o`, or a flag that means the same.
    Keyword(String, String),
    Word(String),
}

pub(super) fn arguments(words: &[String]) -> Result<Vec<Argument>, &'static str> {
    let (mut arguments, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        if word == "--" {
            arguments.extend(words.by_ref().cloned().map(Argument::Word));
        } else if let Some(letters) = word.strip_prefix('-') {
            for (at, letter) in letters.char_indices() {
                if !letter.is_ascii_alphanumeric() {
                    return Err("ssh has no such option");
                }
                if !WITH_VALUE.contains(letter) {
                    arguments.push(Argument::Flag(letter, String::new()));
                    continue;
                }
                let attached = Some(&letters[at + 1..]).filter(|it| !it.is_empty());
                let value = attached.or_else(|| words.next().map(String::as_str));
                arguments.push(with_value(letter, value.ok_or("the last one lacks its value")?)?);
                break;
            }
        } else {
            arguments.push(Argument::Word(word.clone()));
        }
    }
    if arguments.len() > LIMIT { Err("there are over 1,000") } else { Ok(arguments) }
}

fn with_value(letter: char, value: &str) -> Result<Argument, &'static str> {
    if let Some((_, keyword)) = KEYWORDS.iter().find(|(own, _)| *own == letter) {
        return Ok(Argument::Keyword((*keyword).into(), value.into()));
    }
    if letter != 'o' {
        return Ok(Argument::Flag(letter, value.into()));
    }
    let value = value.trim();
    let (keyword, rest) = value.split_at(value.find([' ', '\t', '=']).unwrap_or(value.len()));
    let rest = rest.trim_start();
    let rest = rest.strip_prefix('=').unwrap_or(rest).trim_start();
    if rest.is_empty() || keyword.is_empty() || !keyword.bytes().all(|c| c.is_ascii_alphanumeric())
    {
        return Err("-o takes KEYWORD=VALUE");
    }
    Ok(Argument::Keyword(keyword.into(), rest.into()))
}

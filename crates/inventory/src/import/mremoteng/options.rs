//! The SSH options, which go on PuTTY's command line. Most mean there what they mean to ssh.

use crate::import::harvest::Entry;
use crate::import::ssh_options;
use crate::import::table::Value;

pub(super) fn apply(entry: &mut Entry, options: &str) {
    // On Windows, a backslash and a single quote are plain characters.
    let mut is_quoted = false;
    let words = options.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    let mut words = words.filter(|word| !word.is_empty()).map(|word| word.replace('"', ""));
    let mut shared = Vec::new();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-pw" => words
                .next()
                .into_iter()
                .for_each(|it| entry.settings.set("password", Value::password(it))),
            "-P" => shared.push("-p".into()),
            "-proxycmd" | "-nc" => {
                entry.refuse(format!("its route is PuTTY's {word}; add it by hand"))
            }
            "-ssh" | "-agent" | "-share" | "-noshare" | "-no-antispoof" => {}
            "-m" | "-load" | "-pwfile" | "-hostkey" | "-cert" | "-loghost" | "-sessionlog"
            | "-sshlog" | "-sshrawlog" => {
                entry.lost(format!("PuTTY's option {word}"));
                words.next();
            }
            // ssh would read each of its letters as a flag.
            long if long.len() > 2
                && long.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_lowercase))
                && !long.starts_with("-o") =>
            {
                entry.lost("an option of PuTTY that sessmux has no key for");
            }
            _ => shared.push(word),
        }
    }
    match shlex::try_join(shared.iter().map(String::as_str)) {
        Ok(options) => ssh_options::apply(entry, &options),
        Err(_) => entry.refuse("its SSH options cannot be read"),
    }
}

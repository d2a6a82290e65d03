//! The command lines of the manual, against the program's parser and help.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use regex::Regex;

use super::page::{Page, blocks, pages, root, spans};
use super::{assert_none, reader, sh};
use crate::user::User;

/// A user whose commands are parsed and then get nowhere: with no config they select no host, and
/// neither the server's socket nor the desktop's bus can exist.
fn stranded() -> User {
    let mut user = reader();
    let file = user.home.write("file", "").display().to_string();
    user.set("SESSMUX_CONFIG", &format!("{file}/config.toml"));
    user.set("SESSMUX_SOCKET", &format!("{file}/socket"));
    user.set("DBUS_SESSION_BUS_ADDRESS", &format!("unix:path={file}/bus"));
    user
}

/// What the shell or the parser has against a command. Later errors begin with the program's name.
fn objection(user: &User, command: &str) -> Option<String> {
    let output = sh(user, command);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let is_parsed = output.status.success() || stderr.starts_with("sessmux: ");
    (!is_parsed).then(|| format!("{command}\n{stderr}"))
}

/// The commands of some lines, without their comments and redirections.
fn commands(lines: &str) -> Vec<String> {
    let tail = Regex::new(r" +(#|<|>) .*").unwrap();
    let lines = tail.replace_all(lines, "").replace("cargo run --release --", "sessmux");
    Regex::new(r"\n| (&&|\|) ").unwrap().split(lines.trim()).map(Into::into).collect()
}

/// Each command of a code block, after its place.
fn in_blocks() -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (language, lead) in [("sh", ""), ("console", "$ "), ("ini", "Exec=")] {
        for block in blocks(language) {
            let lines = block.code.lines().filter_map(|line| line.strip_prefix(lead));
            found.extend(lines.flat_map(commands).map(|it| (block.place.clone(), it)));
        }
    }
    found
}

/// Each `sessmux ...` of the prose, after its page.
fn in_prose() -> Vec<(String, String)> {
    let is_ours = Regex::new("^sessmux [a-z]").unwrap();
    let of_page = |page: Page| {
        let spans = spans(&page.prose).into_iter().filter(|span| is_ours.is_match(span));
        spans.map(move |span| (page.name.clone(), span))
    };
    pages().into_iter().flat_map(of_page).collect()
}

/// Whether it only names a command, or has placeholders, and so cannot be typed as it stands.
fn is_synopsis(span: &str) -> bool {
    Regex::new(r"^sessmux \S+$| \[| [A-Z]+( |$)").unwrap().is_match(span)
}

/// The commands that `--help` lists below these words.
fn subcommands(user: &User, words: &[&str]) -> Vec<String> {
    let help = user.run(&[words, &["--help"]].concat());
    let list = help.split_once("Commands:\n").map_or("", |it| it.1).split("\n\n").next().unwrap();
    let name = Regex::new(r"(?m)^  (\S+)").unwrap();
    name.captures_iter(list).map(|it| it[1].to_owned()).filter(|name| name != "help").collect()
}

/// The command or the options of a synopsis that the help does not know.
fn unknown_words(user: &User, synopsis: &str) -> Vec<String> {
    let command = synopsis.split(' ').next().unwrap();
    let output = user.output(&[command, "--help"]);
    if !output.status.success() {
        return vec![command.into()];
    }
    let mut help = String::from_utf8(output.stdout).unwrap();
    help.extend(subcommands(user, &[command]).iter().map(|it| user.run(&[command, it, "--help"])));
    let option = Regex::new(r"[ \[|](--?[a-zA-Z][a-z-]*)").unwrap();
    let options = |text| Vec::from_iter(option.captures_iter(text).map(|it| it[1].to_owned()));
    let known = options(&help);
    let own = options(synopsis.split(" -- ").next().unwrap());
    own.into_iter().filter(|it| !known.contains(it)).collect()
}

/// The synopses in the first column of the tables of commands.
fn reference() -> Vec<String> {
    let prose = Page::read("docs/commands.md").prose;
    let tables = prose.split("\n\n").filter(|it| it.starts_with("| Command | Does |"));
    let cells = tables.flat_map(str::lines).filter_map(|row| row.split(" | ").next());
    cells.flat_map(spans).filter(|span| span != "sessmux").collect()
}

#[test]
fn every_command_line_is_parsed() {
    let user = stranded();
    let typed = in_prose().into_iter().filter(|(_, span)| !is_synopsis(span));
    let typed = typed.map(|(page, span)| (page, commands(&span).remove(0)));
    let ours = in_blocks().into_iter().chain(typed).filter(|(_, it)| it.starts_with("sessmux "));
    let refused = ours.filter_map(|(at, it)| Some(format!("{at}: {}", objection(&user, &it)?)));
    assert_none("command lines are refused", refused.collect());
}

#[test]
fn a_wrong_command_line_would_be_noticed() {
    let user = stranded();
    for wrong in ["lst", "ls --jsno", "kill", "split --right --down", "layout round", "kill 'a"] {
        assert!(objection(&user, &format!("sessmux {wrong}")).is_some(), "{wrong}");
    }
    assert_eq!(unknown_words(&user, "lst [--json]"), ["lst"]);
    assert_eq!(unknown_words(&user, "ls [--json|--jsno] [-Z]"), ["--jsno", "-Z"]);
}

#[test]
fn every_shell_block_is_valid_and_its_scripts_and_benchmarks_exist() {
    for block in blocks("sh") {
        let status = Command::new("/bin/sh").args(["-n", "-c", &block.code]).status().unwrap();
        assert!(status.success(), "{}", block.place);
    }
    let manifest = std::fs::read_to_string(root().join("Cargo.toml")).unwrap();
    let exists = |command: &str| match Vec::from_iter(command.split(' '))[..] {
        ["cargo", "bench", "--bench", name, ..] => {
            manifest.contains(&format!("[[bench]]\nname = \"{name}\""))
        }
        [script, ..] if script.contains('/') => {
            root().join(script).metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0)
        }
        _ => true,
    };
    let missing = in_blocks().into_iter().filter(|(_, command)| !exists(command));
    assert_none("cannot be run", missing.map(|(at, it)| format!("{at}: {it}")).collect());
}

#[test]
fn every_synopsis_has_a_real_command_and_real_options() {
    let user = stranded();
    let loose = in_prose().into_iter().filter(|(_, span)| is_synopsis(span));
    let listed = reference().into_iter().map(|span| ("docs/commands.md".into(), span));
    let wrong = loose.chain(listed).filter_map(|(page, span)| {
        let unknown = unknown_words(&user, span.trim_start_matches("sessmux "));
        (!unknown.is_empty()).then(|| format!("{page}: {unknown:?} in {span}"))
    });
    assert_none("synopses are wrong", wrong.collect());
}

#[test]
fn every_command_is_in_the_reference() {
    let (user, reference) = (stranded(), reference());
    let commands = subcommands(&user, &[]);
    assert!(commands.iter().any(|command| command == "cluster"), "{commands:?}");
    let mut missing = Vec::new();
    for command in commands {
        let synopses = reference.iter().map(|it| Vec::from_iter(it.split([' ', '|'])));
        let words = Vec::from_iter(synopses.filter(|words| words[0] == command).flatten());
        let names = subcommands(&user, &[&command]).into_iter().chain([command.clone()]);
        missing.extend(names.filter(|name| !words.contains(&&**name)));
    }
    assert_none("commands are not in docs/commands.md", missing);
}

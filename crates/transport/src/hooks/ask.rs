//! The questions that a local command needs answered.

use sessmux_inventory::{Answers, LocalCommand};
use sessmux_secrets::Environment;

use crate::{Dialogue, Error, Question, QuestionKind, printable};

/// Asks for each `{ask.LABEL}` that `answers` lacks, and gives the words to run.
pub(crate) async fn fill(
    command: &LocalCommand,
    host: &str,
    answers: &mut Answers,
    environment: &Environment,
    dialogue: &Dialogue,
) -> Result<Vec<String>, Error> {
    for label in command.questions() {
        if answers.contains_key(&label) {
            continue;
        }
        if !dialogue.is_attended() {
            let message = format!(
                "there is no terminal to ask for {{ask.{label}}} on; use one, or write {{env.NAME}}"
            );
            return Err(Error::other(message));
        }
        let answer = ask(&format!("{label} for {host}:"), dialogue).await?;
        answers.insert(label, answer);
    }
    command.argv(answers, environment).map_err(Error::other)
}

/// Only a yes or a no will do, so that a stray Enter neither runs nor skips anything.
pub(super) async fn confirm(
    command: &str,
    when: &str,
    host: &str,
    dialogue: &Dialogue,
) -> Result<bool, Error> {
    if !dialogue.is_attended() {
        let message = format!(
            "there is no terminal to confirm the {when} command {command} on; use one, or remove \
             `confirm`"
        );
        return Err(Error::other(message));
    }
    let prompt = format!("Run {command} {when} {host}? (yes/no)");
    loop {
        match ask(&prompt, dialogue).await?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
    }
}

async fn ask(prompt: &str, dialogue: &Dialogue) -> Result<String, Error> {
    let answer = dialogue.ask(Question::new(QuestionKind::Challenge, "", prompt, true)).await?;
    Ok(answer.expose().into())
}

/// A command as one would type it, in backquotes.
pub(crate) fn shown(argv: &[String]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@%+=,".contains(c);
    let quoted = |word: &String| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.clone(),
        false => printable::quoted(word),
    };
    match argv {
        [shell, flag, line] if shell == "/bin/sh" && flag == "-c" => format!("`{}`", line.trim()),
        words => format!("`{}`", Vec::from_iter(words.iter().map(quoted)).join(" ")),
    }
}

//! What a session's screen says about who would read the next key.

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::Session;

/// How long a host may take to react to Enter.
const LAG: Duration = Duration::from_secs(1);

static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    let words = "pass ?(word|phrase|code)|passwor[dt]|kennwort|mot de passe|contraseña|senha|пароль|密码|密碼|パスワード|암호\
                 |\\b(secret|pin|otp|token|(verification|security|one-time) code)\\b";
    // A shell's prompt before the word means that it is part of a command.
    Regex::new(&format!(r"(?i)^[^$#%>❯➜]*({words})[^$#]*[:：?]\s*$")).expect("it is valid")
});

/// What would become of a key, as far as a screen can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Posture {
    /// Nothing out of the ordinary shows.
    Shell,
    /// A program asks for something secret.
    Password,
    /// A program has the whole screen.
    FullScreen,
    /// It has lost, or never had, what earlier commands set up.
    Reconnected,
    /// Its login has a question, which no key for another pane answers.
    Asking,
}

impl fmt::Display for Posture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shell => "at a shell",
            Self::Password => "at a password prompt",
            Self::FullScreen => "in a full-screen program",
            Self::Reconnected => "newly connected",
            Self::Asking => "asking to log in",
        })
    }
}

/// Whether a line that ends at the cursor asks for something secret.
pub fn is_password_prompt(line: &str) -> bool {
    // Some prompts show a star for each key.
    let line = line.trim_end_matches([' ', '*']);
    line.ends_with([':', '：', '?']) && PASSWORD.is_match(line)
}

impl Session {
    pub(crate) fn posture(&self) -> Posture {
        let control = self.control.lock();
        let screen = self.screen.lock();
        // After Enter, a prompt that still shows is already answered.
        let is_answered =
            !control.mid_line && screen.silent_since.is_some_and(|since| since.elapsed() < LAG);
        if !is_answered && is_password_prompt(&screen.terminal.text_before_cursor()) {
            Posture::Password
        } else if screen.terminal.modes().alternate_screen {
            Posture::FullScreen
        } else if control.is_fresh {
            Posture::Reconnected
        } else {
            Posture::Shell
        }
    }

    pub(crate) fn wants_password(&self) -> bool {
        self.posture() == Posture::Password
    }

    /// The text before the cursor, from the start of its line even if that has wrapped.
    pub fn cursor_line(&self) -> String {
        self.terminal().text_before_cursor()
    }
}

#[test]
fn password_prompts_are_told_from_talk_of_passwords() {
    for line in [
        "Password:",
        "[sudo] password for ann: ",
        "ann@web1's password: ",
        "Enter PIN for 'key': ",
        "Mot de passe : ",
    ] {
        assert!(is_password_prompt(line), "{line}");
    }
    for line in [
        "$ grep password:",
        "ann@secret:~$ ",
        "sw1#",
        "Password changed.",
        "mysql> set password:",
        "secret-sw>show",
    ] {
        assert!(!is_password_prompt(line), "{line}");
    }
}

//! What a session's screen says about who would read the next key.

use std::sync::LazyLock;

use regex::Regex;

use super::Session;

static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    let words = "pass ?(word|phrase|code)|passwor[dt]|kennwort|mot de passe|contraseña|senha|пароль|密码|密碼|パスワード|암호\
                 |\\b(secret|pin|otp|token|(verification|security|one-time) code)\\b";
    // A shell's prompt before the word means that it is part of a command.
    Regex::new(&format!(r"(?i)^[^$#%>]*({words})[^$#]*[:：?]\s*$")).expect("it is valid")
});

/// Whether a line that ends at the cursor asks for something secret.
pub fn is_password_prompt(line: &str) -> bool {
    PASSWORD.is_match(line)
}

impl Session {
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

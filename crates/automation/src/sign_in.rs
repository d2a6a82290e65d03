//! Answering the questions for a user and a password, where the protocol has no login.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use sessmux_core::is_password_prompt;
use sessmux_inventory::{Action, AutoLogin, Host, Protocol, Rules, Step};

use crate::command::Prompt;
use crate::expect::{Expect, Miss, SETTLE, after};
use crate::matcher::{self, Pattern};
use crate::steps::{Stop, sends_secret};

/// How long a question must stand. A line of a banner may pause after a colon too.
const QUESTION: Duration = SETTLE.saturating_mul(3);
/// How long what looks like a prompt must stand to mean that nothing will be asked.
const PROMPT: Duration = Duration::from_secs(2);
/// How long a server may say nothing. It may be looking our address up.
const SILENCE: Duration = Duration::from_secs(10);
/// A host that talks for longer is not asking.
const LONGEST: Duration = Duration::from_secs(30);

const REFUSED: &str = "the stored password was refused; check `user` and `password`";

static USER: LazyLock<Regex> = LazyLock::new(|| {
    let words = "login( name| as)?|user ?(name|id)?|account|benutzer(name)?|用户名";
    let lead = r"(please )?(enter )?(your )?|\S+ ";
    Regex::new(&format!(r"(?i)^\s*({lead})({words}) ?[:：]\s*$")).expect("it is valid")
});
/// Far narrower than what a screen is searched for: an old, new or enable password is another.
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    let words = "pass ?word|passwd|passwort|kennwort|mot de passe|contraseña|senha|пароль|密码|密碼|パスワード";
    let lead = r"(please )?(enter )?(your |the )?(login |user )?|\S+'s ";
    Regex::new(&format!(r"(?i)^\s*({lead})({words})( for \S+)? ?[:：]\s*$")).expect("it is valid")
});

/// What the last line is, once the output has rested there.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sight {
    User,
    Password,
    /// A question for some other secret.
    Secret,
    /// The prompt, or what the login steps wait for.
    Ready,
    Nothing,
}

struct Reader {
    user: Regex,
    password: Regex,
    prompt: Prompt,
    first_step: Option<Regex>,
    is_console: bool,
    has_sent_password: bool,
}

/// Whether the steps only wake a console up, and so come before its questions.
pub(crate) fn only_wake(steps: &[Step]) -> bool {
    steps.iter().all(|step| {
        step.expect.is_none()
            && match &step.action {
                Some(Action::Send(text)) => text.trim().is_empty(),
                action => matches!(action, Some(Action::Sleep(_))),
            }
    })
}

/// Sends the user and the password, each once at most. What the host says after the last of them
/// is left unread.
pub(crate) async fn sign_in(expect: &mut Expect, rules: &Rules) -> Result<(), Stop> {
    let line = expect.keys.line.clone();
    let Some((host, login)) = line.host().and_then(|it| Some((it, it.auto_login.as_deref()?)))
    else {
        return Ok(());
    };
    let starts_blindly = rules.login.first().is_some_and(|step| step.expect.is_none());
    if starts_blindly && rules.login.iter().any(sends_secret) {
        return Ok(());
    }
    let mut reader = Reader::new(host, login, rules)?;
    let (mut user, mut secret) = (login.user.as_deref(), None);
    expect.keys.say("login");
    loop {
        match (reader.look(expect).await?, &host.password) {
            (Sight::User, password) => {
                let Some(user) = user.take() else { return Ok(()) };
                expect.matcher.consume_all();
                expect.keys.send(format!("{user}\r"))?;
                if password.is_none() {
                    return Ok(());
                }
            }
            (Sight::Password, Some(_)) if line.is_in_doubt() => {
                return Err(refusal(
                    "the last login may have been refused, so the password was not sent again; \
                     type it, or reconnect",
                ));
            }
            (Sight::Password, Some(source)) => {
                let question = last_line(expect).to_owned();
                let fetched = match secret.take() {
                    Some(secret) => secret,
                    None => {
                        let _interview = line.session().interview();
                        expect.keys.context.secret(source, question.trim()).await?
                    }
                };
                // Unlocking a vault takes time, in which the question may have passed.
                let length = expect.matcher.unread().len();
                expect.catch_up().await.or_else(fault)?;
                if expect.matcher.unread().len() != length {
                    secret = Some(fetched);
                    continue;
                }
                expect.matcher.consume_all();
                line.set_in_doubt(true);
                expect.keys.send_secret(&fetched, "\r")?;
                break;
            }
            _ => return Ok(()),
        }
    }
    reader.has_sent_password = true;
    match reader.look(expect).await? {
        Sight::User | Sight::Password => {
            return Err(refusal(REFUSED));
        }
        // A script may be there to answer it.
        Sight::Secret if rules.login.is_empty() => {}
        Sight::Secret => return Err(refusal("the host asks for more than the stored password")),
        Sight::Ready => line.set_in_doubt(false),
        Sight::Nothing => {}
    }
    Ok(())
}

impl Stop {
    pub(crate) fn is_refused_login(&self) -> bool {
        self.why.ends_with(REFUSED)
    }
}

impl Reader {
    fn new(host: &Host, login: &AutoLogin, rules: &Rules) -> Result<Self, String> {
        let compile = |source: Option<&String>| {
            source.map(|it| Pattern::new(it).map(|it| it.regex().clone())).transpose()
        };
        Ok(Self {
            user: compile(login.user_prompt.as_ref())?.unwrap_or_else(|| USER.clone()),
            password: compile(login.password_prompt.as_ref())?.unwrap_or_else(|| PASSWORD.clone()),
            prompt: Prompt::new(rules.prompt.as_deref())?,
            first_step: compile(rules.login.first().and_then(|step| step.expect.as_ref()))?,
            is_console: matches!(host.protocol, Protocol::Tcp | Protocol::Serial),
            has_sent_password: false,
        })
    }

    async fn look(&self, expect: &mut Expect) -> Result<Sight, String> {
        let due = after(LONGEST);
        while after(Duration::ZERO) < due {
            let (sight, patience) = self.judge(last_line(expect), expect.matcher.unread());
            match expect.read(after(patience)).await {
                Ok(_) => {}
                Err(Miss::Timeout) => return Ok(sight),
                Err(Miss::Eof) if self.has_sent_password && sight != Sight::Ready => {
                    return Ok(sight);
                }
                Err(miss) => return fault(miss).map(|()| Sight::Nothing),
            }
        }
        Ok(Sight::Nothing)
    }

    /// What `line` means if nothing follows it, and for how long nothing must.
    fn judge(&self, line: &str, unread: &str) -> (Sight, Duration) {
        let is_awaited = |text| self.first_step.as_ref().is_some_and(|it| it.is_match(text));
        let question = match line {
            _ if is_banner(line) => None,
            _ if self.password.is_match(line) => Some(Sight::Password),
            _ if self.user.is_match(line) => Some(Sight::User),
            _ => is_password_prompt(line).then_some(Sight::Secret),
        };
        let at_prompt = if self.has_sent_password { SETTLE } else { PROMPT };
        match question {
            // The steps answer it themselves, unless it shows that the password was refused.
            Some(sight)
                if is_awaited(line) && (!self.has_sent_password || sight == Sight::Secret) =>
            {
                (Sight::Ready, QUESTION)
            }
            Some(sight) => (sight, QUESTION),
            None if !is_banner(line)
                && (is_awaited(line) || self.prompt.patience(line).is_some()) =>
            {
                (Sight::Ready, at_prompt)
            }
            // A menu, or an unusual prompt.
            None if self.has_sent_password && (is_awaited(unread) || !is_banner(line)) => {
                (if line.trim_end().ends_with(':') { Sight::Nothing } else { Sight::Ready }, PROMPT)
            }
            None if self.is_console && !self.has_sent_password => (Sight::Nothing, PROMPT),
            None => (Sight::Nothing, SILENCE),
        }
    }
}

/// Whether the line is blank, or one that only a banner has.
fn is_banner(line: &str) -> bool {
    let line = line.trim();
    line.is_empty()
        || line.contains("##")
        || line.get(..10).is_some_and(|it| it.eq_ignore_ascii_case("last login"))
}

/// Without an echo, the next question follows on the same line.
fn last_line(expect: &Expect) -> &str {
    matcher::last_line(expect.matcher.unread())
}

/// The end of a session is for whoever reads next to report.
fn fault(miss: Miss) -> Result<(), String> {
    if let Miss::Fault(why) = miss { Err(why) } else { Ok(()) }
}

fn refusal(why: &str) -> Stop {
    Stop { why: format!("login: {why}"), is_miss: true }
}

#[test]
fn only_the_questions_of_a_login_are_answered() {
    for line in
        ["login: ", "sw1.lab login:", "Username: ", "User Name:", "Please Enter Login Name: "]
    {
        assert!(USER.is_match(line), "{line}");
    }
    for line in ["Password:", "ann's password: ", "Password for ann:", "Please Enter Password: "] {
        assert!(PASSWORD.is_match(line), "{line}");
    }
    for line in [
        "Last login:",
        "Last failed login: ",
        "New password:",
        "Old Password: ",
        "(current) UNIX password:",
        "Enter new password:",
        "Enable password:",
        "[sudo] password for ann: ",
        "Never share your password:",
        "One-time password:",
    ] {
        assert!(is_banner(line) || !USER.is_match(line) && !PASSWORD.is_match(line), "{line}");
    }
}

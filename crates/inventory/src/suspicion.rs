//! Guessing from a command's words whether it holds a secret.

/// How the names of options and variables for secrets end.
const NAMES: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "pass",
    "_pwd",
    "_pw",
    "secret",
    "token",
    "apikey",
    "api_key",
    "access_key",
];
/// Programs, and how their option for a password starts.
const OPTIONS: [(&str, &str); 4] =
    [("sshpass", "-p"), ("redis-cli", "-a"), ("ipmitool", "-P"), ("mongosh", "-p")];

pub(crate) fn looks_secret(text: &str) -> bool {
    let words = Vec::from_iter(text.split_whitespace().map(|it| it.trim_matches(['"', '\''])));
    let runs = |program: &str| {
        words.iter().any(|word| word.rsplit('/').next().is_some_and(|it| it.starts_with(program)))
    };
    let (is_mysql, is_curl) = (runs("mysql") || runs("mariadb"), runs("curl"));
    let options = Vec::from_iter(OPTIONS.iter().filter(|(program, _)| runs(program)));
    words.iter().enumerate().any(|(at, word)| {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let (name, value) = match word.split_once('=') {
            Some(pair) => pair,
            None if word.starts_with('-') && !next.starts_with('-') => (*word, next),
            None => (*word, ""),
        };
        let name = name.to_ascii_lowercase().replace('-', "_");
        // `$TOKEN` says where a secret is, and is none.
        let is_given = !value.is_empty() && !value.trim_start_matches('"').starts_with('$');
        is_given && NAMES.iter().any(|end| name.ends_with(end))
            || name == "authorization:"
            || is_mysql && word.starts_with("-p") && word.len() > 2
            || is_curl && ["_u", "__user"].contains(&&*name) && value.contains(':')
            || options.iter().any(|(_, option)| word.starts_with(option))
            || has_password(word)
    })
}

/// As in `postgres://me:password@db/name`.
fn has_password(url: &str) -> bool {
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    authority.and_then(|it| it.rsplit_once('@')).is_some_and(|(user, _)| user.contains(':'))
}

#[test]
fn knows_the_usual_ways_to_pass_a_secret() {
    for line in [
        "mysql -uroot -phunter2",
        "sh -c '/usr/bin/sshpass -p hunter2 ssh web1'",
        "psql postgres://me:hunter2@db/app",
        "env PGPASSWORD=hunter2 psql",
        "tool --api-key hunter2",
        "tool --token=hunter2",
        "curl -u me:hunter2 localhost",
        "curl -H 'Authorization: Bearer hunter2' localhost",
    ] {
        assert!(looks_secret(line), "{line}");
    }
    for line in [
        "mysql -p app",
        "ssh -p 22 ssh://me@web1:22",
        "vim /etc/passwd secret notes",
        "tool --password-file x --token $TOKEN",
        "psql --password -h db",
        "grep -r password .",
    ] {
        assert!(!looks_secret(line), "{line}");
    }
}

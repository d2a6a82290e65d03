//! Each source of a secret, and the environment that they draw on.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use sessmux_secrets::{Environment, Error, Secret, SecretSource};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;

fn scratch() -> (TempDir, Environment) {
    let folder = tempfile::tempdir().unwrap();
    let mut environment = Environment::default();
    environment.set_folder(folder.path().into());
    (folder, environment)
}

async fn fetch(source: SecretSource, environment: &Environment) -> Result<String, Error> {
    Ok(source.fetch(environment).await?.unwrap().expose().into())
}

fn command(text: &str) -> SecretSource {
    SecretSource::Command(text.into())
}

#[tokio::test]
async fn plain_text_is_kept_and_asking_is_left_to_the_caller() {
    let environment = Environment::default();
    let plain = SecretSource::Plain(Secret::new(" pw\n".into()));
    assert_eq!(fetch(plain, &environment).await.unwrap(), " pw\n");
    assert_eq!(SecretSource::Ask.fetch(&environment).await.unwrap(), None);
}

#[tokio::test]
async fn variables_come_from_the_client_and_not_the_process() {
    let (folder, mut environment) = scratch();
    environment.set("PW", "hunter2");
    fs::write(folder.path().join("marker"), "").unwrap();
    assert_eq!(fetch(SecretSource::Env("PW".into()), &environment).await.unwrap(), "hunter2");
    let inherited = fetch(SecretSource::Env("PATH".into()), &environment).await;
    assert!(matches!(inherited, Err(Error::Unset(_))));
    let printed = fetch(command("echo $PW $HOME *"), &environment).await;
    assert_eq!(printed.unwrap(), "hunter2 marker");
}

#[tokio::test]
async fn a_file_loses_only_what_an_editor_added() {
    let (folder, environment) = scratch();
    for (text, secret) in [("pw\n", "pw"), ("\u{feff}pw\r\n", "pw"), (" p w \n\n", " p w \n")] {
        fs::write(folder.path().join("pw"), text).unwrap();
        assert_eq!(fetch(SecretSource::File("pw".into()), &environment).await.unwrap(), secret);
    }
}

#[tokio::test]
async fn a_failure_says_why_without_the_secret() {
    let (folder, environment) = scratch();
    fs::write(folder.path().join("binary"), b"hunter2\xff").unwrap();
    for (source, why) in [
        (SecretSource::File("binary".into()), "not UTF-8"),
        (SecretSource::File("missing".into()), "cannot read"),
        (SecretSource::File(".".into()), "not a regular file"),
        (command("echo hunter2; echo hunter2 >&2; exit 3"), "exit status: 3"),
        (command("echo"), "is empty"),
        (command("while :; do echo hunter2; done"), "over 64 KiB"),
    ] {
        let error = fetch(source, &environment).await.unwrap_err();
        let shown = format!("{error} {error:?}");
        assert!(shown.contains(why) && !shown.contains("hunter2"), "{shown}");
    }
}

#[tokio::test]
async fn giving_up_ends_the_whole_command() {
    let (folder, environment) = scratch();
    let path = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    let source = command("(sleep 20; echo survived) > pipe & wait");
    // Opening the pipe waits for the child of the shell, and its end shows that the child is gone.
    let mut pipe = tokio::select! {
        outcome = source.fetch(&environment) => panic!("ended early: {outcome:?}"),
        pipe = tokio::fs::File::open(path) => pipe.unwrap(),
    };
    let mut output = String::new();
    pipe.read_to_string(&mut output).await.unwrap();
    assert_eq!(output, "");
}

#[test]
fn debug_output_hides_secrets() {
    let mut environment = Environment::default();
    environment.set("PW", "hunter2");
    let plain = SecretSource::Plain(Secret::new("hunter2".into()));
    let shown = format!("{plain:?} {:?} {environment:?}", command("echo hunter2"));
    assert_eq!(shown, "Plain(***) Command(***) Environment(1 variables)");
}

#[test]
fn an_environment_travels_whatever_its_encoding() {
    let odd = OsStr::from_bytes(b"/caf\xe9");
    let mut environment = Environment::default();
    environment.set("HOME", odd);
    environment.set_folder(odd.into());
    let json = serde_json::to_string(&environment).unwrap();
    let mut copy: Environment = serde_json::from_str(&json).unwrap();
    assert_eq!(copy, environment);
    assert_eq!((copy.get("HOME"), copy.home()), (None, Some(odd.as_ref())));
    copy.set("HOME", "");
    assert_eq!(copy.home(), None);
}

//! Programs on local ptys.

use std::os::unix::fs::PermissionsExt;

use bytes::Bytes;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sessmux_inventory::{Host, Protocol};
use sessmux_secrets::Environment;
use sessmux_transport::{Ending, Program, raise_descriptor_limit, spawn};

use crate::session::{SIZE, Session, until};
use crate::user::User;

fn program(argv: &[&str]) -> Program {
    Program::command(argv.iter().map(|word| word.to_string()).collect())
}

async fn run(script: &str, environment: &Environment) -> Session {
    Session::new(spawn(&program(&["/bin/sh", "-c", script]), SIZE, environment).await.unwrap())
}

#[tokio::test]
async fn a_program_gets_only_the_given_variables() {
    let mut environment = Environment::default();
    environment.set("ONLY", "this");
    environment.set("TERM", "dumb");
    let link = spawn(&program(&["/usr/bin/env"]), SIZE, &environment).await.unwrap();
    let expected = "ONLY=this\r\nTERM=xterm-256color\r\n";
    assert_eq!(Session::new(link).finish().await, (expected.into(), Ending::Exited(0)));
}

#[tokio::test]
async fn a_program_inherits_no_descriptor_and_no_raised_limit() {
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: Some(1000), ..limit }).unwrap();
    raise_descriptor_limit();
    assert!(getrlimit(Resource::Nofile).current > Some(1000));

    let _inheritable = rustix::io::dup(std::io::stderr()).unwrap();
    let mut session = run("ulimit -n; ls -1 /proc/$$/fd; true", &Environment::default()).await;
    assert_eq!(session.finish().await.0, "1000\r\n0\r\n1\r\n2\r\n");
}

#[tokio::test]
async fn what_cannot_run_is_an_error() {
    let mut user = User::new();
    let script = user.home.write("script", "#!/no/such/interpreter\n");
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
    for (argv, part) in [
        (&["no-such-program"][..], "no-such-program"),
        (&["./script"], "./script"),
        (&[], "no command"),
    ] {
        let error = spawn(&program(argv), SIZE, &user.environment).await.unwrap_err();
        assert!(error.to_string().contains(part), "{error}");
    }
    user.environment.set_folder(user.home.path().join("removed"));
    let error = spawn(&program(&["true"]), SIZE, &user.environment).await.unwrap_err();
    assert!(error.to_string().contains("removed is gone"), "{error}");
    Session::new(spawn(&Program::shell(), SIZE, &user.environment).await.unwrap()).works().await;
}

#[tokio::test]
async fn a_local_host_is_a_shell_in_the_callers_folder() {
    let user = User::new();
    let mut host = Host::new("here");
    host.protocol = Protocol::Local;
    let mut session = user.open(&host, &[]).await.works().await;
    session.send("pwd\n").await;
    session.expect(user.home.path().to_str().unwrap()).await;
}

#[tokio::test]
async fn a_background_job_does_not_hold_the_ending_back() {
    let user = User::new();
    let mut session =
        run("trap '' HUP; yes & echo started; read a; exit 4", &user.environment).await;
    session.send("\n").await;
    assert_eq!(session.finish().await.1, Ending::Exited(4));
}

#[tokio::test]
async fn ctrl_c_gets_through_once_unread_input_is_discarded() {
    let user = User::new();
    let mut session =
        run("stty -icanon -echo; echo ready; exec sleep 600", &user.environment).await;
    session.expect("ready").await;
    let paste = Bytes::from(vec![b'x'; 1 << 20]);
    let write = session.writer.write(&paste).await;
    assert!(write.unwrap() < paste.len());
    session.writer.discard_unread();
    session.send("\x03").await;
    assert_eq!(session.finish().await.1, Ending::Signalled("INT".into()));
}

#[tokio::test]
async fn dropping_a_link_runs_no_half_typed_command() {
    let user = User::new();
    let script = "trap '' HUP; echo ready; read line && echo ran > ran; echo over > over";
    let mut session = run(script, &user.environment).await;
    session.expect("ready").await;
    session.send("rm -rf").await;
    session.expect("rm -rf").await;
    drop(session);
    until(|| user.home.read("over") == "over\n").await;
    assert_eq!(user.home.read("ran"), "");
}

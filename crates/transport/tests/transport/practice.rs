//! The built-in practice hosts.

use std::os::unix::fs::PermissionsExt;

use sessmux_harness::Sshd;
use sessmux_inventory::Host;
use sessmux_transport::{Connector, Dialogue, Ending, Error, ErrorKind, PracticeServer, Stream};

use crate::session::Session;
use crate::user::User;

#[tokio::test]
async fn each_host_has_its_own_prompt_and_leaves_no_trace() {
    let mut user = User { connector: Connector::practice(), ..User::new() };
    let rc = user.home.write(".bashrc", "PS1=mine; touch ran");
    for variable in ["ENV", "BASH_ENV"] {
        user.environment.set(variable, &rc);
    }
    user.environment.set("PROMPT_COMMAND", "PS1=mine");
    for name in ["web1", r"$(touch ran)\u"] {
        let mut session =
            Session::new(user.open_unattended(&Host::new(name)).await.result.unwrap());
        session.expect(&format!("{name}$ ")).await;
        session.send("printf '<%s>' \"$SESSMUX_HOST\"; exit\n").await;
        session.expect(&format!("<{name}>")).await;
        assert_eq!(session.finish().await.1, Ending::Exited(0));
    }
    assert_eq!(std::fs::read_dir(user.home.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn the_listener_runs_commands_for_its_own_key_and_jumps_only_to_itself() {
    let user = User::new();
    let folder = user.home.path().join("server");
    let server = PracticeServer::listen(&folder).await.unwrap();
    let host = PracticeServer::host(&folder, server.port());
    let run = async |host: &Host| {
        let (line, dialogue) = ("cat; echo oops >&2; exit 3", Dialogue::unattended());
        let (mut execution, mut input) =
            user.connector.exec(host, line, &user.environment, &dialogue).await?;
        input.write("hello".into()).await?;
        drop(input);
        let mut outputs = [Vec::new(), Vec::new()];
        loop {
            match execution.read().await {
                Ok((stream, data)) => outputs[usize::from(stream == Stream::Stderr)].extend(data),
                Err(ending) => return Ok::<_, Error>((outputs, ending)),
            }
        }
    };
    let checks = async {
        let expected = ([b"hello".to_vec(), b"oops\n".to_vec()], Ending::Exited(3));
        assert_eq!(run(&host).await.unwrap(), expected);

        let mut behind = host.clone();
        behind.via = vec![host.clone().into()];
        assert_eq!(run(&behind).await.unwrap(), expected);
        let other = Sshd::builder().start();
        behind.port = other.port();
        assert!(run(&behind).await.unwrap_err().to_string().contains("may not forward"));

        let mut stranger = host.clone();
        stranger.ssh.identity_files = vec![user.home.key("other").path().into()];
        assert_eq!(run(&stranger).await.unwrap_err().kind(), ErrorKind::Auth);
    };
    tokio::select! {
        served = server.serve(&user.environment) => panic!("{served:?}"),
        () = checks => {}
    }
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(server);
    assert!(!folder.exists());
}

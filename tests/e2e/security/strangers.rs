//! Other users at the socket.
//!
//! Only root can act as another user. So for everybody, a preloaded library changes the uid that
//! the kernel reports for a peer; under root, a process of another uid knocks as well.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::holds;
use crate::user::{User, assert_has};

const NOBODY: u32 = 65534;

/// To this user's sessmux, every peer is a stranger while the file `flag` exists.
fn with_library() -> User {
    let mut user = User::new();
    let source = user.home.write("other_uid.c", include_str!("other_uid.c"));
    let (library, flag) = (source.with_extension("so"), source.with_file_name("flag"));
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl");
    assert!(cc.status().unwrap().success());
    user.set("LD_PRELOAD", library.to_str().unwrap());
    user.set("AS_STRANGER", flag.to_str().unwrap());
    user
}

/// Runs a client against a socket of the test's own.
fn intercept(user: &User, arguments: &[&str]) -> (std::process::Child, UnixStream) {
    let listener = UnixListener::bind(user.home.path().join("decoy")).unwrap();
    let mut command = user.command(arguments);
    let client = command.env("SESSMUX_SOCKET", "decoy").stderr(Stdio::piped()).spawn().unwrap();
    (client, listener.accept().unwrap().0)
}

/// All that a client sends for a command.
fn request(user: &User, arguments: &[&str]) -> Vec<u8> {
    let (mut client, mut stream) = intercept(user, arguments);
    let (mut hello, mut length) = ([0; 64], [0; 4]);
    stream.read_exact(&mut hello).unwrap();
    stream.write_all(&hello).unwrap();
    stream.read_exact(&mut length).unwrap();
    let mut message = vec![0; u32::from_be_bytes(length) as usize];
    stream.read_exact(&mut message).unwrap();
    drop(stream);
    client.wait().unwrap();
    [&hello[..], &length, &message].concat()
}

/// Sends the file `request` to the server, and gives all that comes back.
fn knock(user: &User, uid: Option<u32>) -> Vec<u8> {
    let mut socat = Command::new("socat");
    socat.args(["-,ignoreeof", &format!("UNIX-CONNECT:{}", user.socket().display())]);
    socat.stdin(fs::File::open(user.home.path().join("request")).unwrap()).current_dir("/");
    if let Some(uid) = uid {
        socat.uid(uid).gid(uid);
    }
    socat.output().unwrap().stdout
}

#[test]
fn another_uid_gets_no_byte_and_runs_nothing_though_the_modes_are_open() {
    let mut user = with_library();
    user.set("SESSMUX_LOG", "info");
    user.run(&["new", "-d", "-s", "mine"]);
    user.home.write("request", request(&user, &["new", "-d", "-s", "theirs"]));
    for path in user.socket().ancestors().take_while(|it| it.starts_with(user.home.path())) {
        fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    }
    let log = || fs::read_to_string(user.socket().with_added_extension("log")).unwrap();

    let (flag, own) = (user.home.write("flag", ""), rustix::process::geteuid());
    assert_eq!(knock(&user, None), b"");
    fs::remove_file(flag).unwrap();
    let mut refused = vec![own.as_raw() + 1];
    if own.is_root() {
        assert_eq!(knock(&user, Some(NOBODY)), b"");
        refused.push(NOBODY);
    }
    assert_eq!(user.panes("workspace"), ["mine"]);
    for uid in refused {
        assert_has(&log(), &[&format!("another user, uid {uid}\n")]);
    }

    assert!(holds(&knock(&user, None), "Done"));
    assert_eq!(user.panes("workspace"), ["mine", "theirs"]);
}

#[test]
fn a_client_tells_another_uids_server_nothing() {
    let user = with_library();
    user.home.write("flag", "");
    let (client, mut stream) = intercept(&user, &["new", "-d"]);
    assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    let output = client.wait_with_output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["decoy", "belongs to another user"]);
}

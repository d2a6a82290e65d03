//! An SFTP server that lists names which no real folder has, and reads little at a time.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use sessmux_harness::Sshd;

use super::{names, numbered};
use crate::user::{User, assert_has};

const SIZE: usize = 100_000;
const LONGEST_READ: usize = 7000;

fn string(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn attributes(mode: u32) -> Vec<u8> {
    [&5u32.to_be_bytes()[..], &(SIZE as u64).to_be_bytes(), &mode.to_be_bytes()].concat()
}

fn listing(names: &[String]) -> Vec<u8> {
    let entry = |name: &String| [string(name.as_bytes()), string(b""), attributes(0o100_644)];
    let count = (names.len() as u32).to_be_bytes();
    count.into_iter().chain(names.iter().flat_map(entry).flatten()).collect()
}

fn serve(mut stream: TcpStream, names: &[String]) {
    let (contents, mut length, mut is_listed) = (numbered(SIZE), [0; 4], false);
    let status = |code: u32| (101, code.to_be_bytes().to_vec());
    while stream.read_exact(&mut length).is_ok() {
        let mut request = vec![0; u32::from_be_bytes(length) as usize];
        stream.read_exact(&mut request).unwrap();
        let (kind, body) = match request[0] {
            1 => (2, Vec::new()),
            3 | 11 => (102, string(b"h")),
            5 => {
                let offset = u64::from_be_bytes(request[10..18].try_into().unwrap()) as usize;
                let wanted = u32::from_be_bytes(request[18..22].try_into().unwrap()) as usize;
                let end = SIZE.min(offset + wanted.min(LONGEST_READ));
                if offset < SIZE { (103, string(&contents[offset..end])) } else { status(1) }
            }
            12 if !std::mem::replace(&mut is_listed, true) => (104, listing(names)),
            12 => status(1),
            16 => (104, listing(&["/tree".into()])),
            17 if request.ends_with(b"*") => status(2),
            17 => (105, attributes(0o40_755)),
            _ => status(0),
        };
        let _ = stream.write_all(&string(&[&[kind], &request[1..5], &body].concat()));
    }
}

#[test]
fn a_servers_names_stay_inside_the_target() {
    let user = User::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let absolute = user.home.path().join("in/absolute").display().to_string();
    let listed = ["../up", &absolute, "a/../../b", "", "..", "nul\0", "\x1b[2J/", "good"];
    let listed = listed.map(String::from);
    std::thread::spawn(move || {
        listener.incoming().take(2).for_each(|stream| serve(stream.unwrap(), &listed));
    });
    let sshd = Sshd::builder().authorize(&user.key()).config("Subsystem sftp bash bridge");
    let sshd = user.serve("web1", sshd);
    sshd.home()
        .write("bridge", format!("exec 3<>/dev/tcp/127.0.0.1/{port}\ncat <&3 &\ncat >&3\nkill $!"));
    let folder = user.home.path().join("in");
    std::fs::create_dir_all(folder.join("glob")).unwrap();

    let errors = user.fail(1, &["cp", "-r", "web1:tree", "in"]);
    assert_has(&errors, &["web1:tree: refused the unsafe name \"../up\"", "\\u{1b}[2J"]);
    assert_eq!(errors.lines().count(), 6, "{errors}");
    user.run(&["cp", "web1:tree/*", "in/glob"]);
    assert_eq!(names(&folder), ["glob", "tree"]);
    for copy in [folder.join("tree"), folder.join("glob")] {
        assert_eq!(names(&copy), ["good"]);
        assert!(std::fs::read(copy.join("good")).unwrap() == numbered(SIZE));
    }
}

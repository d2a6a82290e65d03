//! What ends up where.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use sessmux_harness::Sshd;

use super::{chmod, mode, names, numbered, pair};
use crate::user::{User, assert_has};

#[test]
fn a_tree_with_odd_names_and_sizes_comes_back_the_same() {
    let (user, sshd) = pair();
    let odd: [&[u8]; 5] = [b"a b", b"'\"$(x)*", b"line\nfeed", b"\xff\xfe", &[b'n'; 255]];
    let mut files: Vec<_> = odd.map(|it| (Path::new(OsStr::from_bytes(it)).to_owned(), 9)).into();
    let sizes = (0..70).chain([131_071, 131_072, 131_073, 5_000_001]);
    files.extend(sizes.map(|size| (format!("sub/{size}").into(), size)));
    for (name, size) in &files {
        user.home.write(Path::new("tree").join(name), numbered(*size));
    }
    fs::create_dir(user.home.path().join("tree/empty")).unwrap();
    assert_has(&user.fail(1, &["cp", "tree", "web1:"]), &["tree: it is a folder; add -r"]);
    user.run(&["cp", "-r", "tree/", "web1:"]);
    user.run(&["cp", "-r", "web1:~/tree", "back"]);
    for root in [sshd.home().path().join("tree"), user.home.path().join("back")] {
        assert_eq!(names(&root), names(user.home.path().join("tree")));
        for (name, size) in &files {
            assert!(fs::read(root.join(name)).unwrap() == numbered(*size), "{name:?}");
        }
    }
}

#[test]
fn paths_mean_what_they_do_to_scp() {
    let (user, sshd) = pair();
    let (here, there) = (user.home.path(), sshd.home().path());
    for name in ["d/a.log", "d/b.log", "d/.c.log", "d/x:y", "e/a.log"] {
        user.home.write(name, name);
    }
    user.run(&["cp", "-r", "d", "web1:up"]);
    user.run(&["cp", "d/x:y", "web1:renamed"]);
    assert_eq!(sshd.home().read("renamed"), "d/x:y");
    user.run(&["cp", "-r", "e/.", "web1:~"]);
    assert_eq!(sshd.home().read("a.log"), "e/a.log");

    fs::create_dir(here.join("logs")).unwrap();
    let url = format!("ssh://tester@127.0.0.1:{}{}/up/x%3Ay", sshd.port(), there.display());
    user.run(&["cp", "web1:up/*.log", &url, "logs"]);
    assert_eq!(names(here.join("logs")), ["a.log", "b.log", "x:y"]);
    assert_has(&user.run(&["cp", "web1:/proc/self/status", "/dev/stdout"]), &["Pid:"]);

    for (arguments, message) in [
        (&["d/a.log", "web1:new/"][..], "web1:new/: there is no such folder"),
        (&["d/a.log", "d/b.log", "web1:new"], "no such folder"),
        (&["web1:up/*.log", "new"], "no such folder"),
        (&["web1:up/*.txt", "."], "nothing matches"),
        (&["d/a.log", "e/a.log", "web1:up"], "e/a.log: an earlier source has the same name"),
        (&["-r", "web1:up", "web1:up/in"], "into itself"),
        (&["/dev/zero", "web1:"], "not a regular file"),
    ] {
        assert_has(&user.fail(1, &[&["cp"], arguments].concat()), &[message]);
    }
    assert_has(&user.fail(2, &["cp", "d/a.log", "web1"]), &["put a colon"]);
    assert_has(&user.fail(2, &["cp", "web*:a", "web*:b"]), &["both sides"]);
}

#[test]
fn many_hosts_send_and_receive_and_one_that_fails_stops_no_other() {
    let user = User::new();
    let key = user.key();
    let [first, second] =
        ["web1", "web2"].map(|name| user.serve(name, Sshd::builder().authorize(&key)));
    let _refusing = user.serve("web3", Sshd::builder());
    user.home.write("motd", "hello");
    let errors = user.fail(1, &["cp", "--fanout", "2", "missing", "motd", "web[1-3]:"]);
    assert_has(&errors, &["missing: cannot read", "web3: "]);
    assert_eq!(errors.lines().count(), 2, "{errors}");
    assert_eq!([first.home().read("motd"), second.home().read("motd")], ["hello"; 2]);

    second.home().write("motd", "changed");
    user.fail(1, &["cp", "web*:motd", "all"]);
    assert_eq!(names(user.home.path().join("all")), ["web1", "web2"]);
    assert_eq!(user.home.read("all/web2/motd"), "changed");
    user.run(&["cp", "web[1]:motd", "one"]);
    assert_eq!(user.home.read("one/web1/motd"), "hello");
    user.run(&["cp", "-x", "web2,web3", "web2:motd", "web*:"]);
    assert_eq!(first.home().read("motd"), "changed");
}

#[test]
fn targets_keep_their_mode_owner_and_kind() {
    let (user, sshd) = pair();
    let (here, there) = (user.home.path(), sshd.home().path());
    let source = user.home.write("new", "new");
    chmod(&source, 0o4700);
    let time = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::open(&source).unwrap().set_modified(time).unwrap();
    user.run(&["cp", "new", "web1:"]);
    assert_eq!(mode(there.join("new")), 0o700);

    for (home, source, prefix) in [(sshd.home(), "new", "web1:"), (&user.home, "web1:new", "")] {
        let (old, link) = (home.write("old", "old and longer"), home.path().join("link"));
        let owner = fs::metadata(there).unwrap().uid();
        std::os::unix::fs::chown(&old, Some(owner), None).unwrap();
        chmod(&old, 0o666);
        symlink("old", &link).unwrap();
        user.run(&["cp", source, &format!("{prefix}link")]);
        assert!(link.is_symlink());
        assert_eq!((home.read("old"), mode(&old)), ("new".into(), 0o666));
        assert_eq!(fs::metadata(&old).unwrap().uid(), owner);

        let pipe = home.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        chmod(&pipe, 0o666);
        let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
        user.run(&["cp", source, &format!("{prefix}pipe")]);
        assert!(!home.path().join("pipe").is_file());
        assert_eq!(reader.join().unwrap(), b"new");
    }

    user.run(&["cp", "-p", "new", "web1:old"]);
    user.run(&["cp", "-p", "web1:old", "old"]);
    assert_eq!(mode(here.join("old")), 0o700);
    assert_eq!(fs::metadata(here.join("old")).unwrap().modified().unwrap(), time);

    user.home.write("sealed/file", "inside");
    chmod(here.join("sealed"), 0o500);
    user.run(&["cp", "-r", "sealed", "web1:"]);
    assert_eq!(mode(there.join("sealed")), 0o500);
    assert_eq!(sshd.home().read("sealed/file"), "inside");
    [here, there].iter().for_each(|home| chmod(home.join("sealed"), 0o700));
}

#[test]
fn links_are_followed_at_the_source_and_lead_no_download_astray() {
    let (user, sshd) = pair();
    let (here, there) = (user.home.path(), sshd.home().path());
    sshd.home().write("tree/file", "text");
    sshd.home().write("tree/out/planted", "text");
    sshd.home().write(format!("tree/{}file", "d/".repeat(70)), "");
    for (link, target) in [("link", "file"), ("loop", "."), ("dangling", "nowhere")] {
        symlink(target, there.join("tree").join(link)).unwrap();
    }
    user.home.write("outside/own", "");
    fs::create_dir(here.join("tree")).unwrap();
    symlink("../outside", here.join("tree/out")).unwrap();
    let errors = user.fail(1, &["cp", "-r", "web1:tree", "."]);
    assert_has(&errors, &["loop: this link forms", "dangling: ", "leads out", "64 folders deep"]);
    assert_has(&user.fail(1, &["cp", "-r", "web1:tree/o*", "tree"]), &["leads out"]);
    assert_eq!(names(here.join("outside")), ["own"]);
    assert!(!here.join("tree/link").is_symlink());
    assert_eq!(user.home.read("tree/link"), "text");
}

#[test]
fn a_fleet_is_gathered_into_a_folder_on_another_host() {
    let (user, sshd) = pair();
    user.add_hosts("node[1-12]", sshd.port(), "");
    for file in 0..40 {
        sshd.home().write(format!("logs/{file}"), numbered(file * 100));
    }
    user.run(&["cp", "-r", "node*:logs", "web1:all"]);
    for node in 1..=12 {
        let copy = sshd.home().path().join(format!("all/node{node}/logs"));
        assert_eq!(names(&copy).len(), 40);
        assert!(fs::read(copy.join("39")).unwrap() == numbered(3900));
    }
}

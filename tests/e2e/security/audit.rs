//! A user with logging at its highest, and the search for a marker in all that sessmux leaves.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use rustix::process::Signal;
use sessmux_harness::{Home, Terminal, descendants, wait_until};

use super::{holds, words};
use crate::user::{User, signal};

pub(super) const MARKER: &str = "Zq7marker9Xw";

pub(super) struct Audit {
    pub(super) user: User,
    /// Holds what has the marker by design, and is not searched.
    pub(super) safe: Home,
    printed: RefCell<Vec<u8>>,
}

impl Audit {
    /// The variable `PW` and the file `~/pw` give the marker.
    pub(super) fn new() -> Self {
        let (mut user, safe) = (User::new(), Home::new());
        let temporary = user.home.path().join("tmp");
        fs::create_dir(&temporary).unwrap();
        user.set("TMPDIR", temporary.to_str().unwrap());
        user.set("SESSMUX_LOG", "trace");
        user.set("PW", MARKER);
        super::add(&user, "[groups.unused]\npassword = { env = 'PW' }");
        let audit = Self { user, safe, printed: RefCell::default() };
        audit.link("pw", MARKER);
        audit
    }

    /// Makes a file of the home folder that the search does not read.
    pub(super) fn link(&self, name: &str, text: &str) {
        let link = self.user.home.write(name, "");
        fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(self.safe.write(name, text), link).unwrap();
    }

    /// Runs a command that must exit with `status`, and gives all that it printed.
    #[track_caller]
    pub(super) fn run(&self, status: i32, line: &str) -> String {
        let output = self.user.output(&words(line));
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{line}: {text}");
        self.printed.borrow_mut().extend(text.bytes());
        text
    }

    pub(super) fn saw(&self, terminal: &Terminal) {
        self.printed.borrow_mut().extend(terminal.output());
        self.printed.borrow_mut().extend(terminal.screen().bytes());
    }

    /// Searches the server and its panes, and then stops it as a shutdown would.
    pub(super) fn stop_server(&self) {
        let server = self.user.server_pid();
        search_process(server.cast_signed());
        descendants(server.cast_signed()).into_iter().for_each(search_process);
        self.run(0, "save");
        self.run(0, "ls --json");
        self.run(0, "panes --json");
        for pane in self.user.panes("id") {
            self.run(0, &format!("capture --history -t {}", pane.as_str().unwrap()));
        }
        signal(server, Signal::TERM);
        wait_until("the server to end", || {
            fs::read_to_string(format!("/proc/{server}/stat"))
                .map_or(true, |it| it.contains(") Z "))
        });
    }

    pub(super) fn finish(self) {
        search("the output", &self.printed.borrow());
        search_folder(self.user.home.path());
    }
}

/// Its arguments and variables. One that has just ended has none.
pub(super) fn search_process(pid: i32) {
    let read = |part| fs::read(format!("/proc/{pid}/{part}")).unwrap_or_default();
    let arguments = read("cmdline");
    let name = String::from_utf8_lossy(&arguments).replace('\0', " ");
    search(&format!("the process {name}"), &[arguments, read("environ")].concat());
}

fn search_folder(folder: &Path) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        search("a file's name", path.as_os_str().as_encoded_bytes());
        if kind.is_dir() {
            search_folder(&path);
        } else if kind.is_file() {
            search(&path.display().to_string(), &fs::read(&path).unwrap());
        }
    }
}

fn search(place: &str, bytes: &[u8]) {
    assert_eq!(find(bytes), None, "the marker is in {place}");
}

/// The marker as text, or as a list of bytes in hex or decimal.
fn find(bytes: &[u8]) -> Option<String> {
    let digits: [fn(u8) -> String; 3] =
        [|byte| format!("{byte:02x}"), |byte| format!("{byte:02X}"), |byte| byte.to_string()];
    let lists = digits.map(|digits| Vec::from_iter(MARKER.bytes().map(digits)));
    let gaps = ["", " ", ",", ", ", ", 0x", "\\x"];
    let listed = lists.iter().flat_map(|list| gaps.map(|gap| list.join(gap)));
    listed.chain([MARKER.into()]).find(|form| holds(bytes, form))
}

#[test]
fn the_search_finds_the_marker_as_rust_and_serde_print_it() {
    let bytes = MARKER.as_bytes();
    let json = serde_json::to_string(bytes).unwrap();
    for text in [format!("{MARKER:?}"), format!("{bytes:?}"), format!("{bytes:02x?}"), json] {
        assert!(find(text.as_bytes()).is_some(), "{text}");
    }
    assert_eq!(find(b"Password: ***"), None);
}

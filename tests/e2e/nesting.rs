//! One multiplexer inside another, and inside itself.

use std::process::Command;

use sessmux_harness::{Terminal, wait_until};

use crate::user::{PROGRAM, PROMPT, User, assert_has, paste, wait_for_count};

/// A real tmux with a socket of its own, which ends with the test.
struct Tmux<'a>(&'a User);

impl Tmux<'_> {
    const WORDS: &'static str = "tmux -u -S tmux.sock -f /dev/null";

    fn run(&self, arguments: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.args(Self::WORDS.split(' ').skip(1)).args(arguments).current_dir(self.0.home.path());
        let output = tmux.env_clear().envs(self.0.env.clone()).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into()
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

/// The shell of the inner one, two status lines down, has the right size and gets the right bytes.
fn check_inner_shell(user: &User, terminal: &Terminal) {
    terminal.send("stty size; printf '\\033[31m%s\\033[m\\n' 中文-$((1+1))\r");
    assert_has(&terminal.wait_for("中文-2"), &["22 80"]);
    terminal.resize(100, 30);
    wait_until("the new size", || {
        terminal.send("stty size\r");
        terminal.screen().contains("28 100")
    });
    terminal.send(
        "printf '\\033[?2004h'; stty raw -echo; echo sink-$((1+1)); head -c 22 > got; \
         stty sane; echo sane-$((1+1))\r",
    );
    terminal.wait_for("sink-2");
    terminal.send([b"\x1b[A".as_slice(), &paste("é%\"x".as_bytes()), b"\x03z"].concat());
    terminal.wait_for("sane-2");
    assert_eq!(user.home.read("got"), "\x1b[A\x1b[200~é%\"x\x1b[201~\x03z");
}

#[test]
fn sessmux_works_inside_tmux() {
    let user = User::new();
    let tmux = Tmux(&user);
    tmux.run(&["new", "-d", "-s", "outer", &format!("{PROGRAM} new -s inner; echo left; cat")]);
    let terminal =
        user.terminal_of(&Vec::from_iter(Tmux::WORDS.split(' ').chain(["attach"])), 80, 24);
    terminal.wait_for(PROMPT);
    user.wait_for_panes("rows", &[22]);
    check_inner_shell(&user, &terminal);

    terminal.send("\x02\x02%");
    wait_until("our own split", || user.panes("id").len() == 2);
    terminal.send("echo \"tmux=[$TMUX]\"\r");
    terminal.wait_for("tmux=[]");
    terminal.send("\x02\x02d");
    terminal.wait_for("[detached from inner]");
    let modes = "#{window_panes}#{alternate_on}#{mouse_any_flag}#{cursor_flag}";
    assert_eq!(tmux.run(&["display", "-p", modes]), "1001\n");
}

#[test]
fn tmux_works_inside_sessmux() {
    let user = User::new();
    let tmux = Tmux(&user);
    let terminal = user.shell();
    terminal.send(format!("{} new -s inner sh\r", Tmux::WORDS));
    terminal.wait_until("tmux's shell", |it| {
        it.contains("[inner]") && it.starts_with(PROMPT.trim_end())
    });
    check_inner_shell(&user, &terminal);

    terminal.send(format!("clear; {PROGRAM} attach\r"));
    terminal.wait_for("already inside workspace 0");
    terminal.send("\x02\x02%");
    wait_until("tmux's own split", || tmux.run(&["list-panes"]).lines().count() == 2);
    terminal.send("\x02\x02d");
    terminal.wait_for("[detached (from session inner)]");
    assert_eq!(user.panes("rows"), [29]);
}

/// With the variables gone, as after ssh or sudo, nothing tells a client where it runs.
fn attach_unawares(name: &str, user: &User) -> String {
    let socket = user.socket();
    format!(
        "env -u SESSMUX -u SESSMUX_PANE SESSMUX_SOCKET={} {PROGRAM} attach {name}\r",
        socket.display()
    )
}

/// `a` shows `b`, and `b` is then to show `a`.
fn refuses_the_circle(a: &User, b: &User) {
    a.run(&["new", "-d", "-s", "a"]);
    b.run(&["new", "-d", "-s", "b"]);
    b.run(&["send", "-t", "b", "--enter", "PS1='in-b$ '; clear"]);
    let terminal = a.terminal(&["attach", "a"]);
    terminal.wait_for(PROMPT);
    terminal.send(attach_unawares("b", b));
    terminal.wait_for("in-b$");
    terminal.send(attach_unawares("a", a));
    terminal.wait_for("cannot show itself");
    terminal.send("echo >> typed; stty size\r");
    terminal.wait_for("22 80");
    assert_eq!(b.home.read("typed"), "\n");
    assert_eq!(a.json(&["ls", "--json"])[0]["clients"], 1);
}

#[test]
fn a_circle_of_two_workspaces_is_refused() {
    let user = User::new();
    refuses_the_circle(&user, &user);
}

#[test]
fn a_circle_of_two_servers_is_refused() {
    refuses_the_circle(&User::new(), &User::new());
}

#[test]
fn a_workspace_of_the_same_name_in_another_server_makes_no_circle() {
    let (outer, inner) = (User::new(), User::new());
    inner.run(&["new", "-d"]);
    inner.run(&["send", "-t", "0", "--enter", "PS1='inner$ '; clear"]);
    let first = outer.shell();
    first.send(attach_unawares("0", &inner));
    first.wait_for("inner$");

    let second = outer.terminal(&["attach"]);
    second.wait_for("inner$");
    second.send("echo still-$((1+1))\r");
    second.wait_for("still-2");
    assert_eq!(outer.json(&["ls", "--json"])[0]["clients"], 2);
}

#[test]
fn from_inside_attaching_switches_and_so_makes_no_circle() {
    let user = User::new();
    user.run(&["new", "-d", "-s", "b"]);
    let terminal = user.terminal(&["new", "-s", "a"]);
    terminal.wait_for(PROMPT);
    terminal.send(format!("{PROGRAM} attach a; {PROGRAM} attach b; echo back-$((1+1))\r"));
    let clients =
        || Vec::from_iter(user.json(&["ls", "--json"]).iter().map(|it| it["clients"].clone()));
    wait_until("the switch", || clients() == [1, 0]);
    terminal.send(format!("{PROGRAM} attach a\r"));
    assert_has(&wait_for_count(&terminal, "back-2", 1), &["already inside workspace a"]);
    assert_eq!(clients(), [0, 1]);
}

#[test]
fn a_detour_through_ssh_is_refused() {
    let user = User::new();
    user.run(&["demo", "-d", "-s", "a", "--hosts", "1"]);
    let terminal = user.terminal(&["attach"]);
    user.wait_for_panes("state", &["live"]);
    terminal.wait_for("$");
    terminal.send(attach_unawares("a", &user));
    terminal.wait_for("cannot show itself");
    user.wait_for_panes("rows", &[23]);
}

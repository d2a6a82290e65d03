use super::{desktop, install, next_window};
use crate::user::{PROMPT, User, assert_has};

const HOSTS: &str = "[hosts.'web[1-2]']\nprotocol = 'local'\n";

#[test]
fn a_window_from_a_pane_gets_a_workspace_of_its_own_whatever_its_name() {
    let user = desktop(HOSTS);
    let first = user.shell();
    let name = "a 'b' $(touch c); \"d\"";
    user.home.write("name", name);
    let program = crate::user::PROGRAM;
    first.send(format!("{program} connect --window -s \"$(cat name)\" web1; echo status $?\r"));
    first.wait_for("status 0");
    let window = next_window(&user);
    window.wait_for("$(touch c)");
    window.send("echo in $((6 * 7))\r");
    user.wait_in("web1", "in 42");
    assert!(!user.home.read("variables").contains("SESSMUX_PANE"));
    assert!(!user.home.path().join("c").exists());
    let all = user.json(&["ls", "--json"]);
    assert_eq!(Vec::from_iter(all.iter().map(|it| it["name"].as_str().unwrap())), ["0", name]);
    assert!(all.iter().all(|it| it["clients"] == 1 && it["panes"] == 1), "{all:?}");
}

#[test]
fn a_window_finds_its_server_and_config_without_the_callers_variables() {
    let mut user = desktop("");
    let socket = user.home.path().join("other.sock");
    user.set("SESSMUX_SOCKET", socket.to_str().unwrap());
    user.home.write("other.toml", format!("[ui]\nprefix = 'C-a'\n{HOSTS}"));
    user.run(&["--config", "other.toml", "cluster", "--window", "web*"]);
    let mut window = next_window(&user);
    window.wait_for("BROADCAST 2/2");
    window.send("\x01d");
    assert_eq!(window.wait_exit(), 0);
}

#[test]
fn a_window_stays_to_show_why_it_could_not_attach() {
    let user = desktop(HOSTS);
    user.run(&["new", "-d", "-s", "other"]);
    user.run(&["new", "--window", "-s", "gone"]);
    user.run(&["kill", "gone"]);
    let mut window = next_window(&user);
    assert_has(&window.wait_for("Enter closes this window"), &["gone"]);
    window.send("\r");
    assert_ne!(window.wait_exit(), 0);
}

#[test]
fn the_terminal_is_the_configured_one_or_else_the_variable_or_else_one_on_the_path() {
    let mut user = desktop(HOSTS);
    let before_command = |user: &User| {
        user.run(&["connect", "--window", "web1"]);
        let words = user.home.read("arguments");
        Vec::from_iter(words.lines().take_while(|word| !word.ends_with("sessmux"))).join(" ")
    };
    assert_eq!(before_command(&user), "-e");
    install(&user, "gnome-terminal", super::RECORD);
    user.set("PATH", user.home.path().join("bin").to_str().unwrap());
    user.set("TERMINAL", "");
    assert_eq!(before_command(&user), "--");
    user.set("TERMINAL", "xterm -fa 'Big Font'");
    assert_eq!(before_command(&user), "-fa Big Font -e");
    user.config(&format!("[ui]\nterminal = '~/bin/xterm --run {{command}}'\n{HOSTS}"));
    user.set("DISPLAY", "");
    assert_eq!(before_command(&user), "--run");
}

#[test]
fn nothing_connects_without_a_display_or_a_terminal_and_a_failing_one_is_quoted() {
    let mut user = desktop(HOSTS);
    let refusal = |user: &User| user.fail(1, &["connect", "--window", "web1"]);
    user.run(&["new", "-d"]);
    install(&user, "xterm", "echo 'cannot open display' >&2; exit 3");
    user.set("TERMINAL", "no-such-terminal");
    assert_has(&refusal(&user), &["$TERMINAL", "no-such-terminal"]);
    user.set("TERMINAL", "");
    user.set("PATH", "/nowhere");
    assert_has(&refusal(&user), &["no terminal was found", "[ui]"]);
    user.set("DISPLAY", "");
    assert_has(&refusal(&user), &["DISPLAY", "WAYLAND_DISPLAY"]);
    assert_eq!(user.panes("host").len(), 1);

    user.config(&format!("[ui]\nterminal = ['~/bin/xterm']\n{HOSTS}"));
    assert_has(&refusal(&user), &["xterm failed", "cannot open display", "Workspace 1 is open"]);
    user.config("[ui]\nterminal = \"xterm 'open\"\n");
    assert_has(&user.fail(2, &["check"]), &["config.toml:2", "quotes"]);
}

#[test]
fn the_manager_opens_a_window_and_leaves_this_one_as_it_was() {
    let user = desktop(HOSTS);
    let first = user.shell();
    first.send("\x02s");
    first.wait_for("C-l window");
    first.send("web2\x0c");
    next_window(&user).wait_for("web2");
    first.wait_until("the manager to close", |screen| !screen.contains(" Hosts "));
    assert!(first.screen().contains(PROMPT.trim()) && !first.screen().contains("web2"));

    user.run(&["pick", "--window", "web1"]);
    next_window(&user).wait_for("C-o add");
}

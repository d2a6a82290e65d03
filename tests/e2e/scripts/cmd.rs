use super::{running_config, servers, switches};
use crate::user::{User, assert_has};

/// Commands of every length around one and two rows, and outputs that could mislead.
const COMMANDS: &str = r#"
local function check(command, expected)
  local output = s:cmd(command)
  assert(output == expected, ("%d columns: %q gave %q"):format(columns, command, output))
end
for _, middle in ipairs{columns, 2 * columns} do
  for length = math.max(1, middle - 22), middle + 2 do
    local word = ("abcdefghi-"):rep(100):sub(1, length)
    check("echo " .. word, word)
  end
end
check("echo " .. ("two words "):rep(60), ("two words "):rep(60):sub(1, -2))
check("echo " .. ("中文é"):rep(40), ("中文é"):rep(40))
check("true", "")
check("", "")
check("echo echo echo", "echo echo")
check("echo $", "$")
check("printf 'no line break'", "no line break")
check([[printf '\n a\t \n\n\033[31mred\033[m\n']], "\n a\t \n\nred")
check([[printf '10%%\r99%%\n']], "99%")
check([[printf 'cost: 5$ '; sleep 0.2; echo more]], "cost: 5$ more")
check("seq 3000 | tail -n 2", "2999\n3000")
s:close()
"#;

fn check_shell(profile: &str) {
    let (user, sshd) = servers("web1");
    sshd.home().write(".profile", profile);
    sshd.home().write(".inputrc", "set enable-bracketed-paste on\n");
    sshd.home().write(".bashrc", r"PS1='\[\e]0;title\a\e[1;32m\]ann@web1\[\e[m\]:\w\$ '");
    let each = "local s = connect('web1', {columns = columns})";
    user.prints(&format!("for _, columns in ipairs{{10, 20, 80, 250}} do {each} {COMMANDS} end"));
}

#[test]
fn output_is_clean_in_bash_at_any_width() {
    check_shell("LANG=C.UTF-8 exec bash");
}

#[test]
fn output_is_clean_in_dash_at_any_width() {
    check_shell("PS1='dash$ ' exec dash");
}

#[test]
fn pages_of_more_and_less_are_turned() {
    let user = User::new();
    let long: String = (1..=200).map(|n| format!("{n} {}.\n", "word ".repeat(n % 30))).collect();
    user.home.write("wide", long);
    user.home.write("long", running_config());
    user.home.write("short", "one\n\ntwo\n");
    // `more` breaks long lines itself, which nothing tells from the file's own breaks.
    user.prints(
        r#"local s = spawn{"sh", columns = 60, rows = 24, env = {PS1 = "local$ "}}
        for _, form in ipairs{"more %s", "cat %s | more", "less %s", "cat %s | less", "less -FRX %s", "less -M %s"} do
          for _, file in ipairs{"long", "short", form:find("less") and "wide" or nil} do
            local output = s:cmd(form:format(file), {timeout = 20})
            assert(output .. "\n" == io.open(file):read("a"), ("%s gave %q"):format(form:format(file), output))
            assert(s:cmd("echo next") == "next")
          end
        end"#,
    );
}

#[test]
fn a_marker_erased_by_backspaces_is_answered_once_whoever_answers() {
    let handler = "session:on('--More--', function() session:send(' ') end)";
    let trigger = "triggers = [{ on = '--More--', send = ' ' }]";
    for (rules, start) in [("", ""), ("", handler), (trigger, ""), (trigger, handler)] {
        let (user, sshd) = switches(rules);
        let script = format!("{start} print(session:cmd('show running-config')) session:cmd('x')");
        assert_eq!(user.run(&user.lua(&script, &["sw1"])), running_config());
        assert_eq!(sshd.home().read("keys").len(), 20);
        assert_eq!(sshd.home().read("typed"), "enable\nshow running-config\nx\n");
    }
}

#[test]
fn a_wait_that_a_pager_holds_up_shows_the_marker() {
    let (user, _sshd) = switches("");
    let script = "session:cmd(''); session:sendline('show running-config'); session:expect('More')
                  session:expect('end', {timeout = 0.1})";
    let error = user.fail(1, &user.lua(script, &["sw1"]));
    assert_has(&error, &["sessmux: sw1: s.lua:2: timed out", "port24\n  |  --More--"]);
}

#[test]
fn an_unusual_prompt_comes_from_the_config_or_the_call() {
    let (user, sshd) = servers("odd");
    sshd.home().write(".profile", "PS1='ready: '");
    let error = user.fail(1, &user.lua("session:cmd('true', {timeout = 0.5})", &["odd"]));
    assert_has(&error, &["a prompt before `true` (set `prompt`"]);
    user.append(".config/sessmux/config.toml", "prompt = 'ready: $'");
    let script =
        "print(session:cmd('echo a'), session:cmd('PS1=go!; echo b', {prompt = '(: |!)$'}))";
    assert_eq!(user.run(&user.lua(script, &["odd"])), "a\tb\n");
}

#[test]
fn lines_that_look_like_a_prompt_or_a_pager_and_logged_messages_mislead_no_command() {
    let user = User::new();
    user.home.write(
        "device",
        r#"printf 'core-sw1#'
        while read -r line; do
          case $line in
            slow) for piece in 'peer core-sw1#' '3\ncore-' 'sw1#' '4\nbackup (END)' '\n'; do
                    printf "$piece"; sleep 0.01
                  done; printf 'core-sw1#';;
            up) printf 'ok\ncore-sw1#\n%%LINK-3-UPDOWN: up\n';;
            down) printf 'ok\ncore-sw1#'; sleep 0.1; printf '\n%%LINK-3-UPDOWN: down\n';;
            *) printf '%s?\ncore-sw1#' "$line";;
          esac
        done"#,
    );
    let script = r#"local s = spawn{"sh", "device"}
        print(s:cmd("slow"), s:cmd("up"), s:cmd("down")) s:expect("down\n") print(s:cmd("x"))"#;
    assert_eq!(user.prints(script), "peer core-sw1#3\ncore-sw1#4\nbackup (END)\tok\tok\nx?\n");
}

#[test]
fn a_triggers_limit_is_for_each_command_and_reaching_it_is_reported() {
    let trigger =
        |limit| format!("triggers = [{{ on = '--More--', send = ' ', limit = {limit} }}]");
    let script = "for _ = 1, 2 do session:cmd('show running-config', {timeout = 3}) end";
    let (user, _sshd) = switches(&trigger(25));
    user.run(&user.lua(script, &["sw1"]));
    let (user, _sshd) = switches(&trigger(5));
    assert_has(&user.fail(1, &user.lua(script, &["sw1"])), &["its limit of 5"]);
}

use super::{show, wait_for_written, written};
use crate::user::{PROGRAM, User};

#[test]
fn colours_are_those_of_the_outer_terminal_or_else_a_default() {
    let user = User::new();
    let asker =
        r"stty raw -echo; echo ready; head -c 1; printf '\033]11;?\007\033]4;1;?\033\\'; cat -v";
    let terminal = user.terminal(&["new", "--", "sh", "-c", asker]);
    terminal.wait_for("ready");
    terminal.send("\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\x");
    terminal.wait_for(r"x^[]11;rgb:fdfd/f6f6/e3e3^G^[]4;1;rgb:cdcd/0000/0000^[\");
    user.run(&["tab", "--", "sh", "-c", &asker.replace("head -c 1", "echo later")]);
    terminal.wait_until("the same answer", |it| it.contains("later") && it.contains("fdfd/f6f6"));
    assert_eq!(written(&terminal).matches("\x1b]11;?").count(), 1);
}

#[test]
fn late_replies_are_no_keys_even_after_the_prefix() {
    let user = User::new();
    let terminal = show(&user, "");
    terminal.send("a\x1b]10;rgb:dd");
    terminal.wait_for("ready a");
    terminal.send("dd/dddd/dddd\x07b\x02\x1b[?62;4c\x1b[?1u\x02c");
    terminal.wait_for("ready ab^Bc");
}

#[test]
fn no_reply_is_left_for_the_shell_by_a_client_that_ends_at_once() {
    let user = User::new();
    let script = format!("{PROGRAM} new -- true; echo over; read line; echo \"<$line>\"");
    let terminal = user.terminal_of(&["sh", "-c", &script], 80, 24);
    terminal.wait_for("over");
    terminal.send("x\r");
    terminal.wait_for("<x>");
}

#[test]
fn a_pane_that_shows_may_copy_and_none_may_read() {
    let user = User::new();
    let terminal = show(&user, "");
    let hidden = r"printf '\033]52;c;aGlkZGVu\007done'; exec cat";
    user.run(&["tab", "-d", "--", "sh", "-c", hidden]);
    user.wait_in("%1", "done");
    terminal.send("\x02n");
    terminal.wait_for("done");
    let copier =
        r"stty raw -echo; head -c 1; printf '\033]52;c;AxVzZWVu\007\033]52;c;?\007'; cat -v";
    user.run(&["tab", "--", "sh", "-c", &format!("echo third; {copier}")]);
    terminal.wait_for("third");
    terminal.send("<");
    terminal.wait_for("sh %2 copied 4 bytes");
    wait_for_written(&terminal, "\x1b]52;c;c2Vlbg==\x07");
    terminal.send("\x02]>");
    terminal.wait_for("<seen>");
    assert_eq!(written(&terminal).matches("\x1b]52;").count(), 1);
}

#[test]
fn copying_by_panes_can_be_switched_off() {
    let user = User::new();
    user.config("[ui]\npane_clipboard = false\n");
    let terminal = user.shell();
    terminal.send("printf '\\033]52;c;c2Vlbg==\\007%s\\n' $((6*7))\r");
    terminal.wait_for("42\n");
    assert!(!written(&terminal).contains("\x1b]52;"));
}

use sessmux_harness::{Sshd, wait_until};

use super::connect;
use crate::user::{User, assert_has, paste};

#[test]
fn an_encoding_works_both_ways_a_byte_at_a_time() {
    for (encoding, text, bytes) in [
        ("gb2312", "中文", &b"\xd6\xd0\xce\xc4"[..]),
        ("latin-1", "café", b"caf\xe9"),
        ("utf-8", "é", b"\xc3\xa9"),
    ] {
        let more = format!("encoding = '{encoding}'\nlog = '~/log'");
        let (user, _socket, terminal, device) = connect("tcp", &more);
        bytes.iter().for_each(|byte| device.send([*byte]));
        device.send(b"<\xff>\r\n");
        let shown = format!("{text}<{}>", if encoding == "latin-1" { 'ÿ' } else { '\u{fffd}' });
        terminal.wait_for(&shown);
        terminal.send(text);
        device.expect(bytes);
        terminal.send(paste((text.repeat(3000) + ".").as_bytes()));
        assert!(device.read_until(".") == [&bytes.repeat(3000)[..], b"."].concat());
        wait_until("the log", || user.home.read("log").contains(&shown));
    }
}

#[test]
fn an_encoded_255_is_escaped_for_telnet() {
    let (_user, _socket, terminal, device) = connect("telnet", "encoding = 'cp1251'\nenter = 'cr'");
    terminal.send("я\r");
    device.expect(b"\xff\xff\r\0");
    device.send(b"<\xff\xff>");
    terminal.wait_for("<я>");
}

#[test]
fn keys_and_line_ends_are_the_hosts_own_and_the_echo_hides_passwords() {
    let more = "backspace = 'ctrl-h'\nenter = 'crlf'\nlocal_echo = true\nimplicit_cr = true\n\
                password_prompt = 'Sesame> $'";
    let (_user, _socket, terminal, device) = connect("tcp", more);
    device.send("one\ntwo\n> ");
    terminal.wait_for("one\ntwo\n>");
    terminal.send("shx\x7fow\r");
    device.expect("shx\x08ow\r\n");
    device.send("Password: ");
    terminal.wait_for("> show\nPassword:");
    terminal.send("hunter2\r");
    device.expect("hunter2\r\n");
    device.send("ok");
    terminal.wait_for("Password:\nok");
    device.send("\nSesame> ");
    terminal.wait_for("Sesame>");
    terminal.send("hunter3\r");
    device.expect("hunter3\r\n");
    device.send("open");
    terminal.wait_for("Sesame>\nopen");
}

#[test]
fn ssh_and_local_hosts_take_the_same_settings() {
    let user = User::new();
    let settings = "term = 'vt100'\nencoding = 'gbk'\nbackspace = 'ctrl-h'\n";
    user.config(&format!("[defaults]\n{settings}[hosts.here]\nprotocol = 'local'\n"));
    let _sshd = user.serve("web1", Sshd::builder().authorize(&user.key()));
    let terminal = user.terminal(&["connect", "web1"]);
    terminal.wait_for(Sshd::PROMPT);
    terminal.resize(100, 30);
    user.wait_for_panes("columns", &[100]);
    terminal.send(
        "echo $TERM $(stty size); printf '\\326\\320\\n'; stty -a | grep -w erase; od -An -tx1\r",
    );
    assert_has(&terminal.wait_for("erase = ^H"), &["vt100 29 100\n中"]);
    terminal.send("文x\x7f\r\x04");
    terminal.wait_for("ce c4 0a");
    user.run(&["connect", "-d", "here"]);
    user.run(&["send", "-t", "here", "--enter", "printf \"$TERM\\326\\320\""]);
    user.wait_in("here", "vt100中");
}

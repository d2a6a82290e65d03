use sessmux_harness::Keepass;

use super::{field, servers};
use crate::user::{User, assert_has};

const MARKER: &str = "tr0ub4dor&3";

#[test]
fn a_secret_echoed_byte_by_byte_is_masked_wherever_it_leaves() {
    let mut user = User::new();
    user.set("PW", MARKER);
    user.home.write(
        "echo.sh",
        r#"stty -echo; echo "[$PW]"; read -r x
        printf %s "$x" | fold -w 1 | while read -r c || [ "$c" ]; do printf '\033[1m%s' "$c"; sleep 0.01; done
        echo ' end'; read x"#,
    );
    let script = r#"local pw = secret{env = "PW"}
        local s = spawn{"sh", "echo.sh"}
        s:expect([=[\[\]\n]=]); s:sendline(pw)
        local text = s:expect(" end").before
        io.open("exact", "w"):write(text):close()
        print(pw, ("%s"):format(pw), pcall(function() return "a" .. pw end))
        print(text); io.stderr:write(text, "\n"); os.execute("cat exact; echo")
        for character in text:gmatch(".") do io.write(character) end
        error(text .. select(2, pcall(s.expect, s, text, {timeout = 0})))"#;
    for options in [&["--debug"][..], &["--debug", "--json"]] {
        let output = user.output(&user.lua(script, options));
        let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_has(
            &all,
            &["cannot be joined", "[sh] sent", "[sh] got", "[sh] matched / end/", "| *** end"],
        );
        assert!(!all.contains("tr0") && !all.contains("dor&"), "{all}");
        assert!(!all.lines().any(|line| line.contains("got \"4")), "{all}");
    }
    assert_eq!(user.home.read("exact"), MARKER);
}

#[test]
fn a_source_is_fetched_when_first_sent_and_once_for_all_hosts() {
    let (user, sshd) = servers("web[1-3]");
    user.home.write("pw", "from-file\n");
    user.append(".config/sessmux/config.toml", "password = { file = '~/pw' }");
    let script = r#"secret{command = "echo never >> runs"}
        for _, it in ipairs{secret{command = "echo once >> runs; echo from-command"}, host.password, secret{ask = "Token:"}} do
          session:sendline("read x; echo $x >> got; echo do''ne"); session:sendline(it); session:expect("done")
        end"#;
    let mut terminal = user.terminal(&user.lua(script, &["web*"]));
    terminal.wait_for("Token:");
    terminal.send("from-user\r");
    assert_eq!(terminal.wait_exit(), 0, "{}", terminal.screen());
    assert_eq!(user.home.read("runs"), "once\n");
    for value in ["from-command", "from-file", "from-user"] {
        assert_eq!(sshd.home().read("got").matches(value).count(), 3);
    }
    let reports = user.reports("session:send(secret{ask = true})", &["web1"]);
    assert_has(field(&reports, "error")[0], &["s.lua:1: there is no terminal to ask"]);
}

#[test]
fn programs_do_not_inherit_the_variables_of_secrets() {
    let mut user = User::new();
    user.config("[hosts.here]\nprotocol = 'local'\npassword = { env = 'PW' }");
    user.set("PW", MARKER);
    let script = r#"os.execute("echo a$PW"); print(spawn{"sh", "-c", "echo b$PW"}:expect("b.*\n")[0])
                    print(connect("here"):cmd("echo c$PW"))"#;
    assert_eq!(user.prints(script), "a\nb\n\nc\n");
}

#[test]
fn any_field_comes_from_keepass() {
    let mut user = User::new();
    let fields = [("Password", "hunter2"), ("otp", "otpauth://totp/a?secret=JBSWY3DPEHPK3PXP")];
    Keepass::create(&user.home, Some(MARKER), None, &Keepass::entry("switch1", &fields));
    user.config("[vaults.work]\npath = '~/vault.kdbx'\npassword = { env = 'PW' }");
    user.set("PW", MARKER);
    let script = r#"local s = spawn{"sh", "-c", "read a; read b; echo $a $b."}
        s:sendline(secret{keepass = "switch1"})
        s:sendline(secret{keepass = "switch1", field = "totp", vault = "work"})
        print(s:expect([[hunter2 \d{6}\.]])[0])"#;
    assert_eq!(user.prints(script), "*** ***.\n");
    assert_has(&user.raises("secret{keepass = 'a', vault = 'wrok'}"), &["s.lua:1: ", "work"]);
}

#[test]
fn a_secret_that_wraps_on_the_screen_is_masked() {
    let mut user = User::new();
    user.set("PW", MARKER);
    let script = r#"local s = spawn{"sh", "-c", "printf 'a long line\\npw '; read x", columns = 8, rows = 5}
        s:expect("pw "); s:sendline(secret{env = "PW"}); s:wait(); io.write(s:screen())"#;
    assert_eq!(user.prints(script).trim_end(), "a long l\nine\npw ***");
}

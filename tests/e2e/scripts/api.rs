use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::user::{PROGRAM, User, assert_has};

#[test]
fn matches_have_groups_and_misses_have_reasons() {
    let output = User::new().prints(
        r#"local s = spawn{"sh", "-c", [[printf 'a\n\033[1mv\033[m1.2 ok\n'; read x; echo "<$x>"; exit 7]]}
        local m = s:expect({"never", [[v(\d)\.(?<minor>\d)(x)? ]]})
        print(m[0], m[1], m[2], m.minor, m[3], m.before, m.index)
        print(s:try_expect("never", {timeout = 0.05}))
        s:send(4); s:sendline("2")
        print(s:expect("<(.*)>")[1], s:try_expect("never"))
        print(s:wait(), s:screen():match("v1.2 ok"))"#,
    );
    assert_eq!(output, "v1.2 \t1\t2\t2\tnil\ta\n\t2\nnil\ttimeout\n42\tnil\teof\n7\tv1.2 ok\n");
}

#[test]
fn a_miss_tells_the_line_the_session_the_pattern_and_the_output() {
    let user = User::new();
    let start = "local s = spawn{'sh', '-c', 'echo one; echo two; read x'}\n\
                 s:expect('two'); s.timeout = 0.1\n";
    let error = "s.lua:3: sh: timed out after 100ms waiting for /six/; the last output was:\n  | one\n  | two\n";
    assert_eq!(user.raises(&format!("{start}s:expect('six')")), format!("sessmux: {error}"));
    let caught = format!("{start}print(select(2, pcall(s.expect, s, 'six')) .. '')");
    assert_eq!(user.prints(&caught), error);
}

#[test]
fn mistakes_are_named_in_one_line() {
    let user = User::new();
    for (mistake, message) in [
        ("s:expect('a', {timout = 1})", "no option \"timout\"; did you mean timeout?"),
        ("s:expect('a', 5)", "must be a table of timeout, not 5"),
        ("s:expect{'a', timeout = 1}", "in a second table"),
        ("s:expect('a', {timeout = -1})", "0 or more, not -1"),
        ("s:expect('(')", "/(/ is not valid: unclosed group"),
        ("s:expect()", "a pattern must be a string, not nil"),
        ("s.send('a')", "with a colon"),
        ("s:sendline(nil)", "must be a string, not nil"),
        ("s:cmd('a\\nb')", "one line"),
        ("s:on('x*', print)", "matches empty text"),
        ("s:close(); s:send('a')", "cat: the session was closed"),
        ("s:wait{timeout = 0.01}", "waiting for its end"),
        ("spawn('ls')", "as in spawn{"),
        ("spawn{'no-such-program'}", "cannot run no-such-program"),
        ("spawn{'ls', columns = 0}", "from 1 to 2000"),
        ("connect('web*')", "web*"),
        ("secret{env = 'A', file = 'b'}", "takes one of"),
        ("sleep('soon')", "a number of seconds"),
        ("io.open(nil)", "a path must be a string"),
        ("io.open('a', 'z')", "invalid mode"),
        ("error({})", "with a table value"),
        ("assert(false, 'no')", ": no"),
        ("coroutine.yield()", "outside a coroutine"),
        ("local function f() f() end f()", "stack overflow"),
    ] {
        let error = user.raises(&format!("local s = spawn{{'cat'}}\n{mistake}"));
        assert_has(&error, &["sessmux: s.lua:2: ", message]);
        assert!(error.lines().count() == 1 && !error.contains("(sessmux)"), "{error}");
    }
}

#[test]
fn handlers_fire_in_every_wait_and_may_not_wait_themselves() {
    let user = User::new();
    let output = user.prints(
        r#"local s = spawn{"sh", "-c", "for n in 1 2 3; do echo ask$n; read x; echo got$x; read x; done"}
        local seen = {}
        s:on([[ask(\d)]], function(m) seen[#seen + 1] = m[1]; s:sendline(m[1]) end)
        s:expect("got1"); s:sendline()
        while #seen < 2 do sleep(0.01) end
        s:expect("got2"); s:sendline()
        s:on("got3", function() s:sendline() end)
        print(s:wait(), table.concat(seen))"#,
    );
    assert_eq!(output, "0\t123\n");
    let error = user.raises(
        "local s = spawn{'echo', 'hi'}\ns:on('hi', function()\ns:expect('x') end)\ns:wait()",
    );
    assert_has(&error, &["s.lua:4: ", "s.lua:3: a handler may send, but cannot wait"]);
}

#[test]
fn waits_work_in_coroutines_callbacks_and_modules() {
    let user = User::new();
    user.home.write("lib/cat.lua", "local s = spawn{'cat'}; sleep(0.01); return s");
    user.home.write(
        "lib/main.lua",
        r#"local s = require("cat")
        local function echo(text) s:sendline(text); return s:expect(text .. "\n")[0]:sub(1, -2) end
        local function letters()
          return coroutine.wrap(function()
            for _, letter in ipairs{"a", "b"} do
              for _ = 1, 300000 do end
              coroutine.yield(echo(letter))
            end
          end)
        end
        local outer = coroutine.create(function(first)
          for letter in letters() do first = coroutine.yield(first .. letter, nil) end
          return "end"
        end)
        for _, word in ipairs{"1", "2", "3"} do print(coroutine.resume(outer, word)) end
        print(("xy"):gsub(".", echo))
        print(("xy"):gsub(".", letters()))"#,
    );
    let expected = "true\t1a\tnil\ntrue\t2b\tnil\ntrue\tend\nxy\t2\nab\t2\n";
    assert_eq!(user.run(&["run", "lib/main.lua"]), expected);
}

#[test]
fn a_script_may_have_a_shebang_a_bom_and_crlf() {
    let user = User::new();
    let error =
        user.raises("\u{feff}#!/usr/bin/env -S sessmux run\r\nlocal a = 1\r\nerror('x')\r\n");
    assert_eq!(error, "sessmux: s.lua:3: x\n");
    let path =
        user.home.write("greet", "#!/usr/bin/env -S sessmux run\nprint(session, #args, args[2])");
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let shell = format!("os.execute([[PATH={folder}:$PATH ./greet -- a '-b c']])");
    assert_eq!(user.prints(&shell), "nil\t2\t-b c\n");
}

#[test]
fn compiled_chunks_and_endless_memory_are_refused() {
    let user = User::new();
    let dump = "local code = string.dump(function() end); io.open('c.lua', 'w'):write(code):close()
                print(load(code, 'c', 'b')); print(loadfile('c.lua', 'b')); print(pcall(require, 'c'))";
    assert_eq!(user.prints(dump).matches("attempt to load a binary chunk").count(), 3);
    assert_has(&user.fail(2, &["run", "c.lua"]), &["c.lua is compiled"]);
    assert_has(&user.fail(2, &["run", "none.lua"]), &["cannot read the script none.lua"]);
    assert_has(&user.raises("local text = ('x'):rep(1500 << 20)"), &["a script may use 1 GiB"]);
}

#[test]
fn before_holds_70_mib() {
    let output = User::new().prints(
        r#"local s = spawn{"sh", "-c", "yes $(printf %01023d 0) | head -n 71680; echo end"}
        print(#s:expect("end\n", {timeout = 300}).before)"#,
    );
    assert_eq!(output, format!("{}\n", 70 << 20));
}

#[test]
fn ten_thousand_round_trips_lose_nothing() {
    let output = User::new().prints(
        r#"local s = spawn{"sh", "-c", "stty raw -echo; echo up; exec cat"}; s:expect("up\n")
        for i = 1, 10000 do s:send("n" .. i .. ";"); assert(s:expect([[^n(\d+);]])[1] == tostring(i)) end
        print("done")"#,
    );
    assert_eq!(output, "done\n");
}

#[test]
fn the_last_input_arrives_and_programs_do_not_outlive_the_script() {
    let user = User::new();
    let output = user.prints(
        r#"local deaf = spawn{"sh", "-c", "trap '' HUP TERM; echo $$ > deaf; echo up; exec sleep 100"}
        deaf:expect("up")
        local s = spawn{"sh"}; s:sendline("exit 3"); s:close(); print(s:wait())
        s = spawn{"sleep", "100"}; s:close(); print(s:wait())
        s = spawn{"sh"}; s:cmd("true"); s:sendline("echo last > words")"#,
    );
    assert_eq!(output, "3\nnil\tkilled by signal HUP\n");
    assert_eq!(user.home.read("words"), "last\n");
    assert!(!Path::new("/proc").join(user.home.read("deaf").trim()).exists());
}

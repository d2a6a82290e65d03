use std::fs::File;

use crate::user::User;

#[test]
fn exit_passes_every_pcall_and_flushes_files() {
    let user = User::new();
    let script = "file = io.open('kept', 'w'); file:write('all'); io.write('a')
                  pcall(coroutine.wrap(function() pcall(os.exit, 3); print('b') end)); print('c')";
    let output = user.output(&user.lua(script, &[]));
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &b"a"[..]));
    assert_eq!(user.home.read("kept"), "all");
    assert_eq!(user.prints("os.exit(true); print('never')"), "");
}

#[test]
fn commands_and_pipes_act_as_in_lua() {
    let user = User::new();
    let output = user.prints(
        r#"print(os.execute("echo out; exit 3")); print(os.execute("kill -9 $$"))
        local pipe = io.popen("printf ' 12.5 a\nb\ncdefg'")
        print(pipe:read("n", "l", "L", 2, "a", "l")); print(io.type(pipe), pipe:close())
        local count = 0; for _ in io.popen("seq 50000"):lines() do count = count + 1 end; print(count)
        io.output("file"); io.write(1, " ", 2.5); io.close(); io.output(io.stdout)
        for line in io.lines("file") do print(line) end
        io.popen("tr a-z A-Z", "w"):write("last")"#,
    );
    let expected = "out\nnil\texit\t3\nnil\tsignal\t9\n12.5\t a\tb\n\tcd\tefg\tnil\nfile\ttrue\texit\t0\n50000\n1 2.5\nLAST";
    assert_eq!(output, expected);
}

#[test]
fn every_host_reads_all_of_standard_input() {
    let user = User::new();
    user.config("[hosts.'h[1-2]']\nprotocol = 'local'");
    let input = File::open(user.home.write("input", "line\n".repeat(100_000))).unwrap();
    let script = "print(io.read(), #io.read('a'), io.read())";
    let output = user.command(&user.lua(script, &["h*", "--fanout", "1"])).stdin(input).output();
    assert_eq!(output.unwrap().stdout, b"h1: line\t499995\tnil\nh2: line\t499995\tnil\n");
}

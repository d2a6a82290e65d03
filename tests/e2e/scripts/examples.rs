use std::os::unix::fs::PermissionsExt;

use super::{running_config, servers, switches};
use crate::user::{User, assert_has};

const PASSWD: &str = r#"#!/bin/sh
ask() { stty -echo; printf '%s' "$1"; read -r answer; stty echo; echo; }
echo 'Changing password for tester.'
ask 'Current password: '
[ "$answer" = old-secret ] || { echo 'passwd: Authentication token manipulation error'; exit 10; }
ask 'New password: '; new=$answer
while [ ${#new} -lt 8 ]; do echo 'BAD PASSWORD: too short'; ask 'New password: '; new=$answer; done
ask 'Retype new password: '
[ "$answer" = "$new" ] && echo "$new" >> ~/changed
"#;

fn example(name: &str) -> String {
    format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn backup_saves_every_line_of_each_switch() {
    let (user, _sshd) = switches("");
    user.home.write("configs/sw1.cfg", "old");
    let output = user.run(&["run", &example("backup.lua"), "sw*", "--", "configs"]);
    assert_has(&output, &["sw2: saved 500 lines to configs/sw2.cfg"]);
    for name in ["sw1", "sw2"] {
        assert_eq!(user.home.read(format!("configs/{name}.cfg")), running_config());
    }
}

#[test]
fn rotate_password_changes_all_and_stops_at_a_refusal() {
    let (mut user, sshd) = servers("web[1-4]");
    let passwd = sshd.home().write("passwd", PASSWD);
    std::fs::set_permissions(passwd, PermissionsExt::from_mode(0o755)).unwrap();
    // A function, so that nothing can fall through to the system's own.
    sshd.home().write(".profile", "PS1='remote$ '; passwd() { ~/passwd; }");
    user.append(".config/sessmux/config.toml", "password = { env = 'OLD' }");
    let arguments = ["run", "--canary", "1", &example("rotate-password.lua"), "web*"];
    for (old, new, complaint) in
        [("wrong", "new-secret", "manipulation"), ("old-secret", "tiny", "BAD PASSWORD")]
    {
        user.set("OLD", old);
        user.set("NEW_PASSWORD", new);
        assert_has(&user.fail(1, &arguments), &[complaint, "3 of 4 skipped"]);
    }
    user.set("NEW_PASSWORD", "new-secret");
    assert_eq!(user.run(&arguments).matches(": changed").count(), 4);
    assert_eq!(sshd.home().read("changed"), "new-secret\n".repeat(4));
}

#[test]
fn smoke_passes_on_a_shell_and_fails_on_something_else() {
    let user = User::new();
    assert_eq!(user.run(&["run", &example("smoke.lua"), "--", "dash"]), "ok\n");
    assert_has(
        &user.fail(1, &["run", &example("smoke.lua"), "--", "false"]),
        &["exited with status 1"],
    );
}

#[test]
fn the_config_passes_check() {
    let user = User::new();
    user.home.write("work.kdbx", "");
    user.run(&["--config", &example("config.toml"), "check"]);
}

#[test]
fn the_annotations_name_all_of_the_api() {
    let (user, _sshd) = servers("web1");
    let script = r#"
        local standard = " assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs pcall print \z
          rawequal rawget rawlen rawset require select setmetatable tonumber tostring type warn xpcall \z
          _G _VERSION coroutine debug io math os package string table utf8 "
        for name, value in pairs(_G) do
          if not standard:find(" " .. name .. " ") then
            print(type(value) == "function" and "function " .. name .. "(" or name .. " = ")
          end
        end
        for name in pairs(getmetatable(session).__index) do print("function Session:" .. name .. "(") end
        for _, it in ipairs{session, host} do for name in pairs(it) do print("---@field " .. name .. " ") end end"#;
    let starts = user.run(&user.lua(script, &["web1"]));
    let annotations = std::fs::read_to_string(example("sessmux.lua")).unwrap();
    starts.lines().for_each(|start| assert_has(&annotations, &[&format!("\n{start}")]));
    assert_eq!(annotations.matches("\nfunction ").count(), starts.matches("function ").count());
    user.run(&["run", &example("sessmux.lua")]);
}

#!/usr/bin/env -S sessmux run --timeout 60
-- A CI check that an interactive shell starts, computes, survives Ctrl-C and exits with its status.
--
--     sessmux run smoke.lua -- SHELL

local s = spawn { args[1] or "sh", env = { PS1 = "ready> ", ENV = "" } }
assert(s:cmd("echo $((6 * 7))") == "42")

s:sendline("sh -c 'echo sleep$((1 + 1)); exec sleep 100'")
s:expect("sleep2\n")
s:send("\3")
assert(s:cmd("echo $?") == "130")

s:sendline("exit 3")
assert(s:wait { timeout = 10 } == 3)
print("ok")

#!/usr/bin/env -S sessmux run
-- Changes the user's password on each host, from the stored one to one that is asked for once.
--
--     sessmux run --canary 1 --batch 10 rotate-password.lua @prod

local s = assert(session, "name the hosts after the script")
local old = host.password or secret { ask = "Current password:" }
local new = os.getenv("NEW_PASSWORD") and secret { env = "NEW_PASSWORD" } or secret { ask = "New password:" }

s:cmd("export LC_ALL=C")
s:sendline("passwd; echo status=$?")

-- Each question is answered once, so that a refusal never becomes a lockout.
local questions = { "(?i)(current|old).*password: $", "(?i)(retype|again).*: $", "(?i)new.*password: $" }
local answers = { old, new, new }
while true do
  local m = s:expect({ questions[1], questions[2], questions[3], [[status=(\d+)\n]] })
  if m.index == 4 then
    assert(m[1] == "0", "passwd failed:" .. m.before)
    break
  end
  assert(answers[m.index], "passwd asks again:" .. m.before)
  s:sendline(answers[m.index])
  answers[m.index] = nil
end
print("changed")

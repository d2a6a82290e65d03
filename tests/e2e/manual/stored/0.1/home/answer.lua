#!/usr/bin/env -S sessmux run
local s = assert(session, "name hosts after the script, or a pane with -t")

s:expect([[[$#] ?$]])
s:sendline("echo $((6 * 7))")
s:try_expect([[[$#] ?$]])

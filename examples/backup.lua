#!/usr/bin/env -S sessmux run
-- Saves each switch's config as FOLDER/NAME.cfg. `cmd` turns the pages at --More-- by itself.
--
--     sessmux run backup.lua @switches -- FOLDER

local s = assert(session, "name the switches after the script")
local folder = args[1] or "."

local config = s:cmd("show running-config", { timeout = 120 })
-- A refusal or a cut-off listing must not replace a good backup.
assert(config:find("\nend%s*$"), "this is no whole config: " .. config:sub(-200))

local path = folder .. "/" .. host .. ".cfg"
local file = assert(io.open(path .. ".new", "w"))
assert(file:write(config, "\n"))
assert(file:close())
assert(os.rename(path .. ".new", path))
print(("saved %d lines to %s"):format(select(2, config:gsub("\n", "")) + 1, path))

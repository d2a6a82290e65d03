-- Sessions, hosts and secrets.
local native = ...
local guarded, give_way = native.guarded, native.give_way
local error, setmetatable, type = error, setmetatable, type
local handles = setmetatable({}, { __mode = "k" })
local sources = setmetatable({}, { __mode = "k" })

local secret_meta = {
  __name = "secret",
  __tostring = function() return "***" end,
  __concat = function() error("a secret cannot be joined to text; send it by itself", 2) end,
}

local function opaque(source)
  local value = setmetatable({}, secret_meta)
  sources[value] = source
  return value
end

secret = guarded(function(options) return opaque(native.secret(options)) end)

local function name_of(value)
  if type(value) == "string" or type(value) == "number" then return value end
  if type(value) == "table" and value.name then return value.name end
  error("attempt to concatenate a " .. type(value) .. " value", 3)
end

local function joined(left, right) return name_of(left) .. name_of(right) end

local methods = {}
local session_meta = {
  __name = "session",
  __index = methods,
  __tostring = name_of,
  __concat = joined,
  __close = function(self, problem)
    -- After an error, the script's end hangs up with no logout steps.
    if problem == nil then methods.close(self) end
  end,
}

local function new_session(handle)
  local name, prompt = native.describe(handle)
  local self = setmetatable({ name = name, prompt = prompt, timeout = 10, cmd_timeout = 30 }, session_meta)
  handles[self] = handle
  return self
end

local function method(name, action)
  local misuse = "call it on a session, with a colon: s:" .. name .. "(...)"
  methods[name] = guarded(function(self, ...) return action(handles[self] or error(misuse, 0), self, ...) end)
end

for name, ending in pairs { send = "", sendline = "\r" } do
  method(name, function(handle, _, ...)
    -- `s:sendline()` is Enter, but `s:sendline(nil)` is a mistake.
    local text, more = ...
    if select("#", ...) == 0 then text = "" end
    if type(more) == "string" or sources[more] then error(name .. " takes one string or secret", 0) end
    if sources[text] then return native.send_secret(handle, sources[text], ending) end
    native.send(handle, text, ending)
    -- The text is only queued. Once it is written, the far end works while we prepare to wait.
    give_way()
  end)
end

for name, may_miss in pairs { expect = false, try_expect = true } do
  method(name, function(handle, self, patterns, options)
    return native.expect(handle, patterns, options, self.timeout, may_miss)
  end)
end

method("cmd", function(handle, self, command, options)
  if sources[command] then error("a command cannot be a secret; use sendline", 0) end
  return native.cmd(handle, command, options, self.cmd_timeout, self.prompt)
end)

method("on", function(handle, _, pattern, handler)
  if type(handler) ~= "function" then error("a handler must be a function, not " .. type(handler), 0) end
  native.on(handle, pattern, function(match) return native.attempt(handler, match) end)
end)

method("wait", function(handle, _, options) return native.wait(handle, options) end)
for _, name in ipairs { "screen", "interact", "close" } do
  method(name, function(handle) return native[name](handle) end)
end

connect = guarded(function(name, options)
  return new_session(native.connect(type(name) == "table" and name.name or name, options))
end)

spawn = guarded(function(words) return new_session(native.spawn(words)) end)
sleep = guarded(native.sleep)
args, host, session = native.args, native.host, native.session and new_session(native.session)
if host then
  host.password = host.password and opaque(host.password)
  setmetatable(host, { __name = "host", __tostring = name_of, __concat = joined })
end

function native.main(script)
  return native.attempt(script, table.unpack(native.args)) or native.attempt(native.finish_pipes)
end

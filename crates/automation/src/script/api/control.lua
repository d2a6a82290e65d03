-- Errors, and coroutines that let waits and the scheduler's yields through.
local native = ...
local error, raw_pcall, raw_xpcall, select, type = error, pcall, xpcall, select, type
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local running, can_yield, close = coroutine.running, coroutine.isyieldable, coroutine.close
local block, explain, is_ending = native.block, native.explain, native.is_ending
local find, tostring = string.find, tostring

for name, wait in pairs(native.waiting) do
  native[name] = function(...)
    if can_yield() then return wait(...) end
    return block(wait, ...)
  end
end

-- Lets other tasks run, where Lua can.
function native.give_way()
  if can_yield() then yield() end
end

local function checked(ok, ...)
  if ok then return ... end
  error(explain((...)), 0)
end

-- Any error of `action` becomes a plain string that starts with the script's line.
function native.guarded(action)
  return function(...) return checked(raw_pcall(action, ...)) end
end

-- Nothing keeps the error that ends a script.
local function relayed(ok, ...)
  if not ok and is_ending() then error((...), 0) end
  return ok, ...
end
native.relayed = relayed

function pcall(...) return relayed(raw_pcall(...)) end

function xpcall(action, handler, ...)
  if type(handler) ~= "function" then error("the handler of xpcall must be a function", 2) end
  -- The error that ends a script comes from a hook, where no other hook could stop the handler.
  local function handle(problem)
    if is_ending() then return problem end
    return handler(problem)
  end
  return relayed(raw_xpcall(action, handle, ...))
end

local function in_words(problem)
  local meta = getmetatable(problem)
  if type(problem) == "number" or type(meta) == "table" and meta.__tostring then
    problem = tostring(problem)
  end
  if type(problem) == "string" and find(problem, "^[^(\n][^\n]-:%d+: ") then return problem end
  return explain(problem)
end

-- Gives the error of `action` as text, or nothing.
function native.attempt(action, ...)
  local ok, problem = raw_xpcall(action, in_words, ...)
  if not ok then return problem end
end

-- The script's own yields carry this mark. Any other is passed outward, and then resumed.
local OWN = {}
local own = setmetatable({}, { __mode = "k" })

local function passed(thread, ok, ...)
  if not ok or coroutine.status(thread) == "dead" then return ok, ... end
  if ... == OWN then return true, select(2, ...) end
  if not can_yield() then
    return block(function() return passed(thread, resume(thread)) end)
  end
  yield(...)
  return passed(thread, resume(thread))
end

function coroutine.create(action)
  if type(action) ~= "function" then error("a coroutine is made from a function", 2) end
  local thread = create(action)
  own[thread] = true
  return thread
end

function coroutine.resume(thread, ...)
  if type(thread) ~= "thread" then error("only a coroutine can be resumed", 2) end
  if not own[thread] then return false, "cannot resume non-suspended coroutine" end
  return relayed(passed(thread, resume(thread, ...)))
end

function coroutine.yield(...)
  if not own[running()] then error("attempt to yield from outside a coroutine", 2) end
  return yield(OWN, ...)
end

local function unwrapped(thread, ok, ...)
  if ok then return ... end
  if coroutine.status(thread) == "dead" then close(thread) end
  error((...), 0)
end

function coroutine.wrap(action)
  local thread = coroutine.create(action)
  return function(...) return unwrapped(thread, passed(thread, resume(thread, ...))) end
end

function coroutine.close(thread) return relayed(close(thread)) end

function coroutine.running()
  local thread = running()
  return thread, not own[thread]
end

function coroutine.isyieldable() return own[running()] == true and can_yield() end

debug = {}

function debug.traceback(message)
  if message ~= nil and type(message) ~= "string" then return message end
  local lines = "stack traceback:\n\t" .. table.concat(native.places(), "\n\t")
  return message and message .. "\n" .. lines or lines
end

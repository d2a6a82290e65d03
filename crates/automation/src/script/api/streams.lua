-- Stand-ins for Lua's files, for the standard streams and for pipes, whose reads and writes wait.
local native = ...
local guarded, concat, pack, unpack = native.guarded, table.concat, table.pack, table.unpack
local error, type = error, type

-- Each has `fill`, `put` or both, and perhaps `finish`. `text` from `at` on is read but not taken.
local states = setmetatable({}, { __mode = "k" })
local methods = {}
local meta = { __index = methods, __name = "FILE*" }

local function state_of(stream)
  local state = states[stream] or error("call a file's method with a colon, as in f:read()", 0)
  if state.is_closed then error("attempt to use a closed file", 0) end
  return state
end

-- Whether there is text to take.
local function filled(state)
  if state.at > #state.text then state.text, state.at = state.fill(), 1 end
  return state.at <= #state.text
end

-- Takes text until `measure` gives where it is to end in the present piece.
local function take(state, measure)
  local parts, length = {}, 0
  while filled(state) do
    local last = measure(state.text, state.at, length)
    parts[#parts + 1] = state.text:sub(state.at, last)
    length, state.at = length + #parts[#parts], state.at + #parts[#parts]
    if last then break end
  end
  return parts[1] and concat(parts)
end

local function up_to(state, pattern)
  return take(state, function(text, at)
    local found = text:find(pattern, at)
    return found and found - 1
  end)
end

local function read_one(state, format)
  if type(format) == "number" then
    return take(state, function(text, at, length)
      local last = at + format - length - 1
      return last <= #text and last or nil
    end)
  end
  local kind = type(format) == "string" and format:match("^%*?([alLn])")
  if kind == "a" then return take(state, function() return nil end) or "" end
  if kind == "n" then return up_to(state, "%S") and tonumber(up_to(state, "[^%x.xXpP+-]") or "") end
  if not kind then error("the format of a read is a, l, L, n or a count", 0) end
  local line = take(state, function(text, at) return (text:find("\n", at, true)) end)
  return kind == "l" and line and line:sub(-1) == "\n" and line:sub(1, -2) or line
end

methods.read = guarded(function(stream, ...)
  local state, results = state_of(stream), ... == nil and pack("l") or pack(...)
  if not state.fill then return nil, "it is not open for reading" end
  for index = 1, results.n do
    results[index] = read_one(state, results[index])
    if results[index] == nil then return unpack(results, 1, index) end
  end
  return unpack(results, 1, results.n)
end)

function methods.lines(stream, ...)
  local formats = pack(...)
  return function() return stream:read(unpack(formats, 1, formats.n)) end
end

methods.write = guarded(function(stream, ...)
  local state, parts = state_of(stream), pack(...)
  if not state.put then return nil, "it is not open for writing" end
  for index = 1, parts.n do
    local kind = type(parts[index])
    if kind == "table" and getmetatable(parts[index]) then
      parts[index] = tostring(parts[index])
    elseif kind ~= "string" and kind ~= "number" then
      error("what is written must be a string, not " .. kind, 0)
    end
  end
  local problem = state.put(concat(parts))
  if problem then return nil, problem end
  return stream
end)

methods.close = guarded(function(stream)
  local state = state_of(stream)
  if not state.finish then return true end
  state.is_closed = true
  return state.finish()
end)

function methods.flush(stream) return stream end

function methods.setvbuf() return true end

function methods.seek() return nil, "it is not a file on disk" end

function meta.__close(stream)
  if not states[stream].is_closed then stream:close() end
end

function native.stream(state)
  local stream = setmetatable({}, meta)
  state.text, state.at, states[stream] = "", 1, state
  return stream
end

local file_type = io.type

function io.type(file)
  local state = states[file]
  if not state then return file_type(file) end
  return state.is_closed and "closed file" or "file"
end

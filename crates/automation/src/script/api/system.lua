-- Lua's own library, made to use the caller's folder, variables and streams, and never the process's.
local native = ...
local guarded, stream = native.guarded, native.stream
local concat, pack, tostring, type = table.concat, table.pack, tostring, type
local open, lines, remove, rename = io.open, io.lines, os.remove, os.rename
local raw_load, raw_loadfile, searchpath = load, loadfile, package.searchpath

local function resolved(path)
  if type(path) == "number" then path = tostring(path) end
  if type(path) ~= "string" then error("a path must be a string, not " .. type(path), 0) end
  return (path == "" or path:sub(1, 1) == "/") and path or native.folder .. "/" .. path
end

local function writer(is_error)
  return function(text)
    if native.write(is_error, text) then native.drain() end
  end
end

local offset, put = 0, writer(false)
io.stdout, io.stderr = stream { put = put }, stream { put = writer(true) }
io.stdin = stream {
  fill = function()
    local text = native.read_stdin(offset)
    offset = offset + #text
    return text
  end,
}
local devices = { ["/dev/stdin"] = io.stdin, ["/dev/stdout"] = io.stdout, ["/dev/stderr"] = io.stderr }
local input, output, put_line = io.stdin, io.stdout, guarded(put)

function print(...)
  local parts = pack(...)
  for index = 1, parts.n do parts[index] = tostring(parts[index]) end
  put_line(concat(parts, "\t") .. "\n")
end

io.open = guarded(function(path, mode)
  if devices[path] then return devices[path] end
  return open(resolved(path), mode)
end)

io.lines = guarded(function(path, ...)
  if path == nil or devices[path] then return (devices[path] or input):lines(...) end
  return lines(resolved(path), ...)
end)

local function opened(file, mode)
  if io.type(file) then return file end
  return assert(io.open(file, mode))
end

io.input = guarded(function(file)
  input = file and opened(file, "r") or input
  return input
end)

io.output = guarded(function(file)
  output = file and opened(file, "w") or output
  return output
end)

function io.read(...) return input:read(...) end

function io.write(...) return output:write(...) end

function io.flush() return output:flush() end

function io.close(file) return (file or output):close() end

-- A command that is written to has its work still to do, so the script's end waits for it.
local unfinished = {}

io.popen = guarded(function(command, mode)
  local process = native.start(command, mode or "r")
  unfinished[process] = mode == "w" or nil
  return stream {
    fill = mode ~= "w" and function() return native.read_pipe(process) end,
    put = mode == "w" and function(text) return native.write_pipe(process, text) end,
    finish = function()
      unfinished[process] = nil
      return native.finish(process)
    end,
  }
end)

function native.finish_pipes()
  for process in pairs(unfinished) do native.finish(process) end
end

os.execute = guarded(function(command)
  if command == nil then return true end
  return native.finish(native.start(command))
end)

os.exit, os.getenv = guarded(native.exit), guarded(native.getenv)
os.remove = guarded(function(path) return remove(resolved(path)) end)
os.rename = guarded(function(from, to) return rename(resolved(from), resolved(to)) end)

function os.setlocale(locale) return (locale == nil or locale == "" or locale == "C") and "C" or nil end

-- Text only, as Lua does not check compiled chunks.
function load(chunk, name, _, ...) return native.relayed(raw_load(chunk, name, "t", ...)) end

loadfile = guarded(function(path, _, ...) return raw_loadfile(resolved(path), "t", ...) end)

function dofile(path) return assert(loadfile(path))() end

package.path = native.script_folder .. "/?.lua;" .. native.script_folder .. "/?/init.lua"
package.cpath, package.loadlib = "", nil

function package.searchpath(name, path, ...)
  return searchpath(name, (path:gsub("[^;]+", resolved)), ...)
end

package.searchers[2], package.searchers[3] = function(name)
  local path, tried = searchpath(name, (package.path:gsub("[^;]+", resolved)))
  if not path then return tried end
  local chunk, problem = raw_loadfile(path, "t")
  return chunk or error(problem, 0), path
end, nil

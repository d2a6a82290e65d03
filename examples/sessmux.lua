---@meta
-- The script API of sessmux, for the Lua language server. Keep this file beside your scripts, or
-- add its folder to `workspace.library`. Times are in seconds. Patterns are Rust's `regex`.

---It prints as ***, and can only be sent.
---@class sessmux.Secret

---`tostring` and `..` give its name.
---@class sessmux.Host
---@field name string
---@field address string
---@field port integer
---@field user string
---@field protocol string
---@field group string?
---@field tags string[]
---@field vars table<string, string>
---@field password sessmux.Secret? If one is stored.
---@operator concat(string): string

---@class sessmux.Match
---@field [integer] string? The whole match at 0, and then each group.
---@field [string] string? Named groups.
---@field before string The text between the last match and this one.
---@field index integer Which pattern matched, from 1.

---@class sessmux.Session
---@field name string That of its host or program.
---@field timeout number For `expect` and `try_expect`; 10 at first.
---@field cmd_timeout number For `cmd`; 30 at first.
---@field prompt string? The pattern for `cmd`; the host's `prompt` at first.
local Session = {}

---Types text, and no Enter.
---@param text string|number|sessmux.Secret
function Session:send(text) end

---Types text and Enter.
---@param text? string|number|sessmux.Secret
function Session:sendline(text) end

---Waits for a pattern, or for the first of several. A miss is an error.
---@param patterns string|string[]
---@param options? { timeout?: number }
---@return sessmux.Match
function Session:expect(patterns, options) end

---Like `expect`, but a miss gives nil and why.
---@param patterns string|string[]
---@param options? { timeout?: number }
---@return sessmux.Match?
---@return "timeout"|"eof"? why
function Session:try_expect(patterns, options) end

---Runs one line at the prompt. Its output has no echo, pager marks, prompt or last line break.
---@param command string
---@param options? { timeout?: number, prompt?: string }
---@return string
function Session:cmd(command, options) end

---Calls `handler` for each match during `expect`, `cmd`, `wait` and `sleep`. It may send, but not wait.
---@param pattern string
---@param handler fun(match: sessmux.Match)
function Session:on(pattern, handler) end

---The screen as text, one row a line.
---@return string
function Session:screen() end

---Hands the session to the user, until it ends or they press Ctrl-].
function Session:interact() end

---Plays the logout steps and hangs up. A live pane stays open.
function Session:close() end

---Waits for the end. Gives the exit status, or else nil and how it ended.
---@param options? { timeout?: number }
---@return integer?
---@return string? how
function Session:wait(options) end

---Set if the script was given HOSTS or a pane.
---@type sessmux.Session
session = nil

---The host of `session`, unless that is a local program.
---@type sessmux.Host
host = nil

---The words after `--`.
---@type string[]
args = {}

---Opens a session on one host, and plays its login steps.
---@param name string|sessmux.Host
---@param options? { columns?: integer, rows?: integer }
---@return sessmux.Session
function connect(name, options) end

---Starts a program on a pty, with no shell.
---@param words { [integer]: string, cwd?: string, env?: table<string, string>, columns?: integer, rows?: integer }
---@return sessmux.Session
function spawn(words) end

---Names a secret, which is fetched when it is first sent.
---@param source { env?: string, file?: string, command?: string, ask?: true|string, keepass?: string, field?: string, vault?: string }
---@return sessmux.Secret
function secret(source) end

---Waits, and calls handlers meanwhile.
---@param seconds number
function sleep(seconds) end

--- Runs `pillion serve` as a language server: starts it at the first request, and again if it dies.
local M = {}

M.protocol = 1

local START_LIMIT_MS = 30000
-- A process that dies this soon after it replaced a dead one would only die again.
local CRASH_LOOP_MS = 10000

--- One run of the process.
---@class pillion.Process
---@field client? vim.lsp.Client Set once it is initialized.
---@field terminate fun()
---@field unsent fun()[]
---@field unanswered table<fun(message: string), true>
---@field problem? string Why the plugin ended it.
---@field dismissed? boolean Whether Neovim told it to end, as :lsp stop does.
---@field successors fun()[] They run once it has ended on request.

---@type pillion.Process?
local process
local last_crash = -math.huge

--- The folder that the sidecar serves.
---@type string?
M.root = nil

---@param ended pillion.Process
---@param how string
---@return string problem
---@return boolean restart
local function explain(ended, how)
  if ended.problem then
    return ended.problem, false
  elseif not ended.client then
    return ("Pillion could not start (%s). Run :checkhealth pillion."):format(how), false
  end
  local looping = vim.uv.now() - last_crash < CRASH_LOOP_MS
  last_crash = vim.uv.now()
  if looping then
    return ("Pillion died again (%s). See :Pillion log, then :Pillion restart."):format(how), false
  end
  return ("Pillion died (%s) and was restarted. The task is kept."):format(how), true
end

---@param ended pillion.Process
---@param code integer
---@param signal integer
local function on_exit(ended, code, signal)
  if vim.v.exiting ~= vim.NIL then
    return
  end
  process = process ~= ended and process or nil
  local problem, restart
  if #ended.successors == 0 and not ended.dismissed then
    problem, restart = explain(ended, signal ~= 0 and "signal " .. signal or "exit code " .. code)
  end
  for fail in pairs(ended.unanswered) do
    fail(problem or "Pillion stopped before it answered.")
  end
  require("pillion.handlers").ended(problem)
  for _, successor in ipairs(ended.successors) do
    successor()
  end
  if restart then
    require("pillion.session").refresh()
  end
end

---@param running pillion.Process
---@param problem string
local function give_up(running, problem)
  running.problem = problem
  running.terminate()
end

---@param binary string
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
local function spawn(binary, dispatchers)
  local started
  local own = vim.tbl_extend("force", dispatchers, {
    on_exit = function(code, signal)
      vim.schedule(function()
        on_exit(started, code, signal)
      end)
      -- Neovim would add a message of its own to ours.
      dispatchers.on_exit(0, 0)
    end,
  })
  local rpc = vim.lsp.rpc.start({ binary, "serve" }, own, { cwd = M.root })
  started = { terminate = rpc.terminate, unsent = {}, unanswered = {}, successors = {} }
  process = started
  local request = rpc.request
  rpc.terminate = function()
    started.dismissed = true
    started.terminate()
  end
  rpc.request = function(method, params, callback, ...)
    started.dismissed = started.dismissed or method == "shutdown"
    return request(method, params, function(err, ...)
      -- Neovim would raise this error with a stack trace, and leave the process running.
      if err and method == "initialize" then
        return give_up(started, "Pillion could not start: " .. err.message)
      end
      callback(err, ...)
    end, ...)
  end
  vim.defer_fn(function()
    if process == started and not started.client then
      give_up(started, ("%s did not answer in %d s. Run :checkhealth pillion."):format(binary, START_LIMIT_MS / 1000))
    end
  end, START_LIMIT_MS)
  return rpc
end

---@param client vim.lsp.Client
local function on_init(client)
  local running = assert(process)
  if vim.tbl_get(client.server_capabilities, "experimental", "pillion", "protocol") ~= M.protocol then
    return give_up(running, "The plugin and the pillion program do not match. See :help pillion-install.")
  end
  running.client = client
  require("pillion.handlers").started(client)
  for _, send in ipairs(running.unsent) do
    send()
  end
end

---@return string? problem
local function start()
  local binary, problem = require("pillion.binary").find()
  if not binary then
    return problem
  end
  M.root = M.root or vim.fn.getcwd()
  vim.lsp.start({
    name = "pillion",
    cmd = function(dispatchers)
      return spawn(binary, dispatchers)
    end,
    root_dir = M.root,
    init_options = { pillion = { protocol = M.protocol } },
    handlers = require("pillion.handlers").methods,
    on_init = on_init,
    get_language_id = function(_, filetype)
      return filetype == "pillion-input" and "pillion" or filetype
    end,
  }, {
    attach = false,
    silent = true,
    reuse_client = function()
      return false
    end,
  })
  return not process and ("%s could not be run in %s. Run :checkhealth pillion."):format(binary, M.root) or nil
end

---@return vim.lsp.Client?
function M.client()
  return process and process.client
end

--- Sends the buffer changes that Neovim still holds back, which it does before any notification.
function M.flush()
  local client = M.client()
  if client then
    client:notify("$/setTrace", { value = "off" })
  end
end

--- Calls `pillion/<method>`. Exactly one of the callbacks runs; by default a failure is shown.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_failure? fun(message: string)
function M.request(method, params, on_result, on_failure)
  local function fail(message)
    (on_failure or require("pillion.ui.notice").error)(message)
  end
  local problem = not process and start()
  if problem then
    return fail(problem)
  end
  local running = assert(process)
  running.unanswered[fail] = true
  local function on_answer(err, result)
    running.unanswered[fail] = nil
    if err then
      fail(err.message)
    elseif on_result then
      on_result(result)
    end
  end
  local function send()
    M.flush()
    ---@diagnostic disable-next-line: param-type-mismatch
    running.client:request("pillion/" .. method, next(params) and params or vim.empty_dict(), on_answer)
  end
  if running.client then
    send()
  else
    table.insert(running.unsent, send)
  end
end

--- Ends the process, if there is one, and then calls `done`.
---@param done fun()
function M.stop(done)
  local running = process
  if not running then
    return done()
  end
  table.insert(running.successors, done)
  if not running.client then
    return running.terminate()
  end
  running.client:stop()
  vim.defer_fn(function()
    if process == running then
      running.terminate()
    end
  end, 5000)
end

return M

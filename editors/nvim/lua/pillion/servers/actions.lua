--- What the keys of the servers view do to the row under the cursor.
local Canvas = require("pillion.ui.canvas")
local notice = require("pillion.ui.notice")
local session = require("pillion.session")
local sidecar = require("pillion.sidecar")
local window = require("pillion.ui.window")

local M = {}

--- Sends a change, and has the view fetched again.
---@param method string
---@param params table
local function change(method, params)
  sidecar.request(method, params, function(result)
    if result and result.text then
      notice.report(result)
    end
    session.fetch_state()
  end)
end

--- Asks for one line of text. An empty one cancels.
---@param label string
---@param default? string
---@param use fun(text: string)
local function ask(label, default, use)
  vim.ui.input({ prompt = label, default = default }, function(text)
    if text and vim.trim(text) ~= "" then
      use(vim.trim(text))
    end
  end)
end

--- Switches a server, a tool or all tools. If any of them is off, all go on.
---@param row pillion.Row
---@param task? string Limits the change to this conversation.
local function switch(row, task)
  local server, off = assert(row.server), task and "offInTask" or "disabled"
  local params = { server = server.name, taskId = task }
  if row.kind == "server" then
    params.enabled = task ~= nil and server.offInTask == true or task == nil and server.state == "disabled"
  else
    params.tools, params.enabled = {}, false
    for _, tool in ipairs(row.tool and { row.tool } or server.tools or {}) do
      table.insert(params.tools, tool.name)
      params.enabled = params.enabled or tool[off] == true
    end
  end
  change("setEnabled", params)
end

---@param row pillion.Row
function M.toggle(row)
  if row.switch then
    return change("setAutoApprove", { name = row.switch, on = not assert(session.state).autoApprove[row.switch] })
  end
  switch(row)
end

---@param row pillion.Row
function M.toggle_in_task(row)
  session.with_task(function(task)
    switch(row, task.id)
  end)
end

---@param row pillion.Row
function M.always_allow(row)
  local tool = assert(row.tool)
  change(
    "setAlwaysAllow",
    { server = row.server.name, tool = tool.name, hash = tool.hash, allowed = not tool.alwaysAllowed }
  )
end

---@param row pillion.Row
function M.timeout(row)
  ask("Timeout in seconds (1 to 3600): ", tostring(row.server.timeout), function(text)
    local seconds = tonumber(text:match("^(%d%d?%d?%d?)%s*s?$"))
    if not seconds then
      return notice.error("The timeout must be a whole number of seconds, from 1 to 3600.")
    end
    change("setTimeout", { server = row.server.name, seconds = seconds })
  end)
end

---@param method string
---@return fun(row: pillion.Row)
function M.on_server(method)
  return function(row)
    change(method, { server = row.server.name })
  end
end

---@param row pillion.Row
function M.log(row)
  sidecar.request("serverLog", { server = row.server.name }, function(report)
    window.view(
      "Log of " .. row.server.name,
      Canvas.new():text(report.text ~= "" and report.text or "The log is empty.")
    )
    vim.cmd("normal! G")
  end)
end

---@param row pillion.Row
function M.schema(row)
  local json = require("pillion.servers.schema").json(row.tool.schema)
  vim.bo[window.view(row.tool.name, Canvas.new():text(json))].syntax = "json"
end

function M.add()
  ask("Name of the new server: ", nil, function(name)
    ask("Its command line or URL: ", nil, function(launch)
      if not launch:lower():match("^https?://") then
        return change("addServer", { name = name, command = launch })
      end
      local token = window.read_secret("Its token (hidden; empty for none or to sign in): ")
      if token then
        change("addServer", { name = name, url = launch, secret = token ~= "" and token or nil })
      end
    end)
  end)
end

function M.import()
  change("importServers", {})
end

return M

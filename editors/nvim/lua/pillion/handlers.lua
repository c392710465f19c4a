--- Routes what the sidecar sends, and its start and end, to the module that deals with it.
local buffers = require("pillion.editor.buffers")
local language = require("pillion.editor.language")
local prompt = require("pillion.prompt")
local session = require("pillion.session")
local sidecar = require("pillion.sidecar")

local M = {}

---@param handle fun(params: any)
---@return lsp.Handler
local function notification(handle)
  return function(_, params)
    handle(params)
  end
end

--- Neovim runs a request's handler in a coroutine, so the answer may come later.
---@param handle fun(params: any, reply: fun(result?: table, problem?: string))
---@return lsp.Handler
local function request(handle)
  return function(_, params)
    local thread, reply = coroutine.running(), {}
    handle(params, function(result, problem)
      reply = { result = result, problem = problem }
      if coroutine.status(thread) == "suspended" then
        assert(coroutine.resume(thread))
      end
    end)
    if not next(reply) then
      coroutine.yield()
    end
    -- The sidecar acts on the answer, and must know the buffers as they are now.
    sidecar.flush()
    local failed = vim.lsp.protocol.ErrorCodes.RequestFailed
    return reply.result, reply.problem and vim.lsp.rpc.rpc_response_error(failed, reply.problem)
  end
end

---@type table<string, lsp.Handler>
M.methods = {
  ["pillion/prompt"] = request(prompt.ask),
  ["pillion/diagnostics"] = request(language.diagnostics),
  ["pillion/definitions"] = request(language.definitions),
  ["pillion/references"] = request(language.references),
  ["pillion/save"] = request(buffers.save),
  ["workspace/applyEdit"] = request(buffers.apply_edit),
  ["pillion/taskChanged"] = notification(session.put_task),
  ["pillion/taskDeleted"] = notification(session.forget),
  ["pillion/entry"] = notification(session.put_entry),
  ["pillion/delta"] = notification(session.extend_entry),
  ["pillion/transcriptChanged"] = notification(session.reload),
  ["pillion/promptClosed"] = notification(prompt.withdraw),
  ["pillion/stateChanged"] = notification(session.fetch_state),
  ["pillion/filesChanged"] = notification(buffers.reload),
  ["pillion/reveal"] = notification(function(params)
    session.select(params.taskId, require("pillion.chat").show)
  end),
}

---@param client vim.lsp.Client
function M.started(client)
  buffers.sync(client)
  language.watch()
end

---@param problem? string
function M.ended(problem)
  prompt.withdraw_all()
  session.disconnect()
  if problem then
    require("pillion.ui.notice").error(problem)
  end
end

return M

--- Pillion's public functions. Each loads what it needs when it is called.
local M = {}

--- Sets options. Calling it is optional, and the same as setting `vim.g.pillion`.
---@param options? pillion.Options
function M.setup(options)
  vim.g.pillion = vim.tbl_extend("force", vim.g.pillion or {}, options or {})
end

--- Starts the sidecar without opening the chat, which makes its code actions available.
function M.start()
  require("pillion.session").refresh()
end

--- Opens the chat. In Visual mode the selection goes with the next message.
function M.open()
  require("pillion.chat.context").take_visual()
  require("pillion.chat").open()
end

--- Sends a message, and shows the chat without moving the cursor. In Visual mode the selection goes with it.
---@param text string
function M.ask(text)
  require("pillion.chat.context").take_visual()
  require("pillion.chat").ask(text)
end

--- Returns a short plain text for a statusline, which is empty until Pillion is used.
---@return string
function M.statusline()
  return package.loaded["pillion.session"] and require("pillion.chat.bars").summary() or ""
end

return M

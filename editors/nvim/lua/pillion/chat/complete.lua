--- Opens Neovim's own completion menu after @ and /. Completion plugins ask the sidecar over LSP instead.
local format = require("pillion.ui.format")
local session = require("pillion.session")
local sidecar = require("pillion.sidecar")

local M = {}

--- The text that the menu was last asked for, or that it left behind: neither opens it again.
---@type string?
local settled

---@return boolean
local function automatic()
  local chosen = require("pillion.config").get().autocomplete
  if chosen ~= nil then
    return chosen
  end
  return not (package.loaded["blink.cmp"] or package.loaded["cmp"])
end

---@return string
local function before_cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  return table.concat(vim.api.nvim_buf_get_text(0, 0, 0, row - 1, column, {}), "\n")
end

---@return boolean
function M.item_selected()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "selected" }).selected ~= -1
end

---@param item pillion.Completion
---@param width integer The room for the name.
---@return table
local function menu_item(item, width)
  local overflow = vim.fn.strchars(item.insert) - width
  return {
    word = item.insert,
    -- The end of a path or a tool's name tells most.
    abbr = overflow > 0 and "…" .. vim.fn.strcharpart(item.insert, overflow + 1) or item.insert,
    kind = item.kind,
    info = item.documentation or item.detail or "",
    menu = not item.documentation and format.fit(item.detail or "", vim.api.nvim_win_get_width(0) - #item.insert - 12)
      or "",
    equal = 1, -- The sidecar has filtered and ranked them.
    user_data = { pillion = { more = item.more == true } },
  }
end

--- Asks for completions at the cursor, and shows them unless the user has typed on.
function M.request()
  local text, buf, task = before_cursor(), vim.api.nvim_get_current_buf(), session.top()
  settled = text
  if not sidecar.client() or not (text:match("@[^\n]*$") or text:match("^%s*/[^\n]*$")) then
    return
  end
  sidecar.request("complete", { text = text, taskId = task and task.id }, function(result)
    if vim.api.nvim_get_current_buf() ~= buf or vim.fn.mode() ~= "i" or before_cursor() ~= text then
      return
    end
    local width = math.max(20, vim.api.nvim_win_get_width(0) - 12)
    local items = vim.tbl_map(function(item)
      return menu_item(item, width)
    end, result.items or {})
    if #items > 0 or vim.fn.pumvisible() == 1 then
      vim.fn.complete(vim.fn.col(".") - #result.word, items)
    end
  end, function() end)
end

local function on_change()
  if automatic() and not M.item_selected() and before_cursor() ~= settled then
    M.request()
  end
end

local function on_done()
  local chosen = vim.tbl_get(vim.v.completed_item, "user_data", "pillion")
  if chosen and vim.v.event.reason == "accept" then
    settled = before_cursor()
    if chosen.more then
      vim.schedule(M.request)
    end
  end
end

--- Returns the keys that accept the selected item, or the first.
---@return string
function M.accept()
  return M.item_selected() and "<C-y>" or "<C-n><C-y>"
end

---@param buf integer
function M.attach(buf)
  vim.bo[buf].completeopt = "menuone,noselect,popup"
  if vim.fn.exists("+autocomplete") == 1 then
    vim.api.nvim_set_option_value("autocomplete", false, { buf = buf })
  end
  vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, { buffer = buf, callback = on_change })
  vim.api.nvim_create_autocmd("CompleteDone", { buffer = buf, callback = on_done })
end

return M

--- Lines with highlights, built apart from any buffer and then painted into one.
local format = require("pillion.ui.format")

local namespace = vim.api.nvim_create_namespace("pillion")

---@alias pillion.Chunk { [1]: string, [2]?: string } Text and its highlight group.

---@class pillion.Canvas
---@field lines string[]
---@field items table<integer, any> What each line stands for.
---@field private marks { row: integer, column: integer, options: vim.api.keyset.set_extmark }[]
local Canvas = {}
Canvas.__index = Canvas

---@return pillion.Canvas
function Canvas.new()
  return setmetatable({ lines = {}, items = {}, marks = {} }, Canvas)
end

--- Adds one line.
---@param chunks pillion.Chunk[]
---@param item? any
---@return pillion.Canvas
function Canvas:line(chunks, item)
  local row, text = #self.lines, ""
  for _, chunk in ipairs(chunks) do
    local column = #text
    text = text .. chunk[1]:gsub("\n", " ")
    if chunk[2] and #text > column then
      table.insert(self.marks, { row = row, column = column, options = { end_col = #text, hl_group = chunk[2] } })
    end
  end
  self.lines[row + 1], self.items[row + 1] = text, item
  return self
end

--- Gives the last line a background.
---@param group string
function Canvas:shade(group)
  table.insert(self.marks, { row = #self.lines - 1, column = 0, options = { line_hl_group = group } })
end

--- Adds plain text of any number of lines.
---@param text? string
---@param group? string
---@param indent? string
---@param item? any
---@return pillion.Canvas
function Canvas:text(text, group, indent, item)
  for _, line in ipairs(format.lines(text)) do
    self:line({ { indent or "" }, { line, group } }, item)
  end
  return self
end

--- Adds an empty line, unless there is one already.
function Canvas:gap()
  if #self.lines > 0 and self.lines[#self.lines] ~= "" then
    self:line({})
  end
end

--- Puts the canvas in place of `old` lines from row `first`. Lines that are the same at either end are
--- left alone, so that the cursor, a selection and the scroll position stay where they are.
---@param buf integer
---@param first? integer From 0. Without it the canvas replaces the whole buffer.
---@param old? string[]
function Canvas:paint(buf, first, old)
  first, old = first or 0, old or vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  local new, head, tail = self.lines, 0, 0
  local shared = math.min(#old, #new)
  while head < shared and old[head + 1] == new[head + 1] do
    head = head + 1
  end
  while head + tail < shared and old[#old - tail] == new[#new - tail] do
    tail = tail + 1
  end
  if #old > 0 then
    vim.api.nvim_buf_clear_namespace(buf, namespace, first, first + #old)
  end
  if head + tail < math.max(#old, #new) then
    vim.bo[buf].modifiable = true
    vim.api.nvim_buf_set_lines(
      buf,
      first + head,
      first + #old - tail,
      false,
      vim.list_slice(new, head + 1, #new - tail)
    )
    vim.bo[buf].modifiable = false
  end
  for _, mark in ipairs(self.marks) do
    vim.api.nvim_buf_set_extmark(buf, namespace, first + mark.row, mark.column, mark.options)
  end
end

return Canvas

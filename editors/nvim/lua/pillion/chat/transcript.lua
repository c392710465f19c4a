--- The buffer that shows the current task. Only entries that changed are drawn again.
local entry_view = require("pillion.chat.entry")
local footer = require("pillion.chat.footer")
local session = require("pillion.session")
local window = require("pillion.ui.window")

local M = {}

local buf = -1
---@type pillion.Block[]
local drawn = {}
---@type string?
local drawn_task
---@type table<pillion.Entry, pillion.Block>
local cache = {}
--- The folds that the user has opened or closed, by entry.
---@type table<integer, boolean>
local opened = {}
---@type vim.treesitter.LanguageTree?
local parser
--- Whether the window showed the end when it was last drawn, and its height then.
local last_view = { following = true, height = 0 }

--- Has the next drawing take nothing in the buffer for granted.
function M.forget_drawing()
  drawn = {}
end

---@param keys pillion.Key[]
---@return integer buf
function M.buffer(keys)
  if vim.api.nvim_buf_is_loaded(buf) then
    return buf
  end
  buf = window.buffer("pillion://chat")
  M.forget_drawing()
  window.map(buf, keys)
  vim.bo[buf].formatlistpat = [[^\s*\(\d\+[.)]\|[-*›○●✓]\)\s\+]]
  vim.treesitter.language.register("markdown", "pillion")
  vim.bo[buf].filetype = "pillion"
  -- Some builds of Neovim come without parsers.
  parser = pcall(vim.treesitter.start, buf, "markdown") and vim.treesitter.get_parser(buf, "markdown") or nil
  return buf
end

---@param entry pillion.Entry
---@param indent string
---@return boolean
local function has_content(entry, indent)
  if entry.kind == "assistant" then
    return (entry.text or ""):find("%S") ~= nil or (indent == "" and entry.reasoning ~= nil)
  end
  return indent == "" or entry.kind ~= "user"
end

---@param entry pillion.Entry
---@param look pillion.Look
---@return pillion.Block
local function block_of(entry, look)
  local block = cache[entry]
  return block and vim.deep_equal(block.look, look) and block or entry_view.draw(entry, look)
end

--- Adds a task's entries, each call followed by those of its subtask while that runs or the call is open.
---@param blocks pillion.Block[]
---@param task string
---@param indent string
---@param width integer
local function gather(blocks, task, indent, width)
  local previous
  for _, entry in ipairs(session.entries(task)) do
    if has_content(entry, indent) then
      local call, open = entry.call, opened[entry.id]
      local gap = indent == "" and previous ~= nil and not (call and previous.call)
      table.insert(blocks, block_of(entry, { width = width, open = open == true, indent = indent, gap = gap }))
      if call and call.subtaskId and (open or (open == nil and call.status == "running")) then
        gather(blocks, call.subtaskId, indent .. "  ", width)
      end
      previous = entry
    end
  end
end

---@param blocks pillion.Block[]
local function paint(blocks)
  local row = 0
  for index, block in ipairs(blocks) do
    local old = drawn[index] and drawn[index].canvas.lines or {}
    if index == #blocks then
      old = vim.api.nvim_buf_get_lines(buf, row, -1, false)
    end
    if block ~= drawn[index] or index == #blocks then
      block.canvas:paint(buf, row, old)
    end
    row = row + #block.canvas.lines
  end
end

--- Pairs the blocks on screen with the new ones, so that one that came or went does not redraw all after it.
---@param blocks pillion.Block[]
local function align(blocks)
  local function id(block)
    return block and block.entry and block.entry.id
  end
  local wanted, row, index = {}, 0, 1
  for _, block in ipairs(blocks) do
    wanted[id(block) or 0] = true
  end
  local kept = {}
  for _, block in ipairs(blocks) do
    while id(drawn[index]) and not wanted[id(drawn[index])] do
      require("pillion.ui.canvas").new():paint(buf, row, drawn[index].canvas.lines)
      index = index + 1
    end
    local same = drawn[index] and id(drawn[index]) == id(block)
    table.insert(kept, same and drawn[index] or false)
    row, index = row + (same and #drawn[index].canvas.lines or 0), index + (same and 1 or 0)
  end
  drawn = kept
end

--- Has only the model's own text parsed, each entry apart: all else stays plain, and an open fence ends with its entry.
local function mark_markdown()
  local regions, row = {}, 0
  for _, block in ipairs(drawn) do
    if block.markdown then
      table.insert(regions, { { row + block.markdown[1] - 1, 0, row + block.markdown[2], 0 } })
    end
    row = row + #block.canvas.lines
  end
  if parser then
    ---@diagnostic disable-next-line: invisible
    parser:set_included_regions(#regions > 0 and regions or { { { row - 1, 0, row, 0 } } })
  end
end

---@param win integer
function M.scroll_to_end(win)
  vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
  vim.fn.win_execute(win, "noautocmd normal! zb")
end

--- The window follows the answer while its cursor is on the last line or, with the user elsewhere, the end is in view.
---@param win integer
---@return boolean
local function following(win)
  local last = vim.api.nvim_buf_line_count(buf)
  if win == vim.api.nvim_get_current_win() then
    return vim.fn.line(".") == last and vim.fn.mode() == "n"
  elseif vim.api.nvim_win_get_height(win) ~= last_view.height then
    return last_view.following -- The input grew, which is no scrolling by the user.
  end
  return vim.fn.line(".", win) == last or vim.fn.line("w$", win) == last
end

---@param win integer
function M.draw(win)
  if vim.api.nvim_win_get_buf(win) ~= buf then
    return
  end
  local task, blocks = session.task(), {}
  local width = vim.api.nvim_win_get_width(win) - 2
  local follow = following(win) or (task and task.id) ~= drawn_task
  if task then
    gather(blocks, task.id, "", width)
  end
  cache = {}
  for _, block in ipairs(blocks) do
    cache[block.entry] = block
  end
  table.insert(blocks, footer.draw(task, #blocks == 0, width))
  local tick = vim.b[buf].changedtick
  align(blocks)
  paint(blocks)
  drawn, drawn_task = blocks, task and task.id
  local height = vim.api.nvim_win_get_height(win)
  if tick ~= vim.b[buf].changedtick then
    mark_markdown()
  end
  if follow and (tick ~= vim.b[buf].changedtick or height ~= last_view.height) then
    M.scroll_to_end(win)
  end
  last_view = { following = follow, height = height }
end

--- Returns each block with the line on which its content begins.
---@return { block: pillion.Block, line: integer, first: integer }[]
function M.outline()
  local outline, row = {}, 1
  for _, block in ipairs(drawn) do
    table.insert(outline, { block = block, first = row, line = row + (block.look and block.look.gap and 1 or 0) })
    row = row + #block.canvas.lines
  end
  return outline
end

--- Returns what is under the cursor.
---@return pillion.Entry? entry
---@return table item What the line itself stands for.
---@return integer line Where the entry begins.
function M.at_cursor()
  local cursor = vim.fn.line(".")
  local place = vim.iter(M.outline()):rfind(function(candidate)
    return candidate.first <= cursor
  end)
  if not place then
    return nil, {}, cursor
  end
  return place.block.entry, place.block.canvas.items[cursor - place.first + 1] or {}, place.line
end

--- Opens or closes the fold under the cursor.
---@param open? boolean Without it, the fold is toggled.
function M.fold(open)
  local entry, item, line = M.at_cursor()
  local before = vim.fn.line("$")
  if item.todos then
    footer.todos_open = open or (open == nil and not footer.todos_open)
  elseif entry and entry_view.folds(entry) then
    opened[entry.id] = open or (open == nil and not opened[entry.id])
    vim.fn.cursor(line, 1)
  end
  M.draw(vim.api.nvim_get_current_win())
  -- Scroll what was unfolded into view, as far as its heading stays there.
  local last = vim.fn.line(".") + vim.fn.line("$") - before
  for top = vim.fn.line("w0") + 1, vim.fn.line(".") do
    if vim.fn.line("w$") >= last then
      break
    end
    vim.fn.winrestview({ topline = top, skipcol = 0 })
  end
end

---@param open boolean
function M.fold_all(open)
  footer.todos_open = open
  for entry in pairs(cache) do
    opened[entry.id] = open
  end
  M.draw(vim.api.nvim_get_current_win())
end

return M

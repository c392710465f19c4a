--- The float that shows a prompt. Until the user goes to it, it keeps clear of their cursor.
local format = require("pillion.ui.format")
local kinds = require("pillion.prompt.kinds")
local layout = require("pillion.chat.layout")
local session = require("pillion.session")
local window = require("pillion.ui.window")

local M = {}

local MAX_WIDTH = 120

---@class pillion.PopupState
---@field actions pillion.Action[]
---@field armed boolean Whether its keys work.
---@field queued integer

---@type { pending: pillion.Pending, state: pillion.PopupState, buf: integer, win: integer, body: pillion.Body }?
local shown

---@return boolean
function M.is_current()
  return shown ~= nil and shown.win == vim.api.nvim_get_current_win()
end

---@param rows integer
local function cover(rows)
  if rows ~= layout.covered_rows then
    layout.covered_rows = rows
    session.touch()
  end
end

function M.close()
  cover(0)
  local closing = shown
  shown = nil
  window.close(closing and closing.win)
end

function M.disarm()
  if shown then
    shown.state.armed = false
  end
end

function M.enter()
  vim.api.nvim_set_current_win(assert(shown).win)
end

---@param action pillion.Action
---@return string
local function key_name(action)
  local key = vim.iter({ action[1] }):flatten():next()
  return action.shown or (key:gsub("^<CR>$", "Enter"):gsub("^<(.*)>$", "%1"))
end

---@param state pillion.PopupState
---@return string[][]
local function hints(state)
  local list = state.armed and {} or { { format.prompt_key(), "then" } }
  for _, action in ipairs(state.actions) do
    list[#list + 1] = action[2] ~= "" and { key_name(action), action[2] } or nil
  end
  return list
end

---@param chunks pillion.Chunk[]
---@return integer
local function width_of(chunks)
  return vim.iter(chunks):fold(0, function(sum, chunk)
    return sum + vim.api.nvim_strwidth(chunk[1])
  end)
end

--- Returns the part of the screen that the popup may cover, border included, in rows and columns from 0.
---@param armed boolean
---@return { top: integer, bottom: integer, width: integer, hang?: boolean }
local function free_area(armed)
  local chat, current = layout.windows(), vim.api.nvim_get_current_win()
  local area = { top = 0, bottom = window.rows(), width = vim.o.columns }
  if chat then
    area.bottom = math.max(5, vim.api.nvim_win_get_position(chat.input)[1] - 1)
  end
  if armed or M.is_current() or (chat and current == chat.input) then
    return area
  elseif chat and current ~= chat.transcript and not window.floats(current) then
    area.width = vim.api.nvim_win_get_width(chat.input)
    return area
  end
  local cursor = vim.api.nvim_win_get_position(current)[1] + vim.fn.winline()
  local middle = math.floor(area.bottom / 2)
  if cursor > middle then
    area.bottom, area.hang = middle, true
  else
    area.top = middle
  end
  return area
end

---@param state pillion.PopupState
---@param unseen integer
---@return pillion.Chunk[]
local function title(state, unseen)
  local prompt = assert(shown).pending.prompt
  local chunks = { { " " .. kinds.name(prompt) .. " ", "PillionWaiting" } }
  if state.queued > 1 then
    table.insert(chunks, { ("· 1 of %d "):format(state.queued), "PillionMuted" })
  end
  if unseen > 0 then
    table.insert(chunks, { ("· ↓ %s more "):format(format.count(unseen, "line")), "PillionWaiting" })
  end
  return chunks
end

local function place()
  local view, chat = assert(shown), layout.windows()
  local area, keys = free_area(view.state.armed), hints(view.state)
  local wanted = math.max(view.body.width, width_of(window.hints(keys, MAX_WIDTH)))
  wanted = math.max(math.min(wanted, MAX_WIDTH), chat and vim.api.nvim_win_get_width(chat.input) - 2 or 0)
  local width = math.max(1, math.min(wanted, area.width - 2))
  vim.api.nvim_win_set_width(view.win, width)
  local last_row = math.min(#view.body.canvas.lines, vim.o.lines) - 1
  local rows = vim.api.nvim_win_text_height(view.win, { end_row = last_row }).all
  if view.state.armed then
    area.bottom = math.min(window.rows() + 1, math.max(area.bottom, rows + 2))
  end
  local height = math.max(1, math.min(rows, area.bottom - area.top - 2))
  vim.api.nvim_win_set_config(view.win, {
    relative = "editor",
    row = area.hang and area.top or area.bottom - height - 2,
    col = require("pillion.config").get().side == "left" and 0 or vim.o.columns - width - 2,
    width = width,
    height = height,
    footer = window.hints(keys, width),
  })
  cover(chat and not area.hang and height + 5 < vim.api.nvim_win_get_height(chat.transcript) and height + 2 or 0)
  if height == rows then
    vim.fn.win_execute(view.win, "call winrestview({'topline': 1, 'skipcol': 0})")
  end
  local unseen = height < rows and #view.body.canvas.lines - vim.fn.line("w$", view.win) or 0
  vim.api.nvim_win_set_config(view.win, { title = title(view.state, unseen) })
  local border = view.state.armed and "PillionWaiting" or "PillionMuted"
  window.set(view.win, {
    winhighlight = "NormalFloat:Normal,FloatBorder:" .. border,
    cursorline = view.state.armed and view.body.first_item ~= nil,
  })
end

--- Colours the detail with one of Neovim's own syntax files.
---@param buf integer
---@param body pillion.Body
local function colour(buf, body)
  if body.syntax then
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("syntax clear")
      vim.cmd(("silent! syntax include @PillionDetail syntax/%s.vim"):format(body.syntax.name))
      local region =
        [[silent! syntax region PillionDetail start=/\%%%dl%s/ end=/\%%%dl$/ keepend contains=@PillionDetail]]
      vim.cmd(region:format(body.syntax.first, body.syntax.name == "json" and "{$" or "^", body.syntax.last))
    end)
  end
end

---@param pending pillion.Pending
---@param state pillion.PopupState
local function open(pending, state)
  local was_current = M.is_current()
  local old, buf, body = shown, window.buffer(), kinds.draw(pending)
  body.canvas:paint(buf)
  -- CTRL-W w passes it by, and a click goes to it.
  local config =
    { relative = "editor", row = 0, col = 0, width = 1, height = 1, focusable = false, mouse = true, zindex = 60 }
  local win = window.float(buf, was_current and state.armed, config)
  shown = { pending = pending, state = state, buf = buf, win = win, body = body }
  window.close(old and old.win)
  window.set(win, { statuscolumn = " " })
  window.map(buf, { { "<LeftRelease>", "go to the prompt", require("pillion.prompt").focus } })
  vim.bo[buf].filetype = "pillion-prompt"
  colour(buf, body)
end

---@param view { state: pillion.PopupState, buf: integer, body: pillion.Body }
local function map_actions(view)
  for _, action in ipairs(view.state.actions) do
    local function run()
      if view.state.armed then
        action[3](view.body.canvas.items[vim.fn.line(".")])
      end
    end
    window.map(view.buf, { { action[1], action[2], run } })
  end
end

---@param pending pillion.Pending
---@param state pillion.PopupState
function M.show(pending, state)
  if vim.fn.getcmdwintype() ~= "" then
    return -- No window may open or close now. Leaving this one shows the prompt.
  end
  local usable = shown and shown.pending == pending and vim.api.nvim_win_is_valid(shown.win)
  usable = usable and shown and vim.api.nvim_win_get_tabpage(shown.win) == vim.api.nvim_get_current_tabpage()
  if not usable then
    open(pending, state)
  elseif shown and (pending.values or shown.body.viewed ~= (session.task() or {}).id) then
    shown.body = kinds.draw(pending)
    shown.body.canvas:paint(shown.buf)
    colour(shown.buf, shown.body)
  end
  local view = assert(shown)
  view.state = state
  map_actions(view)
  place()
  -- Only now has the window its size. The title, which says who asks, must not scroll away.
  if not usable and view.body.first_item then
    vim.api.nvim_win_set_cursor(
      view.win,
      { math.max(1, math.min(view.body.first_item, vim.fn.line("w$", view.win))), 0 }
    )
  end
end

return M

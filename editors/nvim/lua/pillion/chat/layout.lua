--- The chat's two windows, which open and close together. One tab has them at a time.
local window = require("pillion.ui.window")

local M = {}

---@alias pillion.ChatWindows { transcript: integer, input: integer }

---@type pillion.ChatWindows?
local wins

--- How many rows at the end of the transcript lie under a prompt.
M.covered_rows = 0

-- stylua: ignore
local plain = {
  number = false, relativenumber = false, signcolumn = "no", foldcolumn = "0", statuscolumn = " ", colorcolumn = "",
  spell = false, cursorline = false, cursorcolumn = false, foldenable = false, diff = false,
  scrollbind = false, cursorbind = false, wrap = true, linebreak = true, breakindent = true, showbreak = "NONE",
  smoothscroll = true, scrolloff = 0, winfixwidth = true, fillchars = "eob: ",
  -- A paragraph that begins above the window gets this mark, where "<<<" would hide three letters.
  list = true, listchars = "tab:  ,precedes:…",
}

--- Returns the windows, if they are in this tab.
---@return pillion.ChatWindows?
function M.windows()
  local open = wins and vim.api.nvim_win_is_valid(wins.transcript) and vim.api.nvim_win_is_valid(wins.input)
  return open and wins and vim.api.nvim_win_get_tabpage(wins.input) == vim.api.nvim_get_current_tabpage() and wins
    or nil
end

function M.close()
  local closing = wins or {}
  wins = nil
  vim.api.nvim_create_augroup("pillion.layout", {})
  for _, win in pairs(closing) do
    if win == vim.api.nvim_get_current_win() then
      vim.cmd.stopinsert()
      vim.api.nvim_set_current_win(window.editing() or win)
    end
    if not pcall(window.close, win) then
      vim.api.nvim_win_call(win, vim.cmd.enew) -- The very last window cannot close.
    end
  end
end

---@return integer
local function width()
  local wanted = require("pillion.config").get().width or math.min(90, math.max(46, vim.o.columns * 0.4))
  return math.max(1, math.floor(math.min(wanted < 1 and wanted * vim.o.columns or wanted, vim.o.columns - 12)))
end

--- Moves a file that was opened in one of the chat's windows to where files are edited.
---@param win integer
---@param own integer
local function evict(win, own)
  if not vim.api.nvim_win_is_valid(win) or vim.api.nvim_win_get_buf(win) == own then
    return
  elseif not vim.api.nvim_buf_is_loaded(own) then
    return M.close()
  end
  local guest, cursor = vim.api.nvim_win_get_buf(win), vim.api.nvim_win_get_cursor(win)
  local hidden = vim.bo[guest].bufhidden
  vim.bo[guest].bufhidden = "hide"
  vim.api.nvim_win_set_buf(win, own)
  window.edit_buffer(guest)
  vim.bo[guest].bufhidden = hidden
  vim.api.nvim_win_set_cursor(0, cursor)
end

---@param opened pillion.ChatWindows
local function watch(opened)
  local group = vim.api.nvim_create_augroup("pillion.layout", {})
  local function on(event, callback, pattern)
    vim.api.nvim_create_autocmd(event, { group = group, pattern = pattern, callback = callback })
  end
  local owners = {}
  for _, win in pairs(opened) do
    owners[win] = vim.api.nvim_win_get_buf(win)
  end
  on("WinClosed", function()
    vim.schedule(function()
      if wins == opened then
        M.close()
      end
    end)
  end, vim.tbl_map(tostring, vim.tbl_keys(owners)))
  -- With its partner gone first, :quit in the last of the windows ends Neovim as it should.
  on("QuitPre", function()
    local current = vim.api.nvim_get_current_win()
    if owners[current] then
      window.close(current == opened.input and opened.transcript or opened.input)
    end
  end)
  on("BufWinEnter", function()
    local win = vim.api.nvim_get_current_win()
    if owners[win] then
      vim.schedule(function()
        evict(win, owners[win])
      end)
    end
  end)
  on("WinLeave", function()
    if vim.bo.buftype == "" then
      vim.t.pillion_editing = vim.api.nvim_get_current_win()
    end
  end)
  on("VimResized", function()
    vim.api.nvim_win_set_width(opened.transcript, width())
  end)
end

---@param transcript integer
---@param input integer
function M.open(transcript, input)
  M.close()
  local side = require("pillion.config").get().side
  local upper = vim.api.nvim_open_win(transcript, false, { win = -1, split = side, width = width() })
  local lower = vim.api.nvim_open_win(input, false, { win = upper, split = "below", height = 3 })
  window.set(
    upper,
    vim.tbl_extend("error", plain, { conceallevel = 2, concealcursor = "nc", breakindentopt = "list:-1" })
  )
  window.set(lower, vim.tbl_extend("error", plain, { conceallevel = 0, winfixheight = true }))
  wins = { transcript = upper, input = lower }
  watch(wins)
end

return M

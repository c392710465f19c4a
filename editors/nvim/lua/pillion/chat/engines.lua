--- Fits blink.cmp and nvim-cmp to the input, where they get Pillion's completions from their LSP source.
local M = {}

---@return boolean
function M.loaded()
  return (package.loaded["blink.cmp"] or package.loaded["cmp"]) ~= nil
end

--- Their other sources would offer a word for each one typed, and Enter would take it instead of sending.
local function limit_to_lsp()
  local per_filetype = vim.tbl_get(package.loaded["blink.cmp.config"] or {}, "sources", "per_filetype")
  if per_filetype and not per_filetype["pillion-input"] then
    per_filetype["pillion-input"] = { "lsp" }
  end
  if package.loaded["cmp"] and not vim.tbl_get(package.loaded["cmp.config"] or {}, "filetypes", "pillion-input") then
    package.loaded["cmp"].setup.filetype("pillion-input", { sources = { { name = "nvim_lsp" } } })
  end
end

--- nvim-cmp looks for language servers only as Insert mode begins, and ours may start later.
local function announce_server()
  if vim.fn.exists("#cmp_nvim_lsp#InsertEnter") == 1 then
    vim.api.nvim_exec_autocmds("InsertEnter", { group = "cmp_nvim_lsp", modeline = false })
  end
end

---@param buf integer
function M.attach(buf)
  limit_to_lsp()
  -- These plugins are often loaded only at InsertEnter.
  vim.api.nvim_create_autocmd("InsertEnter", { buffer = buf, callback = limit_to_lsp })
  vim.api.nvim_create_autocmd("LspAttach", { buffer = buf, callback = vim.schedule_wrap(announce_server) })
end

return M

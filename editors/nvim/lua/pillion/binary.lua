--- Finds the pillion program, and builds it where the plugin came as a clone of its repository.
local M = {}

local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
local clone = vim.fn.fnamemodify(plugin, ":h:h")
local built = vim.fs.joinpath(clone, "bin", vim.fn.has("win32") == 1 and "pillion.exe" or "pillion")

---@return boolean
local function is_clone()
  return vim.uv.fs_stat(vim.fs.joinpath(clone, "cmd", "pillion")) ~= nil
end

--- Returns the program that came with these files, and so speaks their protocol.
---@return string?
local function companion()
  if is_clone() then
    return built
  end
  local record = vim.fs.joinpath(plugin, "installed-by")
  return vim.uv.fs_stat(record) and vim.fn.readfile(record)[1] or nil
end

---@return string? path
---@return string? problem
function M.find()
  local chosen = require("pillion.config").get().binary
  if chosen then
    local path = vim.fn.exepath(vim.fs.normalize(chosen))
    if path == "" then
      return nil, ("vim.g.pillion.binary is %s, which is not a program. Correct or remove it."):format(chosen)
    end
    return path
  end
  for _, name in ipairs({ companion() or "pillion", "pillion" }) do
    if vim.fn.executable(name) == 1 then
      return vim.fn.exepath(name)
    end
  end
  local cure = is_clone() and "Run :Pillion build (it needs Go), or put it on PATH."
    or "Put it on PATH, or set vim.g.pillion.binary."
  return nil, "The pillion program was not found. " .. cure
end

--- Builds the program in the background.
---@param done fun(problem?: string)
function M.build(done)
  if not is_clone() then
    return done("This copy of the plugin has no source to build. Update pillion, then run `pillion install nvim`.")
  elseif vim.fn.executable("go") == 0 then
    return done("Building Pillion needs Go, which is not on PATH. See https://go.dev/dl.")
  end
  local finish = vim.schedule_wrap(function(result)
    done(result.code ~= 0 and "go build failed:\n" .. vim.trim(result.stderr) or nil)
  end)
  vim.system({ "go", "build", "-o", built, "./cmd/pillion" }, { cwd = clone, text = true }, finish)
end

return M

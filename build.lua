-- lazy.nvim runs this in a coroutine after each install and update, and shows what it yields.
local top = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))
if vim.fn.executable("go") == 0 and vim.fn.executable("pillion") == 1 then
  return coroutine.yield("Go is not on PATH, so the pillion program there is used.")
end

local finished, failure
dofile(top .. "/editors/nvim/lua/pillion/binary.lua").build(function(problem)
  finished, failure = true, problem
end)
coroutine.yield("Building Pillion. The first build takes a few minutes.")
while not finished do
  require("lazy.async").sleep(100)
end
assert(not failure, failure)

-- Plugin managers put the top of the repository on 'runtimepath'. The plugin is in editors/nvim.
local home = debug.getinfo(1, "S").source:sub(2, -#"plugin/pillion.lua" - 1) .. "editors/nvim"
if not vim.o.runtimepath:find(home, 1, true) then
  vim.o.runtimepath = vim.o.runtimepath .. "," .. home:gsub(",", "\\,")
end
dofile(home .. "/plugin/pillion.lua")

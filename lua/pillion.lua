-- Lets a config require the plugin before Neovim has run plugin/pillion.lua.
local top = debug.getinfo(1, "S").source:sub(2, -#"lua/pillion.lua" - 1)
dofile(top .. "plugin/pillion.lua")
return dofile(top .. "editors/nvim/lua/pillion/init.lua")

-- Stands for one of the user's language servers. It counts in UTF-8, as Pillion does not, reports each BAD in a
-- .toy file, and finds a word wherever it stands: the first place is its definition.
local function places(uri, word)
  local found = {}
  for row, line in ipairs(vim.api.nvim_buf_get_lines(vim.uri_to_bufnr(uri), 0, -1, false)) do
    for first in line:gmatch("()%f[%w]" .. word .. "%f[%W]") do
      local start = { line = row - 1, character = first - 1 }
      table.insert(found, { uri = uri, range = { start = start, ["end"] = start } })
    end
  end
  return found
end

local function serve(dispatchers)
  local server, closing = {}, false
  function server.request(method, params, reply)
    if method == "initialize" then
      local capabilities =
        { positionEncoding = "utf-8", textDocumentSync = 1, definitionProvider = true, referencesProvider = true }
      reply(nil, { capabilities = capabilities })
    elseif method == "shutdown" then
      reply()
    else
      local uri, at = params.textDocument.uri, params.position
      local word = vim.fn.getbufoneline(vim.uri_to_bufnr(uri), at.line + 1):match("^%w+", at.character + 1)
      local found = word and places(uri, word) or {}
      vim.schedule(function()
        reply(nil, method == "textDocument/definition" and found[1] or found)
      end)
    end
    return true, 1
  end
  function server.notify(method, params)
    if method == "textDocument/didOpen" or method == "textDocument/didChange" then
      vim.schedule(function()
        local uri = params.textDocument.uri
        local diagnostics = vim.tbl_map(function(place)
          return { range = place.range, severity = 1, message = "this word is forbidden" }
        end, places(uri, "BAD"))
        dispatchers.notification("textDocument/publishDiagnostics", { uri = uri, diagnostics = diagnostics })
      end)
    elseif method == "exit" then
      server.terminate()
    end
    return true
  end
  function server.is_closing()
    return closing
  end
  function server.terminate()
    closing = true
    dispatchers.on_exit(0, 0)
  end
  return server
end

vim.filetype.add({ extension = { toy = "toy" } })
vim.lsp.config("toy", { cmd = serve, filetypes = { "toy" } })
vim.lsp.enable("toy")

--- Draws a tool's JSON schema. It comes from a server, so any part of it may have any type.
local M = {}

local MAX_DEPTH = 4

---@param value any
---@return table
local function object(value)
  return type(value) == "table" and value or {}
end

---@param value any
---@param indent? string
---@return string
function M.json(value, indent)
  if type(value) ~= "table" or next(value) == nil then
    return (vim.json.encode(value):gsub("\\/", "/"))
  end
  indent = indent or ""
  local list, members = vim.islist(value), {}
  for key, member in (list and ipairs or vim.spairs)(value) do
    table.insert(members, indent .. "  " .. (list and "" or M.json(key) .. ": ") .. M.json(member, indent .. "  "))
  end
  return (list and "[\n" or "{\n") .. table.concat(members, ",\n") .. "\n" .. indent .. (list and "]" or "}")
end

---@param schema table
---@return string
local function type_name(schema)
  local choices = schema.enum or schema.anyOf or schema.oneOf or schema.type
  if type(choices) == "table" then
    local names = vim.tbl_map(function(choice)
      return schema.enum and vim.json.encode(choice)
        or type(choice) == "table" and type_name(choice)
        or tostring(choice)
    end, vim.tbl_values(choices))
    return table.concat(names, " | ")
  elseif choices == "array" then
    return "list of " .. type_name(object(schema.items))
  end
  return type(choices) == "string" and choices or "any"
end

--- Lists the parameters, the required ones first.
---@param canvas pillion.Canvas
---@param schema any
---@param indent string
---@param item any What the lines stand for.
---@param depth? integer
function M.parameters(canvas, schema, indent, item, depth)
  local properties, required = object(object(schema).properties), object(object(schema).required)
  for _, wanted in ipairs({ true, false }) do
    for name, member in vim.spairs(properties) do
      if vim.list_contains(required, name) == wanted then
        local property = object(member)
        local default = property.default ~= nil and " = " .. vim.json.encode(property.default) or ""
        local head = { indent .. name .. (wanted and "" or "?"), "Identifier" }
        canvas:line({ head, { ": " .. type_name(property), "Type" }, { default, "PillionMuted" } }, item)
        canvas:text(
          type(property.description) == "string" and property.description or nil,
          "PillionMuted",
          indent .. "  ",
          item
        )
        if (depth or 1) < MAX_DEPTH then
          M.parameters(canvas, property.items or property, indent .. "  ", item, (depth or 1) + 1)
        end
      end
    end
  end
end

return M

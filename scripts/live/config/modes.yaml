# A model this small needs a short prompt and few tools to choose from.
customModes:
  - slug: taste
    name: Taste
    roleDefinition: You answer by calling MCP tools.
    groups:
      - [mcp, {servers: [everything], tools: {everything: [echo, get-env, get-structured-content, get-sum, get-tiny-image]}}]

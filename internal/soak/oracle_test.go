package soak

import "slices"

// This file restates the tables of docs/modes.md and docs/approval.md. It must never call the product's code.

type verdict string

const (
	runs    verdict = "runs"
	asks    verdict = "asks"
	refused verdict = "is refused"
)

// powers are what each mode may do. "edit" includes each "edit:…", and "mcp" each "mcp:…".
func powers(mode string) []string {
	everything := []string{"read", "command", "edit", "edit:markdown", "edit:test", "edit:release", "mcp", "mcp:get"}
	writer := []string{"read", "edit:markdown", "mcp", "mcp:get"}
	return map[string][]string{
		"code":           everything,
		"debug":          append(everything, "server for debug"),
		"ask":            {"read", "mcp", "mcp:get"},
		"architect":      writer,
		"spec-bootstrap": writer,
		"spec-sync":      writer,
		"orchestrator":   {"modes"},
		"tester":         {"read", "edit:test", "command"},
		"reviewer":       {"read"},
		"shipper":        {"read", "edit:release", "command"},
		"getter":         {"read", "mcp:get"},
	}[mode]
}

func allModes() []string {
	return []string{"code", "debug", "ask", "architect", "spec-bootstrap", "spec-sync", "orchestrator", "tester", "reviewer", "shipper", "getter"}
}

const getterMode = `customModes:
  - {slug: getter, name: Getter, roleDefinition: You get things., groups: [read, [mcp, {servers: [main], tools: {main: ["get_*"]}}]]}
`

// situation is all that a decision may depend on, besides the call.
type situation struct {
	Mode                               string
	Enabled, MCP, Edit, Command, Modes bool
	AllowedCommands, DeniedCommands    []string
	AlwaysAllow, DisabledTools         []string
	// EditsAllowed and HostAllowed come from earlier answers in the task.
	EditsAllowed, HostAllowed bool
}

// facts describe a call in the words of the tables.
type facts struct {
	kind string
	// needs are the powers that the mode must have.
	needs []string
	// alwaysAsks is for a path outside, a secret file, a protected file, and a line that is not understood.
	alwaysAsks bool
	// barred is for an ignored file, and an unknown or untrusted server.
	barred   bool
	programs []string
	// tool is on the server "main", whose lists are the situation's; it is empty for other servers.
	tool string
	mode string
}

func (s situation) decide(f facts) verdict {
	switch {
	case f.barred, !holdsAll(powers(s.Mode), f.needs), slices.Contains(s.DisabledTools, f.tool),
		slices.ContainsFunc(f.programs, func(program string) bool { return slices.Contains(s.DeniedCommands, program) }):
		return refused
	case !f.alwaysAsks && s.needsNoPrompt(f):
		return runs
	}
	return asks
}

func (s situation) needsNoPrompt(f facts) bool {
	switch f.kind {
	case "read":
		return true
	case "tool":
		return s.Enabled && s.MCP && slices.Contains(s.AlwaysAllow, f.tool)
	case "resource":
		return s.Enabled && s.MCP
	case "fetch":
		return s.HostAllowed
	case "edit":
		return s.Enabled && s.Edit || s.EditsAllowed
	case "command":
		return s.Enabled && s.Command && holdsAll(s.AllowedCommands, f.programs)
	case "switch", "subtask":
		return s.Enabled && s.Modes && (holdsAll(powers(s.Mode), powers(f.mode)) || slices.Contains(powers(s.Mode), "modes"))
	}
	panic("no row for " + f.kind)
}

func holdsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(one string) bool { return !slices.Contains(list, one) })
}

package config

import (
	"errors"
	"slices"
	"strings"
)

// AutoApprove holds the switches that let actions run without a prompt. All need Enabled.
type AutoApprove struct {
	Enabled, MCP, Edit, Command, Modes bool
	AllowedCommands, DeniedCommands    []string
}

func (a *AutoApprove) decode(entry Member) []Problem {
	problems := entry.DecodeFields(Fields{
		"enabled": &a.Enabled, "mcp": &a.MCP, "edit": &a.Edit, "command": &a.Command, "modes": &a.Modes,
		"allowedCommands": &a.AllowedCommands, "deniedCommands": a.addDenied,
	})
	// The fault may be a misspelt or mistyped deny list.
	if len(problems) > 0 && a.Command {
		a.Command = false
		problems[0].Message += "; until this is mended every command asks"
	}
	if list, ok := entry.Get("allowedCommands"); ok {
		for _, allowed := range a.AllowedCommands {
			if slices.Contains(strings.Fields(allowed), "*") || strings.HasSuffix(allowed, ":*") {
				problems = append(problems, list.Problem(`%q allows nothing, since "allowedCommands" has no wildcards; give only a command's first words`, allowed))
			}
		}
	}
	return problems
}

// addDenied keeps every list, and takes an entry also as its writer may have meant it: as several, or as a prefix with :*.
func (a *AutoApprove) addDenied(list Member) []Problem {
	var entries []string
	if problem, failed := errors.AsType[Problem](list.Decode(&entries)); failed {
		return []Problem{problem}
	}
	for _, entry := range entries {
		for _, meant := range append([]string{entry}, strings.Split(strings.Join(strings.Fields(entry), " "), ", ")...) {
			a.DeniedCommands = append(a.DeniedCommands, meant, strings.TrimSuffix(meant, ":*"))
		}
	}
	a.DeniedCommands = slices.Compact(a.DeniedCommands)
	return nil
}

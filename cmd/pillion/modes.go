package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/action"
	"pillion/internal/plain"
	"pillion/modes"
)

// listedMode is a mode as "pillion modes --json" gives it.
type listedMode struct {
	Slug        string         `json:"slug"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Groups      []action.Group `json:"groups"`
	Limits      string         `json:"limits,omitempty"`
	Scope       string         `json:"scope"`
	File        string         `json:"file,omitempty"`
}

func modesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "modes",
		Short: "List the modes of this folder, and any faults in their files",
		Args:  cobra.NoArgs,
		RunE: withAgent(func(_ *cobra.Command, _ []string, a *agent.Agent) error {
			defer reportUnusedModes(a.Modes)
			var items []listedMode
			for _, m := range a.Modes.All() {
				items = append(items, listedMode{m.Slug, m.Name, cmp.Or(m.Description, m.WhenToUse), m.Groups(), m.AllLimits(), m.Scope, m.File})
			}
			return printListing(items, asJSON, "MODE\tFROM\tTOOLS\tDESCRIPTION", func(m listedMode) []string {
				return []string{m.Slug, m.Scope, strings.Trim(fmt.Sprint(m.Groups), "[]"), cmp.Or(m.Description, m.Name)}
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array, with each mode's limits and file")
	return cmd
}

func reportUnusedModes(registry *modes.Registry) {
	for _, problem := range registry.Problems() {
		fmt.Fprintln(os.Stderr, plain.Line(problem.Error(), 1000))
	}
	for _, request := range registry.Untrusted() {
		fmt.Fprintf(os.Stderr, "%s: its own version of %s is not used until you accept it with \"pillion trust\"\n", plain.Exact(request.File), request.Name)
	}
}

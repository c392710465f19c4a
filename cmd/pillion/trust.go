package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/plain"
)

func trustCommand() *cobra.Command {
	var yes, asJSON, revoke bool
	cmd := &cobra.Command{
		Use:   "trust [NAME…]",
		Short: "Show the MCP servers and modes that this project defines, and ask whether to trust each",
		RunE: withServers(func(cmd *cobra.Command, names []string, a *agent.Agent) error {
			if revoke {
				return revokeTrust(a, names)
			}
			waiting, err := findUntrusted(a, names)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(waiting)
			case len(waiting) == 0:
				fmt.Fprintln(os.Stderr, "This project defines nothing that waits for your trust.")
			}
			user := a.Asker(newConfirmer(yes))
			for _, definition := range waiting {
				accepted, err := definition.Offer(cmd.Context(), user)
				if err != nil {
					return err
				}
				outcome := "Not trusted"
				if accepted {
					outcome = "Trusted"
				}
				fmt.Printf("%s: the %s %s\n", outcome, definition.Kind, plain.Exact(definition.Name))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "trust them without asking")
	cmd.Flags().BoolVar(&asJSON, "json", false, "only list them, as a JSON array")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw your trust in those named, or in all")
	cmd.MarkFlagsMutuallyExclusive("yes", "json", "revoke")
	return cmd
}

func revokeTrust(a *agent.Agent, names []string) error {
	kinds := []struct {
		word   string
		all    []string
		revoke func(name string) (found bool, err error)
	}{
		{"server", a.Hub.ProjectServers(), a.Hub.Revoke},
		{"mode", a.Modes.ProjectSlugs(), a.Modes.Revoke},
	}
	var revoked []string
	for _, kind := range kinds {
		if len(names) > 0 {
			kind.all = names
		}
		for _, name := range kind.all {
			found, err := kind.revoke(name)
			if err != nil {
				return err
			} else if found {
				revoked = append(revoked, name)
				fmt.Printf("No longer trusted: the %s %s\n", kind.word, plain.Exact(name))
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(revoked, name) {
			return fmt.Errorf("you have trusted nothing named %q in this project", name)
		}
	}
	if len(revoked) == 0 {
		fmt.Fprintln(os.Stderr, "You have trusted nothing that this project defines.")
	}
	return nil
}

func findUntrusted(a *agent.Agent, names []string) ([]agent.Definition, error) {
	all := a.Untrusted()
	for _, name := range names {
		if !slices.ContainsFunc(all, func(d agent.Definition) bool { return d.Name == name }) {
			return nil, fmt.Errorf("no server or mode %q waits for trust here; `pillion trust` shows those that do", name)
		}
	}
	return slices.DeleteFunc(all, func(d agent.Definition) bool { return len(names) > 0 && !slices.Contains(names, d.Name) }), nil
}

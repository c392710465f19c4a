package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/plain"
)

// untrusted is a server or mode that the project defines and the user has not accepted.
type untrusted struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	File   string `json:"file"`
	Detail string `json:"detail"`
	accept func() error
}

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
				if err := definition.offer(cmd.Context(), user); err != nil {
					return err
				}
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

func findUntrusted(a *agent.Agent, names []string) ([]untrusted, error) {
	all := []untrusted{}
	for _, request := range a.Hub.Untrusted() {
		all = append(all, untrusted{"server", request.Name, request.File, request.Detail, func() error { return a.Hub.Trust(request) }})
	}
	for _, request := range a.Modes.Untrusted() {
		all = append(all, untrusted{"mode", request.Name, request.File, request.Detail, func() error { return a.Modes.Trust(request) }})
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(u untrusted) bool { return u.Name == name }) {
			return nil, fmt.Errorf("no server or mode %q waits for trust here; `pillion trust` shows those that do", name)
		}
	}
	return slices.DeleteFunc(all, func(u untrusted) bool { return len(names) > 0 && !slices.Contains(names, u.Name) }), nil
}

func (u untrusted) offer(ctx context.Context, user api.Asker) error {
	answer, err := user.Ask(ctx, api.Prompt{
		Kind: api.PromptTrust, Title: fmt.Sprintf("This project defines the %s %q. Do you trust it?", u.Kind, u.Name), Detail: u.Detail,
	})
	if err != nil {
		return err
	}
	outcome := "Not trusted"
	if answer.Approved {
		if err := u.accept(); err != nil {
			return err
		}
		outcome = "Trusted"
	}
	fmt.Printf("%s: the %s %s\n", outcome, u.Kind, plain.Exact(u.Name))
	return nil
}

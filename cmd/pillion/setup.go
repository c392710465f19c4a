package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/plain"
	"pillion/internal/setup"
)

func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Choose a provider, a key and a model, try them, and save them",
		Args:  cobra.NoArgs,
		RunE: withAgent(func(cmd *cobra.Command, _ []string, a *agent.Agent) error {
			summary, err := setup.Run(cmd.Context(), a.Dirs, a.Vault, a.Asker(newTerminal()))
			if err != nil {
				return err
			}
			_, err = fmt.Println(plain.Prose(summary))
			return err
		}),
	}
}

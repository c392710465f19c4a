package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pillion/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run as a language server on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := openHome()
			if err != nil {
				return err
			}
			surviveClosedOutput()
			return server.Serve(cmd.Context(), os.Stdin, os.Stdout, h.log, h.open)
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted for clients that pass it")
	cmd.Flags().Int("clientProcessId", 0, "accepted for clients that pass it")
	return cmd
}

// surviveClosedOutput makes a write to a closed stdout an error, so that tasks still store how they ended.
// Ignoring the signal would pass that on to every command.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

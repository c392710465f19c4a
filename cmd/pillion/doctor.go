package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/plain"
)

// The verdicts of a check. Only a fault fails the command.
const (
	verdictOK      = "ok"
	verdictWarning = "warning"
	verdictFault   = "fault"
)

// finding is one line of the doctor's report. Unless all is well, its message names cause and cure.
type finding struct {
	// Area is config, model, server or trust.
	Area    string `json:"area"`
	Subject string `json:"subject"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

// check may wait for a model or a server.
type check func(context.Context) []finding

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [config|model|server|trust]...",
		Short: "Check config, models, servers and trust, and say what to do about each fault",
		Long: "Check config, models, servers and trust, and say what to do about each fault.\n" +
			"Each model gets one short request. Each enabled server that you defined or trusted is started, listed and stopped.\n" +
			"The exit status is 1 if there is a fault.",
		ValidArgs: []string{"config", "model", "server", "trust"},
		Args: func(cmd *cobra.Command, areas []string) error {
			if err := cobra.OnlyValidArgs(cmd, areas); err != nil {
				return fmt.Errorf("%w; the areas are %s", err, strings.Join(cmd.ValidArgs, ", "))
			}
			return nil
		},
		RunE: withAgent(func(cmd *cobra.Command, areas []string, a *agent.Agent) error {
			if len(areas) == 0 {
				areas = cmd.ValidArgs
			}
			return doctor(cmd.Context(), a, areas, asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array of {area, subject, status, message}")
	return cmd
}

func doctor(ctx context.Context, a *agent.Agent, areas []string, asJSON bool) error {
	all := []finding{}
	for _, pending := range startAll(ctx, checksOf(a, areas)) {
		for _, f := range <-pending {
			if ctx.Err() != nil {
				continue
			}
			f.Subject, f.Message = plain.Line(a.Vault.Masker().Mask(f.Subject), 200), plain.Line(a.Vault.Masker().Mask(f.Message), 2000)
			if all = append(all, f); !asJSON {
				fmt.Fprintf(os.Stdout, "%-8s %-7s %s: %s\n", f.Status, f.Area, f.Subject, f.Message)
			}
		}
	}
	err := ctx.Err()
	if err == nil && asJSON {
		err = printJSON(all)
	}
	if err == nil && slices.ContainsFunc(all, func(f finding) bool { return f.Status == verdictFault }) {
		return errReported
	}
	return err
}

// startAll runs the checks together, so that the report takes as long as its slowest part.
func startAll(ctx context.Context, checks []check) (pending []chan []finding) {
	for _, check := range checks {
		result := make(chan []finding, 1)
		go func() { result <- check(ctx) }()
		pending = append(pending, result)
	}
	return pending
}

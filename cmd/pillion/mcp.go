package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/config"
	"pillion/internal/plain"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "List, test, call, add, remove and switch MCP servers",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		mcpListCommand(), mcpTestCommand(), mcpCallCommand(), mcpLogCommand(), mcpLoginCommand(),
		mcpAddCommand(), mcpRemoveCommand(), mcpImportCommand(), mcpSwitchCommand("enable", true), mcpSwitchCommand("disable", false),
	)
	return cmd
}

// withServers is [withAgent] for a command that first reports the faults in the MCP files: one may be why a server is missing.
func withServers(run func(cmd *cobra.Command, args []string, a *agent.Agent) error) func(*cobra.Command, []string) error {
	return withAgent(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
		for _, problem := range a.Hub.Problems() {
			fmt.Fprintln(os.Stderr, plain.Exact(a.Vault.Masker().Mask(problem.Error())))
		}
		return run(cmd, args, a)
	})
}

func mcpListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [SERVER]",
		Short: "List the servers, or the stored tools of one; starts nothing",
		Args:  cobra.MaximumNArgs(1),
		RunE: withServers(func(_ *cobra.Command, names []string, a *agent.Agent) error {
			if len(names) == 0 {
				return printListing(a.Hub.Servers(), asJSON, "NAME\tSTATE\tSCOPE\tTOOLS\tLAUNCH", serverRow)
			}
			server, err := a.Hub.Server(names[0])
			if err != nil {
				return err
			}
			if !server.Listed {
				fmt.Fprintf(os.Stderr, "It has not been listed yet; `pillion mcp test %s` does that.\n", plain.Exact(server.Name))
			}
			return printListing(server.Tools, asJSON, "TOOL\tUSE\tDESCRIPTION", func(tool api.ServerTool) []string {
				return []string{tool.Name, cmp.Or(toolStanding(tool, a.Settings.Get().Value.AutoApprove), "asks"), tool.Description}
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array, with schemas")
	return cmd
}

func serverRow(server api.Server) []string {
	tools := "not listed"
	if server.Listed {
		tools = strconv.Itoa(len(server.Tools))
		if on := slices.DeleteFunc(slices.Clone(server.Tools), func(tool api.ServerTool) bool { return tool.Disabled }); len(on) < len(server.Tools) {
			tools = fmt.Sprintf("%d of %s", len(on), tools)
		}
	}
	return []string{server.Name, string(server.State), server.Scope, tools, server.Launch}
}

func toolStanding(tool api.ServerTool, auto config.AutoApprove) string {
	switch {
	case tool.Disabled:
		return "disabled"
	case tool.Changed:
		return "changed since it was allowed"
	case tool.AlwaysAllowed && !auto.MCP:
		return "in alwaysAllow, but asks: autoApprove.mcp is off"
	case tool.AlwaysAllowed && !auto.Enabled:
		return "in alwaysAllow, but asks: autoApprove.enabled is off"
	case tool.AlwaysAllowed:
		return "always allowed"
	}
	return ""
}

func mcpLogCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "log SERVER",
		Short: "Print the end of what a server wrote to stderr in its last finished run",
		Args:  cobra.ExactArgs(1),
		RunE: withServers(func(_ *cobra.Command, args []string, a *agent.Agent) error {
			_, err := a.Hub.Server(args[0])
			if log := strings.TrimSpace(a.Hub.Log(args[0])); log != "" {
				fmt.Println(log)
			} else if err == nil {
				fmt.Fprintln(os.Stderr, "It has written nothing.")
			}
			return err
		}),
	}
}

func mcpSwitchCommand(verb string, on bool) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " SERVER [TOOL…]",
		Short: strings.ToUpper(verb[:1]) + verb[1:] + " a server, or some of its tools",
		Args:  cobra.MinimumNArgs(1),
		RunE: withServers(func(_ *cobra.Command, args []string, a *agent.Agent) error {
			what := args[0]
			if err := a.SetEnabled(api.EnableParams{Server: what, Tools: args[1:], Enabled: on}); err != nil {
				return err
			}
			if len(args) > 1 {
				what = strings.Join(args[1:], ", ") + " of " + what
			}
			fmt.Fprintln(os.Stderr, plain.Exact(fmt.Sprintf("%s: %sd in %s.", what, verb, a.Dirs.MCPFile())))
			return nil
		}),
	}
}

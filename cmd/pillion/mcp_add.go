package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/plain"
	"pillion/mcpbridge/define"
)

func mcpAddCommand() *cobra.Command {
	var env, headers []string
	var secretHolder string
	cmd := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND [ARGUMENT…])",
		Short: "Add a server to your mcp.json",
		Example: `  pillion mcp add memory -- npx -y @modelcontextprotocol/server-memory
  pillion mcp add github https://api.githubcopilot.com/mcp/ --secret Authorization`,
		Args: cobra.MinimumNArgs(2),
		RunE: withServers(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			server, err := newServer(args[0], args[1:], env, headers)
			if server.SecretHeader = secretHolder; err == nil && secretHolder != "" {
				if server.Secret, err = readSecretValue(cmd.Context(), secretHolder); err == nil && server.Secret == "" {
					err = errors.New("the secret is empty; give its value on stdin")
				}
			}
			if err == nil {
				err = a.Hub.Add(server)
			}
			if err == nil {
				fmt.Fprintln(os.Stderr, plain.Exact(fmt.Sprintf("Added to %s. `pillion mcp test %s` tries it.", a.Dirs.MCPFile(), server.Name)))
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVarP(&env, "env", "e", nil, "a variable for the program, as `NAME=VALUE`")
	cmd.Flags().StringArrayVarP(&headers, "header", "H", nil, "a header for the URL, as `'NAME: VALUE'`")
	cmd.Flags().StringVar(&secretHolder, "secret", "", "store a secret, asked for or read from stdin, and pass it in the header or variable `NAME`")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; if it belongs to the server's command, put -- before that command", err)
	})
	return cmd
}

func newServer(name string, launch, env, headers []string) (server api.NewServer, err error) {
	server.Name = name
	isURL := strings.HasPrefix(launch[0], "https://") || strings.HasPrefix(launch[0], "http://")
	switch _, missing := os.Stat(launch[0]); {
	case isURL && len(launch) > 1:
		return server, fmt.Errorf("%w: a URL takes no arguments", agent.ErrUsage)
	case isURL:
		server.URL = launch[0]
	case len(launch) == 1 && missing != nil:
		server.Command = launch[0] // a whole command line in quotes
	default:
		server.Command = define.JoinWords(launch)
	}
	if server.Env, err = namedValues(env, "=", "--env NAME=VALUE"); err != nil {
		return server, err
	}
	server.Headers, err = namedValues(headers, ":", "--header 'NAME: VALUE'")
	return server, err
}

func namedValues(pairs []string, separator, form string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, separator)
		if !found {
			return nil, fmt.Errorf("%w: the form is %s", agent.ErrUsage, form)
		}
		values[strings.TrimSpace(name)] = strings.TrimLeft(value, " ")
	}
	return values, nil
}

func mcpRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove SERVER",
		Short: "Remove a server from your mcp.json",
		Args:  cobra.ExactArgs(1),
		RunE: withAgent(func(_ *cobra.Command, args []string, a *agent.Agent) error {
			err := a.Hub.Remove(args[0])
			if err == nil {
				fmt.Fprintln(os.Stderr, plain.Exact(fmt.Sprintf("Removed from %s. Stored secrets stay; `pillion secret list` shows them.", a.Dirs.MCPFile())))
			}
			return err
		}),
	}
}

func mcpImportCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Copy your servers from Roo Code, Cline, VS Code, Claude, Cursor and others; shows them and asks",
		Args:  cobra.NoArgs,
		RunE: withAgent(func(cmd *cobra.Command, _ []string, a *agent.Agent) error {
			summary, err := a.Hub.Import(cmd.Context(), a.Asker(newConfirmer(yes)))
			if err == nil {
				fmt.Println(summary)
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "copy them without asking")
	return cmd
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/chat"
	"pillion/internal/config"
	"pillion/internal/plain"
	"pillion/mcpbridge"
)

func mcpTestCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test SERVER",
		Short: "Connect to a server and list its tools with their schemas, or say why that fails",
		Args:  cobra.ExactArgs(1),
		RunE: withServers(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			server, err := a.Hub.Test(cmd.Context(), args[0], a.Asker(newTerminal()))
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(server)
			}
			fmt.Print(plain.Exact(describeServer(server, a.Settings.Get().Value.AutoApprove)))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the server and its catalog as a JSON object")
	return cmd
}

func describeServer(server api.Server, auto config.AutoApprove) string {
	var text strings.Builder
	item := func(heading string, details ...string) {
		text.WriteString("\n" + strings.ReplaceAll(heading, "\n", `\n`) + "\n")
		for _, detail := range details {
			for line := range strings.Lines(strings.ReplaceAll(strings.TrimSpace(detail), "\r\n", "\n")) {
				text.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	fmt.Fprintf(&text, "%s is connected. Tools: %d, resources: %d, prompts: %d.\n", server.Name, len(server.Tools), len(server.Resources), len(server.Prompts))
	if server.Instructions != "" {
		item("instructions", server.Instructions)
	}
	for _, tool := range server.Tools {
		if standing := toolStanding(tool, auto); standing != "" {
			tool.Name += " (" + standing + ")"
		}
		item("tool "+tool.Name, tool.Description, string(tool.Schema))
	}
	for _, resource := range server.Resources {
		item("resource "+resource.URI, resource.Description)
	}
	for _, prompt := range server.Prompts {
		item("prompt "+prompt.Name, prompt.Description)
	}
	return text.String()
}

func mcpCallCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "call SERVER TOOL [ARGUMENTS]",
		Short:   "Call a tool and print what a model would get; ARGUMENTS is a JSON object, or - for stdin",
		Example: `  pillion mcp call everything echo '{"message": "hello"}'`,
		Args:    cobra.RangeArgs(2, 3),
		RunE: withServers(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			arguments, err := toolArguments(args[2:])
			if err != nil {
				return err
			}
			turn := a.Hub.Begin(a.Asker(newTerminal()))
			defer turn.End()
			result, err := turn.CallTool(cmd.Context(), mcpbridge.Call{
				Server: args[0], Tool: args[1], Arguments: arguments, Progress: func(line string) { fmt.Fprint(os.Stderr, line) },
			})
			if err == nil {
				err = printToolResult(result, asJSON)
			}
			if err == nil && result.Failed {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object, with the exact text and the images in base64")
	return cmd
}

func toolArguments(given []string) (arguments json.RawMessage, err error) {
	if len(given) == 0 {
		return nil, nil
	}
	if arguments = []byte(given[0]); given[0] == "-" {
		if arguments, err = io.ReadAll(os.Stdin); err != nil {
			return nil, err
		}
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(arguments, &object) != nil || object == nil {
		return nil, fmt.Errorf(`%w: the arguments must be one JSON object, such as '{"path": "README.md"}'`, agent.ErrUsage)
	}
	return arguments, nil
}

func printToolResult(result mcpbridge.Result, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Println(plain.Prose(strings.TrimSuffix(result.Text, "\n")))
		return err
	}
	return printJSON(struct {
		Text   string       `json:"text"`
		Images []chat.Image `json:"images,omitempty"`
		Failed bool         `json:"failed"`
	}(result))
}

func mcpLoginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login SERVER",
		Short: "Sign in to a remote server through the browser",
		Args:  cobra.ExactArgs(1),
		RunE: withServers(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			err := a.Hub.Login(cmd.Context(), args[0], a.Asker(linkOpener{newTerminal()}))
			if errors.Is(err, context.Canceled) {
				return errors.New("the sign-in was stopped")
			} else if err == nil {
				fmt.Fprintf(os.Stderr, "Signed in to %s.\n", plain.Exact(args[0]))
			}
			return err
		}),
	}
}

// linkOpener opens a sign-in page without a question, since the command asked for just that.
type linkOpener struct{ *terminal }

func (t linkOpener) Ask(ctx context.Context, prompt api.Prompt) (api.Answer, error) {
	if prompt.Kind != api.PromptLink {
		return t.terminal.Ask(ctx, prompt)
	}
	t.showPrompt(prompt)
	t.line(styleFaint, "Waiting for the browser. If none opens, open this address on this machine.")
	openBrowser(prompt.URL)
	return api.Answer{Approved: true}, nil
}

package mcpbridge_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"pillion/internal/api"
	"pillion/internal/config"
	"pillion/internal/secrets"
	"pillion/internal/store"
	"pillion/mcpbridge"
)

const conformanceFlag = "-conformance-client"

// scenarioContext is what the suite tells a client that a user would have configured or typed.
type scenarioContext struct {
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	ToolCalls    []toolCall
}

type toolCall struct {
	Name      string
	Arguments json.RawMessage
}

// conformanceClient makes the test binary the suite's client, if it was started as that. It acts as a user
// would: it configures the server, agrees to every prompt and uses all that is on offer.
func conformanceClient() {
	if len(os.Args) != 4 || os.Args[1] != conformanceFlag {
		return
	}
	// The suite starts all its clients at once, and times some. They take turns.
	turn := flock.New(os.Args[2])
	err := turn.Lock()
	if err == nil {
		err = errors.Join(runScenario(os.Getenv("MCP_CONFORMANCE_SCENARIO"), os.Args[3]), turn.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runScenario(scenario, url string) error {
	var given scenarioContext
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("MCP_CONFORMANCE_CONTEXT"), "{}")), &given); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "conformance")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dirs := config.Dirs{Config: dir, State: dir}
	oauth := entries{"clientId": given.ClientID, "clientSecret": given.ClientSecret, "clientMetadataUrl": "https://conformance-test.local/client-metadata.json"}
	if scenario == "auth/client-credentials-basic" {
		oauth["grant"] = "client_credentials"
	}
	records, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer records.Close()
	hub := mcpbridge.New(mcpbridge.Options{Dirs: dirs, Workspace: dir, Store: records, Vault: secrets.New(dir), Version: "test"})
	defer hub.Close()
	err = dirs.Patch(dirs.MCPFile(), func(draft *config.Draft) error {
		return draft.Set(entries{"url": url, "oauth": oauth}, "mcpServers", "suite")
	})
	if err != nil {
		return err
	}
	turn := hub.Begin(&user{answer: api.Answer{Approved: true, Values: map[string]json.RawMessage{"confirmed": json.RawMessage("true")}}})
	defer turn.End()
	return useEverything(context.Background(), turn, given.ToolCalls)
}

func useEverything(ctx context.Context, turn *mcpbridge.Turn, calls []toolCall) error {
	server, failures := turn.List(ctx, "suite")
	note := func(_ mcpbridge.Result, err error) { failures = errors.Join(failures, err) }
	if calls == nil {
		for _, tool := range server.Tools {
			calls = append(calls, toolCall{tool.Name, argumentsFor(tool, server.Tools)})
		}
	}
	for _, call := range calls {
		note(turn.CallTool(ctx, mcpbridge.Call{Server: "suite", Tool: call.Name, Arguments: call.Arguments}))
	}
	for _, resource := range server.Resources {
		note(turn.ReadResource(ctx, "suite", resource.URI))
	}
	for _, prompt := range server.Prompts {
		note(turn.GetPrompt(ctx, "suite", prompt.Name, nil))
	}
	return failures
}

// argumentsFor stands in for the model.
func argumentsFor(tool api.ServerTool, all []api.ServerTool) json.RawMessage {
	switch tool.Name {
	case "add_numbers":
		return json.RawMessage(`{"a":5,"b":3}`)
	case "valid_tool":
		return json.RawMessage(`{"region":"us-west1"}`)
	case "json_schema_echo":
		other := all[slices.IndexFunc(all, func(other api.ServerTool) bool { return other.Name != tool.Name })]
		return json.RawMessage(`{"schema":` + string(other.Schema) + `}`)
	}
	return nil
}

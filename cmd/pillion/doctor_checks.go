package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/config"
	"pillion/internal/llm"
	"pillion/internal/setup"
)

func checksOf(a *agent.Agent, areas []string) (checks []check) {
	add := func(area string, c check) {
		if slices.Contains(areas, area) {
			checks = append(checks, c)
		}
	}
	settings := a.Settings.Get()
	add("config", func(context.Context) []finding { return checkConfig(a, settings.Value) })
	for _, profile := range settings.Value.Profiles() {
		add("model", func(ctx context.Context) []finding { return checkModel(ctx, a, settings, profile) })
	}
	for _, server := range a.Hub.Servers() {
		if server.State != api.ServerUntrusted {
			add("server", func(ctx context.Context) []finding { return []finding{checkServer(ctx, a, server)} })
		}
	}
	add("trust", func(context.Context) []finding { return checkTrust(a) })
	return checks
}

func checkModel(ctx context.Context, a *agent.Agent, settings config.Snapshot[config.Settings], profile string) []finding {
	failed := func(err error) []finding { return []finding{{"model", profile, verdictFault, err.Error()}} }
	model, err := config.ModelOf(settings, profile)
	if err != nil {
		return failed(err)
	}
	model.MaxRetries = new(0)
	client, err := llm.NewPool().Client(model, a.Vault)
	if err != nil {
		return failed(err)
	}
	warnings, err := setup.Try(ctx, client)
	if err != nil {
		return failed(err)
	}
	window := `it does not state its context window, which "contextWindow" can set`
	if tokens := client.Window(ctx); tokens > 0 {
		window = fmt.Sprintf("its context window is %d tokens", tokens)
	}
	findings := []finding{{"model", profile, verdictOK, fmt.Sprintf("%s answers; %s", client, window)}}
	for _, warning := range warnings {
		findings = append(findings, finding{"model", profile, verdictWarning, warning})
	}
	return findings
}

func checkServer(ctx context.Context, a *agent.Agent, server api.Server) finding {
	switch {
	case server.State == api.ServerDisabled:
		return finding{"server", server.Name, verdictOK, "disabled, and so not tried"}
	case server.About != "" && !server.Listed: // Its first start is a download that the user has not asked for.
		return finding{"server", server.Name, verdictOK, fmt.Sprintf(`built in and not used yet; "pillion mcp test %s" tries it`, server.Name)}
	}
	listed, err := a.Hub.Test(ctx, server.Name, nil)
	if err != nil {
		return finding{"server", server.Name, verdictFault, err.Error()}
	}
	var changed []string
	for _, tool := range listed.Tools {
		if tool.Changed {
			changed = append(changed, tool.Name)
		}
	}
	if len(changed) > 0 {
		return finding{"server", server.Name, verdictWarning, fmt.Sprintf(
			`these tools have changed since you allowed them, and ask until you choose "Always allow" again: %s`, strings.Join(changed, ", "))}
	}
	return finding{"server", server.Name, verdictOK, fmt.Sprintf(
		"answers (tools: %d, resources: %d, prompts: %d)", len(listed.Tools), len(listed.Resources), len(listed.Prompts))}
}

func checkTrust(a *agent.Agent) (findings []finding) {
	waiting := func(kind, name, file string) {
		findings = append(findings, finding{"trust", name, verdictWarning, fmt.Sprintf(
			`%s defines this %s, which is not used until you accept it; review it with "pillion trust"`, file, kind)})
	}
	for _, server := range a.Hub.Untrusted() {
		waiting("server", server.Name, server.File)
	}
	for _, mode := range a.Modes.Untrusted() {
		waiting("mode", mode.Name, mode.File)
	}
	if len(findings) == 0 {
		return []finding{{"trust", a.Workspace.Root(), verdictOK, "nothing waits to be accepted"}}
	}
	return findings
}

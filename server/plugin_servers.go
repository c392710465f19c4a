package server

import (
	"context"
	"fmt"

	"pillion/internal/api"
	"pillion/internal/plain"
)

// handleChange is for a request that changes a setting.
func handleChange[P any](p *plugin, method api.ClientRequest[P, api.Empty], change func(P) error) {
	handle(p, method, func(_ context.Context, params P) (api.Empty, error) {
		defer p.stateChanged()
		return api.Empty{}, change(params)
	})
}

// handleAction is for a request that may change the state, and reports in words.
func handleAction[P any](p *plugin, method api.ClientRequest[P, api.Report], act func(context.Context, P) (string, error)) {
	handle(p, method, func(ctx context.Context, params P) (api.Report, error) {
		defer p.stateChanged()
		text, err := act(ctx, params)
		return p.reportOf(text), err
	})
}

func (p *plugin) reportOf(text string) api.Report {
	return api.Report{Text: plain.Prose(p.agent.Vault.Masker().Mask(text))}
}

func (p *plugin) addServerHandlers() {
	hub, user := p.agent.Hub, p.agent.Asker(p)
	handle(p, api.ListServers, func(_ context.Context, ref api.TaskRef) (api.Servers, error) {
		servers, err := p.agent.Servers(ref.TaskID)
		return api.Servers{Servers: servers}, err
	})
	handle(p, api.GetServerLog, func(_ context.Context, ref api.ServerRef) (api.Report, error) {
		return p.reportOf(hub.Log(ref.Server)), nil
	})
	handleChange(p, api.SetEnabled, p.agent.SetEnabled)
	handleChange(p, api.SetAlwaysAllow, func(params api.AlwaysAllowParams) error {
		return hub.SetAlwaysAllow(params.Server, params.Tool, params.Hash, params.Allowed)
	})
	handleChange(p, api.SetTimeout, func(params api.TimeoutParams) error { return hub.SetTimeout(params.Server, params.Seconds) })
	handleAction(p, api.TestServer, func(ctx context.Context, ref api.ServerRef) (string, error) {
		server, err := hub.Test(ctx, ref.Server, user)
		return fmt.Sprintf("%s works. Tools: %d, resources: %d, prompts: %d.", ref.Server, len(server.Tools), len(server.Resources), len(server.Prompts)), err
	})
	handleAction(p, api.ReconnectServer, func(ctx context.Context, ref api.ServerRef) (string, error) {
		return ref.Server + " is connected.", hub.Reconnect(ctx, ref.Server, user)
	})
	handleAction(p, api.LoginServer, func(ctx context.Context, ref api.ServerRef) (string, error) {
		return "You are signed in to " + ref.Server + ".", hub.Login(ctx, ref.Server, user)
	})
	handleAction(p, api.TrustServer, func(ctx context.Context, ref api.ServerRef) (string, error) {
		accepted, err := p.agent.TrustServer(ctx, ref.Server, p)
		if !accepted {
			return ref.Server + " stays untrusted.", err
		}
		return ref.Server + " is trusted in this workspace.", err
	})
	handleAction(p, api.AddServer, func(_ context.Context, server api.NewServer) (string, error) {
		return "Added " + server.Name + " to " + p.agent.Dirs.MCPFile() + ".", hub.Add(server)
	})
	handleAction(p, api.ImportServers, func(ctx context.Context, _ api.Empty) (string, error) { return hub.Import(ctx, user) })
}

package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"pillion/internal/api"
	"pillion/mcpbridge"
	"pillion/modes"
)

// definition is a server or mode that the project brings and the user has not accepted.
type definition struct {
	// what reads like "the MCP server github".
	what, file, detail string
	accept             func() error
}

func (a *Agent) serverDefinition(request mcpbridge.TrustRequest) definition {
	return definition{"the MCP server " + word(request.Name), request.File, request.Detail, func() error { return a.Hub.Trust(request) }}
}

func (a *Agent) modeDefinition(request modes.TrustRequest) definition {
	return definition{"its own version of the mode " + request.Name, request.File, request.Detail, func() error { return a.Modes.Trust(request) }}
}

func (d definition) offer(ctx context.Context, user api.Asker) (accepted bool, err error) {
	answer, _ := user.Ask(ctx, api.Prompt{
		Kind: api.PromptTrust, Title: "This project defines " + d.what + ". Do you trust it?",
		Detail: d.detail, Reason: "anyone who can change " + filepath.Base(d.file) + " in this project decides what it does",
	})
	if !answer.Approved {
		return false, ctx.Err()
	}
	return true, d.accept()
}

func (r *runner) offerModeTrust(ctx context.Context) error {
	slug := r.task.state().Mode
	for _, request := range r.Modes.Untrusted() {
		if request.Name == slug {
			return r.offerOnce(ctx, r.modeDefinition(request))
		}
	}
	return nil
}

func (r *runner) offerServerTrust(ctx context.Context, mode modes.Mode) error {
	for _, request := range r.Hub.Untrusted() {
		if mode.ReachesServer(request.Name, request.Modes) {
			if err := r.offerOnce(ctx, r.serverDefinition(request)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) offerOnce(ctx context.Context, d definition) error {
	key := [3]string{d.what, d.file, d.detail}
	if _, declined := r.declined.Load(key); declined {
		return nil
	}
	accepted, err := d.offer(ctx, r)
	if accepted || err != nil {
		return err
	}
	r.declined.Store(key, true)
	return r.notice(fmt.Sprintf(`The project defines %s, which is not used until you accept it; "pillion trust" asks again.`, d.what))
}

// TrustServer asks the user about the project's definition of a server.
func (a *Agent) TrustServer(ctx context.Context, name string, user api.Asker) (accepted bool, err error) {
	untrusted := a.Hub.Untrusted()
	i := slices.IndexFunc(untrusted, func(request mcpbridge.TrustRequest) bool { return request.Name == name })
	if i < 0 {
		return false, fmt.Errorf("the project defines no untrusted server named %q", name)
	}
	return a.serverDefinition(untrusted[i]).offer(ctx, a.Asker(user))
}

package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pillion/internal/api"
	"pillion/mcpbridge"
	"pillion/modes"
)

const declinedBucket = "trust-declined"

// unanswered is the failure of a prompt, as opposed to that of keeping its answer.
type unanswered struct{ error }

// Definition is a server or mode that the project brings and the user has not accepted.
type Definition struct {
	// Kind is server or mode.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	File   string `json:"file"`
	Detail string `json:"detail"`
	// what reads like "the MCP server github".
	what   string
	accept func() error
}

func (a *Agent) serverDefinition(r mcpbridge.TrustRequest) Definition {
	return Definition{"server", r.Name, r.File, r.Detail, "the MCP server " + word(r.Name), func() error { return a.Hub.Trust(r) }}
}

func (a *Agent) modeDefinition(r modes.TrustRequest) Definition {
	return Definition{"mode", r.Name, r.File, r.Detail, "its own version of the mode " + r.Name, func() error { return a.Modes.Trust(r) }}
}

// Untrusted returns all that waits for the user's trust, servers first.
func (a *Agent) Untrusted() []Definition {
	all := []Definition{}
	for _, request := range a.Hub.Untrusted() {
		all = append(all, a.serverDefinition(request))
	}
	for _, request := range a.Modes.Untrusted() {
		all = append(all, a.modeDefinition(request))
	}
	return all
}

// Offer asks the user, and keeps a yes.
func (d Definition) Offer(ctx context.Context, user api.Asker) (accepted bool, err error) {
	answer, err := user.Ask(ctx, api.Prompt{
		Kind: api.PromptTrust, Title: "This project defines " + d.what + ". Do you trust it?",
		Detail: d.Detail, Reason: "anyone who can change " + filepath.Base(d.File) + " in this project decides what it does",
	})
	if err != nil {
		return false, cmp.Or[error](ctx.Err(), unanswered{err})
	}
	if !answer.Approved {
		return false, nil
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

// offerOnce does not ask again after a no, until the definition changes; nor in this launch after no answer.
func (r *runner) offerOnce(ctx context.Context, d Definition) error {
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(d.what+"\x00"+d.File+"\x00"+d.Detail)))
	if _, declined := r.declined.Load(key); declined {
		return nil
	}
	if declined, err := r.Store.Get(declinedBucket, key, new(bool)); declined || err != nil {
		r.declined.Store(key, true)
		return err
	}
	accepted, err := d.Offer(ctx, r)
	if err == nil && !accepted {
		err = r.Store.Put(declinedBucket, key, true)
	}
	if _, noAnswer := errors.AsType[unanswered](err); accepted || err != nil && !noAnswer {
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
	return a.serverDefinition(untrusted[i]).Offer(ctx, a.Asker(user))
}

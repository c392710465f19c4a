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

var errNoAnswer = errors.New("the question got no answer")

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

// offer gives errNoAnswer where the prompt failed.
func (d definition) offer(ctx context.Context, user api.Asker) (accepted bool, err error) {
	answer, err := user.Ask(ctx, api.Prompt{
		Kind: api.PromptTrust, Title: "This project defines " + d.what + ". Do you trust it?",
		Detail: d.detail, Reason: "anyone who can change " + filepath.Base(d.file) + " in this project decides what it does",
	})
	if err != nil {
		return false, cmp.Or(ctx.Err(), errNoAnswer)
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
func (r *runner) offerOnce(ctx context.Context, d definition) error {
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(d.what+"\x00"+d.file+"\x00"+d.detail)))
	if _, declined := r.declined.Load(key); declined {
		return nil
	}
	if declined, err := r.Store.Get(declinedBucket, key, new(bool)); declined || err != nil {
		r.declined.Store(key, true)
		return err
	}
	accepted, err := d.offer(ctx, r)
	if err == nil && !accepted {
		err = r.Store.Put(declinedBucket, key, true)
	}
	if accepted || err != nil && !errors.Is(err, errNoAnswer) {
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
